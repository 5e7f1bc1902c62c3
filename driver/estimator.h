// Calls a program again and again, and keeps the mean of each element of its results, with the
// standard error of that mean. Every call draws anew, so the calls are independent replicates,
// even where the paths within one are not, as with Sobol points.
#pragma once

#include <catenc/generator.h>
#include <catenc/program.h>

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <vector>

#include "driver/callable.h"

namespace catenc::driver {

// The count by default, and the least for an error. The spread of fewer calls is so often too
// small by chance that stopping on it would understate the error.
inline constexpr std::int64_t kUsualCalls = 16;

// Thrown in a call, it ends the estimate without an error. That call does not count.
struct Stopped : std::exception {};

// For one estimate, on one thread.
class Estimator {
 public:
  // Throws if the goal makes no sense.
  explicit Estimator(Program::Goal goal);

  // Makes the calls in this process. The program's `progress` is told the share of them all.
  void run(Callable& program, Generator& generator, std::span<const Argument> arguments);

  // The same, where `call` makes each call somewhere else, and reports its own progress.
  // Returns false if it was stopped.
  bool run(const Callable& program, const Generator& generator, std::span<const Argument> arguments,
           const ResultTypes& types, const std::function<std::vector<Array>()>& call);

  // The share of the estimate that is done, given that of the current call. It is below 1.
  // Throws Stopped if the goal's `stop` says so.
  [[nodiscard]] double poll(double share_of_call) const;

  // These tell of the calls that have finished, even after `run` has thrown.
  [[nodiscard]] std::int64_t calls() const { return calls_; }
  [[nodiscard]] const ResultTypes& types() const { return types_; }
  [[nodiscard]] Program::Estimate estimate() const;  // throws if there are none

 private:
  using Seconds = std::chrono::duration<double>;

  // Of one element, by Welford's method.
  struct Moments {
    double mean = 0;
    double squares = 0;  // the sum of the squared distances from the mean
  };
  struct Tally {
    Array::Extents shape;
    std::vector<Moments> elements;
  };

  void add(const std::vector<Array>& results);
  [[nodiscard]] double error_of(const Moments& moments) const;
  [[nodiscard]] const Moments& first() const { return tallies_.front().elements.front(); }
  [[nodiscard]] bool has_met_error() const;
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] double calls_for_error() const;
  void check_first() const;
  void look_ahead(const Options& options, Seconds each_call) const;
  void look_back(const Options& options, bool has_drawn) const;

  Program::Goal goal_;
  ResultTypes types_{};
  std::int64_t calls_ = 0;
  std::vector<Tally> tallies_;
};

}  // namespace catenc::driver
