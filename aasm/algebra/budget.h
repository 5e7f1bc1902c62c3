// A token bucket, which keeps the time that the algebra takes in proportion to the program's
// length. Each node earns a little, and a hard one may spend what many easy ones have left. A token
// is about one operation on sums.
#pragma once

#include <algorithm>

namespace catenc::aasm::algebra {

class Budget {
 public:
  void earn() { left_ = std::min(left_ + kForEachNode, kMost); }
  void spend(int tokens) { left_ -= tokens; }
  [[nodiscard]] bool is_spent() const { return left_ <= 0; }

 private:
  static constexpr int kForEachNode = 100;
  static constexpr int kMost = 100'000;

  int left_ = kMost;
};

}  // namespace catenc::aasm::algebra
