// The samplers of random.h that give one integer or bool for each element.
#include <catenc/distributions.h>
#include <fmt/format.h>

#include "aasm/random/streams.h"
#include "front/samplers/draw.h"
#include "front/samplers/formulas.h"
#include "front/samplers/parameters.h"
#include "front/samplers/rounding.h"
#include "front/trace/bounds.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/slopes.h"

namespace catenc {

using namespace samplers;
using front::drawn;

namespace {

Value joined(const Words& words) {
  return words.size() == 1 ? words[0] : aasm::join_words(words[0], words[1]);
}

Value as_f64(const Tensor& x) { return cast(front::value_of(x), DType::F64); }

void require_range(const Tensor& lo, const Tensor& hi, DType type, bool endpoint) {
  const Values shape = front::common_shape(Tensors{lo, hi});
  const Values given{front::broadcast_value(lo, shape), front::broadcast_value(hi, shape)};
  const Whole low = whole(given[0]);
  const Whole high = whole(given[1]);
  const std::string range = endpoint ? "[{}, {}]" : "[{}, {})";
  front::require(
      endpoint ? ~(high < low) : low < high,
      fmt::format("the range {} holds no integer{}", range, endpoint ? "" : "; hi is excluded"),
      given, shape);

  const Whole last = endpoint ? high : Whole{high.bits - 1, high.negative | (high.bits == 0)};
  front::require(~(low < least_whole(type)) & ~(greatest_whole(type) < last),
                 fmt::format("{} does not hold every integer in {}; use a wider type",
                             aasm::name(type), range),
                 given, shape);
}

// The bounds are whole. `endpoint` includes the upper one.
Tensor draw_integers(const Tensor& lo, const Tensor& hi, const Shape& size, DType dtype,
                     bool endpoint) {
  require_range(lo, hi, dtype, endpoint);

  const bool wide = aasm::width(dtype) == 64;
  const DType word = wide ? DType::U64 : DType::U32;
  const Draw draw(draw_shape(size, {lo, hi}), wide ? 4 : 2);
  const Value low = cast(whole(draw.of(lo)).bits, word);
  const Value distance = cast(whole(draw.of(hi)).bits, word) - low;
  // Only a call that fails has a span beyond the type's room, but the limit tells the folder how
  // large a value can be. Both are 0 for the whole range of a word.
  const Value room = cast(greatest_whole(dtype).bits, word) - low + 1;
  const Value span = min(endpoint ? distance : distance - 1, room - 1) + 1;
  const Value top = joined({draw.words().end() - (wide ? 2 : 1), draw.words().end()});
  const Value offset = select((room == 0) & (span == 0), top, below(draw.words(), span));
  const Value value = cast(offset, aasm::signed_like(word)) + cast(low, aasm::signed_like(word));
  Tensor result = draw.result(value, dtype);
  if (aasm::is_integer(dtype) && !endpoint) front::record_bounds(result, lo, hi);
  return result;
}

}  // namespace

Tensor bits(const Shape& size, DType dtype) {
  if (!aasm::is_integer(dtype)) {
    front::fail(fmt::format("bits gives integers, not {}; use {}", aasm::name(dtype),
                            dtype == DType::Bool ? "bernoulli" : "rand"));
  }
  const Draw draw(draw_shape(size), words_for(dtype));
  const Value all = joined(draw.words());
  const int unused = aasm::width(all.type()) - aasm::width(dtype);
  return drawn(draw.result(unused == 0 ? all : all >> unused, dtype));
}

Tensor randint(Tensor lo, Tensor hi, const Shape& size, DType dtype) {
  front::jump({lo, hi}, "a draw of randint");
  widen_whole(lo);
  widen_whole(hi);
  require_whole(lo, "randint's lo");
  require_whole(hi, "randint's hi");
  return drawn(draw_integers(lo, hi, size, dtype, false), {lo, hi});
}

Tensor added::integers(Tensor low, Tensor high, const Shape& size, DType dtype, bool endpoint) {
  front::jump({low, high}, "a draw of integers");
  if (aasm::is_float(dtype)) {
    front::fail(fmt::format("integers gives integers or bools, not {}; convert them with astype",
                            aasm::name(dtype)));
  }
  widen_whole(low);
  widen_whole(high);
  require_whole(low, "integers' low");
  require_whole(high, "integers' high");
  return drawn(draw_integers(low, high, size, dtype, endpoint), {low, high});
}

Tensor bernoulli(Tensor p, const Shape& size) {
  front::jump({p}, "a draw of bernoulli");
  front::widen_probability(p);
  require_probability(p, "bernoulli's p");
  const Draw draw(draw_shape(size, {p}), 1);
  const Value chance = draw.of(p, aasm::is_float(p.dtype()) ? p.dtype() : DType::F32);
  return drawn(draw.result(samplers::bernoulli(draw.words()[0], chance), DType::Bool), {p});
}

Tensor poisson(Tensor rate, const Shape& size) {
  front::jump({rate}, "a draw of poisson");
  require_rate(rate, "poisson's rate");
  const Draw draw(draw_shape(size, {rate}), 2, Method::SomeInversions);
  return drawn(draw.result(samplers::poisson(draw.words(), draw.of(rate, DType::F64)), DType::I64),
               {rate});
}

Tensor binomial(Tensor n, Tensor p, const Shape& size) {
  front::jump({n, p}, "a draw of binomial");
  widen_whole(n);
  front::widen_probability(p);
  require_count(n, "binomial's n");
  require_probability(p, "binomial's p");

  const Draw draw(draw_shape(size, {n, p}), 2, Method::SomeInversions);
  const Value trials = draw.of(n, DType::I64);
  const Value count = samplers::binomial(draw.words(), trials, draw.of(p, DType::F64));
  return drawn(draw.result(count, DType::I64), {n, p});
}

Tensor added::geometric(Tensor p, const Shape& size) {
  front::jump({p}, "a draw of geometric");
  front::widen_probability(p);
  const Value given = as_f64(p);
  require_that(p, (given > 0) & (given <= 1), "geometric's p", "above 0 and at most 1");

  const Draw draw(draw_shape(size, {p}), 2);
  return drawn(draw.result(samplers::geometric(draw.words(), draw.of(p, DType::F64)), DType::I64),
               {p});
}

Tensor added::logseries(Tensor p, const Shape& size) {
  front::jump({p}, "a draw of logseries");
  front::widen_probability(p);
  const Value given = as_f64(p);
  require_that(p, (given >= 0) & (given < 1), "logseries' p", "at least 0 and below 1");

  const Draw draw(draw_shape(size, {p}), 4, Method::TwoInversions);
  return drawn(draw.result(samplers::logseries(draw.words(), draw.of(p, DType::F64)), DType::I64),
               {p});
}

Tensor added::zipf(Tensor a, const Shape& size) {
  front::jump({a}, "a draw of zipf");
  front::widen(a);
  require_that(a, (as_f64(a) > 1) & is_finite(as_f64(a)), "zipf's a", "above 1 and finite");

  const Draw draw(draw_shape(size, {a}), 2, Method::Rejection);
  return drawn(draw.result(samplers::zipf(draw.words(), draw.of(a, DType::F64)), DType::I64), {a});
}

Tensor added::negative_binomial(Tensor n, Tensor p, const Shape& size) {
  front::jump({n, p}, "a draw of negative_binomial");
  front::widen(n);
  front::widen_probability(p);
  require_positive(n, DType::F64, "negative_binomial's n");
  require_that(p, (as_f64(p) > 0) & (as_f64(p) <= 1), "negative_binomial's p",
               "above 0 and at most 1");
  require_together(
      {n, p}, "negative_binomial's counts could pass 2**62 for an n of {} and a p of {}",
      [](const Values& x) { return (1 - x[1]) / x[1] * fma(sqrt(x[0]), 10, x[0]) <= kMaxRate; });

  const Draw draw(draw_shape(size, {n, p}), 4, Method::Rejection);
  const Value successes = draw.of(n, DType::F64);
  const Value count = samplers::negative_binomial(draw.words(), successes, draw.of(p, DType::F64));
  return drawn(draw.result(count, DType::I64), {n, p});
}

Tensor added::hypergeometric(Tensor ngood, Tensor nbad, Tensor nsample, const Shape& size) {
  front::jump({ngood, nbad, nsample}, "a draw of hypergeometric");
  const auto require_population = [](Tensor& x, std::string_view name) {
    widen_whole(x);
    require_count(x, name);
    require_that(x, as_f64(x) < kMaxPopulation, name, "below 10**9");
  };
  require_population(ngood, "hypergeometric's ngood");
  require_population(nbad, "hypergeometric's nbad");
  widen_whole(nsample);
  require_count(nsample, "hypergeometric's nsample");
  require_together({nsample, ngood, nbad},
                   "hypergeometric's nsample must be at most ngood + nbad, but {} is above {} + {}",
                   [](const Values& x) { return x[0] <= x[1] + x[2]; });

  const Draw draw(draw_shape(size, {ngood, nbad, nsample}), 2, Method::Rejection);
  const Values given{draw.of(ngood, DType::F64), draw.of(nbad, DType::F64),
                     draw.of(nsample, DType::F64)};
  const Value count = samplers::hypergeometric(draw.words(), given[0], given[1], given[2]);
  return drawn(draw.result(count, DType::I64), {ngood, nbad, nsample});
}

}  // namespace catenc
