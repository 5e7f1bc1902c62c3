// Keeps results independent of the host's floating-point mode.
#pragma once

#include <cfenv>

namespace catenc::runtime {

// While one lives, its thread rounds to nearest, keeps subnormals and traps on nothing.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : changed_(!is_default()) {
    if (!changed_) return;
    std::fegetenv(&host_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (changed_) std::fesetenv(&host_);
  }

 private:
  // On x86, saving the whole environment takes as long as a small call; reading the mode does not.
  static bool is_default() {
#ifdef __x86_64__
    constexpr unsigned kStatusFlags = 0x3F;
    constexpr unsigned kAllMasked = 0x1F80;
    return (__builtin_ia32_stmxcsr() & ~kStatusFlags) == kAllMasked &&
           std::fegetround() == FE_TONEAREST;
#else
    return false;
#endif
  }

  bool changed_;
  std::fenv_t host_;
};

}  // namespace catenc::runtime
