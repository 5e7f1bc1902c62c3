// A loop carries the variables that it rebinds by value, where Python binds names to arrays. So it
// also carries one bool for each pair of names that may be one array, which makes the twins of
// front/trace/twins.h exact in every step and after the loop:
//
//   a = x                     a_is_x = True
//   for i in range(n):        for i in range(n):
//       if c:                     a_is_x = a_is_x and not c
//           a = a * 2
//       a += 1                    x_is_stale = x_is_stale or a_is_x
//
// Most programs never read a stale tensor, and then the folder drops all of these.
#pragma once

#include <set>

#include "front/control/loop_carries.h"
#include "front/trace/twins.h"

namespace catenc::front {

// For one trace of the body. Each list has a storage for each variable, or null if it is not
// rebound.
class LoopAliases {
 public:
  using Storages = std::vector<StoragePtr>;

  // Makes twins of what the variables hold in the body, for the pairs that hold before the loop and
  // for those that an earlier trace found. Storages from `first_inner` on belong to the body.
  LoopAliases(LoopCarries& carries, const Storages& start, Storages current,
              const std::set<ArrayPair>& found, std::size_t first_inner);

  // Adds the pairs that a step can make to `found`. Returns false if the body wrote to a member of
  // a new pair, since it must then be traced again.
  bool end_step(const Storages& next, std::set<ArrayPair>& found);

  // Once the loop is closed.
  void note_results(const Storages& results) const;

 private:
  void carry(const ArrayPair& pair, Value init);
  [[nodiscard]] bool was_written(const ArrayName& name) const;

  LoopCarries* carries_;
  Storages current_;
  std::size_t first_inner_;
  std::size_t entered_;               // by TraceState::clock
  std::map<ArrayPair, Value> flags_;  // at the start of a step
};

}  // namespace catenc::front
