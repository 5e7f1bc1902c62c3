#include "front/control/loop_aliases.h"

#include "front/trace/trace_state.h"

namespace catenc::front {

LoopAliases::LoopAliases(LoopCarries& carries, const Storages& start, Storages current,
                         const std::set<ArrayPair>& found, std::size_t first_inner)
    : carries_(&carries),
      current_(std::move(current)),
      first_inner_(first_inner),
      entered_(trace_state().clock) {
  const Aliases before(start, first_inner);
  for (const auto& [pair, when] : before.pairs()) carry(pair, when);
  for (const ArrayPair& pair : found) carry(pair, truth_value(false));
  Aliases in_step;
  for (const auto& [pair, flag] : flags_) in_step.add(pair.first, pair.second, flag);
  in_step.apply(current_, truth_value(true));
}

void LoopAliases::carry(const ArrayPair& pair, Value init) {
  if (!flags_.contains(pair)) flags_.emplace(pair, carries_->add(init));
}

bool LoopAliases::was_written(const ArrayName& name) const {
  return (name.older ? name.older : current_[name.number])->changed >= entered_;
}

bool LoopAliases::end_step(const Storages& next, std::set<ArrayPair>& found) {
  // For each array as it was at the start of the step, the variables that may hold it at the end.
  std::multimap<const Storage*, std::pair<ArrayName, Value>> rebound;
  const std::set<StoragePtr> moved(current_.begin(), current_.end());
  for (std::size_t k = 0; k < next.size(); ++k) {
    if (!next[k]) continue;
    // If the variable takes over another's array, that array's twins already have pairs with flags.
    // To count them again would be safe, but would make a swap look as if it could leave both names
    // on one array.
    const bool is_moved = moved.contains(next[k]);
    for (const Twin& twin : identities(next[k])) {
      const StoragePtr storage = twin.storage.lock();
      if (is_moved && storage != next[k]) continue;
      rebound.emplace(storage.get(), std::pair(ArrayName{k}, twin.when));
    }
  }
  const auto heirs = [&](const ArrayName& name) {
    std::vector<std::pair<ArrayName, Value>> names;
    if (name.older) names.emplace_back(name, truth_value(true));
    const auto [first, last] =
        rebound.equal_range((name.older ? name.older : current_[name.number]).get());
    for (auto heir = first; heir != last; ++heir) names.push_back(heir->second);
    return names;
  };

  // The body was traced without the pairs that are new. So follow each through one step, to the
  // pairs of names that then hold its two arrays, until no more turn up.
  Aliases after(next, first_inner_);
  std::vector<ArrayPair> waiting;
  for (const auto& [pair, when] : after.pairs()) waiting.push_back(pair);
  bool held = true;
  while (!waiting.empty()) {
    const ArrayPair pair = std::move(waiting.back());
    waiting.pop_back();
    if (flags_.contains(pair) || is_false(after.when(pair))) continue;
    carry(pair, truth_value(false));
    found.insert(pair);
    held &= !was_written(pair.first) && !was_written(pair.second);
    for (const auto& [a, is_first] : heirs(pair.first)) {
      for (const auto& [b, is_second] : heirs(pair.second)) {
        after.add(a, b, simplified(is_first & is_second) & flags_.at(pair));
        waiting.emplace_back(std::minmax(a, b));
      }
    }
  }
  for (const auto& [pair, flag] : flags_) carries_->set_next(flag, after.when(pair));
  return held;
}

void LoopAliases::note_results(const Storages& results) const {
  Aliases after;
  for (const auto& [pair, flag] : flags_) {
    after.add(pair.first, pair.second, carries_->last_flag(flag));
  }
  after.apply(results, truth_value(true));
}

}  // namespace catenc::front
