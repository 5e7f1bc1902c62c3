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
  // Leaves. A node's `imm`, or immediate, is a number that it holds besides its operands.
  Const,    // imm: the bits
  Param,    // imm: input; a scalar argument
  Extent,   // imm: field(input, axis); an array argument's extent, at least 0
  Stride,   // imm: field(input, axis); its stride, in elements
  Seed,     // u64
  Counter,  // u64; the generator's counter when the call began
  Var,      // imm: identity; in a blueprint, a value that a statement defines

  // Elementwise. All are total: defined for every operand. Operands have the result's type unless
  // a comment says otherwise.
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
  Bitcast,  // equal widths. No result may depend on a NaN's sign or payload through this

  // (seed, block, word), all u64: one word of a block of aasm/graph/ars.h. The result is u32 or
  // u64, and `word` counts in words of that type, modulo the four or two that a block has.
  Ars,

  // Row-major index arithmetic on i64, kept apart so that lowering can cancel it by structure.
  Join,  // (row, n, column) = row * n + column, given 0 <= column < max(n, 1)
  Row,   // (flat, n) = flat / max(n, 1), given flat >= 0 and n >= 0
  Col,   // (flat, n) = flat % max(n, 1), likewise

  // Memory. The offset, in elements, is always in range.
  Load,   // (offset); imm: input. In a plan, imm is any buffer
  Table,  // (offset); imm: one of the graph's constant tables

  // Structure. aasm/graph/structure.h builds these and says what they mean, and the views of
  // aasm/graph/nodes.h name their parts.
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

  // A maths function, until aasm/graph/expansion.h replaces it by elementwise operations.
  Call,  // (arguments...); imm: one of the graph's functions, and an occurrence
};

// A switch over operations has no `default`, so that the compiler names each one that a new
// operation is missing from. These are the labels of the groups that a switch may treat alike.
// clang-format off
#define CATENC_LEAF_CASES                                                                      \
  case Op::Const: case Op::Param: case Op::Extent: case Op::Stride: case Op::Seed:             \
  case Op::Counter: case Op::Var
#define CATENC_INTEGER_ONLY_CASES                                                              \
  case Op::Rem: case Op::MulHi: case Op::And: case Op::Or: case Op::Xor: case Op::Shl:         \
  case Op::Shr: case Op::Rotl: case Op::Ars: case Op::Join: case Op::Row: case Op::Col
#define CATENC_FLOAT_ONLY_CASES                                                                \
  case Op::Neg: case Op::Abs: case Op::Sqrt: case Op::Floor: case Op::Ceil: case Op::Round:    \
  case Op::Fma
#define CATENC_ELEMENTWISE_CASES                                                               \
  case Op::Add: case Op::Sub: case Op::Mul: case Op::Div: case Op::Min: case Op::Max:          \
  case Op::Eq: case Op::Ne: case Op::Lt: case Op::Le: case Op::Select: case Op::Cast:          \
  case Op::Bitcast: CATENC_INTEGER_ONLY_CASES: CATENC_FLOAT_ONLY_CASES
#define CATENC_STRUCTURE_CASES                                                                 \
  case Op::Axis: case Op::At: case Op::Reduce: case Op::Scan: case Op::Sort: case Op::Scatter: \
  case Op::Step: case Op::Carried: case Op::Loop: case Op::Result
#define CATENC_NOT_ELEMENTWISE_CASES                                                           \
  CATENC_LEAF_CASES: case Op::Load: case Op::Table: CATENC_STRUCTURE_CASES: case Op::Call
// clang-format on

// Of an elementwise operation or a Call.
inline constexpr std::size_t kMostElementwiseOperands = 3;

// The types that an elementwise operation takes. Select's condition is not counted.
enum class Accepts : std::uint8_t {
  Any,
  Numbers,
  Integers,
  IntegersAndBool,
  Floats,
  U32,
  U64,
  I64
};

enum class Group : std::uint8_t { Leaf, Elementwise, Memory, Structure, Call };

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

// What a node counts for where work is measured in simple operations. Ars is a whole cipher.
constexpr int operation_cost(Op op) { return op == Op::Ars ? 48 : 1; }

// The immediate of Extent and Stride.
constexpr std::uint64_t field(std::size_t input, std::size_t axis) { return input << 8 | axis; }
constexpr std::size_t field_input(std::uint64_t imm) { return imm >> 8; }
constexpr std::size_t field_axis(std::uint64_t imm) { return imm & 0xFF; }

// The one definition of every elementwise operation. `operand` is the last operand's type.
Bits evaluate(Op op, DType result, DType operand, Bits a, Bits b = 0, Bits c = 0);

}  // namespace catenc::aasm
