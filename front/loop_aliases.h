// A loop carries the variables that it rebinds by value, where Python binds names to arrays. The
// two differ only if an array with two names is written in place. This finds where that may happen.
#pragma once

#include <set>
#include <vector>

#include "front/storage.h"

namespace catenc::front {

// One variable that is carried by value, as one trace of the body saw it.
struct Rebinding {
  StoragePtr start;    // what it names before the loop
  StoragePtr current;  // stands for it at the start of a step
  StoragePtr next;     // what it names at the end
  bool written;        // `current` was written in place
};

class LoopAliases {
 public:
  using Storages = std::set<StoragePtr>;

  // Storages with a serial below `first_inner` were made before the loop.
  LoopAliases(std::vector<Rebinding> variables, std::size_t first_inner);

  // The storages from before the loop that miss a write made through a variable.
  [[nodiscard]] Storages missed_writes() const;

  // Whether the variable misses a write to one of the others, or to these older storages.
  [[nodiscard]] bool misses_a_write(std::size_t variable, const Storages& written) const;

  // Makes twins of the variables after the loop and the arrays that they may be.
  void note_twins(const std::vector<StoragePtr>& results, Value ran) const;

 private:
  std::vector<Rebinding> variables_;
  std::vector<Storages> at_start_;  // all that each may be before the loop
  std::vector<Storages> at_end_;    // and at the end of a step
  std::vector<Storages> older_;     // the older storages that each may be after some steps
};

}  // namespace catenc::front
