// The GPU jobs, written by hand on cuRAND's device API with Philox, its fastest generator to set
// up. Prints the best seconds of one job, and its price or 0.
#include <curand_kernel.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>
#include <string>

namespace {

constexpr int kThreads = 256;
constexpr int kSteps = 252;
using State = curandStatePhilox4_32_10_t;

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "curand: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

__device__ long first_index() { return long{blockIdx.x} * kThreads + threadIdx.x; }
__device__ long grid_size() { return long{gridDim.x} * kThreads; }

template <bool kNormal>
__global__ void fill(float4* out, long quads) {
  State state;
  curand_init(0, first_index(), 0, &state);
  for (long k = first_index(); k < quads; k += grid_size()) {
    out[k] = kNormal ? curand_normal4(&state) : curand_uniform4(&state);
  }
}

__device__ void add_to_price(double* total, double own, long paths) {
  using Reduce = cub::BlockReduce<double, kThreads>;
  __shared__ Reduce::TempStorage storage;
  const double block = Reduce(storage).Sum(own);
  if (threadIdx.x == 0) atomicAdd(total, block * exp(-0.05) / paths);
}

__global__ void european(double* total, long paths) {
  const auto payoff = [](float z) { return fmaxf(100 * expf(0.03F + 0.2F * z) - 100, 0); };
  State state;
  curand_init(0, first_index(), 0, &state);
  double own = 0;
  for (long k = first_index(); k < paths / 4; k += grid_size()) {
    const float4 z = curand_normal4(&state);
    own += payoff(z.x) + payoff(z.y) + payoff(z.z) + payoff(z.w);
  }
  add_to_price(total, own, paths);
}

__global__ void asian(double* total, long paths) {
  const float drift = (0.05F - 0.02F) / kSteps;
  const float volatility = 0.2F / sqrtf(kSteps);
  State state;
  curand_init(0, first_index(), 0, &state);
  double own = 0;
  for (long path = first_index(); path < paths; path += grid_size()) {
    float log_return = 0;
    float sum = 0;
    for (int step = 0; step < kSteps; step += 4) {
      const float4 z = curand_normal4(&state);
      sum += expf(log_return += drift + volatility * z.x);
      sum += expf(log_return += drift + volatility * z.y);
      sum += expf(log_return += drift + volatility * z.z);
      sum += expf(log_return += drift + volatility * z.w);
    }
    own += fmaxf(100 * sum / kSteps - 100, 0);
  }
  add_to_price(total, own, paths);
}

template <class Launch>
double best_seconds(int calls, const Launch& launch) {
  std::chrono::duration<double> best{1e9};
  for (int round = 0; round <= calls; ++round) {
    const auto start = std::chrono::steady_clock::now();
    launch();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

}  // namespace

int main(int count, char** words) {
  if (count != 4) return std::fputs("usage: curand JOB SIZE CALLS\n", stderr), 2;
  const std::string job = words[1];
  const long size = std::atol(words[2]);
  const int calls = std::atoi(words[3]);
  const int blocks = std::min<long>(32 * attribute(cudaDevAttrMultiProcessorCount),
                                    (size + kThreads - 1) / kThreads);
  double price = 0;
  double seconds = 0;
  if (job == "uniform" || job == "normal") {
    const auto kernel = job == "normal" ? fill<true> : fill<false>;
    float4* out = nullptr;
    check(cudaMalloc(&out, size / 4 * sizeof *out));
    seconds = best_seconds(calls, [&] { kernel<<<blocks, kThreads>>>(out, size / 4); });
  } else {
    const auto kernel = job == "asian" ? asian : european;
    double* total = nullptr;
    check(cudaMalloc(&total, sizeof *total));
    seconds = best_seconds(calls, [&] {
      check(cudaMemset(total, 0, sizeof *total));
      kernel<<<blocks, kThreads>>>(total, size);
    });
    check(cudaMemcpy(&price, total, sizeof price, cudaMemcpyDeviceToHost));
  }
  std::printf("%g %g\n", seconds, price);
}
