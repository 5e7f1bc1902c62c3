// The lists, dicts and objects that the program has changed. A variable holds one as it was at some
// earlier time, and reading the variable brings it up to date. So a change shows through every
// name:
//
//   a = [1]; b = a            a and b hold list 7, as [1]
//   a.append(2)               the heap holds list 7, as [1, 2]
//   b                         [1, 2]
//
// A branch or a loop treats what the heap holds as it does a variable.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "front/builtins/object.h"

namespace catenc::front::language {

class Heap {
 public:
  // The object as it is now, with all that it holds.
  [[nodiscard]] Object current(const Object& x) const;

  // `changed` has the identity of `old`.
  void store(const Object& old, Object changed);

  // Grows with each `store`.
  [[nodiscard]] std::size_t version() const { return version_; }

  // Whether something older than that identity has been stored since that version.
  [[nodiscard]] bool has_changed(Identity first_newer, std::size_t version) const;

  // Drops what was made from that identity on, whose tensors can no longer be used.
  void forget_from(Identity first);

  // For a step that is traced again, which starts from the identities that `either` gave.
  void revert_values_to(const Heap& earlier) { entries_ = earlier.entries_; }

  // As trace_if, after which the heap holds what the side that was taken left in it.
  void branch(const Tensor& condition, const std::function<void()>& if_true,
              const std::function<void()>& if_false, bool widens);

  // A new identity for what is one of these two, as only the run can tell. It is a copy, so none of
  // the three may be changed while another can still be read.
  [[nodiscard]] Identity either(Identity a, Identity b);
  [[nodiscard]] std::set<Identity> copies_of(Identity x) const;

 private:
  struct Entry {
    Object original;
    Object value;
    std::size_t version;
  };

  std::map<Identity, Entry> entries_;
  std::map<Identity, std::set<Identity>> copies_;
  std::size_t version_ = 0;
};

}  // namespace catenc::front::language
