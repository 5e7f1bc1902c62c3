// Reals that are a closed form in one fraction, or in two.
#include <numbers>
#include <vector>

#include "aasm/maths/maths.h"
#include "front/samplers/formulas.h"
#include "front/samplers/implicit.h"
#include "front/samplers/rounding.h"
#include "front/trace/slopes.h"

namespace catenc::samplers {
namespace {

// A fraction u by its side of 1/2. Its distances from the nearer end and from the middle are each
// rounded from the words, so that both tails and the middle keep their accuracy.
struct Mirrored {
  explicit Mirrored(Words words) : is_upper(cast(words.back(), DType::I32) < 0) {
    const Value flip = cast(cast(words.back(), DType::I32) >> 31, DType::U32);
    for (Value& word : words) word = word ^ flip;
    from_end = open_unit(words);
    words = complement(words);
    words.back() = words.back() & 0x7FFFFFFF;
    from_middle = open_unit(words);
  }

  [[nodiscard]] Value with_sign(Value size) const { return select(is_upper, size, -size); }

  Value is_upper;
  Value from_end;
  Value from_middle;
};

// sin(pi x) for x in [0, 1/2], by Taylor's series, which needs no reduction of the range there.
Value sine_of_half_turns(Value x) {
  constexpr double pi = std::numbers::pi;
  std::vector<double> terms{pi};
  for (int n = 3; n <= (x.type() == DType::F32 ? 13 : 21); n += 2)
    terms.push_back(terms.back() * -(pi * pi) / (n * (n - 1)));
  const Value square = x * x;
  Value sum = like(x, terms.back());
  for (auto term = terms.rbegin() + 1; term != terms.rend(); ++term) sum = fma(sum, square, *term);
  return sum * x;
}

}  // namespace

Value standard_laplace(const Words& words) {
  const Mirrored u(words);
  return u.with_sign(-log_of_normal(u.from_end * 2));
}

Value standard_logistic(const Words& words) {
  return log_of_normal(open_unit(words) / open_unit(complement(words)));
}

Value standard_cauchy(const Words& words) {
  const Mirrored u(words);
  return u.with_sign(sine_of_half_turns(u.from_middle) / sine_of_half_turns(u.from_end));
}

Value triangular(const Words& words, Value left, Value mode, Value right) {
  const Value width = right - left;
  const Value rising = (mode - left) / width;
  const Value falling = (right - mode) / width;
  const Value u = open_unit(words);
  const Value is_left = u < rising;
  const Value root = sqrt(select(is_left, u * rising, open_unit(complement(words)) * falling));
  const Value x = fma(root, select(is_left, width, -width), select(is_left, left, right));
  return front::with_slopes(select(x < left, left, select(x > right, right, x)), [&] {
    const Value side = select(is_left, rising, falling);
    const Value by_mode = select(side > 0, root / side, 1) * 0.5;
    const Value by_far_end = root * 0.5;
    const Value by_near_end = 1 - by_mode - by_far_end;
    return front::Slopes{{left, select(is_left, by_near_end, by_far_end)},
                         {mode, by_mode},
                         {right, select(is_left, by_far_end, by_near_end)}};
  });
}

// Bailey's polar form (1994): a radius whose square is df (exp(2 exponential / df) - 1), times the
// sine of an even angle.
Value standard_t(const Words& words, Value df) {
  const auto [first, second] = halves(words);
  const Value degrees =
      min(df, 0x1p64);  // as normal as any more, and the quotient cannot underflow
  const Value grown = expm1(standard_exponential(first) / degrees);
  const Value radius = sqrt(grown * degrees) * sqrt(grown + 2);
  const Mirrored angle(second);
  return angle.with_sign(radius * sine_of_half_turns(angle.from_middle));
}

// The method of Michael, Schucany and Haas (1976). Its two roots are mean / ratio and mean * ratio,
// in which nothing cancels.
Value wald(const Words& words, Value mean, Value scale) {
  const auto [first, second] = halves(words);
  const Value z = standard_normal(first);
  const Value s = abs(z) * (sqrt(mean * 0.5) / sqrt(scale));
  const Value ratio = fma(s, s + sqrt(fma(s, s, 2)), 1);
  const Value is_plain = is_finite(ratio);
  const Value lesser = select(is_plain, mean, scale) / select(is_plain, ratio, z * z);
  const Value x = select(open_unit(second) * (ratio + 1) < 1, mean * ratio, lesser);
  return front::with_slopes(x, [&] {
    const auto [by_mean, by_scale] =
        wald_slopes(cast(x, DType::F64), cast(mean, DType::F64), cast(scale, DType::F64));
    return front::Slopes{{mean, by_mean}, {scale, by_scale}};
  });
}

}  // namespace catenc::samplers
