// Reads a number or a nested list, as typed for a parameter on the command line.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "front/module.h"

namespace catenc::front {

struct DataLiteral {
  std::vector<std::int64_t> shape;   // empty for a number
  DType type;                        // the first of bool, i64, u64 and f64 that holds every element
  std::vector<aasm::Bits> elements;  // row-major
};

// Numbers are the language's, with a sign, or inf, nan, True or False. Lists are in square or round
// brackets and rectangular; one without elements is f64. Throws a positioned Error otherwise.
DataLiteral read_data_literal(std::shared_ptr<const aasm::Source> source);

}  // namespace catenc::front
