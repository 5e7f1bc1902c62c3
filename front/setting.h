// Gives a variable another value for as long as it lives.
#pragma once

#include <utility>

namespace catenc::front {

template <class T>
class Setting {
 public:
  Setting(T& variable, T value)
      : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

}  // namespace catenc::front
