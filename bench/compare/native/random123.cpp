// Random123 gives only bits, so the samplers are written here, as loops that the compiler can
// vectorise with glibc's vector maths. GENERATOR is one of its ciphers with 32-bit words.
#include <Random123/philox.h>
#include <Random123/threefry.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace {

class Source {
 public:
  static constexpr int kLongestFill = 2048;

  explicit Source(int thread) : thread_(thread) {}

  // Writes whole blocks. The counter's high word counts the calls.
  void bits(std::uint32_t* out, int n) {
    constexpr int kWords = GENERATOR::ctr_type::static_size;
    const GENERATOR::key_type key{{thread_, 1}};
    const std::uint32_t call = calls_++;
    const int blocks = (n + kWords - 1) / kWords;
#pragma omp simd
    for (int k = 0; k < blocks; ++k) store_block(out + k, blocks, key, k, call);
  }

  void uniform(float* out, int n) {
    bits(words_, n);
    for (int k = 0; k < n; ++k) out[k] = unit<float>(k);
  }

  // By Box and Muller. The sine and cosine have a loop each, since sincos has no vector form.
  template <class T>
  void normal(T* __restrict out, int n, T mean, T deviation) {
    const int pairs = (n + 1) / 2;
    alignas(64) T radius[kLongestFill / 2];
    alignas(64) T angle[kLongestFill / 2];
    bits(words_, 2 * pairs * static_cast<int>(sizeof(T) / 4));
    for (int k = 0; k < pairs; ++k) {
      radius[k] = deviation * std::sqrt(-2 * std::log(1 - unit<T>(k)));
      angle[k] = 2 * std::numbers::pi_v<T> * unit<T>(pairs + k);
    }
    for (int k = 0; k < pairs; ++k) out[k] = mean + radius[k] * std::sin(angle[k]);
    for (int k = 0; k < n - pairs; ++k) out[pairs + k] = mean + radius[k] * std::cos(angle[k]);
  }

  // By Marsaglia and Tsang: a batch of attempts, of which the accepted are kept.
  void gamma(float* out, int n, float shape) {
    const float d = shape - 1.0F / 3;
    alignas(64) float value[kLongestFill];
    while (n > 0) {
      normal(value, n, 0.0F, 1.0F);
      bits(words_, n);
      for (int k = 0; k < n; ++k) {
        const float z = value[k];
        const float root = std::max(1 + z / std::sqrt(9 * d), 1e-9F);
        const float v = root * root * root;
        const float bound = z * z / 2 + d * (1 - v + std::log(v));
        value[k] = std::log(1 - unit<float>(k)) < bound ? d * v : -1;
      }
      int kept = 0;
      for (int k = 0; k < n; ++k) {
        out[kept] = value[k];
        kept += static_cast<int>(value[k] >= 0);
      }
      out += kept;
      n -= kept;
    }
  }

  static void exp(float* x, int n) {
    for (int k = 0; k < n; ++k) x[k] = std::exp(x[k]);
  }

 private:
  static void store_block(std::uint32_t* out, int stride, GENERATOR::key_type key,
                          std::uint32_t low, std::uint32_t high) {
    const GENERATOR::ctr_type block = GENERATOR()({{low, high}}, key);
    for (int word = 0; word < static_cast<int>(block.size()); ++word)
      out[word * stride] = block[word];
  }

  template <class T>
  [[nodiscard]] T unit(int k) const {
    if constexpr (sizeof(T) == 4) {
      return static_cast<T>(static_cast<std::int32_t>(words_[k] >> 8)) * 0x1p-24F;
    } else {
      const std::uint64_t wide = std::uint64_t{words_[2 * k + 1]} << 32 | words_[2 * k];
      return static_cast<T>(static_cast<std::int64_t>(wide >> 11)) * 0x1p-53;
    }
  }

  alignas(64) std::uint32_t words_[2 * kLongestFill];
  std::uint32_t thread_;
  std::uint32_t calls_ = 0;
};

}  // namespace

extern "C" const char* about() { return "Random123, with glibc's vector maths"; }

#include "bench/compare/native/jobs.h"
