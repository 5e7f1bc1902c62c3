// The jobs of ../jobs.py as C++ loops over chunks that stay in the cache.
//
// A peer's file includes this after it defines `Source`, which is made from a thread's number and
// has: bits, uniform, normal (f32 and f64) and gamma, which fill an array, and exp, in place.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

using Size = std::int64_t;
constexpr Size kChunk = 2048;

constexpr float kSpot = 100, kStrike = 100, kRate = 0.05F, kSigma = 0.2F;
constexpr float kTheta = 0.04F, kKappa = 2, kXi = 0.3F, kRho = -0.7F;
constexpr int kSteps = 252;
constexpr float kDt = 1.0F / kSteps, kDrift = kRate - kSigma * kSigma / 2;
constexpr float kDrop = 0.1F, kBeta = 0.5F, kTemperature = 0.8F;
constexpr int kSample = 1000, kSweeps = 20, kVocabulary = 32768, kTop = 50;

template <class T>
struct alignas(64) Chunk : std::array<T, kChunk> {};

Source& own_source() {
  thread_local Source source(omp_get_thread_num());
  return source;
}

// Gives each thread a part of 0..n, and adds up what work(source, start, count) returns.
template <class Work>
double in_chunks(Size n, Size threads, Size chunk, Work work) {
  const auto part = [&](Size begin, Size end) {
    Source& source = own_source();
    double total = 0;
    for (; begin < end; begin += chunk) total += work(source, begin, std::min(chunk, end - begin));
    return total;
  };
  if (threads == 1) return part(0, n);
  double total = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : total)
  for (Size k = 0; k < threads; ++k) total += part(n * k / threads, n * (k + 1) / threads);
  return total;
}

template <class Work>
void fill(Size n, Size threads, Size chunk, Work work) {
  in_chunks(n, threads, chunk, [&](Source& source, Size start, Size count) {
    work(source, start, count);
    return 0;
  });
}

// simulate(source, growth, count) leaves what each path's spot has been multiplied by.
template <class Simulate>
float price(Size n, Size threads, Size chunk, Simulate simulate) {
  const double total = in_chunks(n, threads, chunk, [&](Source& source, Size, Size count) {
    Chunk<float> growth;
    simulate(source, growth.data(), count);
    float sum = 0;
    for (Size k = 0; k < count; ++k) sum += std::max(kSpot * growth[k] - kStrike, 0.0F);
    return sum;
  });
  return static_cast<float>(std::exp(-kRate) * total / static_cast<double>(n));
}

void uniform(float* out, const float*, Size n, Size threads) {
  fill(n, threads, Source::kLongestFill,
       [&](Source& source, Size start, Size count) { source.uniform(out + start, count); });
}

template <class T>
void normal(T* out, const float*, Size n, Size threads) {
  fill(n, threads, Source::kLongestFill, [&](Source& source, Size start, Size count) {
    source.normal(out + start, count, T{0}, T{1});
  });
}

void gamma(float* out, const float*, Size n, Size threads) {
  fill(n, threads, Source::kLongestFill,
       [&](Source& source, Size start, Size count) { source.gamma(out + start, count, 2); });
}

void dropout(float* out, const float* x, Size n, Size threads) {
  fill(n, threads, kChunk, [&](Source& source, Size start, Size count) {
    Chunk<std::uint32_t> words;
    source.bits(words.data(), count);
    constexpr auto kLimit = static_cast<std::uint32_t>(kDrop * 0x1p32);
    for (Size k = 0; k < count; ++k)
      out[start + k] = x[start + k] * (words[k] < kLimit ? 0 : 1 / (1 - kDrop));
  });
}

// In the order of memory, with the bits of -2, -1, 0 and 1 as f16.
void permuted_f16(std::uint16_t* out, const float*, Size n, Size threads) {
  fill(n, threads, kChunk, [&](Source& source, Size start, Size count) {
    Chunk<std::uint32_t> words;
    source.bits(words.data(), count);
    for (Size k = 0; k < count; ++k) {
      const std::uint32_t pair = words[k] >> 31 != 0 ? 0x3C000000 : 0xBC00C000;
      out[start + k] = static_cast<std::uint16_t>(pair >> (words[k] >> 26 & 16));
    }
  });
}

void european(float* out, const float*, Size n, Size threads) {
  *out = price(n, threads, kChunk, [](Source& source, float* growth, Size count) {
    source.normal(growth, count, kDrift, kSigma);
    source.exp(growth, count);
  });
}

void asian(float* out, const float*, Size n, Size threads) {
  *out = price(n, threads, kChunk, [](Source& source, float* average, Size count) {
    Chunk<float> log_return{};
    Chunk<float> z;
    std::fill_n(average, count, 0);
    for (int step = 0; step < kSteps; ++step) {
      source.normal(z.data(), count, kDrift * kDt, kSigma * std::sqrt(kDt));
      for (Size k = 0; k < count; ++k) z[k] = log_return[k] += z[k];
      source.exp(z.data(), count);
      for (Size k = 0; k < count; ++k) average[k] += z[k] * kDt;
    }
  });
}

void heston(float* out, const float*, Size n, Size threads) {
  *out = price(n, threads, kChunk / 2, [](Source& source, float* log_return, Size count) {
    Chunk<float> variance;
    Chunk<float> z;
    variance.fill(kTheta);
    std::fill_n(log_return, count, 0);
    for (int step = 0; step < kSteps; ++step) {
      source.normal(z.data(), 2 * count, 0.0F, 1.0F);
      for (Size k = 0; k < count; ++k) {
        const float z2 = kRho * z[k] + std::sqrt(1 - kRho * kRho) * z[count + k];
        const float v = std::max(variance[k], 0.0F);
        const float shock = std::sqrt(v * kDt);
        log_return[k] += (kRate - v / 2) * kDt + shock * z[k];
        variance[k] += kKappa * kDt * (kTheta - v) + kXi * shock * z2;
      }
    }
    source.exp(log_return, count);
  });
}

void bootstrap(float* out, const float* data, Size n, Size threads) {
  fill(n, threads, 1, [&](Source& source, Size row, Size) {
    Chunk<std::uint32_t> words;
    source.bits(words.data(), kSample);
    float total = 0;
    for (int k = 0; k < kSample; ++k) total += data[std::uint64_t{words[k]} * kSample >> 32];
    out[row] = total / kSample;
  });
}

// Two rows share one row of draws, since each uses every other one. The side is even, and less
// than kChunk.
void ising(float* spins, const float*, Size n, Size threads) {
  std::fill_n(spins, n * n, 1);
  const float fall = std::exp(-4 * kBeta) - 1;
  const float quadratic = fall * fall / 8;
  const float linear = fall / 2 - 2 * quadratic;
  for (int half = 0; half < 2 * kSweeps; ++half) {
    fill(n, threads, kChunk / n * 2, [&](Source& source, Size first, Size rows) {
      Chunk<float> chances;
      Chunk<float> wrapped;
      source.uniform(chances.data(), (rows + 1) / 2 * n);
      for (Size y = first; y < first + rows; ++y) {
        float* row = spins + y * n;
        const float* above = spins + (y + n - 1) % n * n;
        const float* below = spins + (y + 1) % n * n;
        const float* chance = &chances[(y - first) / 2 * n];
        const auto colour = static_cast<int>((y + half) % 2);
        wrapped[0] = row[n - 1];
        *std::copy_n(row, n, &wrapped[1]) = row[0];
        const float* beside = wrapped.data();
        const auto side = static_cast<int>(n);
#pragma omp simd
        for (int x = 0; x < side; ++x) {
          const float agreement = row[x] * (above[x] + below[x] + beside[x] + beside[x + 2]);
          // exp(-2 * beta * agreement) at 0, 2 and 4, and at least 1 below them.
          const float limit = 1 + agreement * (linear + agreement * quadratic);
          const int flips = (x ^ colour ^ 1) & static_cast<int>(chance[x] < limit);
          row[x] *= static_cast<float>(1 - 2 * flips);
        }
      }
    });
  }
}

// One draw, and a search of the weights: by blocks, and then within one.
int choose(Source& source, const float* logits, int count) {
  constexpr int kBlock = 256;
  thread_local std::vector<float> memory(kVocabulary);
  float* weights = memory.data();
  float most = logits[0];
  for (int k = 0; k < count; ++k) most = std::max(most, logits[k]);
  for (int k = 0; k < count; ++k) weights[k] = (logits[k] - most) / kTemperature;
  source.exp(weights, count);
  const auto sum = [&](int start, int length) {
    float total = 0;
    for (int k = 0; k < length; ++k) total += weights[start + k];
    return total;
  };
  float rest = 0;
  source.uniform(&rest, 1);
  rest *= sum(0, count);
  int token = 0;
  for (const int step : {kBlock, 1}) {
    for (; token + step < count && rest >= sum(token, step); token += step)
      rest -= sum(token, step);
  }
  return token;
}

void tokens(std::int32_t* out, const float* logits, Size n, Size threads) {
  fill(n, threads, 1, [&](Source& source, Size row, Size) {
    out[row] = choose(source, logits + row * kVocabulary, kVocabulary);
  });
}

void top_k(std::int32_t* out, const float* logits, Size n, Size threads) {
  fill(n, threads, 1, [&](Source& source, Size row, Size) {
    std::array<float, kTop> scores;  // ascending
    std::array<int, kTop> best{};
    scores.fill(-1e30F);
    for (int token = 0; token < kVocabulary; ++token) {
      const float score = logits[row * kVocabulary + token];
      if (score <= scores[0]) continue;
      int place = 0;
      for (; place + 1 < kTop && scores[place + 1] < score; ++place) {
        scores[place] = scores[place + 1];
        best[place] = best[place + 1];
      }
      scores[place] = score;
      best[place] = token;
    }
    out[row] = best[choose(source, scores.data(), kTop)];
  });
}

}  // namespace

#define EXPORT(name, job, Result)                                                              \
  extern "C" void run_##name(Result* out, const float* in, Size n, Size threads, Size calls) { \
    for (Size k = 0; k < calls; ++k) job(out, in, n, threads);                                 \
  }

EXPORT(uniform, uniform, float)
EXPORT(normal, normal, float)
EXPORT(normal_f64, normal, double)
EXPORT(dropout, dropout, float)
EXPORT(permuted_f16, permuted_f16, std::uint16_t)
EXPORT(gamma, gamma, float)
EXPORT(european, european, float)
EXPORT(asian, asian, float)
EXPORT(heston, heston, float)
EXPORT(bootstrap, bootstrap, float)
EXPORT(ising, ising, float)
EXPORT(tokens, tokens, std::int32_t)
EXPORT(top_k, top_k, std::int32_t)
