#include "front/language/heap.h"

#include <algorithm>
#include <array>

#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/language/leaves.h"
#include "front/trace/elements.h"

namespace catenc::front::language {

Object Heap::current(const Object& x) const {
  if (entries_.empty()) return x;
  if (const List* list = x.get<List>(); list && list->row) {
    // Its list has new rows if it has widened since.
    const auto owner = std::get<List>(current(list->row->owner));
    return owner.rows.dtype() == list->rows.dtype() ? x : row_of(owner, list->row->index);
  }
  const std::optional<Identity> identity = identity_of(x);
  const auto found = identity ? entries_.find(*identity) : entries_.end();
  const Object& own = found == entries_.end() ? x : found->second.value;
  Objects items;
  for (const Object& child : children(own)) items.push_back(current(child));
  return with_children(own, std::move(items));
}

void Heap::store(const Object& old, Object changed) {
  Entry& entry = entries_.try_emplace(*identity_of(old), Entry{old}).first->second;
  entry.value = std::move(changed);
  entry.version = ++version_;
}

bool Heap::has_changed(Identity first_newer, std::size_t version) const {
  return std::any_of(entries_.begin(), entries_.lower_bound(first_newer),
                     [&](const auto& entry) { return entry.second.version > version; });
}

void Heap::forget_from(Identity first) {
  entries_.erase(entries_.lower_bound(first), entries_.end());
}

void Heap::branch(const Tensor& condition, const std::function<void()>& if_true,
                  const std::function<void()>& if_false, bool widens) {
  if (constant_of(condition)) return trace_if(condition, if_true, if_false);
  const Identity first_inner = new_identity();
  const std::size_t version = version_;
  const std::map<Identity, Entry> before = entries_;
  std::array<Heap, 2> after;
  const auto side = [&](bool taken) {
    (taken ? if_true : if_false)();
    after[taken].entries_ = std::exchange(entries_, before);
  };
  trace_if(condition, [&] { side(true); }, [&] { side(false); });

  std::map<Identity, Object> changed;
  for (const Heap& heap : after) {
    for (const auto& [identity, entry] : heap.entries_) {
      if (identity > first_inner) entries_.emplace(identity, entry);
      if (identity < first_inner && entry.version > version)
        changed.emplace(identity, entry.original);
    }
  }
  std::vector<Sides> sides;
  for (const auto& [identity, original] : changed)
    sides.push_back(
        {"a list, dict or object", after[1].current(original), after[0].current(original)});
  Objects values = merged(condition, sides, {*this, widens});
  auto value = values.begin();
  for (const auto& [identity, original] : changed) store(original, std::move(*value++));
}

Identity Heap::either(Identity a, Identity b) {
  const Identity result = new_identity();
  std::set<Identity> others{a, b};
  others.merge(copies_of(a));
  others.merge(copies_of(b));
  for (const Identity other : others) copies_[other].insert(result);
  copies_[result] = std::move(others);
  return result;
}

std::set<Identity> Heap::copies_of(Identity x) const {
  const auto found = copies_.find(x);
  return found == copies_.end() ? std::set<Identity>() : found->second;
}

}  // namespace catenc::front::language
