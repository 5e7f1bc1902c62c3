// C's arithmetic on graph values: its conversions, and division that rounds towards zero.
#pragma once

#include <optional>

#include "aasm/graph/source.h"
#include "aasm/graph/value.h"
#include "front/caten/syntax.h"

namespace catenc::front::caten {

// The value of an expression.
struct Operand {
  // 1/(x) is one operand to Caten. To C it is a division, whose numerator belongs to a cast or a
  // product on its left.
  struct Fraction {
    aasm::Value numerator;
    aasm::Value denominator;
    bool is_reciprocal;  // as Caten means it; it takes those of floats only
  };

  aasm::Value value;

  // Which access, if any, was out of range: an i64 that is 0 for none, and greater for an access
  // that is earlier in the text. So a maximum names the first one that failed.
  aasm::Value fault;

  std::optional<Fraction> fraction = {};
};

aasm::Value first_fault(aasm::Value a, aasm::Value b);
aasm::Value fault_if(aasm::Value condition, aasm::Value fault);

// a & b, or one of them if the other is the constant true.
aasm::Value both(aasm::Value a, aasm::Value b);

// The usual arithmetic conversions. Two bools stay bool.
DType common_type(DType a, DType b);

aasm::Value truth(aasm::Value x);

// Each throws an Error if C defines the operation on integers only, and it is given a float.
Operand c_binary(aasm::Op op, const Operand& a, const Operand& b, const aasm::Position& position);
Operand c_call(Function function, const std::vector<Operand>& operands,
               const aasm::Position& position);

Operand c_cast(const Operand& x, DType type);

// An access in the arm that is not taken cannot fail.
Operand c_choice(const Operand& condition, const Operand& yes, const Operand& no);

}  // namespace catenc::front::caten
