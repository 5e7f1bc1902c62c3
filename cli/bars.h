// The bars of --hist: equal bins whose edges are round decimal numbers. They work in long double,
// which holds every element of every type exactly, and cannot overflow on a difference of two.
#pragma once

#include <catenc/dtype.h>

#include <string>
#include <vector>

namespace catenc::cli {

class Bars {
 public:
  // For elements of the type that lie in [low, high], which is finite.
  Bars(long double low, long double high, DType type);

  void add(long double value);

  // A line for each bar, labelled with its lower edge. Something must have been added.
  [[nodiscard]] std::string text() const;

 private:
  struct Bar {
    std::string label;
    long double least;
    std::size_t count = 0;
  };
  std::vector<Bar> bars_;
};

}  // namespace catenc::cli
