// Turns a body that can only be run into a Loop node. What the loop must carry shows only by
// tracing the body, so it is traced under assumptions, and again until they all hold.
#pragma once

#include <optional>

#include "front/control/loop_aliases.h"
#include "front/control/variables.h"
#include "front/trace/trace_state.h"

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
    Form form;
    bool by_value = true;  // if not, the name stays bound to its start
    bool decided = false;  // it has been seen to be rebound
    bool stale_varies = false;
    Contents carried = {};  // at the start of a step, in the latest trace

    [[nodiscard]] Varying varying() const { return {true, stale_varies, form.has_unrounded}; }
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
    Value go = {};
    Value blocks_before = {};  // drawn by earlier steps
    std::optional<LoopAliases> aliases = {};
    Effects effects = {};
  };

  // Each of these revises the assumptions, and says whether they held as they were.
  bool trace_once(Trial& trial);
  bool check_rebinding(const Tensors& current, const Tensors& next);
  bool check_form(std::size_t number, const Tensor& current, const Tensor& next);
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
  std::set<NamePair> aliased_;            // the pairs that a step can make
  std::optional<Value> blocks_per_step_;  // if the same for all, the counter need not be carried
  int counter_guesses_ = 0;
};

}  // namespace catenc::front
