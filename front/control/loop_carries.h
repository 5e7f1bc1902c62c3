// The values that one trace of a loop's body carries from step to step. Each is identified by its
// Carried node, which is its value at the start of a step.
#pragma once

#include <vector>

#include "front/trace/storage.h"

namespace catenc::front {

// Which parts of a storage's Contents change from step to step.
struct Varying {
  bool value = false;
  bool stale = false;
  bool unrounded = false;  // if the value varies and this does not, there is none

  bool operator==(const Varying&) const = default;
};

class LoopCarries {
 public:
  // `runs` says whether there is a first step.
  LoopCarries(Value step, Value runs) : step_(step), runs_(runs) {}

  // A carried value that does not change, until its next is set.
  Value add(Value init, const Values& shape = {});
  void set_next(Value carried, Value next) { carries_[number(carried)].next = next; }
  [[nodiscard]] Value next(Value carried) const { return carries_[number(carried)].next; }

  // Makes the Loop node. The first carry says whether to go on.
  void close() { last_ = aasm::close_loop(step_, carries_); }
  [[nodiscard]] Value last(Value carried) const { return last_[number(carried)]; }

  // The same for a scalar bool. If every step leaves it with the same value, the result does not
  // depend on the Loop node, so a check on it can often be made before launch.
  [[nodiscard]] Value last_flag(Value carried) const;

  // The same three for the varying parts of a storage's contents.
  Contents add(Contents init, const Values& shape, Varying varying);
  void set_next(const Contents& carried, const Contents& next, Varying varying);
  [[nodiscard]] Contents last(Contents carried, Varying varying) const;

 private:
  static std::size_t number(Value carried) { return aasm::CarriedNode(carried).number(); }

  Value step_;
  Value runs_;
  std::vector<aasm::Carry> carries_;
  Values last_;
};

}  // namespace catenc::front
