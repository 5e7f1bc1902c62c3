#include "front/loop_aliases.h"

#include <algorithm>

namespace catenc::front {
namespace {

using Storages = LoopAliases::Storages;

// A number cannot be written to, so it does not matter how many names it has.
Storages with_twins(const StoragePtr& storage) {
  Storages found;
  if (storage->weak && storage->shape.empty()) return found;
  for (const Twin& twin : identities(storage)) found.insert(twin.storage.lock());
  return found;
}

bool meet(const Storages& a, const Storages& b) {
  return std::ranges::any_of(a, [&](const StoragePtr& storage) { return b.contains(storage); });
}

}  // namespace

LoopAliases::LoopAliases(std::vector<Rebinding> variables, std::size_t first_inner)
    : variables_(std::move(variables)), older_(variables_.size()) {
  for (const Rebinding& variable : variables_) {
    at_start_.push_back(with_twins(variable.start));
    std::erase_if(at_start_.back(),
                  [&](const StoragePtr& storage) { return storage->serial >= first_inner; });
    at_end_.push_back(with_twins(variable.next));
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t k = 0; k < variables_.size(); ++k) {
      Storages found = older_[k];
      for (const StoragePtr& storage : at_end_[k]) {
        if (storage->serial < first_inner) found.insert(storage);
      }
      for (std::size_t j = 0; j < variables_.size(); ++j) {
        if (!at_end_[k].contains(variables_[j].current)) continue;
        found.insert(at_start_[j].begin(), at_start_[j].end());
        found.insert(older_[j].begin(), older_[j].end());
      }
      grew |= found.size() > older_[k].size();
      older_[k] = std::move(found);
    }
  }
}

Storages LoopAliases::missed_writes() const {
  Storages missed;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    if (!variables_[k].written) continue;
    if (!at_start_[k].empty()) missed.insert(variables_[k].start);
    missed.insert(older_[k].begin(), older_[k].end());
  }
  return missed;
}

bool LoopAliases::misses_a_write(std::size_t variable, const Storages& written) const {
  if (meet(at_start_[variable], written) || meet(older_[variable], written)) return true;
  for (std::size_t j = 0; j < variables_.size(); ++j) {
    if (j == variable || !variables_[j].written) continue;
    if (meet(at_start_[j], at_start_[variable]) || meet(at_end_[j], at_end_[variable])) return true;
  }
  return false;
}

void LoopAliases::note_twins(const std::vector<StoragePtr>& results, Value ran) const {
  for (std::size_t k = 0; k < results.size(); ++k) {
    for (const StoragePtr& storage : older_[k]) make_twins(results[k], storage, ran);
    for (const StoragePtr& storage : at_start_[k]) make_twins(results[k], storage, ~ran);
    for (std::size_t j = 0; j < k; ++j) {
      if (meet(at_end_[j], at_end_[k])) make_twins(results[j], results[k], ran);
      if (meet(at_start_[j], at_start_[k])) make_twins(results[j], results[k], ~ran);
    }
  }
}

}  // namespace catenc::front
