// The GPU jobs, written by hand on cuRAND's device API with Philox, its fastest generator to set
// up. Prints the peak bytes a second of the memory, then each job with its best seconds and any
// price.
#include <curand_kernel.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>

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
  using Reduce = cub::BlockReduce<double, kThreads>;
  __shared__ Reduce::TempStorage storage;
  const double block = Reduce(storage).Sum(own);
  if (threadIdx.x == 0) atomicAdd(total, block * exp(-0.05) / paths);
}

template <class Launch>
double best_seconds(const Launch& launch) {
  std::chrono::duration<double> best{1e9};
  for (int round = 0; round < 20; ++round) {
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
  if (count != 3) return std::fputs("usage: curand ELEMENTS PATHS\n", stderr), 2;
  const long quads = std::atol(words[1]) / 4;
  const long paths = std::atol(words[2]);
  const int blocks = 32 * attribute(cudaDevAttrMultiProcessorCount);
  std::printf("%g\n", 2e3 * attribute(cudaDevAttrMemoryClockRate) *
                          attribute(cudaDevAttrGlobalMemoryBusWidth) / 8);

  float4* out = nullptr;
  double* total = nullptr;
  check(cudaMalloc(&out, quads * sizeof *out));
  check(cudaMalloc(&total, sizeof *total));
  std::printf("uniform %g\n", best_seconds([&] { fill<false><<<blocks, kThreads>>>(out, quads); }));
  std::printf("normal %g\n", best_seconds([&] { fill<true><<<blocks, kThreads>>>(out, quads); }));
  double price = 0;
  const double seconds = best_seconds([&] {
    check(cudaMemset(total, 0, sizeof *total));
    asian<<<blocks, kThreads>>>(total, paths);
    check(cudaMemcpy(&price, total, sizeof price, cudaMemcpyDeviceToHost));
  });
  std::printf("asian %g %g\n", seconds, price);
}
