// Sine, cosine and tangent.
#include <numbers>

#include "aasm/graph/structure.h"
#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"
#include "aasm/maths/pair.h"

namespace catenc::aasm {

using namespace maths;

namespace {

// The angle r + quadrant * pi / 2, where |r| is about pi / 4 at most.
struct Angle {
  Value r;
  Value quadrant;  // unsigned; only the two low bits count
};

// The bits of 1 / (2 pi) that start `offset` bits into its table, most significant word first.
Values turns_window(Value offset, std::size_t words) {
  Graph& graph = *offset.graph;
  const auto bytes = std::as_bytes(std::span(kTurnsPerRadian));
  const std::uint64_t table = graph.add_table({DType::U64, {bytes.begin(), bytes.end()}});
  const auto word = [&](std::size_t k) {
    return Value{&graph, graph.make(Op::Table, DType::U64, {((offset >> 6) + k).id}, table)};
  };
  const Value shift = cast(offset & 63, DType::U64);
  Values window;
  for (std::size_t k = 0; k < words; ++k) {
    window.push_back((word(k) << shift) | (word(k + 1) >> (64 - shift)));
  }
  return window;
}

Value signed_to_f64(Value word) { return cast(cast(word, DType::I64), DType::F64); }

// (high + low / 2^64) / 2^64 right angles in radians, where `high` is read as signed.
Value to_radians(Value high, Value low) {
  // Three pieces that each convert exactly.
  const Value first = signed_to_f64(high & ~Bits{0x7FF}) * 0x1p-64;
  const Value second = signed_to_f64(((high & 0x7FF) << 42) | (low >> 22)) * 0x1p-106;
  const Pair sum = ordered_sum(first, second);
  const Value rest = fma(signed_to_f64(low & 0x3FFFFF), 0x1p-128, sum.low);
  const auto half_pi = kHalfPi.of(first);
  return fma(sum.high, half_pi[0], fma(sum.high, half_pi[1], rest * half_pi[0]));
}

// Payne and Hanek's reduction. For x = m 2^e, the first e bits of 1 / (2 pi) give whole turns, so
// m times the bits after them, in wrapping arithmetic, is the fraction of a turn.
Angle reduce_exactly(Value x) {
  const Value bits = cast(bits_of(x), DType::U64);
  const Value m = (bits & fraction_mask(x)) | (fraction_mask(x) + 1);
  const Value field = cast((bits & exponent_mask(x)) >> fraction_bits(x), DType::I64);
  const Value offset = max(field + (64 - exponent_bias(x) - fraction_bits(x)), 0);
  const auto nearest_quadrant = [&](Value turns) {
    return cast((turns + (Bits{1} << 61)) >> 62, unsigned_like(x.type()));
  };
  if (is_f32(x)) {
    const Values window = turns_window(offset, 2);
    const Value turns = m * window[0] + ((m * (window[1] >> 32)) >> 32);
    const Value r = signed_to_f64(turns << 2) * (std::numbers::pi * 0x1p-65);
    return {cast(r, DType::F32), nearest_quadrant(turns)};
  }
  const Values window = turns_window(offset, 3);
  const Value middle = m * window[1];
  const Value low = middle + mulhi64(m, window[2]);
  const Value turns = m * window[0] + mulhi64(m, window[1]) + cast(low < middle, DType::U64);
  return {to_radians((turns << 2) | (low >> 62), low << 2), nearest_quadrant(turns)};
}

// For x that is not negative. Infinity gives NaN.
Angle reduce_angle(Value x) {
  const Rounded k = round_product(x, 2 * std::numbers::inv_pi);
  Value r = x;
  for (const double part : kHalfPi.of(x)) r = fma(k.value, -part, r);
  const Value large = (x >= (is_f32(x) ? 0x1p16 : 0x1p32)) & (x < kInfinity);
  const Values reduced = rarely(large, {x}, {r, k.bits}, [](const Values& inputs) {
    const Angle angle = reduce_exactly(inputs[0]);
    return Values{angle.r, angle.quadrant};
  });
  return {reduced[0], reduced[1]};
}

// The sine of the angle, but for its sign, which is the top bit of `sign_word`.
Value unsigned_sine(Angle angle) {
  const Value square = angle.r * angle.r;
  const Value sine = fma(angle.r * square, horner(kSin, square), angle.r);
  const Value cosine = fma(square, horner(kCos, square), 1);
  return select((angle.quadrant & 1) == 0, sine, cosine);
}

Value sign_word(Angle angle) { return angle.quadrant << (width(angle.r.type()) - 2); }

// In both, the angle is that of |x|.
Value sine_at(Value x, Angle angle) {
  return flip_sign(unsigned_sine(angle), sign_word(angle) ^ bits_of(x));
}

Value cosine_at(Angle angle) {
  const Angle ahead{angle.r, angle.quadrant + 1};
  return flip_sign(unsigned_sine(ahead), sign_word(ahead));
}

}  // namespace

Value maths::expand_sin(Value x) { return sine_at(x, reduce_angle(abs(x))); }
Value maths::expand_cos(Value x) { return cosine_at(reduce_angle(abs(x))); }

Value maths::expand_tan(Value x) {
  const Angle angle = reduce_angle(abs(x));
  const Value sine = sine_at(x, angle);
  return sine / cosine_at(angle);
}

}  // namespace catenc::aasm
