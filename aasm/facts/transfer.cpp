// Nothing here may branch on a staged value, because in a proof it is not known: use `select`.
#include "aasm/facts/transfer.h"

#include <algorithm>

namespace catenc::aasm {
namespace {

DType type_of(const StagedFact& a) { return a.low.type; }
Staged zero(const StagedFact& a) { return {type_of(a), 0}; }
Staged is_one_value(const StagedFact& a) { return a.low == a.high; }

StagedFact with_bits(const Staged& zeros, const Staged& ones) {
  const StagedFact all = anything(zeros.type);
  return {all.low, all.high, zeros, ones};
}

// `a`, and where the condition holds, also in [low, high].
StagedFact also_between(const StagedFact& a, const Staged& condition, const Staged& low,
                        const Staged& high) {
  return {select(condition, max(a.low, low), a.low), select(condition, min(a.high, high), a.high),
          a.zeros, a.ones};
}

StagedFact choose(const Staged& condition, const StagedFact& a, const StagedFact& b) {
  return {select(condition, a.low, b.low), select(condition, a.high, b.high),
          select(condition, a.zeros, b.zeros), select(condition, a.ones, b.ones)};
}

StagedFact complement(const StagedFact& a) { return {~a.high, ~a.low, a.ones, a.zeros}; }

StagedFact sum(const StagedFact& a, const StagedFact& b) {
  // A carry is known where the sum of the least bit patterns and that of the greatest agree on it.
  const Staged least = a.ones + b.ones;
  const Staged greatest = ~a.zeros + ~b.zeros;
  const Staged known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(least ^ greatest);
  const Staged low = a.low + b.low;
  const Staged high = a.high + b.high;
  const Staged low_wraps = (low < a.low) != (b.low < 0);
  const Staged high_wraps = (high < a.high) != (b.high < 0);
  const Staged in_order =
      is_signed(type_of(a)) ? ~(low_wraps | high_wraps) : low_wraps == high_wraps;
  return also_between(with_bits(known & ~least, known & least), in_order, low, high);
}

StagedFact product(const StagedFact& a, const StagedFact& b) {
  const Staged zeros = (trailing_ones(a.zeros) + 1) * (trailing_ones(b.zeros) + 1) - 1;
  const Staged no_wrap = a.high <= anything(type_of(a)).high / max(b.high, 1);
  return also_between(with_bits(zeros, zero(a)), (a.low >= 0) & (b.low >= 0) & no_wrap,
                      a.low * b.low, a.high * b.high);
}

StagedFact quotient(const StagedFact& a, const StagedFact& b) {
  return also_between(anything(type_of(a)), (a.low >= 0) & (b.low >= 0),
                      select(b.low > 0, a.low / b.high, zero(a)), a.high / max(b.low, 1));
}

StagedFact remainder(const StagedFact& a, const StagedFact& b) {
  const StagedFact below_divisor =
      also_between(anything(type_of(a)), b.low > 0, zero(a), b.high - 1);
  return also_between(below_divisor, (a.low >= 0) & (b.low >= 0), zero(a), a.high);
}

StagedFact minimum(const StagedFact& a, const StagedFact& b) {
  return {min(a.low, b.low), min(a.high, b.high), a.zeros & b.zeros, a.ones & b.ones};
}

StagedFact maximum(const StagedFact& a, const StagedFact& b) {
  return {max(a.low, b.low), max(a.high, b.high), a.zeros & b.zeros, a.ones & b.ones};
}

StagedFact bitwise_and(const StagedFact& a, const StagedFact& b) {
  const StagedFact bits = with_bits(a.zeros | b.zeros, a.ones & b.ones);
  return also_between(also_between(bits, a.low >= 0, zero(a), a.high), b.low >= 0, zero(a), b.high);
}

StagedFact bitwise_or(const StagedFact& a, const StagedFact& b) {
  return with_bits(a.zeros & b.zeros, a.ones | b.ones);
}

StagedFact bitwise_xor(const StagedFact& a, const StagedFact& b) {
  const StagedFact bits =
      with_bits((a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros));
  return also_between(bits, b.ones == -1, ~a.high, ~a.low);
}

StagedFact shifted_left(const StagedFact& a, const StagedFact& b) {
  const Staged low = a.low << b.low;
  const Staged high = a.high << b.low;
  const Staged no_wrap = ((low >> b.low) == a.low) & ((high >> b.low) == a.high);
  const StagedFact bits = with_bits(~(~a.zeros << b.low), a.ones << b.low);
  return choose(is_one_value(b), also_between(bits, no_wrap, low, high),
                with_bits(trailing_ones(a.zeros), zero(a)));
}

StagedFact shifted_right(const StagedFact& a, const StagedFact& b) {
  return choose(is_one_value(b),
                {a.low >> b.low, a.high >> b.low, ~(~a.zeros >> b.low), a.ones >> b.low},
                between(min(a.low, 0), max(a.high, 0)));
}

StagedFact rotated(const StagedFact& a, const StagedFact& b) {
  return choose(is_one_value(b), with_bits(rotl(a.zeros, b.low), rotl(a.ones, b.low)),
                anything(type_of(a)));
}

StagedFact equal(const StagedFact& a, const StagedFact& b) {
  const Staged bits_differ = ((a.zeros & b.ones) | (a.ones & b.zeros)) != 0;
  return with_bits((a.high < b.low) | (b.high < a.low) | bits_differ,
                   (a.high <= b.low) & (b.high <= a.low));
}

StagedFact unequal(const StagedFact& a, const StagedFact& b) { return complement(equal(a, b)); }
StagedFact less(const StagedFact& a, const StagedFact& b) {
  return with_bits(b.high <= a.low, a.high < b.low);
}
StagedFact at_most(const StagedFact& a, const StagedFact& b) { return complement(less(b, a)); }

StagedFact converted(const StagedFact& a, const StagedFact& b) {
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

StagedFact anything(DType type) { return between({type, lowest(type)}, {type, highest(type)}); }
StagedFact exactly(const Staged& value) { return {value, value, ~value, value}; }
StagedFact between(const Staged& low, const Staged& high) {
  return {low, high, {low.type}, {low.type}};
}

StagedFact either(const StagedFact& a, const StagedFact& b) {
  return {min(a.low, b.low), max(a.high, b.high), a.zeros & b.zeros, a.ones & b.ones};
}

StagedFact tighten(const StagedFact& a) {
  const Staged sign = anything(type_of(a)).low;  // 0 if the type has none
  const Staged low = max(a.low, a.ones | (sign & ~a.zeros));
  const Staged high = min(a.high, ~a.zeros & (~sign | a.ones));
  Staged varying = low ^ high;
  for (int distance = 1; distance < width(type_of(a)); distance *= 2) {
    varying = varying | (varying >> distance);
  }
  return {low, high, a.zeros | ~(low | varying), a.ones | (low & ~varying)};
}

Staged holds(const StagedFact& a, const Staged& value) {
  return (a.low <= value) & (value <= a.high) & (((value & a.zeros) | (~value & a.ones)) == 0);
}

std::span<const Transfer> transfers() { return kTransfers; }

StagedFact transfer(Op op, const StagedFact& a, const StagedFact& b) {
  const auto* row = std::ranges::find(kTransfers, op, &Transfer::op);
  return row == kTransfers.end() ? anything(type_of(b)) : tighten(row->function(a, b));
}

}  // namespace catenc::aasm
