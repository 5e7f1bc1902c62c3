// MKL's samplers and vector maths, at the accuracy nearest catenc's. GENERATOR is a VSL_BRNG name.
#include <mkl.h>

#include <cstdint>
#include <string>

namespace {

class Source {
 public:
  static constexpr int kLongestFill = 1 << 20;

  // Sobol points take their number of dimensions in place of a seed.
  explicit Source(int thread) {
    vslNewStream(&stream_, GENERATOR, GENERATOR == VSL_BRNG_SOBOL ? kDimensions : thread + 1);
  }
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() { vslDeleteStream(&stream_); }

  void bits(std::uint32_t* out, int n) {
    if (GENERATOR != VSL_BRNG_ARS5) {
      viRngUniformBits32(VSL_RNG_METHOD_UNIFORMBITS32_STD, stream_, n, out);
      return;
    }
    // ARS5 makes floats several times as fast as words, and their high bits are enough for the
    // jobs.
    alignas(64) float reals[kMostWords];
    vsRngUniform(VSL_RNG_METHOD_UNIFORM_STD, stream_, n, reals, 0, 0x1.fffffep30F);
    for (int k = 0; k < n; ++k) out[k] = 2U * static_cast<std::int32_t>(reals[k]);
  }
  void uniform(float* out, int n) {
    vsRngUniform(VSL_RNG_METHOD_UNIFORM_STD, stream_, n, out, 0, 1);
  }
  void normal(float* out, int n, float mean, float deviation) {
    vsRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, stream_, n, out, mean, deviation);
  }
  void normal(double* out, int n, double mean, double deviation) {
    vdRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, stream_, n, out, mean, deviation);
  }
  void gamma(float* out, int n, float shape) {
    vsRngGamma(VSL_RNG_METHOD_GAMMA_GNORM, stream_, n, out, shape, 0, 1);
  }
  static void exp(float* x, int n) { vmsExp(n, x, x, VML_LA | VML_ERRMODE_IGNORE); }

 private:
  static constexpr int kDimensions = 32;
  static constexpr int kMostWords = 2048;

  VSLStreamStatePtr stream_ = nullptr;
};

}  // namespace

extern "C" const char* about() {
  static const std::string text = [] {
    MKLVersion version;
    mkl_get_version(&version);
    return "MKL " + std::to_string(version.MajorVersion) + "." +
           std::to_string(version.UpdateVersion);
  }();
  return text.c_str();
}

#include "bench/compare/native/jobs.h"
