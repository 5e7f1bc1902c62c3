// The variables of a loop, and the lists, dicts and objects that it changes, as the list of tensors
// that it carries from step to step.
//
// What a variable must start as may show only when a step is traced: it was None and gets a value,
// its type widens, or it is a list that grows. The start is then revised, and the loop is traced
// again. A list that grows gets its rows before the loop:
//
//   xs = []                       rows = zeros(n)
//   for i in range(n):            for i in range(n):
//       xs.append(f(i))               rows[i] = f(i)
//
// If only some steps append, the length is carried. The list is then a selection of its rows,
// unless the index alone decides which steps those are, so that they can be counted beforehand.
#pragma once

#include <exception>
#include <optional>

#include "front/control/control.h"
#include "front/language/snapshot.h"
#include "front/trace/promotion.h"
#include "front/trace/step_counts.h"
#include "front/trace/storage.h"

namespace catenc::front::language {

inline constexpr std::string_view kUnboundedList =
    "this list's length depends on data, and has no bound; loop with 'for _ in range(most)' and "
    "'break', keep a running total, or keep the items in an array beside their count";

// How many steps a loop takes, as far as its lists need to know.
struct StepCount {
  std::optional<Tensor> most;  // nothing if there is no telling
  bool is_exact = false;       // no step ends it early
  bool is_guess = false;       // then the run checks that each list comes out full
};

class LoopVariables {
 public:
  // Thrown out of a step's trace when the start of `loop` has been revised.
  struct Revised : std::exception {
    explicit Revised(const LoopVariables* revised) : loop(revised) {}
    const LoopVariables* loop;
  };

  // `outer` is the loop around this one, if any.
  LoopVariables(Scope& scope, Heap& heap, const NameUses& uses, const NameSet& outliving,
                StepCount steps, LoopVariables* outer);

  // Before each trace of the loop. Gives what it carries.
  [[nodiscard]] Tensors start();
  [[nodiscard]] const Names& names() const { return names_; }

  // Gives the variables their values at the start of a step. A `for` also knows the step's number,
  // and may count by ones.
  void enter(const Tensors& values, const std::optional<Tensor>& step = {},
             const std::optional<CountingIndex>& counting = {});

  // Their values at the end of a step.
  [[nodiscard]] Tensors leave();

  void finish(const Tensors& values);

  // Whether the list, dict or object was made before the loop.
  [[nodiscard]] bool is_older(const Object& x) const;

  // Before a step changes one: revises each loop that it is older than, unless that carries it.
  void carry(const Object& x);

  // Before a step makes a list of lists a List. An earlier trace, in which the index was still a
  // constant, may have had the loop carry its items by themselves.
  void stop_carrying_items(const Object& list);

  // Such a list, after a step has added the items to it.
  [[nodiscard]] List extended(const Object& list, const List& items);

 private:
  // A tensor that can be made again after the trace of a step has ended.
  struct Leaf {
    std::optional<Tensor> original;
    Contents contents;
    Layout layout;
    bool weak;
  };

  struct Variable {
    std::string_view name;  // empty for what the heap holds
    Object before;          // the loop
    Object model;           // the start, but for its tensors
    std::vector<Leaf> leaves;
    bool is_unset;               // before the loop
    bool is_always_set = false;  // by a step
  };

  // What one step adds to a list.
  struct Added {
    Value most;
    bool is_exact;
    std::optional<Value> in_all = {};  // by all the steps together, if that is a size
  };

  struct Growth {
    Identity list;
    // Only for the outermost loop in which the list grows, which makes the rows.
    std::optional<Type> item_type;
    Values item_shape;
    ItemForm form;
    std::optional<Added> assumed;
    Added seen;
    Tensor first_length;
  };

  void add(std::string_view name, const Object& before, bool is_unset);
  [[nodiscard]] Object as_before(const Object& x) const;
  [[nodiscard]] bool carries(const Object& x) const;
  [[nodiscard]] Object without_carried(const Object& x, bool is_variable) const;
  [[nodiscard]] bool settles(std::size_t number, Tensors& values);
  [[noreturn]] void revise();
  static void keep_start(Variable& variable, const Object& start);
  void bind(std::span<const Tensor> values, const std::optional<Tensor>& steps_taken,
            bool is_after);
  void note(Identity list, Added added);
  [[nodiscard]] Growth* growth_of(Identity list);
  [[nodiscard]] bool is_steady(const Growth& growth) const;
  [[nodiscard]] List grown(Growth& growth, const Object& list) const;
  [[nodiscard]] List with_length(const Growth& growth, List list,
                                 const std::optional<Tensor>& steps_taken, bool is_after) const;

  Scope& scope_;
  Heap& heap_;
  Identity first_inner_ = new_identity();
  NameSet changed_;
  Snapshot before_;
  StepCount steps_;
  LoopVariables* outer_;
  std::vector<Variable> variables_;
  Objects starts_;  // one for each variable, as the latest trace had it
  Names names_;
  std::vector<Growth> growths_;
  Value taken_;  // the branches that lead to the loop
  std::optional<CountingIndex> counting_;
  int revisions_ = 0;
  int widenings_ = 0;
};

}  // namespace catenc::front::language
