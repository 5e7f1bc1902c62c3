#include "runtime/jit/processor.h"

#include <catenc/error.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <map>

namespace catenc::runtime {
namespace {

using Features = std::map<std::string, bool>;

constexpr const char* kX86 = "x86_64-unknown-linux-gnu";
constexpr const char* kArm = "aarch64-unknown-linux-gnu";
#if defined(__x86_64__)
constexpr const char* kHost = kX86;
#elif defined(__aarch64__)
constexpr const char* kHost = kArm;
#else
#error "catenc runs on x86-64 and AArch64"
#endif

codegen::Target target_of(const std::string& triple, const Features& features) {
  const auto has = [&](const char* name) { return features.contains(name) && features.at(name); };
  const int aes_bits = has("aes") ? 128 : 0;
  if (triple == kArm) {
    return {.registers = 32,
            .has_fma = true,
            .converts_f16 = true,
            .aes_bits = aes_bits,
            .is_arm = true,
            .has_vectors = true};
  }
  const int bits = has("avx512bw") ? 512 : has("avx2") ? 256 : 128;
  return {.vector_bits = bits,
          .registers = bits == 512 ? 32 : 16,
          .has_fma = has("fma"),
          .converts_f16 = has("f16c"),
          .permutes = bits == 512,
          .has_masks = bits == 512,
          .aes_bits = has("vaes") ? bits : aes_bits,
          .has_vectors = true};
}

const Features& host_features() {
  static const Features features = [] {
    Features found;
    for (const auto& entry : llvm::sys::getHostCPUFeatures())
      found[entry.getKey().str()] = entry.getValue();
    return found;
  }();
  return features;
}

// The AArch64 extensions that kernels may use, and the bits of AT_HWCAP that each needs.
struct ArmExtension {
  std::string_view feature;
  std::uint64_t hwcap;
};
constexpr std::array<ArmExtension, 6> kArmExtensions{{
    {"fp-armv8", 0},
    {"neon", 0},
    {"sha2", 1 << 6},   // sha3 depends on it
    {"sha3", 1 << 17},  // for its xor of three vectors
    {"fullfp16", 1 << 9 | 1 << 10},
    {"dotprod", 1 << 20},
}};

// Kernels name these instructions themselves, so they are on whatever the processor's name implies.
constexpr std::uint64_t kArmAes = 1 << 3;

// Code for AArch64 that is only printed may use all of them.
std::uint64_t arm_capabilities() {
  return std::string_view(kHost) == kArm ? getauxval(AT_HWCAP) : ~std::uint64_t{0};
}

Processor host() {
  const std::string name = llvm::sys::getHostCPUName().str();
  return std::string_view(kHost) == kArm ? aarch64_host(name, arm_capabilities())
                                         : x86_host(name, host_features());
}

// Whether a kernel could use the feature, unlike those that serve an operating system.
bool is_arithmetic(std::string_view feature) {
  constexpr std::array kFamilies{"sse",   "ssse",  "avx",    "fma",  "f16c", "bmi",
                                 "lzcnt", "movbe", "popcnt", "gfni", "xop",  "tbm"};
  return std::ranges::any_of(kFamilies,
                             [&](const char* family) { return feature.starts_with(family); });
}

Processor x86(const std::string& name) {
  llvm::SmallVector<llvm::StringRef> listed;
  llvm::X86::getFeaturesForCPU(name, listed);
  Processor processor{kX86, name};
  Features features;
  for (const llvm::StringRef entry : listed) {
    const std::string feature = entry.str();
    features[feature] = true;
    const auto own = host_features().find(feature);
    if (is_arithmetic(feature) && (own == host_features().end() || !own->second))
      processor.missing = feature;
  }
  processor.target = target_of(kX86, features);
  return processor;
}

}  // namespace

// To LLVM, "+avx512vl" brings back an avx512f that is absent. So whatever depends on an absent
// feature is turned off too.
Processor x86_host(const std::string& name, const Features& reported) {
  llvm::StringMap<bool> dependents;
  for (const auto& [feature, present] : reported) {
    if (!present) llvm::X86::updateImpliedFeatures(feature, false, dependents);
  }
  Features usable = reported;
  Processor processor{kX86, name};
  for (auto& [feature, present] : usable) {
    present = present && !dependents.contains(feature);
    processor.features +=
        (processor.features.empty() ? "" : ",") + ((present ? "+" : "-") + feature);
  }
  processor.target = target_of(kX86, usable);
  return processor;
}

// Of what the name implies, only the reported extensions are left on. SVE and SME never are.
Processor aarch64_host(const std::string& name, std::uint64_t hwcap) {
  const bool has_aes = (hwcap & kArmAes) != 0;
  Processor processor{kArm, name, "", target_of(kArm, {{"aes", has_aes}})};
  for (const llvm::AArch64::ExtensionInfo& extension : llvm::AArch64::Extensions) {
    const std::string off = extension.NegTargetFeature.str();
    const bool is_usable = std::ranges::any_of(kArmExtensions, [&](const ArmExtension& known) {
      return off == "-" + std::string(known.feature) && (hwcap & known.hwcap) == known.hwcap;
    });
    if (!is_usable && !off.empty())
      processor.features += (processor.features.empty() ? "" : ",") + off;
  }
  if (has_aes) processor.features += ",+aes";
  return processor;
}

Processor gpu_processor() {
  return {"nvptx64-nvidia-cuda", "sm_70", "+ptx63", codegen::kGpuTarget};
}

Processor find_processor(const std::string& name) {
  if (name.empty() || name == "native") {
    static const Processor own = host();
    return own;
  }
  if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) != llvm::X86::CK_None) return x86(name);
  if (llvm::AArch64::parseCpu(name)) {
    Processor named = aarch64_host(name, arm_capabilities());
    if (std::string_view(kHost) != kArm) named.missing = "neon";
    return named;
  }
  throw Error(
      "unknown processor '" + name +
      "'; give LLVM's name for one, such as x86-64, x86-64-v3, haswell, znver4 or neoverse-n1");
}

}  // namespace catenc::runtime
