// Tracing: running a program on symbolic tensors, so that each operation adds nodes to a graph in
// place of computing. Tensor functions add to the calling thread's current trace.
//
// Start here, and go on to elements.h, for what a tensor holds, and storage.h, for views and
// writes.
#pragma once

#include <catenc/tensor.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "aasm/graph/structure.h"
#include "front/module.h"

namespace catenc::front {

using aasm::Value;
using aasm::Values;

struct NamedResult {
  std::string name;
  Tensor tensor;
};

struct TraceState;

// The program that is being built. It is the thread's current trace while it lives. Traces nest.
class Trace {
 public:
  Trace(std::span<const aasm::Input> inputs, const TraceOptions& options);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  // While it lives, a trace of a thread that is waiting for this one is current here.
  class Visit {
   public:
    explicit Visit(Trace& trace);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

   private:
    Trace* outer_;
  };

  // Throws if there is none.
  static Trace& current();

  [[nodiscard]] aasm::Graph& graph() const;
  [[nodiscard]] const TraceOptions& options() const;

  // One for each input. Scalars are weak, and a write to an array becomes an Update.
  [[nodiscard]] const Tensors& arguments() const;

  // The generator's seed, a u64.
  [[nodiscard]] Value seed() const;

  // Advances the counter by a scalar number of blocks, i64 or u64, and gives the first, a u64.
  Value take_blocks(Value count);

  // Where errors and checks point from now on.
  [[nodiscard]] const aasm::Position& position() const;
  void set_position(aasm::Position position);

  // For a function in C++, whose operands are evaluated in no fixed order: from now on, an
  // operation on two temporaries that hold new draws throws.
  void guard_draw_order();

  [[nodiscard]] aasm::Program finish(std::span<const NamedResult> results, aasm::ResultForm form);

  [[nodiscard]] TraceState& state() const { return *state_; }

 private:
  std::unique_ptr<TraceState> state_;
  Trace* outer_;
};

// Throws an Error at the current position.
[[noreturn]] void fail(const std::string& message);

// Has the compiler say something about the code at the current position.
void remark(const std::string& text);

// A constant in the current trace.
template <aasm::Number T>
Value constant(DType type, T number) {
  return aasm::constant(Trace::current().graph(), type, number);
}
inline Value i64(std::int64_t number) { return constant(DType::I64, number); }

// What front/simplifier.h makes of `x`: a Const if constants decide it. Throws if the graph has
// grown past its limit.
Value simplified(Value x);

}  // namespace catenc::front
