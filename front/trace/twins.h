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

// The storage itself, always, and those of its twins that can still be read. A number gives
// nothing: it cannot be written to, so it does not matter how many names it has.
std::vector<Twin> identities(const StoragePtr& storage);

void make_twins(const StoragePtr& a, const StoragePtr& b, Value when);

// Says that the new storage of `result` is the array behind `source` when the condition holds.
void may_share(const Tensor& result, const Tensor& source, Value when);

// Notes that the storage has changed in a way that its twins have not.
void spoil_twins(const StoragePtr& storage);

// Fails the call if the condition holds, with the reason why that storage can be stale.
void refuse_stale(const Storage& storage, Value stale);

// At a point where paths meet, an array goes by a variable's number or is an older storage.
struct Name {
  std::size_t number;  // or the storage's serial
  StoragePtr older = nullptr;

  [[nodiscard]] auto key() const { return std::pair(older != nullptr, number); }
  bool operator==(const Name& other) const { return key() == other.key(); }
  auto operator<=>(const Name& other) const { return key() <=> other.key(); }
};

// Two names, the lesser first, so that the first is a variable's.
using NamePair = std::pair<Name, Name>;

// When each pair is one array. A pair that is left out never is.
class Aliases {
 public:
  Aliases() = default;

  // Among variables that hold these storages, and between them and the storages made before
  // `first_inner`. A variable whose storage is null is left out.
  Aliases(std::span<const StoragePtr> variables, std::size_t first_inner);

  [[nodiscard]] const std::map<NamePair, Value>& pairs() const { return pairs_; }
  [[nodiscard]] Value when(const NamePair& pair) const;

  // Adds a case in which the two are one array.
  void add(const Name& a, const Name& b, Value when);

  // Makes the twins, for variables that now hold these new storages, on a path taken `when`.
  void apply(std::span<const StoragePtr> variables, Value when) const;

 private:
  std::map<NamePair, Value> pairs_;
};

}  // namespace catenc::front
