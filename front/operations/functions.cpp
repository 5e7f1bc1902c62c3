// Casts, the maths functions and the ciphers, on tensors.
#include <catenc/functions.h>
#include <fmt/format.h>

#include <cmath>

#include "aasm/maths/maths.h"
#include "aasm/random/ciphers.h"
#include "front/operations/elementwise.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/overflow.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {
namespace {

using namespace front;

Tensor unary(const Tensor& x, Type type, Value (*function)(Value)) {
  return elementwise({x}, type, "broadcast", [&](const Values& v) { return function(v[0]); });
}

Tensor real_function(const Tensor& x, Value (*function)(Value)) {
  return unary(x, floating(type_of(x)), function);
}

Tensor real_function(const Tensor& x, const Tensor& y, Value (*function)(Value, Value)) {
  return elementwise({x, y}, floating(common_type({x, y})), "combine",
                     [&](const Values& v) { return function(v[0], v[1]); });
}

// Integers are whole already.
Tensor rounding(const Tensor& x, Value (*function)(Value)) {
  if (aasm::is_float(x.dtype())) return unary(x, type_of(x), function);
  return unary(x, type_of(x), [](Value v) { return v; });
}

template <std::size_t N, class Encrypt>
std::array<Tensor, N> encrypt_words(Parameters words, Encrypt encrypt) {
  const Values shape = common_shape(Tensors(words.begin(), words.end()));
  Values values;
  for (const Tensor& word : words) {
    if (!aasm::is_integer(word.dtype())) {
      fail(fmt::format("a cipher takes u32 words, not {}", aasm::name(word.dtype())));
    }
    const Value value = value_of(word);
    require(fits(value, DType::U32), "a cipher takes u32 words, and {} is not one", {value},
            shape_of(word));
    values.push_back(simplified(cast(broadcast_value(word, shape), DType::U32)));
  }
  std::array<Tensor, N> results;
  const std::array<Value, N> encrypted = encrypt(values);
  for (std::size_t k = 0; k < N; ++k) results[k] = derived(make_tensor(encrypted[k], shape), words);
  return results;
}

}  // namespace

Tensor astype(Tensor x, DType dtype) {
  // A weak integer is checked against an integer type, and rounded like any other to a float.
  if (dtype == DType::I64) take_low_bits(x);
  const bool rounds = aasm::is_float(dtype) && dtype != DType::F64;
  const Value value = rounds ? cast(value_of(x), dtype) : value_of(convert(x, {dtype}));
  return derived(make_like(x, value), {x});
}

Tensor bitcast(Tensor x, DType dtype) {
  take_low_bits(x);
  DType from = x.dtype();
  if (is_weak(x) && from != DType::Bool && dtype != DType::Bool) {
    // A number has no width of its own, so it takes the target's.
    const int bits = aasm::width(dtype);
    if (aasm::is_float(from)) {
      from = bits == 16 ? DType::F16 : bits == 32 ? DType::F32 : from;
    } else if (bits != 64) {
      const std::optional<Scalar> number = constant_of(x);
      from = aasm::integer_type(bits, number && aasm::to_int(from, number->bits) < 0);
    }
  }
  if (aasm::width(from) != aasm::width(dtype)) {
    fail(fmt::format("cannot bitcast {} to {}, because their widths differ; convert with astype",
                     aasm::name(from), aasm::name(dtype)));
  }
  const Value value = value_of(convert(x, {from}));
  Value bits = value;
  if (aasm::is_float(from)) {
    bits = select(value == value, aasm::bitcast(value, aasm::unsigned_like(from)),
                  aasm::quiet_nan(from));
  }
  return derived(make_like(x, aasm::bitcast(bits, dtype)), {x});
}

Tensor fma(Tensor a, Tensor b, Tensor c) {
  return elementwise({a, b, c}, numeric(common_type({a, b, c})), "combine", [](const Values& x) {
    return aasm::is_float(x[0].type()) ? aasm::fma(x[0], x[1], x[2]) : x[0] * x[1] + x[2];
  });
}

Tensor abs(Tensor x) { return unary(x, type_of(x), aasm::abs); }

Tensor sign(Tensor x) {
  return unary(x, numeric(type_of(x)), [](Value v) {
    v = jump(v, "sign");
    const Value rest = aasm::is_float(v.type()) ? select(v == 0, 0, v) : v;
    return select(v > 0, 1, select(v < 0, -1, rest));
  });
}

Tensor floor(Tensor x) { return rounding(x, aasm::floor); }
Tensor ceil(Tensor x) { return rounding(x, aasm::ceil); }
Tensor round(Tensor x) { return rounding(x, aasm::round); }
Tensor sqrt(Tensor x) { return real_function(x, aasm::sqrt); }
Tensor exp(Tensor x) { return real_function(x, aasm::exp); }
Tensor added::exp2(Tensor x) { return real_function(x, aasm::exp2); }
Tensor expm1(Tensor x) { return real_function(x, aasm::expm1); }
Tensor log(Tensor x) { return real_function(x, aasm::log); }
Tensor added::log2(Tensor x) { return real_function(x, aasm::log2); }
Tensor added::log10(Tensor x) { return real_function(x, aasm::log10); }
Tensor log1p(Tensor x) { return real_function(x, aasm::log1p); }
Tensor added::logaddexp(Tensor x1, Tensor x2) { return real_function(x1, x2, aasm::logaddexp); }
Tensor added::hypot(Tensor x1, Tensor x2) { return real_function(x1, x2, aasm::hypot); }
Tensor sin(Tensor x) { return real_function(x, aasm::sin); }
Tensor cos(Tensor x) { return real_function(x, aasm::cos); }
Tensor added::tan(Tensor x) { return real_function(x, aasm::tan); }
Tensor added::arcsin(Tensor x) { return real_function(x, aasm::arcsin); }
Tensor added::arccos(Tensor x) { return real_function(x, aasm::arccos); }
Tensor added::arctan(Tensor x) { return real_function(x, aasm::arctan); }
Tensor added::arctan2(Tensor x1, Tensor x2) { return real_function(x1, x2, aasm::arctan2); }
Tensor added::sinh(Tensor x) { return real_function(x, aasm::sinh); }
Tensor added::cosh(Tensor x) { return real_function(x, aasm::cosh); }
Tensor tanh(Tensor x) { return real_function(x, aasm::tanh); }
Tensor erf(Tensor x) { return real_function(x, aasm::erf); }
Tensor added::erfc(Tensor x) { return real_function(x, aasm::erfc); }
Tensor erfinv(Tensor x) { return real_function(x, aasm::erfinv); }
Tensor added::ndtr(Tensor x) { return real_function(x, aasm::ndtr); }
Tensor added::log_ndtr(Tensor x) { return real_function(x, aasm::log_ndtr); }
Tensor added::ndtri(Tensor p) { return real_function(p, aasm::ndtri); }
Tensor added::gammaln(Tensor x) { return real_function(x, aasm::gammaln); }
Tensor added::expit(Tensor x) { return real_function(x, aasm::logistic); }

Tensor added::square(Tensor x) { return derived(pow(x, 2), {x}); }
Tensor added::power(Tensor x1, Tensor x2) { return derived(pow(x1, x2), {x1, x2}); }
Tensor added::mod(Tensor x1, Tensor x2) { return derived(x1 % x2, {x1, x2}); }

Tensor rsqrt(Tensor x) {
  return real_function(x, [](Value v) {
    const DType wide = aasm::is_half(v.type()) ? DType::F32 : v.type();
    return cast(1 / aasm::sqrt(cast(v, wide)), v.type());
  });
}

Tensor isnan(Tensor x) {
  return unary(x, type_of(x), [](Value v) { return v != v; });
}

Tensor isfinite(Tensor x) {
  return unary(x, type_of(x),
               [](Value v) { return aasm::is_float(v.type()) ? aasm::abs(v) < INFINITY : v == v; });
}

std::array<Tensor, 2> threefry2x32(Tensor k0, Tensor k1, Tensor c0, Tensor c1) {
  return encrypt_words<2>(
      {k0, k1, c0, c1}, [](const Values& w) { return aasm::threefry2x32(w[0], w[1], w[2], w[3]); });
}

std::array<Tensor, 4> philox4x32(Tensor k0, Tensor k1, Tensor c0, Tensor c1, Tensor c2, Tensor c3) {
  return encrypt_words<4>({k0, k1, c0, c1, c2, c3}, [](const Values& w) {
    return aasm::philox4x32(w[0], w[1], w[2], w[3], w[4], w[5]);
  });
}

}  // namespace catenc
