// How the statements of a function end, when run-time conditions choose among its returns. What
// follows an `if` that may return is traced once, and the results are merged last:
//
//   if a:                          result = select(a, select(b, x, y), y)
//       if b: return x
//   return y                       traced under not (a and b)
#pragma once

#include <optional>
#include <vector>

#include "front/language/leaves.h"
#include "front/trace/trace.h"

namespace catenc::front::language {

class Ending {
 public:
  // Of statements that never return.
  Ending();

  // Of statements that always do.
  explicit Ending(Object result);

  // Of an `if` on a run-time condition, at the trace's current position.
  Ending(const Tensor& condition, Ending if_true, Ending if_false, Merging merging);

  [[nodiscard]] bool always_returns() const { return last_.has_value(); }
  [[nodiscard]] bool may_return() const { return last_ || !exits_.empty(); }

  // Whether the statements' continuation has been traced too, so that nothing is left to run.
  [[nodiscard]] bool is_complete() const { return is_complete_ || always_returns(); }
  void complete() { is_complete_ = true; }

  // A scalar bool: no return has been taken.
  [[nodiscard]] Value goes_on() const { return goes_on_; }

  // Adds the statements that run where these go on.
  void append(Ending next);

  // What is returned, given the result of the paths that go on.
  Object result(Object otherwise, Merging merging) &&;

 private:
  // An `if` of which some paths return and some go on.
  struct Exit {
    Value reached;
    Tensor condition;
    std::vector<Ending> sides;  // if false, and if true
    aasm::Position position;
  };

  static Object merge_sides(Exit exit, const Object& otherwise, Merging merging);

  std::vector<Exit> exits_;
  std::optional<Object> last_;  // returned by every path that passes the exits
  Value goes_on_;
  bool is_complete_ = false;
};

}  // namespace catenc::front::language
