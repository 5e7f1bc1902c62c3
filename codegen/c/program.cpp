#include "codegen/c/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/c/names.h"
#include "codegen/fuel.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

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

constexpr std::string_view kAllocate = R"(/* An empty axis still has a zero at index 0. */
static void *allocate(size_t bytes, int rank, const int64_t *shape) {
  int empty = 0;
  for (int k = 0; k < rank; k++) {
    const uint64_t extent = shape[k] > 0 ? (uint64_t)shape[k] : 1;
    if (extent > SIZE_MAX / 2 / bytes) return NULL;
    bytes *= (size_t)extent;
    empty |= shape[k] == 0;
  }
  void *memory = CATENC_MALLOC(bytes);
  return memory && empty ? memset(memory, 0, bytes) : memory;
}
)";

constexpr std::string_view kIsEmpty = R"(static int is_empty(int rank, const int64_t *shape) {
  for (int k = 0; k < rank; k++) {
    if (shape[k] == 0) return 1;
  }
  return 0;
}
)";

std::string signature(const Plan& plan, const std::string& entry) {
  std::string text = fmt::format("int {}(uint64_t seed, uint64_t *counter", entry);
  for (const CParameter& parameter : c_parameters(plan))
    text += ",\n    " + parameter.type + parameter.name;
  return text + fmt::format(",\n    struct {}_results *results)", entry);
}

std::string describe(DType type) {
  return is_half(type) ? fmt::format("{} bits", name(type)) : std::string(name(type));
}

class EntryPrinter {
 public:
  EntryPrinter(const LoweredPlan& lowered, const std::vector<CKernel>& kernels,
               CDefinitions& definitions, Polls polls)
      : lowered_(lowered),
        plan_(lowered.plan),
        kernels_(kernels),
        definitions_(definitions),
        polls_(polls) {}

  std::string print() {
    for (std::size_t k = 0; k < plan_.program.inputs.size(); ++k) pad_input(k);
    allocate_workspace();
    write(plan_.steps);
    line("*counter = _rng_counter[0];");
    line("status = 0;");
    std::string head =
        "  int status = -1;\n  const uint64_t _rng_seed = seed;\n"
        "  uint64_t _rng_counter[1] = {*counter};\n  (void)_rng_seed;\n"
        "  results->error[0] = 0;\n";
    for (const CParameter& parameter : c_parameters(plan_))
      head += "  (void)" + parameter.name + ";\n";
    for (const auto& [name, declaration] : variables_) head += "  " + declaration + "\n";
    if (can_fail_) {
      text_ += "done:\n  if (status < 0) strcpy(results->error, \"not enough memory\");\n";
    }
    return head + text_ + cleanup_ + "  return status;\n";
  }

 private:
  void line(const std::string& code) {
    text_.append(2 * static_cast<std::size_t>(depth_), ' ').append(code).append("\n");
  }

  // The buffer's name, declared if the entry function owns it.
  std::string buffer(BufferId id) {
    std::string name = c_name(plan_, id);
    const Buffer& own = plan_.buffers[id];
    if (own.role == Role::Cell) {
      variables_[name] = fmt::format("{} {}[1] = {{0}};", c_type(own.type), name);
    } else if (own.role == Role::Temporary) {
      owned(name, c_pointer_type(plan_, id));
    }
    return name;
  }

  std::string cell(BufferId id) { return buffer(id) + "[0]"; }

  void owned(const std::string& name, const std::string& type) {
    if (variables_.try_emplace(name, type + name + " = NULL;").second)
      cleanup_ += "  CATENC_FREE(" + name + ");\n";
  }

  // The kernels run one at a time, so they share it. Each call has its own, and so is reentrant.
  void allocate_workspace() {
    std::int64_t bytes = 0;
    for (const CKernel& kernel : kernels_) bytes = std::max(bytes, kernel.workspace_bytes);
    if (bytes == 0) return;
    owned("_workspace", "char *");
    line(fmt::format("if (!(_workspace = CATENC_MALLOC({}))) goto done;", bytes));
    can_fail_ = true;
  }

  void declare_buffers(const Block& block) {
    each_statement(block, [&](const Statement& statement) {
      const auto* write = std::get_if<Write>(&statement.action);
      if (write != nullptr && !write->to.is_local) buffer(write->to.number);
    });
  }

  std::string allocation(BufferId id, const std::string& rank, const std::string& shape) {
    definitions_.try_emplace("allocate", kAllocate);
    can_fail_ = true;
    return fmt::format("allocate({}, {}, {})", size_of(plan_.buffers[id].type), rank, shape);
  }

  std::string is_empty(std::size_t rank, const std::string& shape) {
    definitions_.try_emplace("is_empty", kIsEmpty);
    return fmt::format("is_empty({}, {})", rank, shape);
  }

  // An empty array may be read at index 0 of its empty axes, by a branch that is not taken.
  void pad(BufferId id, std::size_t rank, const std::string& shape) {
    if (rank == 0 || !plan_.buffers[id].is_read) return;
    const std::string name = c_name(plan_, id);
    owned("pad_" + name, "void *");
    line(fmt::format("if ({0} && !({1} = pad_{1} = {2})) goto done;", is_empty(rank, shape), name,
                     allocation(id, std::to_string(rank), shape)));
  }

  void pad_input(std::size_t k) {
    const Input& input = plan_.program.inputs[k];
    const std::string name = c_name(plan_, k);
    const std::size_t rank = input.is_unit.size();
    pad(k, rank, "shape_" + name);
    if (rank == 0 || input.contiguous || !plan_.buffers[k].is_read) return;
    variables_["zeros_" + name] =
        fmt::format("static const int64_t zeros_{}[{}] = {{0}};", name, rank);
    line(fmt::format("if (pad_{0}) strides_{0} = zeros_{0};", name));
  }

  void write(const std::vector<HostStep>& steps) {
    for (const HostStep& step : steps)
      std::visit([&](const auto& action) { write(action); }, step.action);
  }

  void write(const Compute& step) {
    const Block& block = lowered_.host_scalars[step.scalars];
    declare_buffers(block);
    line("{");
    text_ += print_c_block(plan_, block, depth_ + 1, definitions_, polls_);
    line("}");
  }

  void write(const Test& step) {
    const Check& check = plan_.program.checks[step.check];
    const std::string message = error_at(check.position, check.message).what();
    std::string format;
    std::string values;
    std::size_t next = 0;
    line(fmt::format("if ({}) {{", cell(step.failed)));
    for (std::size_t k = 0; k < message.size(); ++k) {
      if (next == step.values.size() || message.compare(k, 2, "{}") != 0) {
        format.append(message[k] == '%' ? 2 : 1, message[k]);
        continue;
      }
      const BufferId value = step.values[next++];
      const DType type = plan_.buffers[value].type;
      const bool is_number = is_float(type) && !is_half(type);
      format += is_number ? "%g" : is_signed(type) ? "%lld" : is_half(type) ? "bits %#llx" : "%llu";
      values += fmt::format(", ({}){}",
                            is_number         ? "double"
                            : is_signed(type) ? "long long"
                                              : "unsigned long long",
                            cell(value));
      ++k;
    }
    for (std::size_t k = 0; k < step.values.size(); ++k) {
      line(fmt::format("  results->bits[{}] = 0;", k));
      line(fmt::format("  memcpy(&results->bits[{0}], {1}, sizeof {1});", k,
                       buffer(step.values[k])));
    }
    line(fmt::format("  snprintf(results->error, sizeof results->error, {}{});", c_string(format),
                     values));
    line(fmt::format("  status = {};", step.check + 1));
    line("  goto done;");
    line("}");
    can_fail_ = true;
  }

  void write(const Allocate& step) {
    const std::string name = buffer(step.buffer);
    const std::size_t rank = step.extents.size();
    if (plan_.buffers[step.buffer].role == Role::Temporary) {
      std::string extents;
      for (const BufferId extent : step.extents)
        extents += (extents.empty() ? "" : ", ") + cell(extent);
      line(fmt::format("CATENC_FREE({});", name));
      line(fmt::format(
          "if (!({} = {})) goto done;", name,
          allocation(step.buffer, std::to_string(rank), "(int64_t[]){" + extents + "}")));
      return;
    }
    const std::string result = "results->" + name;
    for (std::size_t k = 0; k < rank; ++k)
      line(fmt::format("{}.shape[{}] = {};", result, k, cell(step.extents[k])));
    const std::string shape = rank == 0 ? "NULL" : result + ".shape";
    const std::string room =
        rank == 0 ? "0" : fmt::format("{} ? 0 : {}", is_empty(rank, shape), rank);
    variables_[name] = c_pointer_type(plan_, step.buffer) + name + " = NULL;";
    variables_["new_" + name] = "void *new_" + name + " = NULL;";
    line(fmt::format("if (!({0} = {1}.data) && !({0} = new_{0} = {2})) goto done;", name, result,
                     allocation(step.buffer, room, shape)));
    cleanup_ += fmt::format(
        "  if (status != 0) CATENC_FREE(new_{0});\n  else if (new_{0}) {1}.data = new_{0};\n", name,
        result);
    pad(step.buffer, rank, shape);
  }

  void write(const Release& step) {
    line(fmt::format("CATENC_FREE({0}), {0} = NULL;", buffer(step.buffer)));
  }

  void write(const Launch& step) {
    declare_buffers(lowered_.kernels[step.kernel].body);
    declare_buffers(lowered_.kernels[step.kernel].finish);
    line(kernels_[step.kernel].call);
  }

  void write(const Swap& step) {
    const Buffer& first = plan_.buffers[step.first];
    const bool is_cell = first.role == Role::Cell;
    line(fmt::format("{{ {0} {1}old = {2}; {2} = {3}; {3} = old; }}", c_type(first.type),
                     is_cell ? "" : "*", is_cell ? cell(step.first) : buffer(step.first),
                     is_cell ? cell(step.second) : buffer(step.second)));
  }

  void write(const Repeat& step) {
    line(fmt::format("for ({0} = 0; {1} && {0} < {2}; {0}++) {{", cell(step.step), cell(step.go),
                     cell(step.count)));
    ++depth_;
    if (polls_ == Polls::Yes) line(fmt::format("CATENC_BURN({});", kFuel));
    write(step.body);
    --depth_;
    line("}");
  }

  const LoweredPlan& lowered_;
  const Plan& plan_;
  const std::vector<CKernel>& kernels_;
  CDefinitions& definitions_;
  Polls polls_;
  std::map<std::string, std::string> variables_;
  std::string text_;
  std::string cleanup_;
  int depth_ = 1;
  bool can_fail_ = false;
};

}  // namespace

std::vector<CParameter> c_parameters(const Plan& plan) {
  using enum CParameter::Holds;
  std::vector<CParameter> parameters;
  for (std::size_t k = 0; k < plan.program.inputs.size(); ++k) {
    const Input& input = plan.program.inputs[k];
    const std::string name = c_name(plan, k);
    if (!input.is_array) {
      parameters.push_back({c_type(input.type) + " ", name, k, Value});
      continue;
    }
    parameters.push_back({c_pointer_type(plan, k), name, k, Data});
    if (!input.is_unit.empty())
      parameters.push_back({"const int64_t *", "shape_" + name, k, Shape});
    if (!input.contiguous) parameters.push_back({"const int64_t *", "strides_" + name, k, Strides});
  }
  return parameters;
}

std::string print_c_header(const Plan& plan, const std::string& entry) {
  std::string members;
  for (std::size_t k = 0; k < plan.program.outputs.size(); ++k) {
    const BufferId buffer = plan.program.inputs.size() + k;
    const DType type = plan.buffers[buffer].type;
    const std::size_t rank = plan.program.outputs[k].shape.size();
    members += fmt::format("  struct {{ {} *data;{} }} {};  /* {} */\n", c_type(type),
                           rank == 0 ? "" : fmt::format(" int64_t shape[{}];", rank),
                           c_name(plan, buffer), describe(type));
  }
  std::size_t values = 1;
  for (const Check& check : plan.program.checks) values = std::max(values, check.values.size());
  std::string units;
  for (std::size_t k = 0; k < plan.program.inputs.size(); ++k) {
    const std::vector<bool>& is_unit = plan.program.inputs[k].is_unit;
    for (std::size_t axis = 0; axis < is_unit.size(); ++axis) {
      if (is_unit[axis])
        units += fmt::format("\n   shape_{}[{}] must be 1.", c_name(plan, k), axis);
    }
  }
  return fmt::format(R"(/* Generated by catenc )" CATENC_VERSION
                     R"(. Compile as C11 and link with -lm. */
#ifndef {0}_HEADER
#define {0}_HEADER

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* Start with this zeroed. Each result is row-major. Point its `data` at memory of your own, or
   leave it NULL to be given memory from malloc, which you free. */
struct {0}_results {{
{1}  char error[1024];
  uint64_t bits[{2}];  /* of the values that a failed check names */
}};

/* Returns 0 and advances *counter. Otherwise leaves the counter, describes the failure in
   results->error, and returns the number of the check that failed, or -1 for want of memory.
   Array arguments are row-major unless they have strides, which count elements.{3} */
{4};

#ifdef __cplusplus
}}
#endif

#endif
)",
                     entry, members, values, units, signature(plan, entry));
}

std::string print_c_source(const LoweredPlan& lowered, const std::string& entry, Polls polls) {
  CDefinitions definitions;
  std::vector<CKernel> kernels;
  for (const Blueprint& blueprint : lowered.kernels)
    kernels.push_back(print_c_kernel(lowered, blueprint, definitions, polls));
  const std::string body = EntryPrinter(lowered, kernels, definitions, polls).print();
  std::string text = print_c_header(lowered.plan, entry) + "\n" + std::string(kPreamble);
  for (const auto& [name, definition] : definitions) text += "\n" + definition;
  for (const CKernel& kernel : kernels) text += "\n" + kernel.definition;
  return fmt::format("{}\n{} {{\n{}}}\n", text, signature(lowered.plan, entry), body);
}

}  // namespace catenc::codegen
