// jax.random with its default, partitionable Threefry. Every intermediate is rounded as JAX rounds
// it, and the parameters that JAX does not check are not checked.
#include <catenc/random.h>
#include <fmt/format.h>

#include <limits>
#include <numbers>

#include "aasm/maths/maths.h"
#include "aasm/random/streams.h"
#include "front/samplers/draw.h"
#include "front/samplers/parameters.h"
#include "front/samplers/rounding.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc::jax {

using namespace samplers;
using front::broadcast_value;
using front::derived;
using front::make_tensor;

namespace {

// As a tensor, a key is its high and low words: u64 in the 64-bit mode, and otherwise u32.
class Key {
 public:
  explicit Key(const Tensor& key) : x64_(key.dtype() == DType::U64) {
    const Values& shape = front::shape_of(key);
    if (shape.size() != 1 || !aasm::is_integer(key.dtype())) {
      front::fail(fmt::format("a key is two integers, as jax.key(seed) gives, not {} of shape {}",
                              aasm::name(key.dtype()), front::shape_text(shape)));
    }
    front::require(shape[0] == 2, "a key is two integers, as jax.key(seed) gives, not {}", shape);
    const Tensor first = key[0];
    const Tensor second = key[1];
    seed_ = aasm::join_words(cast(front::value_of(first), DType::U32),
                             cast(front::value_of(second), DType::U32));
  }

  [[nodiscard]] bool x64() const { return x64_; }
  [[nodiscard]] DType integer() const { return x64_ ? DType::I64 : DType::I32; }
  [[nodiscard]] DType real(std::string_view sampler, std::optional<DType> asked) const {
    if (asked && !aasm::is_float(*asked)) {
      front::fail(fmt::format("jax.{} gives floats, not {}", sampler, aasm::name(*asked)));
    }
    return asked.value_or(x64_ ? DType::F64 : DType::F32);
  }

  // JAX puts the counter's high word first.
  [[nodiscard]] Words block(Value number) const {
    const Value wide = cast(number, DType::U64);
    return aasm::info(Cipher::Threefry)
        .block_words(seed_, aasm::join_words(aasm::high_word(wide), aasm::low_word(wide)));
  }

  [[nodiscard]] Key child(int number) const {
    const Words words = block(front::i64(number));
    Key key = *this;
    key.seed_ = aasm::join_words(words[0], words[1]);
    return key;
  }

  [[nodiscard]] Value bits(const Values& shape, int width) const {
    const Words words = block(front::flat_index(shape));
    if (width == 64) return aasm::join_words(words[1], words[0]);
    return cast(words[0] ^ words[1], aasm::integer_type(width, false));
  }

 private:
  bool x64_;
  Value seed_;
};

// The two words along the shape's last axis.
Tensor key_tensor(const Words& words, const Values& shape, bool x64) {
  const Value word = select(aasm::indices(shape).back() == 0, words[0], words[1]);
  return make_tensor(x64 ? cast(word, DType::U64) : word, shape);
}

Value integer_scalar(const Tensor& x, std::string_view name) {
  if (x.ndim() != 0) front::fail(fmt::format("{} must be a scalar", name));
  require_whole(x, name);
  return whole(front::value_of(x)).bits;
}

Value unit(const Key& key, const Values& shape, DType type) {
  const int drawn = type == DType::BF16 ? 8 : aasm::width(type);
  const Value fraction = key.bits(shape, drawn) >> (drawn - aasm::info(type).fraction);
  return bitcast(cast(fraction, aasm::unsigned_like(type)) | aasm::from_double(type, 1), type) - 1;
}

Value between(const Key& key, const Values& shape, Value low, Value high) {
  return max(unit(key, shape, low.type()) * (high - low) + low, low);
}

Value gumbel_noise(const Key& key, const Values& shape, DType type) {
  const double tiny = aasm::to_double(type, aasm::Bits{1} << aasm::info(type).fraction);
  const Value low = front::constant(type, tiny);
  return -log(-log(between(key, shape, low, like(low, 1))));
}

// The type that JAX computes in for a parameter.
DType type_of_real(const Key& key, const Tensor& x, std::string_view sampler) {
  return key.real(sampler, front::is_weak(x) || !aasm::is_float(x.dtype())
                               ? std::nullopt
                               : std::optional(x.dtype()));
}

Whole clamp(const Whole& x, const Whole& least, const Whole& greatest) {
  const Value under = x < least;
  const Value over = greatest < x;
  return {select(under, least.bits, select(over, greatest.bits, x.bits)),
          select(under, least.negative, x.negative)};
}

}  // namespace

Tensor key(Tensor seed, bool x64) {
  const Value value = integer_scalar(seed, "jax.key's seed");
  const Value low = aasm::low_word(value);
  return derived(
      key_tensor({x64 ? aasm::high_word(value) : like(low, 0), low}, {front::i64(2)}, x64), {seed});
}

Tensor key_data(Tensor key) {
  const Values& shape = front::shape_of(key);
  if (shape.empty() || !aasm::is_integer(key.dtype())) {
    front::fail("jax.key_data takes keys, as jax.key and jax.split give");
  }
  front::require(shape.back() == 2, "a key is two integers, not {}", {shape.back()});
  return astype(std::move(key), DType::U32);
}

Tensor split(Tensor key, const Shape& num) {
  const Key parent(key);
  const Values children = front::extents_of(num);
  Values shape = children;
  shape.push_back(front::i64(2));
  front::require_size(shape);
  const Value number = aasm::ravel(*shape.back().graph, aasm::indices(shape), children);
  return derived(key_tensor(parent.block(number), shape, parent.x64()), {key});
}

Tensor fold_in(Tensor key, Tensor data) {
  const Key parent(key);
  const Words words = parent.block(aasm::low_word(integer_scalar(data, "jax.fold_in's data")));
  return derived(key_tensor(words, {front::i64(2)}, parent.x64()), {key, data});
}

Tensor bits(Tensor key, const Shape& shape, std::optional<DType> dtype) {
  const Key from(key);
  const DType type = dtype.value_or(aasm::unsigned_like(from.integer()));
  if (!aasm::is_unsigned(type)) {
    front::fail(fmt::format("jax.bits gives unsigned integers, not {}", aasm::name(type)));
  }
  const Values extents = draw_shape(shape);
  return derived(make_tensor(from.bits(extents, aasm::width(type)), extents), {key});
}

Tensor uniform(Tensor key, const Shape& shape, std::optional<DType> dtype, Tensor minval,
               Tensor maxval) {
  const Key from(key);
  const DType type = from.real("uniform", dtype);
  widen_for(type, {minval, maxval});
  const Values extents = draw_shape(shape);
  const Value low = cast(broadcast_value(minval, extents), type);
  const Value high = cast(broadcast_value(maxval, extents), type);
  return derived(make_tensor(between(from, extents, low, high), extents), {key, minval, maxval});
}

Tensor normal(Tensor key, const Shape& shape, std::optional<DType> dtype) {
  const Key from(key);
  const Value one = front::constant(from.real("normal", dtype), 1);
  const Values extents = draw_shape(shape);
  const Value z = erfinv(between(from, extents, -next_below(one), one)) * std::numbers::sqrt2;
  return derived(make_tensor(z, extents), {key});
}

Tensor truncated_normal(Tensor key, Tensor lower, Tensor upper, const Shape& shape,
                        std::optional<DType> dtype) {
  constexpr double kRoot = std::numbers::sqrt2;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Key from(key);
  const DType type = from.real("truncated_normal", dtype);
  widen_for(type, {lower, upper});
  const Values extents = draw_shape(shape, {lower, upper});
  const Value low = cast(broadcast_value(lower, extents), type);
  const Value high = cast(broadcast_value(upper, extents), type);
  const Value z = erfinv(between(from, extents, erf(low / kRoot), erf(high / kRoot))) * kRoot;
  const Value above = max(z, next_after(low, like(low, kInfinity)));
  return derived(make_tensor(min(above, next_after(high, like(high, -kInfinity))), extents),
                 {key, lower, upper});
}

Tensor exponential(Tensor key, const Shape& shape, std::optional<DType> dtype) {
  const Key from(key);
  const Values extents = draw_shape(shape);
  const Value u = unit(from, extents, from.real("exponential", dtype));
  return derived(make_tensor(-log1p(-u), extents), {key});
}

Tensor gumbel(Tensor key, const Shape& shape, std::optional<DType> dtype) {
  const Key from(key);
  const Values extents = draw_shape(shape);
  return derived(make_tensor(gumbel_noise(from, extents, from.real("gumbel", dtype)), extents),
                 {key});
}

Tensor randint(Tensor key, const Shape& shape, Tensor minval, Tensor maxval,
               std::optional<DType> dtype) {
  front::jump({minval, maxval}, "a draw of jax.randint");
  const Key from(key);
  const DType type = dtype.value_or(from.integer());
  if (!aasm::is_integer(type)) {
    front::fail(fmt::format("jax.randint gives integers, not {}", aasm::name(type)));
  }
  widen_whole(minval);
  widen_whole(maxval);
  require_whole(minval, "jax.randint's minval");
  require_whole(maxval, "jax.randint's maxval");
  const Values extents = draw_shape(shape);
  const Whole greatest = greatest_whole(type);
  const Whole low = clamp(whole(broadcast_value(minval, extents)), least_whole(type), greatest);
  const Whole high = whole(broadcast_value(maxval, extents));
  const Value end = select(greatest < high, greatest.bits + 1, high.bits);

  // The whole range is a span of 0, which leaves a word as it is. Above 2^(width / 2) the square
  // wraps to 0, and only the second draw counts.
  const int width = aasm::width(type) == 64 ? 64 : 32;
  const Value span = cast(select(low < high, end - low.bits, 1), aasm::integer_type(width, false));
  const Value root = like(span, std::uint64_t{1} << (width / 2)) % span;
  const Value upper = from.child(0).bits(extents, width) % span;
  const Value lower = from.child(1).bits(extents, width) % span;
  const Value offset = (upper * (root * root % span) + lower) % span;
  return derived(make_tensor(cast(cast(low.bits, span.type()) + offset, type), extents),
                 {key, minval, maxval});
}

Tensor bernoulli(Tensor key, Tensor p, const Shape& shape) {
  front::jump({p}, "a draw of jax.bernoulli");
  const Key from(key);
  if (from.x64()) front::widen(p);
  const DType type = type_of_real(from, p, "bernoulli");
  const Values extents = draw_shape(shape, {p});
  const Value chance = cast(broadcast_value(p, extents), type);
  return derived(make_tensor(unit(from, extents, type) < chance, extents), {key, p});
}

Tensor categorical(Tensor key, Tensor logits, int axis, const Shape& shape) {
  front::jump({logits}, "a draw of jax.categorical");
  const Key from(key);
  if (from.x64()) front::widen(logits);
  const DType type = type_of_real(from, logits, "categorical");
  Values extents = front::shape_of(logits);
  const std::size_t number = front::axis_number(axis, extents.size());
  const int after = static_cast<int>(extents.size() - 1 - number);
  if (!shape.empty()) {
    if (shape.size() + 1 < extents.size()) {
      front::fail("jax.categorical's shape must end with the shape of the logits' other axes");
    }
    const Value classes = extents[number];
    extents = draw_shape(shape);
    extents.insert(extents.end() - after, classes);
    front::require_size(extents);
  }
  const Value scores =
      gumbel_noise(from, extents, type) + cast(broadcast_value(logits, extents), type);
  return derived(astype(argmax(make_tensor(scores, extents), -1 - after), from.integer()),
                 {key, logits});
}

Tensor permutation(Tensor key, Tensor x, int axis) {
  const Key from(key);
  const bool is_length = x.ndim() == 0;
  const Value length =
      is_length ? front::extent_of(x)
                : front::shape_of(x)[front::axis_number(axis, front::shape_of(x).size())];
  front::require(length <= std::numeric_limits<std::int32_t>::max(),
                 "jax.permutation takes fewer than 2**31 elements, not {}", {length});

  // ceil(3 log(n) / log(2^32 - 1)). With no round or one, a single element stays where it is.
  const Value rounds = cast(length > 1625, DType::I64) + cast(length > 2642245, DType::I64) + 1;
  const Tensor n = make_tensor(length, {}, true);
  const auto shuffle = [&](const Tensor&, const Tensor& parent, const Tensor& order) {
    const Tensor children = split(parent);
    return std::tuple(children[0], take(order, argsort(bits(children[1], n, DType::U32))));
  };
  const Tensor order = std::get<1>(loop(make_tensor(front::simplified(rounds), {}, true), shuffle,
                                        key, arange(n, from.integer())));
  return derived(is_length ? order : take(x, order, axis), {key, x});
}

}  // namespace catenc::jax
