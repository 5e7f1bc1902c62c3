#include "front/language/ending.h"

#include <array>
#include <utility>

#include "front/control/control.h"
#include "front/language/leaves.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"

namespace catenc::front::language {

Ending::Ending() : goes_on_(truth_value(true)) {}

Ending::Ending(Object result) : last_(std::move(result)), goes_on_(truth_value(false)) {}

Ending::Ending(const Tensor& condition, Ending if_true, Ending if_false, Merging merging)
    : goes_on_(simplified(select(value_of(condition), if_true.goes_on_, if_false.goes_on_))) {
  if (!if_true.may_return() && !if_false.may_return()) return;
  const bool always = if_true.always_returns() && if_false.always_returns();
  Exit exit{truth_value(true), condition, {}, Trace::current().position()};
  exit.sides.push_back(std::move(if_false));
  exit.sides.push_back(std::move(if_true));
  if (always) {
    last_ = merge_sides(std::move(exit), None{}, merging);
  } else {
    exits_.push_back(std::move(exit));
  }
}

void Ending::append(Ending next) {
  is_complete_ = next.is_complete_;
  if (!next.may_return()) return;
  for (Exit& exit : next.exits_) {
    exit.reached = simplified(goes_on_ & exit.reached);
    exits_.push_back(std::move(exit));
  }
  last_ = std::move(next.last_);
  goes_on_ = simplified(goes_on_ & next.goes_on_);
}

Object Ending::result(Object otherwise, Merging merging) && {
  Object result = last_ ? std::move(*last_) : std::move(otherwise);
  for (; !exits_.empty(); exits_.pop_back()) {
    // Results need have one shape only in a call that comes to the `if` between them.
    const Tensor reached = make_tensor(exits_.back().reached);
    trace_if(
        reached, [&] { result = merge_sides(std::move(exits_.back()), result, merging); }, [] {});
  }
  return result;
}

Object Ending::merge_sides(Exit exit, const Object& otherwise, Merging merging) {
  std::array<Object, 2> results;
  const auto side = [&](bool taken) {
    results[taken] = std::move(exit.sides[taken]).result(otherwise, merging);
  };
  trace_if(exit.condition, [&] { side(true); }, [&] { side(false); });
  Trace::current().set_position(exit.position);
  return merged(exit.condition, {{"result", results[1], results[0]}}, merging)[0];
}

}  // namespace catenc::front::language
