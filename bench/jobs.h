// What the benchmark runner times: each job as a catenc program and as its peers' experts write it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace catenc::bench {

// Does the job for `n` draws: fills `out`, or leaves an estimate in out[0].
using Runner = std::function<void(std::span<float> out, std::int64_t n)>;

struct Peer {
  std::string name;
  Runner run;
};

struct Job {
  std::string name;
  std::string program;  // of one parameter, n
  bool fills;           // it gives n values, and not one
  // The exact mean and deviation of a value, or of a term in the estimate. They check each result.
  double mean;
  double deviation;
  std::vector<Peer> peers;
};

std::vector<Job> all_jobs();

}  // namespace catenc::bench
