// Nothing here may branch on a word's value, because in a proof it has none: use `select`.
#include "aasm/fold/transfer.h"

#include <algorithm>

namespace catenc::aasm {
namespace {

DType type_of(const Bounds& a) { return a.low.type; }
Word zero(const Bounds& a) { return {type_of(a), 0}; }
Word is_one_value(const Bounds& a) { return a.low == a.high; }

Bounds with_bits(const Word& zeros, const Word& ones) {
  const Bounds all = anything(zeros.type);
  return {all.low, all.high, zeros, ones};
}

// `a`, and where the condition holds, also in [low, high].
Bounds also_between(const Bounds& a, const Word& condition, const Word& low, const Word& high) {
  return {select(condition, max(a.low, low), a.low), select(condition, min(a.high, high), a.high),
          a.zeros, a.ones};
}

Bounds choose(const Word& condition, const Bounds& a, const Bounds& b) {
  return {select(condition, a.low, b.low), select(condition, a.high, b.high),
          select(condition, a.zeros, b.zeros), select(condition, a.ones, b.ones)};
}

Bounds complement(const Bounds& a) { return {~a.high, ~a.low, a.ones, a.zeros}; }

Bounds sum(const Bounds& a, const Bounds& b) {
  // A carry is known where the sum of the least bit patterns and that of the greatest agree on it.
  const Word least = a.ones + b.ones;
  const Word greatest = ~a.zeros + ~b.zeros;
  const Word known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(least ^ greatest);
  const Word low = a.low + b.low;
  const Word high = a.high + b.high;
  const Word low_wraps = (low < a.low) != (b.low < 0);
  const Word high_wraps = (high < a.high) != (b.high < 0);
  const Word in_order = is_signed(type_of(a)) ? ~(low_wraps | high_wraps) : low_wraps == high_wraps;
  return also_between(with_bits(known & ~least, known & least), in_order, low, high);
}

Bounds product(const Bounds& a, const Bounds& b) {
  const Word zeros = (trailing_ones(a.zeros) + 1) * (trailing_ones(b.zeros) + 1) - 1;
  const Word no_wrap = a.high <= anything(type_of(a)).high / max(b.high, 1);
  return also_between(with_bits(zeros, zero(a)), (a.low >= 0) & (b.low >= 0) & no_wrap,
                      a.low * b.low, a.high * b.high);
}

Bounds quotient(const Bounds& a, const Bounds& b) {
  return also_between(anything(type_of(a)), (a.low >= 0) & (b.low >= 0),
                      select(b.low > 0, a.low / b.high, zero(a)), a.high / max(b.low, 1));
}

Bounds remainder(const Bounds& a, const Bounds& b) {
  const Bounds below_divisor = also_between(anything(type_of(a)), b.low > 0, zero(a), b.high - 1);
  return also_between(below_divisor, (a.low >= 0) & (b.low >= 0), zero(a), a.high);
}

Bounds minimum(const Bounds& a, const Bounds& b) {
  return {min(a.low, b.low), min(a.high, b.high), a.zeros & b.zeros, a.ones & b.ones};
}

Bounds maximum(const Bounds& a, const Bounds& b) {
  return {max(a.low, b.low), max(a.high, b.high), a.zeros & b.zeros, a.ones & b.ones};
}

Bounds bitwise_and(const Bounds& a, const Bounds& b) {
  const Bounds bits = with_bits(a.zeros | b.zeros, a.ones & b.ones);
  return also_between(also_between(bits, a.low >= 0, zero(a), a.high), b.low >= 0, zero(a), b.high);
}

Bounds bitwise_or(const Bounds& a, const Bounds& b) {
  return with_bits(a.zeros & b.zeros, a.ones | b.ones);
}

Bounds bitwise_xor(const Bounds& a, const Bounds& b) {
  const Bounds bits =
      with_bits((a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros));
  return also_between(bits, b.ones == -1, ~a.high, ~a.low);
}

Bounds shifted_left(const Bounds& a, const Bounds& b) {
  const Word low = a.low << b.low;
  const Word high = a.high << b.low;
  const Word no_wrap = ((low >> b.low) == a.low) & ((high >> b.low) == a.high);
  const Bounds bits = with_bits(~(~a.zeros << b.low), a.ones << b.low);
  return choose(is_one_value(b), also_between(bits, no_wrap, low, high),
                with_bits(trailing_ones(a.zeros), zero(a)));
}

Bounds shifted_right(const Bounds& a, const Bounds& b) {
  return choose(is_one_value(b),
                {a.low >> b.low, a.high >> b.low, ~(~a.zeros >> b.low), a.ones >> b.low},
                between(min(a.low, 0), max(a.high, 0)));
}

Bounds rotated(const Bounds& a, const Bounds& b) {
  return choose(is_one_value(b), with_bits(rotl(a.zeros, b.low), rotl(a.ones, b.low)),
                anything(type_of(a)));
}

Bounds equal(const Bounds& a, const Bounds& b) {
  const Word bits_differ = ((a.zeros & b.ones) | (a.ones & b.zeros)) != 0;
  return with_bits((a.high < b.low) | (b.high < a.low) | bits_differ,
                   (a.high <= b.low) & (b.high <= a.low));
}

Bounds unequal(const Bounds& a, const Bounds& b) { return complement(equal(a, b)); }
Bounds less(const Bounds& a, const Bounds& b) { return with_bits(b.high <= a.low, a.high < b.low); }
Bounds at_most(const Bounds& a, const Bounds& b) { return complement(less(b, a)); }

Bounds converted(const Bounds& a, const Bounds& b) {
  const DType type = type_of(b);
  if (type == DType::Bool) return unequal(a, exactly(zero(a)));
  return also_between(with_bits(~cast(~a.zeros, type), cast(a.ones, type)),
                      fits(type, a.low) & fits(type, a.high), cast(a.low, type),
                      cast(a.high, type));
}

constexpr std::array kTransfers = std::to_array<Transfer>({
    {Op::Add, sum, Proof::Slow},
    {Op::Mul, product, Proof::Narrow},
    {Op::Div, quotient, Proof::Narrow},
    {Op::Rem, remainder, Proof::Narrow},
    {Op::Min, minimum},
    {Op::Max, maximum},
    {Op::And, bitwise_and},
    {Op::Or, bitwise_or},
    {Op::Xor, bitwise_xor},
    {Op::Shl, shifted_left, Proof::Slow},
    {Op::Shr, shifted_right, Proof::Slow},
    {Op::Rotl, rotated},
    {Op::Eq, equal},
    {Op::Ne, unequal},
    {Op::Lt, less},
    {Op::Le, at_most},
    {Op::Select, either},
    {Op::Cast, converted},
});

}  // namespace

Bounds anything(DType type) { return between({type, lowest(type)}, {type, highest(type)}); }
Bounds exactly(const Word& value) { return {value, value, ~value, value}; }
Bounds between(const Word& low, const Word& high) { return {low, high, {low.type}, {low.type}}; }

Bounds either(const Bounds& a, const Bounds& b) {
  return {min(a.low, b.low), max(a.high, b.high), a.zeros & b.zeros, a.ones & b.ones};
}

Bounds tighten(const Bounds& a) {
  const Word sign = anything(type_of(a)).low;  // 0 if the type has none
  const Word low = max(a.low, a.ones | (sign & ~a.zeros));
  const Word high = min(a.high, ~a.zeros & (~sign | a.ones));
  Word varying = low ^ high;
  for (int distance = 1; distance < width(type_of(a)); distance *= 2) {
    varying = varying | (varying >> distance);
  }
  return {low, high, a.zeros | ~(low | varying), a.ones | (low & ~varying)};
}

Word holds(const Bounds& a, const Word& value) {
  return (a.low <= value) & (value <= a.high) & (((value & a.zeros) | (~value & a.ones)) == 0);
}

std::span<const Transfer> transfers() { return kTransfers; }

Bounds transfer(Op op, const Bounds& a, const Bounds& b) {
  const auto* row = std::ranges::find(kTransfers, op, &Transfer::op);
  return row == kTransfers.end() ? anything(type_of(b)) : tighten(row->function(a, b));
}

}  // namespace catenc::aasm
