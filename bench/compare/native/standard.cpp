// The standard library's distributions. GENERATOR is one of its 32-bit engines.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>

namespace {

class Source {
 public:
  static constexpr int kLongestFill = 1 << 20;

  explicit Source(int thread) : engine_(thread + 1) {}

  void bits(std::uint32_t* out, int n) {
    for (int k = 0; k < n; ++k) out[k] = engine_();
  }
  void uniform(float* out, int n) {
    for (int k = 0; k < n; ++k)
      out[k] = static_cast<float>(static_cast<std::int32_t>(engine_() >> 8)) * 0x1p-24F;
  }
  template <class T>
  void normal(T* out, int n, T mean, T deviation) {
    std::normal_distribution<T> distribution(mean, deviation);
    for (int k = 0; k < n; ++k) out[k] = distribution(engine_);
  }
  void gamma(float* out, int n, float shape) {
    std::gamma_distribution<float> distribution(shape);
    for (int k = 0; k < n; ++k) out[k] = distribution(engine_);
  }
  static void exp(float* x, int n) {
    for (int k = 0; k < n; ++k) x[k] = std::exp(x[k]);
  }

 private:
  GENERATOR engine_;
};

}  // namespace

extern "C" const char* about() { return "<random>, with glibc's vector maths"; }

#include "bench/compare/native/jobs.h"
