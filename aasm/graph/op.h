// The table of operations, and what each elementwise one computes.
//
// A tensor is a scalar expression over Axis nodes. It is constant along any axis that it does not
// mention, so broadcasting needs no operation, and the same rules fold tensors and loop bodies.
#pragma once

#include <cstdint>
#include <string_view>

#include "aasm/graph/types.h"

namespace catenc::aasm {

enum class Op : std::uint8_t {
  // Leaves.
  Const,    // imm: the bits
  Param,    // imm: input; a scalar argument
  Extent,   // imm: field(input, axis); an array argument's extent, at least 0
  Stride,   // imm: field(input, axis); its stride, in elements
  Seed,     // u64
  Counter,  // u64; the generator's counter when the call began
  Var,      // imm: identity; in a blueprint, a value that a statement defines

  // Elementwise. All are total. Operands have the result's type unless a comment says otherwise.
  Add,
  Sub,
  Mul,
  Div,    // integers: floors, and x / 0 is 0
  Rem,    // integers only: x - (x / y) * y, so x % 0 is x
  MulHi,  // u32 only: the high word of the product
  Min,    // floats: NaN propagates, and -0 is below +0
  Max,
  And,  // integers and bool, as are Or and Xor
  Or,
  Xor,
  Shl,   // the count is read as unsigned; the width or more gives 0
  Shr,   // likewise, but a signed type fills with its sign
  Rotl,  // the count is taken modulo the width
  Neg,   // floats only, down to Fma
  Abs,
  Sqrt,
  Floor,
  Ceil,
  Round,  // ties to even
  Fma,
  Eq,  // comparisons give bool; only Ne holds for NaN
  Ne,
  Lt,
  Le,
  Select,   // (bool, if true, if false)
  Cast,     // integers wrap; floats round once; float to integer saturates, NaN giving 0
  Bitcast,  // equal widths. Which NaN a NaN is must not reach a result through this

  // Row-major index arithmetic on i64, kept apart so that lowering can cancel it by structure.
  Join,  // (row, n, column) = row * n + column, given 0 <= column < max(n, 1)
  Row,   // (flat, n) = flat / max(n, 1), given flat >= 0 and n >= 0
  Col,   // (flat, n) = flat % max(n, 1), likewise

  // Memory. The offset, in elements, is always in range.
  Load,   // (offset); imm: input. In a plan, imm is any buffer
  Table,  // (offset); imm: one of the graph's constant tables

  // Structure. aasm/graph/structure.h builds these and says what they mean.
  Axis,     // (extent); imm: position, counted from the last axis
  At,       // (x, axis, index, axis, index, ...)
  Reduce,   // (axis, elements...); imm: reducer and order; a tuple
  Scan,     // (axis, elements...); imm: reducer; a tuple
  Sort,     // (axis, key)
  Scatter,  // (target axis, source axis, base, index, value); imm: ScatterMode
  Step,     // (count); imm: the loop's identity
  Carried,  // (step, axes...); imm: its number in the loop
  Loop,     // (step, carried, init, next, carried, init, next, ...); a tuple
  Result,   // (tuple); imm: which member
};

// The types that an elementwise operation takes. Select's condition is not counted.
enum class Accepts : std::uint8_t { Any, Numbers, Integers, IntegersAndBool, Floats, U32, I64 };

enum class Group : std::uint8_t { Leaf, Elementwise, Memory, Structure };

struct OpInfo {
  Op op;
  std::string_view name;
  Group group;
  int arity;  // -1 if it varies
  Accepts accepts = Accepts::Any;
  bool commutative = false;
  std::string_view infix = {};  // its operator in C and Python, if it has one
};

const OpInfo& info(Op op);
inline std::string_view name(Op op) { return info(op).name; }
constexpr bool is_elementwise(Op op) { return op >= Op::Add && op <= Op::Col; }
constexpr bool is_comparison(Op op) { return op >= Op::Eq && op <= Op::Le; }
constexpr bool is_tuple(Op op) { return op == Op::Reduce || op == Op::Scan || op == Op::Loop; }
bool accepts(Op op, DType operand);

// The immediate of Extent and Stride.
constexpr std::uint64_t field(std::size_t input, std::size_t axis) { return input << 8 | axis; }
constexpr std::size_t field_input(std::uint64_t imm) { return imm >> 8; }
constexpr std::size_t field_axis(std::uint64_t imm) { return imm & 0xFF; }

// The one definition of every elementwise operation. `operand` is the last operand's type.
Bits evaluate(Op op, DType result, DType operand, Bits a, Bits b = 0, Bits c = 0);

}  // namespace catenc::aasm
