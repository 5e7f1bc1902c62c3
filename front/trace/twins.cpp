#include "front/trace/twins.h"

#include <algorithm>

#include "front/trace/checks.h"

namespace catenc::front {

std::vector<Twin> identities(const StoragePtr& storage) {
  if (storage->weak && storage->shape.empty()) return {};
  std::erase_if(storage->twins, [](const Twin& twin) {
    const StoragePtr other = twin.storage.lock();
    return !other || !*other->alive;
  });
  std::vector<Twin> found = storage->twins;
  found.push_back({storage, truth_value(true)});
  return found;
}

void make_twins(const StoragePtr& a, const StoragePtr& b, Value when) {
  if (a == b || is_false(when)) return;
  const auto note = [&](const StoragePtr& on, const StoragePtr& other) {
    const auto known =
        std::ranges::find(on->twins, other, [](const Twin& twin) { return twin.storage.lock(); });
    if (known == on->twins.end()) {
      on->twins.push_back({other, simplified(when)});
    } else {
      known->when = simplified(known->when | when);
    }
  };
  note(a, b);
  note(b, a);
}

void may_share(const Tensor& result, const Tensor& source, Value when) {
  for (const Twin& twin : identities(view_of(source).storage)) {
    make_twins(view_of(result).storage, twin.storage.lock(), when & twin.when);
  }
}

void spoil_twins(const StoragePtr& storage) {
  for (const Twin& twin : identities(storage)) {
    const StoragePtr other = twin.storage.lock();
    if (other == storage) continue;
    Contents contents = other->contents;
    contents.stale = contents.stale | twin.when;
    assign(other, contents);
    other->twin_by_reshape |= storage->twin_by_reshape;
  }
}

void refuse_stale(const Storage& storage, Value stale) {
  require(~stale,
          storage.twin_by_reshape
              ? "this tensor may share its elements with another, which was changed in place: "
                "whether NumPy's reshape is a view here depends on sizes or a layout known only at "
                "run time; reshape a copy, as in y = x.copy().reshape(...)"
              : "a loop or a branch may have given this tensor a second name, through which it was "
                "then changed in place; assign a copy there, as in y = x.copy()");
}

Aliases::Aliases(std::span<const StoragePtr> variables, std::size_t first_inner) {
  std::multimap<const Storage*, std::size_t> holders;
  for (std::size_t k = 0; k < variables.size(); ++k) {
    if (!variables[k]) continue;
    for (const Twin& twin : identities(variables[k])) {
      const StoragePtr storage = twin.storage.lock();
      if (storage->serial < first_inner) add({k}, {storage->serial, storage}, twin.when);
      const auto [first, last] = holders.equal_range(storage.get());
      for (auto holder = first; holder != last; ++holder) add({holder->second}, {k}, twin.when);
    }
    holders.emplace(variables[k].get(), k);
  }
}

Value Aliases::when(const ArrayPair& pair) const {
  const auto found = pairs_.find(pair);
  return found == pairs_.end() ? truth_value(false) : found->second;
}

void Aliases::add(const ArrayName& a, const ArrayName& b, Value when) {
  if (a == b || (a.older && b.older) || is_false(when)) return;
  const ArrayPair pair = std::minmax(a, b);
  pairs_.insert_or_assign(pair, simplified(this->when(pair) | when));
}

void Aliases::apply(std::span<const StoragePtr> variables, Value when) const {
  for (const auto& [pair, condition] : pairs_) {
    const auto& [first, second] = pair;
    make_twins(variables[first.number], second.older ? second.older : variables[second.number],
               simplified(when & condition));
  }
}

}  // namespace catenc::front
