// Aliases that only a run can decide. Where NumPy would keep one of several arrays, the trace makes
// a new storage, which is the *twin* of each under a run-time condition:
//
//   y = x * 2 if c else x     y is a new storage, and the twin of x when not c
//   y += 1                    x is stale when not c
//   return x                  fails the call when not c, and is right otherwise
//
// Branches, loops, a run-time index into a tuple and a reshape that may be a view all make twins.
// Every pair is recorded, so a write never has to follow a chain of them.
#pragma once

#include <map>
#include <span>

#include "front/trace/storage.h"

namespace catenc::front {

// The storages that may be the same array as this one: itself, always, and its twins that can still
// be read. A number gives none, since it cannot be written to.
std::vector<Twin> identities(const StoragePtr& storage);

void make_twins(const StoragePtr& a, const StoragePtr& b, Value when);

// Says that the new storage of `result` is the array behind `source` when the condition holds.
void may_share(const Tensor& result, const Tensor& source, Value when);

// After a write to the storage, marks its twins *stale*: NumPy would have changed them too.
void spoil_twins(const StoragePtr& storage);

// Fails the call if the condition holds, with the reason why that storage can be stale.
void refuse_stale(const Storage& storage, Value stale);

// Names an array at the end of a branch or of a loop's step: either the one that a variable holds,
// or a storage that was made before the branch or loop.
struct ArrayName {
  std::size_t number;  // the variable's, or the serial of `older`
  StoragePtr older = nullptr;

  [[nodiscard]] auto key() const { return std::pair(older != nullptr, number); }
  bool operator==(const ArrayName& other) const { return key() == other.key(); }
  auto operator<=>(const ArrayName& other) const { return key() <=> other.key(); }
};

// Two names, the lesser first, so that the first is a variable's.
using ArrayPair = std::pair<ArrayName, ArrayName>;

// Alias analysis for one such point: the condition under which each pair is one array. A pair that
// is left out never is.
class Aliases {
 public:
  Aliases() = default;

  // Among variables that hold these storages, and between them and the storages made before
  // `first_inner`. A variable whose storage is null is left out.
  Aliases(std::span<const StoragePtr> variables, std::size_t first_inner);

  [[nodiscard]] const std::map<ArrayPair, Value>& pairs() const { return pairs_; }
  [[nodiscard]] Value when(const ArrayPair& pair) const;

  // Adds a case in which the two are one array.
  void add(const ArrayName& a, const ArrayName& b, Value when);

  // Makes the twins, for variables that now hold these new storages, on a path taken `when`.
  void apply(std::span<const StoragePtr> variables, Value when) const;

 private:
  std::map<ArrayPair, Value> pairs_;
};

}  // namespace catenc::front
