// The stream of a program that seeds a generator itself, as np.random.default_rng(42) does. From
// there on the draws are those of that seed, from block 0, and the caller's generator stays where
// it had got to. So a program has one stream at a time.
#pragma once

#include <memory>

#include "front/trace/storage.h"

namespace catenc::front {

class OwnStream {
 public:
  // np.random.seed(seed).
  void reseed(const Tensor& seed);

  // A generator with a stream of its own, which lasts as long as a copy of the result does.
  [[nodiscard]] std::shared_ptr<const void> new_generator(const Tensor& seed);

  // Before each draw. Refuses one from the call's generator if the program has made its own.
  void note_draw();
  bool is_through_own = false;  // while a method of that generator is called

  [[nodiscard]] Value seed_or(Value callers) const;

  // Where the caller's generator is left, given the counter at the end of the program.
  [[nodiscard]] Value callers_counter(Value last) const;

 private:
  // Scalars, or null until the first seed. As storages they pass through branches and loops.
  StoragePtr is_seeded_;
  StoragePtr seed_;
  StoragePtr left_at_;

  std::weak_ptr<const void> generator_;
  bool has_made_one_ = false;
  bool has_used_the_calls_ = false;
};

}  // namespace catenc::front
