#include "aasm/graph/op.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "aasm/graph/ars.h"

namespace catenc::aasm {
namespace {

using enum Accepts;
using enum Group;

constexpr std::array kOps = std::to_array<OpInfo>({
    {Op::Const, "const", Leaf, 0},
    {Op::Param, "param", Leaf, 0},
    {Op::Extent, "extent", Leaf, 0},
    {Op::Stride, "stride", Leaf, 0},
    {Op::Seed, "seed", Leaf, 0},
    {Op::Counter, "counter", Leaf, 0},
    {Op::Var, "var", Leaf, 0},
    {Op::Add, "add", Elementwise, 2, Numbers, true, "+"},
    {Op::Sub, "sub", Elementwise, 2, Numbers, false, "-"},
    {Op::Mul, "mul", Elementwise, 2, Numbers, true, "*"},
    {Op::Div, "div", Elementwise, 2, Numbers, false, "/"},
    {Op::Rem, "rem", Elementwise, 2, Integers, false, "%"},
    {Op::MulHi, "mulhi", Elementwise, 2, U32, true},
    {Op::Min, "min", Elementwise, 2, Numbers, true},
    {Op::Max, "max", Elementwise, 2, Numbers, true},
    {Op::And, "and", Elementwise, 2, IntegersAndBool, true, "&"},
    {Op::Or, "or", Elementwise, 2, IntegersAndBool, true, "|"},
    {Op::Xor, "xor", Elementwise, 2, IntegersAndBool, true, "^"},
    {Op::Shl, "shl", Elementwise, 2, Integers, false, "<<"},
    {Op::Shr, "shr", Elementwise, 2, Integers, false, ">>"},
    {Op::Rotl, "rotl", Elementwise, 2, Integers},
    {Op::Neg, "neg", Elementwise, 1, Floats},
    {Op::Abs, "abs", Elementwise, 1, Floats},
    {Op::Sqrt, "sqrt", Elementwise, 1, Floats},
    {Op::Floor, "floor", Elementwise, 1, Floats},
    {Op::Ceil, "ceil", Elementwise, 1, Floats},
    {Op::Round, "round", Elementwise, 1, Floats},
    {Op::Fma, "fma", Elementwise, 3, Floats},
    {Op::Eq, "eq", Elementwise, 2, Any, true, "=="},
    {Op::Ne, "ne", Elementwise, 2, Any, true, "!="},
    {Op::Lt, "lt", Elementwise, 2, Numbers, false, "<"},
    {Op::Le, "le", Elementwise, 2, Numbers, false, "<="},
    {Op::Select, "select", Elementwise, 3},
    {Op::Cast, "cast", Elementwise, 1},
    {Op::Bitcast, "bitcast", Elementwise, 1, Numbers},
    {Op::Ars, "ars", Elementwise, 3, U64},
    {Op::Join, "join", Elementwise, 3, I64},
    {Op::Row, "row", Elementwise, 2, I64},
    {Op::Col, "col", Elementwise, 2, I64},
    {Op::Load, "load", Memory, 1},
    {Op::Table, "table", Memory, 1},
    {Op::Axis, "axis", Structure, 1},
    {Op::At, "at", Structure, -1},
    {Op::Reduce, "reduce", Structure, -1},
    {Op::Scan, "scan", Structure, -1},
    {Op::Sort, "sort", Structure, 2},
    {Op::Scatter, "scatter", Structure, 5},
    {Op::Step, "step", Structure, 1},
    {Op::Carried, "carried", Structure, -1},
    {Op::Loop, "loop", Structure, -1},
    {Op::Result, "result", Structure, 1},
    {Op::Call, "call", Group::Call, -1},
});

static_assert(kOps.back().op == Op::Call && std::ranges::all_of(kOps, [](const OpInfo& row) {
                return &row == &kOps[static_cast<std::size_t>(row.op)];
              }));

[[noreturn]] void undefined(Op op, DType type) {
  throw std::logic_error(std::string(name(op)) + " is not defined on " + std::string(name(type)));
}

Bits floor_divide(DType type, Bits a, Bits b) {
  if (b == 0) return 0;
  if (!is_signed(type)) return a / b;
  const std::int64_t x = to_int(type, a);
  const std::int64_t y = to_int(type, b);
  if (y == -1) return -a;
  return static_cast<Bits>(x / y - static_cast<int>(x % y != 0 && (x < 0) != (y < 0)));
}

// The result may have stray bits above the type's width.
Bits evaluate_integer(Op op, DType type, Bits a, Bits b, Bits c) {
  const auto bits = static_cast<Bits>(width(type));
  const auto less = [&](Bits x, Bits y) { return (x ^ lowest(type)) < (y ^ lowest(type)); };
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return floor_divide(type, a, b);
    case Op::Rem: return a - floor_divide(type, a, b) * b;
    case Op::MulHi: return a * b >> 32;
    case Op::Min: return less(a, b) ? a : b;
    case Op::Max: return less(a, b) ? b : a;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return b < bits ? a << b : 0;
    case Op::Shr:
      if (is_signed(type)) return static_cast<Bits>(to_int(type, a) >> std::min(b, bits - 1));
      return b < bits ? a >> b : 0;
    case Op::Rotl: return a << (b & (bits - 1)) | a >> (-b & (bits - 1));
    case Op::Eq: return static_cast<Bits>(a == b);
    case Op::Ne: return static_cast<Bits>(a != b);
    case Op::Lt: return static_cast<Bits>(less(a, b));
    case Op::Le: return static_cast<Bits>(!less(b, a));
    case Op::Join: return a * b + c;
    case Op::Row: return a / std::max<Bits>(b, 1);
    case Op::Col: return a % std::max<Bits>(b, 1);
    case Op::Select:
    case Op::Cast:
    case Op::Bitcast:
    case Op::Ars:
    CATENC_FLOAT_ONLY_CASES:
    CATENC_NOT_ELEMENTWISE_CASES:
      break;
  }
  undefined(op, type);
}

// x * y + z rounded to odd, for an exact product. A narrower type then rounds it as if once.
double fma_to_odd(double x, double y, double z) {
  const double product = x * y;
  const double sum = product + z;
  const double taken = sum - product;
  const double error = (product - (sum - taken)) + (z - taken);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<Bits>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

// Computes in double, which is wide enough that rounding again changes nothing, except in Fma.
Bits evaluate_float(Op op, DType type, Bits a, Bits b, Bits c) {
  const double x = to_double(type, a);
  const double y = to_double(type, b);
  switch (op) {
    case Op::Add: return from_double(type, x + y);
    case Op::Sub: return from_double(type, x - y);
    case Op::Mul: return from_double(type, x * y);
    case Op::Div: return from_double(type, x / y);
    case Op::Min: return x == y ? a | b : x < y || std::isnan(x) ? a : b;
    case Op::Max: return x == y ? a & b : x > y || std::isnan(x) ? a : b;
    case Op::Neg: return a ^ sign_bit(type);
    case Op::Abs: return a & ~sign_bit(type);
    case Op::Sqrt: return from_double(type, std::sqrt(x));
    case Op::Floor: return from_double(type, std::floor(x));
    case Op::Ceil: return from_double(type, std::ceil(x));
    case Op::Round: return from_double(type, std::nearbyint(x));
    case Op::Fma: {
      const double z = to_double(type, c);
      return from_double(type, type == DType::F64 ? std::fma(x, y, z) : fma_to_odd(x, y, z));
    }
    case Op::Eq: return static_cast<Bits>(x == y);
    case Op::Ne: return static_cast<Bits>(x != y);
    case Op::Lt: return static_cast<Bits>(x < y);
    case Op::Le: return static_cast<Bits>(x <= y);
    case Op::Select:
    case Op::Cast:
    case Op::Bitcast:
    CATENC_INTEGER_ONLY_CASES:
    CATENC_NOT_ELEMENTWISE_CASES:
      break;
  }
  undefined(op, type);
}

}  // namespace

const OpInfo& info(Op op) { return kOps[static_cast<std::size_t>(op)]; }

bool accepts(Op op, DType operand) {
  switch (info(op).accepts) {
    case Any: return true;
    case Numbers: return operand != DType::Bool;
    case Integers: return is_integer(operand);
    case IntegersAndBool: return !is_float(operand);
    case Floats: return is_float(operand);
    case U32: return operand == DType::U32;
    case U64: return operand == DType::U64;
    case I64: return operand == DType::I64;
  }
  return false;
}

Bits evaluate(Op op, DType result, DType operand, Bits a, Bits b, Bits c) {
  if (op == Op::Select) return a != 0 ? b : c;
  if (op == Op::Cast) return convert(result, operand, a);
  if (op == Op::Bitcast) return a;
  if (op == Op::Ars) {
    const Bits first_bit = c * static_cast<Bits>(width(result)) % 128;
    return ars_block(a, b)[first_bit / 64] >> first_bit % 64 & all_ones(result);
  }
  if (is_float(operand)) return evaluate_float(op, operand, a, b, c);
  return evaluate_integer(op, operand, a, b, c) & all_ones(result);
}

}  // namespace catenc::aasm
