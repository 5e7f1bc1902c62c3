// A proof about SMT-LIB is worth as much as its agreement with `evaluate`.
#include <cmath>

#include "aasm/proofs/smt.h"
#include "z3.h"

using namespace catenc;
using namespace catenc::aasm;

namespace {

std::vector<Bits> awkward_values(DType type) {
  if (type == DType::Bool) return {0, 1};
  const Bits sign = sign_bit(type);
  if (!is_float(type)) {
    const auto bits = static_cast<Bits>(width(type));
    return {0,
            1,
            7,
            bits - 1,
            bits,
            sign - 1,
            sign,
            from_int(type, -2),
            all_ones(type),
            0x9E3779B97F4A7C15 & all_ones(type)};
  }
  const Bits infinity = from_double(type, INFINITY);
  return {0,
          sign,
          1,
          infinity - 1,
          infinity,
          infinity | sign,
          quiet_nan(type),
          from_double(type, 2.5),
          from_double(type, -1.0 / 3),
          from_double(type, 0x1p31),
          from_double(type, -200.5)};
}

// A command that prints "true" if the two agree on every one of the operands.
std::string comparison(Op op, DType result, DType operand) {
  const int arity = info(op).arity;
  const std::vector<Bits> values = awkward_values(operand);
  std::string all;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j < (arity > 1 ? values.size() : 1); ++j) {
      const Bits a = op == Op::Select ? i % 2 : values[i];
      const Bits c = values[(i + 2 * j) % values.size()];
      if (op == Op::Bitcast && is_nan(operand, a) && is_float(result)) continue;
      const std::array operands{smt_constant(op == Op::Select ? DType::Bool : operand, a),
                                smt_constant(operand, values[j]), smt_constant(operand, c)};
      all += fmt::format(" (= {} {})",
                         smt_operation(op, result, operand,
                                       std::span(operands).first(static_cast<std::size_t>(arity))),
                         smt_constant(result, evaluate(op, result, operand, a, values[j], c)));
    }
  }
  return fmt::format("(echo \"{} from {} to {}\")\n(simplify (and{}))\n", name(op), name(operand),
                     name(result), all);
}

bool gives(Op op, DType operand, DType result) {
  if (op == Op::Cast) return true;
  if (op == Op::Bitcast) return width(result) == width(operand);
  return result == (is_comparison(op) ? DType::Bool : operand);
}

}  // namespace

TEST_CASE("each operation means in SMT-LIB what it evaluates to, on awkward values") {
  std::vector<std::string> scripts;
  for (Op op = Op::Add; is_elementwise(op); op = static_cast<Op>(static_cast<int>(op) + 1)) {
    if (op == Op::Ars) continue;  // no rule or fact looks into it
    for (const TypeInfo& from : kTypes) {
      // Facts order bools, which programs do not.
      const bool orders = op == Op::Lt || op == Op::Le || op == Op::Min || op == Op::Max;
      if (!accepts(op, from.type) && !orders) continue;
      for (const TypeInfo& to : kTypes) {
        if (gives(op, from.type, to.type)) scripts.push_back(comparison(op, to.type, from.type));
      }
    }
  }
  const std::vector<std::string> lines = test::run_z3(scripts);
  REQUIRE(lines.size() == 2 * scripts.size());
  for (std::size_t k = 0; k < lines.size(); k += 2) {
    CAPTURE(lines[k]);
    CHECK(lines[k + 1] == "true");
  }
}
