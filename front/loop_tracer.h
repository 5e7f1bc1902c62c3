// Turns a body that can only be run into a Loop node. What the loop must carry shows only by
// tracing the body, so it is traced under assumptions, and again until they all hold.
#pragma once

#include <optional>

#include "front/loop_aliases.h"
#include "front/trace_state.h"
#include "front/variables.h"

namespace catenc::front {

class LoopTracer {
 public:
  using Body = std::function<Tensors(Value step, const Tensors& variables)>;

  // `runs` says whether there is a first step. A counted loop has no condition.
  LoopTracer(Value count, Value runs, const Tensors& variables, Names names, Body body,
             WhileCondition condition = {});

  // The variables after the loop.
  Tensors run();

 private:
  struct Variable {
    Tensor start;
    Contents at_start;
    Form form;
    bool by_value = true;  // if not, the name stays bound to `start`
    bool decided = false;  // it has been seen to be rebound
    bool stale = false;    // at the start of a step
  };

  // One trace of the body.
  struct Trial {
    std::vector<aasm::Carry> carries;  // go, the variables carried by value, the written storages
    std::vector<Rebinding> rebindings;
    std::optional<LoopAliases> aliases;
    std::vector<bool> ends_stale;
    Value blocks_before;  // drawn by earlier steps
    Effects effects;
    std::size_t first_inner = 0;
  };

  // Each of these revises the assumptions, and says whether they held as they were.
  bool trace_once(Trial& trial);
  bool check_variables(const Tensors& current, const Tensors& next, const Trial& trial);
  bool check_effects(const Effects& effects);
  bool check_counter(Value blocks);
  bool check_aliases(Trial& trial);

  Tensors enter(Trial& trial);
  void leave(const Tensors& current, const Tensors& next, Trial& trial);
  Tensors close(Trial& trial);
  bool note_written(const StoragePtr& storage);
  bool spoil(const StoragePtr& storage, Value when);
  [[nodiscard]] bool varies(Value x) const { return x.graph->varies_with(x.id, step_.id); }

  Value step_;
  Value runs_;
  Names names_;
  Body body_;
  WhileCondition condition_;
  std::vector<Variable> variables_;
  std::vector<StoragePtr> written_;  // from before the loop, and changed in it
  std::set<StoragePtr> spoiled_;
  std::optional<Value> blocks_per_step_;  // if the same for all, the counter need not be carried
  int counter_guesses_ = 0;
};

}  // namespace catenc::front
