// The samplers of random.h that give integers or bools.
#include <catenc/random.h>
#include <fmt/core.h>

#include "aasm/random/streams.h"
#include "front/algorithms/bisect.h"
#include "front/samplers/draw.h"
#include "front/samplers/formulas.h"
#include "front/samplers/parameters.h"
#include "front/samplers/rounding.h"
#include "front/trace/bounds.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc {

using namespace samplers;
using front::drawn;

namespace {

Value joined(const Words& words) {
  return words.size() == 1 ? words[0] : aasm::join_words(words[0], words[1]);
}

void require_range(const Tensor& lo, const Tensor& hi, DType type) {
  require_whole(lo, "randint's lo");
  require_whole(hi, "randint's hi");
  const Values shape = front::common_shape(Tensors{lo, hi});
  const Values given{front::broadcast_value(lo, shape), front::broadcast_value(hi, shape)};
  const Whole low = whole(given[0]);
  const Whole high = whole(given[1]);
  front::require(low < high, "the range [{}, {}) holds no integer; hi is excluded", given, shape);

  const Whole last{high.bits - 1, high.negative | (high.bits == 0)};
  front::require(~(low < least_whole(type)) & ~(greatest_whole(type) < last),
                 fmt::format("{} does not hold every integer in [{{}}, {{}}); use a wider type",
                             aasm::name(type)),
                 given, shape);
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
  widen_whole(lo);
  widen_whole(hi);
  require_range(lo, hi, dtype);

  const bool wide = aasm::width(dtype) == 64;
  const DType word = wide ? DType::U64 : DType::U32;
  const Draw draw(draw_shape(size, {lo, hi}), wide ? 4 : 2);
  const Value low = cast(whole(draw.of(lo)).bits, word);
  // Only a call that fails has a span beyond the type's room, but the limit tells the folder how
  // large a value can be. Both are 0 for the whole range of a word.
  const Value room = cast(greatest_whole(dtype).bits, word) - low + 1;
  const Value span = min(cast(whole(draw.of(hi)).bits, word) - low - 1, room - 1) + 1;
  const Value top = joined({draw.words().end() - (wide ? 2 : 1), draw.words().end()});
  const Value offset = select((room == 0) & (span == 0), top, below(draw.words(), span));
  const Value value = cast(offset, aasm::signed_like(word)) + cast(low, aasm::signed_like(word));
  Tensor result = draw.result(value, dtype);
  if (aasm::is_integer(dtype)) front::record_bounds(result, lo, hi);
  return drawn(std::move(result), {lo, hi});
}

Tensor bernoulli(Tensor p, const Shape& size) {
  front::widen_probability(p);
  require_probability(p, "bernoulli's p");
  const Draw draw(draw_shape(size, {p}), 1);
  const Value chance = draw.of(p, aasm::is_float(p.dtype()) ? p.dtype() : DType::F32);
  return drawn(draw.result(samplers::bernoulli(draw.words()[0], chance), DType::Bool), {p});
}

Tensor poisson(Tensor rate, const Shape& size) {
  front::widen_where(rate, [](Value digits) { return digits >= 0; });
  const Value given = cast(front::value_of(rate), DType::F64);
  require_that(rate, (given >= 0) & (given <= kMaxRate), "poisson's rate", "from 0 to 2**62");

  const Draw draw(draw_shape(size, {rate}), 2);
  return drawn(draw.result(samplers::poisson(draw.words(), draw.of(rate, DType::F64)), DType::I64),
               {rate});
}

Tensor binomial(Tensor n, Tensor p, const Shape& size) {
  widen_whole(n);
  front::widen_probability(p);
  require_whole(n, "binomial's n");
  require_that(n, cast(whole(front::value_of(n)).bits, DType::I64) >= 0, "binomial's n",
               "from 0 to 2**63 - 1");
  require_probability(p, "binomial's p");

  const Draw draw(draw_shape(size, {n, p}), 2);
  const Value trials = draw.of(n, DType::I64);
  const Value count = samplers::binomial(draw.words(), trials, draw.of(p, DType::F64));
  return drawn(draw.result(count, DType::I64), {n, p});
}

Tensor categorical(Tensor logits, const Shape& size) {
  if (logits.ndim() == 0) front::fail("categorical's logits need an axis of classes");
  const Values& logits_shape = front::shape_of(logits);
  const Value classes = logits_shape.back();
  front::require(classes > 0, "categorical's logits need at least one class");

  const Tensor real =
      astype(logits, aasm::is_float(logits.dtype()) ? working_type(logits.dtype()) : DType::F64);
  const Tensor top = max(real, -1, true);
  require_that(top, is_finite(front::value_of(top)), "the greatest of categorical's logits",
               "finite");
  const Tensor cumulative = cumsum(astype(exp(real - top), DType::F64), -1);

  // The row of logits that each element of the draw is from.
  const Values rows(logits_shape.begin(), logits_shape.end() - 1);
  const Draw draw(size.empty() ? rows : draw_shape(size), 2);
  Values index;
  for (const Value row : aasm::indices(rows))
    index.push_back(draw.of(front::make_tensor(row, rows)));
  const auto mass_up_to = [&](Value last) {
    Values place = index;
    place.push_back(last);
    return front::element_at(front::value_of(cumulative), logits_shape, place);
  };

  // The target is below the total, and a class without mass never is the first to pass it.
  const Value last = max(classes - 1, 0);
  const Value target = unit(draw.words()) * mass_up_to(last);
  Tensor result =
      draw.result(front::bisect(last, [&](Value k) { return mass_up_to(k) > target; }), DType::I64);
  front::record_bounds(result, 0, front::make_tensor(classes, {}, true));
  return drawn(std::move(result), {logits});
}

Tensor permutation(Tensor n, const Shape& size) {
  if (n.ndim() != 0) {
    front::fail("permutation takes a length; shuffle a tensor with x[permutation(x.shape[0])]");
  }
  Shape shape = size;
  shape.push_back(n);
  const Tensor keys = bits(shape, DType::U64);
  Tensor result = argsort(keys);
  front::record_bounds(result, 0, keys.shape().back());
  return drawn(std::move(result), {n});
}

}  // namespace catenc
