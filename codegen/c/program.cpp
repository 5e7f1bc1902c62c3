#include "codegen/c/program.h"

#include <fmt/format.h>

#include "codegen/c/entry.h"
#include "codegen/c/interface.h"

namespace catenc::codegen {
namespace {

constexpr std::string_view kPreamble = R"(#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The bits are catenc's only if every operation rounds once, as written. */
#if defined(__FAST_MATH__) || (defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2)
#error "compile this file without -ffast-math and without x87 arithmetic"
#elif defined(__GNUC__) && !defined(__clang__)
/* Without rounding-math, GCC turns 0.0f - (float)i into a negation, which gives -0. */
#pragma GCC optimize("fp-contract=off", "rounding-math")
#else
#pragma STDC FP_CONTRACT OFF
#endif

#ifndef CATENC_MALLOC
#define CATENC_MALLOC malloc
#define CATENC_FREE free
#endif
)";

}  // namespace

std::string print_c_source(const LoweredPlan& lowered, const std::string& entry, Polls polls) {
  CDefinitions definitions;
  std::vector<CKernel> kernels;
  for (const Blueprint& blueprint : lowered.kernels)
    kernels.push_back(print_c_kernel(lowered, blueprint, definitions, polls));
  const std::string body = print_c_entry(lowered, kernels, definitions, polls);
  std::string text = print_c_header(lowered.plan, entry) + "\n" + std::string(kPreamble);
  for (const auto& [name, definition] : definitions) text += "\n" + definition;
  for (const CKernel& kernel : kernels) text += "\n" + kernel.definition;
  return fmt::format("{}\n{} {{\n{}}}\n", text, c_signature(lowered.plan, entry), body);
}

}  // namespace catenc::codegen
