// A List holds copies of its items, where Python's holds the items themselves. This notes what has
// been copied, so that a program which could tell the difference is refused.
#pragma once

#include <set>
#include <vector>

#include "front/builtins/object.h"
#include "front/trace/storage.h"

namespace catenc::front::language {

class Copies {
 public:
  // The item, and all that it holds, can no longer be changed.
  void note(const Object& item);
  [[nodiscard]] bool has(Identity list) const { return lists_.contains(list); }

  // The copy of the item is being changed, so the item can no longer be read either.
  void outdate(const Object& item);
  [[nodiscard]] bool is_outdated(const Object& x) const;

  // Forgets what has been noted since `earlier` was taken from this.
  void revert_to(const Copies& earlier);

 private:
  std::set<Identity> lists_;
  std::vector<StoragePtr> arrays_;  // each `is_in_a_list`
  std::set<Identity> outdated_lists_;
  std::set<StoragePtr> outdated_arrays_;
};

}  // namespace catenc::front::language
