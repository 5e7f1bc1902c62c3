// Traces a loop's body into a Loop node, by iterating to a fixed point.
//
// The body is a callback, so what the loop must carry shows only by running it. The tracer assumes
// which variables are rebound and with what types, which older tensors are written to, which names
// are one array, and how many blocks a step draws. It traces the body, corrects the assumptions
// that did not hold, and traces again until all do:
//
//   total = 0                 first trace: total is a weak integer, and a step draws nothing
//   for i in range(n):        second trace: total is f32, and a step draws one block
//       total += rand()
#pragma once

#include <optional>

#include "front/control/loop_aliases.h"
#include "front/control/loop_dimensions.h"
#include "front/control/variables.h"
#include "front/trace/trace_state.h"

namespace catenc::front {

class LoopTracer {
 public:
  using Body = std::function<Tensors(Value step, const Tensors& variables)>;

  // `runs` says whether there is a first step. A loop that takes every step has no condition.
  LoopTracer(Value count, Value runs, const Tensors& variables, Names names, Body body,
             WhileCondition condition = {});

  // The variables after the loop.
  Tensors run();

 private:
  struct Variable {
    VariableTraits traits;
    bool by_value = true;       // assumed to be rebound; if not, it stays the tensor it starts as
    bool was_rebound = false;   // a trace has rebound it
    bool stale_varies = false;  // Contents::stale must be carried too
    Contents carried = {};      // at the start of a step, in the latest trace

    [[nodiscard]] Varying varying() const { return {true, stale_varies, traits.has_unrounded}; }
  };

  // A storage from before the loop that changes in it.
  struct Changed {
    StoragePtr storage;
    Varying varying;
    Contents carried = {};
  };

  // One trace of the body.
  struct Trial {
    LoopCarries carries;
    Value go = {};             // the carried flag that says whether to take another step
    Value blocks_before = {};  // drawn by earlier steps
    Value counter = {};  // carried, unless that follows from the step: origin_ + blocks_before
    std::optional<LoopAliases> aliases = {};
    Effects effects = {};
  };

  // Each of these revises the assumptions, and says whether they held as they were.
  bool trace_once(Trial& trial);
  bool check_rebinding(const Tensors& current, const Tensors& next);
  bool check_traits(std::size_t number, const Tensor& current, const Tensor& next);
  bool check_twins(const Tensors& next, Trial& trial);
  bool check_changes(const Effects& effects, bool knows_twins);
  bool check_counter(Value blocks);

  void begin(Trial& trial);
  Tensors enter();
  void leave(const Tensors& next, Trial& trial);
  Tensors close(Trial& trial);
  void close_with_checks(Trial& trial);
  Changed& changed(const StoragePtr& storage);
  void carry_value(const StoragePtr& storage);
  [[nodiscard]] LoopAliases::Storages rebound_storages(const Tensors& values) const;
  [[nodiscard]] bool varies(Value x) const { return x.graph->varies_with(x.id, step_.id); }

  Value step_;
  Value runs_;
  Names names_;
  Body body_;
  WhileCondition condition_;
  Tensors starts_;
  std::vector<Variable> variables_;
  std::vector<Changed> changed_;
  std::set<ArrayPair> aliased_;           // the pairs that a step can make
  std::optional<Value> blocks_per_step_;  // if the same for all, the counter need not be carried
  Value origin_;                          // 0, or in a vmap the element's position before the loop
  int counter_guesses_ = 0;
  LoopDimensions dimensions_{step_, !condition_};
};

}  // namespace catenc::front
