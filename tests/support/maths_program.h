// Every maths function in one program, and awkward arguments for it.
#pragma once

#include <utility>

#include "support/elementwise.h"
#include "support/maths_reference.h"

namespace catenc::test {

inline Column column(DType type, const std::vector<double>& numbers) {
  Column bits;
  for (const double x : numbers) bits.push_back(aasm::from_double(type, x));
  return bits;
}

// Zero, the ends of the subnormals and of the finite floats, infinity, NaNs and small numbers,
// each with both signs.
inline Column special_values(DType type) {
  using namespace aasm;
  const Bits infinity = from_double(type, INFINITY);
  const Bits least_normal = Bits{1} << info(type).fraction;
  Column bits = column(type, {0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 1e4});
  bits.insert(bits.end(), {0, 1, 3, least_normal - 1, least_normal, infinity - 1, infinity,
                           quiet_nan(type), quiet_nan(type) | 5, from_double(type, 1) - 1});
  for (const Bits positive : Column(bits)) bits.push_back(positive | sign_bit(type));
  return bits;
}

// Every pair of special values, and then random pairs.
inline std::pair<Column, Column> argument_pairs(DType type) {
  Column x;
  Column y;
  for (const aasm::Bits a : special_values(type)) {
    for (const aasm::Bits b : special_values(type)) {
      x.push_back(a);
      y.push_back(b);
    }
  }
  MathsArguments arguments(type);
  for (std::size_t k = 0; k < 3000; ++k) {
    x.push_back(arguments.next(100));
    y.push_back(x[x.size() - 1 - k % 23]);
  }
  return {x, y};
}

// It takes two vectors of f32 or f64, and has an output for each function.
inline aasm::Program maths_program(DType type) {
  using namespace aasm;
  std::vector<std::pair<std::string, Value>> results;
  aasm::Program program = elementwise_program(
      [&](const Values& v) {
        const Value word = bitcast(select(v[0] == v[0], v[0], 0), unsigned_like(type));
        results = {{"pow", pow(v[0], v[1])},
                   {"floor_divide", floor_divide(v[0], v[1])},
                   {"remainder", remainder(v[0], v[1])},
                   {"next_after", next_after(v[0], v[1])},
                   {"copysign", copysign(v[0], v[1])},
                   {"fmod", fmod(v[0], v[1])},
                   {"atan2", atan2(v[0], v[1])},
                   {"asin", asin(v[0])},
                   {"acos", acos(v[0])},
                   {"lgamma", lgamma(v[0])},
                   {"digamma", digamma(v[0])},
                   {"betaln", betaln(v[0], v[1])}};
        for (const BinaryMathsCase& function : kBinaryMathsCases)
          results.emplace_back(function.name, function.build(v[0], v[1]));
        for (const MathsCase& function : kMathsCases)
          results.emplace_back(function.name, function.build(v[0]));
        return normal_quantile(word);
      },
      type, 2);
  program.outputs[0].name = "normal_quantile";
  for (const auto& [name, result] : results) {
    program.outputs.push_back({name, result.id, program.outputs[0].shape});
  }
  return program;
}

// Which NaN a NaN is may differ between machines.
inline Column with_one_nan(DType type, Column column) {
  for (aasm::Bits& bits : column) bits = aasm::is_nan(type, bits) ? aasm::quiet_nan(type) : bits;
  return column;
}

}  // namespace catenc::test
