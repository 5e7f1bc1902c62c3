// One call of a program as shard k of n, anywhere, and the shards' partial results combined into
// exactly what the whole call gives.
#pragma once

#include "codegen/shards/division.h"
#include "driver/binding.h"
#include "driver/callable.h"
#include "driver/shards/partial.h"

namespace catenc::driver {

inline constexpr std::int64_t kMaxShards = 1 << 20;

// For one thread at a time. It refers to the program, the generator and the arguments, of which
// only the generator's counter may change while it lives.
class ShardedCall {
 public:
  // Throws if an early check fails, or with the reason why the call cannot be sharded.
  ShardedCall(const Callable& callable, Generator& generator, std::span<const Argument> arguments,
              std::int64_t shards);

  [[nodiscard]] const ResultTypes& results() const { return results_; }

  // Makes the code of a shard now, and not at the first `run`.
  void compile();

  // The partial result, as bytes. It leaves the generator as it is.
  std::string run(std::int64_t shard);

  // Takes every shard's, in any order. Tests the remaining checks, and advances the generator.
  Results combine(const std::vector<std::string>& partials);

 private:
  [[nodiscard]] Origin origin() const;
  [[nodiscard]] std::vector<aasm::Argument> arguments() const;

  const Callable& callable_;
  Generator& generator_;
  Binding binding_;
  std::int64_t shards_;
  PipelineOptions options_;
  ResultTypes results_;
  bool draws_ = false;
  std::uint64_t program_digest_ = 0;
  std::uint64_t arguments_digest_ = 0;
  codegen::Division division_;
  std::vector<Executable> parts_;
  Executable rest_;
};

}  // namespace catenc::driver
