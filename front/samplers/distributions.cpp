// The samplers of numpy.random.Generator that give one float for each element.
#include <catenc/distributions.h>
#include <fmt/format.h>

#include <initializer_list>
#include <utility>

#include "aasm/maths/maths.h"
#include "front/samplers/draw.h"
#include "front/samplers/formulas.h"
#include "front/samplers/numpy_forms.h"
#include "front/samplers/parameters.h"
#include "front/samplers/rounding.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/slopes.h"

namespace catenc {

using namespace samplers;
using front::drawn;

namespace {

// How many words an element takes.
enum class Needs : std::uint8_t { OneFraction, TwoFractions, OneKey, TwoKeys };

// A sampler's parameters, checked, and the type of its result.
class RealSampler {
 public:
  struct Parameter {
    Tensor given;
    std::string_view name;
    void (*check)(const Tensor& x, DType type, std::string_view name);
  };

  RealSampler(std::string_view name, std::optional<DType> dtype,
              std::initializer_list<Parameter> parameters) {
    for (const Parameter& parameter : parameters) given_.push_back(parameter.given);
    type_ = real_type(name, dtype, given_);
    auto x = given_.begin();
    for (const Parameter& parameter : parameters) {
      widen_for(type_, {*x});
      parameter.check(*x++, work(), fmt::format("{}'s {}", name, parameter.name));
    }
  }

  [[nodiscard]] DType work() const { return working_type(type_); }
  [[nodiscard]] const Tensors& given() const { return given_; }

  // The formula takes an element's words, and then its N parameters in the working type.
  template <std::size_t N, class Formula>
  [[nodiscard]] Tensor draw(const Shape& size, Needs needs, Formula formula) const {
    const bool is_key = needs == Needs::OneKey || needs == Needs::TwoKeys;
    const bool is_pair = needs == Needs::TwoFractions || needs == Needs::TwoKeys;
    const Method method = is_key    ? Method::Rejection
                          : is_pair ? Method::TwoInversions
                                    : Method::Inversion;
    const Draw draw(draw_shape(size, given_), (is_key ? 2 : words_for(type_)) * (is_pair ? 2 : 1),
                    method);
    Values x;
    for (const Tensor& parameter : given_) x.push_back(draw.of(parameter, work()));
    return [&]<std::size_t... K>(std::index_sequence<K...>) {
      return draw.result(formula(draw.words(), x[K]...), type_);
    }(std::make_index_sequence<N>{});
  }

 private:
  Tensors given_;
  DType type_;
};

// loc + scale * standard.
Tensor shifted_and_scaled(std::string_view name, Value (*standard)(const Words&), const Tensor& loc,
                          const Tensor& scale, const Shape& size, std::optional<DType> dtype) {
  return RealSampler(name, dtype,
                     {{loc, "loc", require_finite}, {scale, "scale", require_not_negative}})
      .draw<2>(size, Needs::OneFraction, [&](const Words& words, Value centre, Value spread) {
        return fma(standard(words), spread, centre);
      });
}

}  // namespace

Tensor added::random(const Shape& size, DType dtype) {
  return rand(size, real_type("random", dtype));
}

Tensor added::standard_normal(const Shape& size, DType dtype) {
  return randn(size, real_type("standard_normal", dtype));
}

Tensor added::standard_exponential(const Shape& size, DType dtype) {
  return exponential(1, size, real_type("standard_exponential", dtype));
}

Tensor added::standard_gamma(Tensor shape, const Shape& size, std::optional<DType> dtype) {
  return gamma(std::move(shape), 1, size, dtype);
}

Tensor added::standard_cauchy(const Shape& size, DType dtype) {
  const Draw draw(draw_shape(size), words_for(real_type("standard_cauchy", dtype)));
  return drawn(draw.result(samplers::standard_cauchy(draw.words()), dtype));
}

Tensor added::laplace(Tensor loc, Tensor scale, const Shape& size, std::optional<DType> dtype) {
  return drawn(shifted_and_scaled("laplace", standard_laplace, loc, scale, size, dtype),
               {loc, scale});
}

Tensor added::logistic(Tensor loc, Tensor scale, const Shape& size, std::optional<DType> dtype) {
  return drawn(shifted_and_scaled("logistic", standard_logistic, loc, scale, size, dtype),
               {loc, scale});
}

Tensor added::lognormal(Tensor mean, Tensor sigma, const Shape& size, std::optional<DType> dtype) {
  Tensor x =
      RealSampler("lognormal", dtype,
                  {{mean, "mean", require_finite}, {sigma, "sigma", require_not_negative}})
          .draw<2>(size, Needs::OneFraction, [](const Words& words, Value centre, Value spread) {
            return exp(fma(samplers::standard_normal(words), spread, centre));
          });
  return drawn(std::move(x), {mean, sigma});
}

Tensor added::rayleigh(Tensor scale, const Shape& size, std::optional<DType> dtype) {
  Tensor x = RealSampler("rayleigh", dtype, {{scale, "scale", require_not_negative}})
                 .draw<1>(size, Needs::OneFraction, [](const Words& words, Value mode) {
                   return sqrt(samplers::standard_exponential(words) * 2) * mode;
                 });
  return drawn(std::move(x), {scale});
}

Tensor added::weibull(Tensor a, const Shape& size, std::optional<DType> dtype) {
  Tensor x =
      RealSampler("weibull", dtype, {{a, "a", require_not_negative}})
          .draw<1>(size, Needs::OneFraction, [](const Words& words, Value shape) {
            const Value power = min(1 / shape, greatest_finite(shape.type()));
            return select(front::hold(shape) > 0,
                          exp(log_of_normal(samplers::standard_exponential(words)) * power), 0);
          });
  return drawn(std::move(x), {a});
}

Tensor added::pareto(Tensor a, const Shape& size, std::optional<DType> dtype) {
  Tensor x = RealSampler("pareto", dtype, {{a, "a", require_positive}})
                 .draw<1>(size, Needs::OneFraction, [](const Words& words, Value shape) {
                   return expm1(samplers::standard_exponential(words) * (1 / shape));
                 });
  return drawn(std::move(x), {a});
}

Tensor added::power_distribution(Tensor a, const Shape& size, std::optional<DType> dtype) {
  Tensor x = RealSampler("power", dtype, {{a, "a", require_positive}})
                 .draw<1>(size, Needs::OneFraction, [](const Words& words, Value shape) {
                   return exp(samplers::standard_exponential(complement(words)) * (-1 / shape));
                 });
  return drawn(std::move(x), {a});
}

Tensor added::triangular(Tensor left, Tensor mode, Tensor right, const Shape& size,
                         std::optional<DType> dtype) {
  const auto checked_draw = [&] {
    const RealSampler sampler("triangular", dtype,
                              {{left, "left", require_finite},
                               {mode, "mode", require_finite},
                               {right, "right", require_finite}});
    const DType work = sampler.work();
    require_together(
        sampler.given(), "triangular needs left <= mode <= right, but they are {}, {} and {}",
        [&](const Values& x) {
          return (cast(x[0], work) <= cast(x[1], work)) & (cast(x[1], work) <= cast(x[2], work));
        });
    require_together(
        {sampler.given()[0], sampler.given()[2]},
        fmt::format("triangular's range [{{}}, {{}}] must have a width above 0 and finite in {}",
                    aasm::name(work)),
        [&](const Values& x) {
          const Value width = cast(x[1], work) - cast(x[0], work);
          return (width > 0) & is_finite(width);
        });
    return sampler.draw<3>(size, Needs::OneFraction, samplers::triangular);
  };
  return drawn(checked_draw(), {left, mode, right});
}

Tensor added::standard_t(Tensor df, const Shape& size, std::optional<DType> dtype) {
  Tensor x = RealSampler("standard_t", dtype, {{df, "df", require_positive}})
                 .draw<1>(size, Needs::TwoFractions, samplers::standard_t);
  return drawn(std::move(x), {df});
}

Tensor added::wald(Tensor mean, Tensor scale, const Shape& size, std::optional<DType> dtype) {
  Tensor x = RealSampler("wald", dtype,
                         {{mean, "mean", require_positive}, {scale, "scale", require_positive}})
                 .draw<2>(size, Needs::TwoFractions, samplers::wald);
  return drawn(std::move(x), {mean, scale});
}

Tensor added::vonmises(Tensor mu, Tensor kappa, const Shape& size, std::optional<DType> dtype) {
  Tensor x = RealSampler("vonmises", dtype,
                         {{mu, "mu", require_finite}, {kappa, "kappa", require_not_negative}})
                 .draw<2>(size, Needs::OneKey, von_mises);
  return drawn(std::move(x), {mu, kappa});
}

Tensor added::chisquare(Tensor df, const Shape& size, std::optional<DType> dtype) {
  Tensor x = RealSampler("chisquare", dtype, {{df, "df", require_positive}})
                 .draw<1>(size, Needs::OneKey, [](const Words& words, Value degrees) {
                   return samplers::standard_gamma(words, degrees * 0.5) * 2;
                 });
  return drawn(std::move(x), {df});
}

Tensor added::fisher_f(Tensor dfnum, Tensor dfden, const Shape& size, std::optional<DType> dtype) {
  Tensor x = RealSampler("f", dtype,
                         {{dfnum, "dfnum", require_positive}, {dfden, "dfden", require_positive}})
                 .draw<2>(size, Needs::OneKey, samplers::fisher_f);
  return drawn(std::move(x), {dfnum, dfden});
}

Tensor added::noncentral_chisquare(Tensor df, Tensor nonc, const Shape& size,
                                   std::optional<DType> dtype) {
  Tensor x = RealSampler("noncentral_chisquare", dtype,
                         {{df, "df", require_positive}, {nonc, "nonc", require_not_negative}})
                 .draw<2>(size, Needs::TwoKeys, samplers::noncentral_chisquare);
  return drawn(std::move(x), {df, nonc});
}

Tensor added::noncentral_f(Tensor dfnum, Tensor dfden, Tensor nonc, const Shape& size,
                           std::optional<DType> dtype) {
  Tensor x = RealSampler("noncentral_f", dtype,
                         {{dfnum, "dfnum", require_positive},
                          {dfden, "dfden", require_positive},
                          {nonc, "nonc", require_not_negative}})
                 .draw<3>(size, Needs::TwoKeys, samplers::noncentral_f);
  return drawn(std::move(x), {dfnum, dfden, nonc});
}

// A check that repeats an earlier one is dropped, so those made here give the messages.

Tensor samplers::numpy_uniform(Tensor low, Tensor high, const Shape& size,
                               std::optional<DType> dtype) {
  const RealSampler named("uniform", dtype,
                          {{low, "low", require_finite}, {high, "high", require_finite}});
  require_together(named.given(), "uniform's low must not be above high, but they are {} and {}",
                   [](const Values& x) { return x[0] <= x[1]; });
  return catenc::uniform(std::move(low), std::move(high), size, dtype);
}

Tensor samplers::numpy_poisson(Tensor lam, const Shape& size) {
  require_rate(lam, "poisson's lam");
  return catenc::poisson(std::move(lam), size);
}

Tensor samplers::numpy_normal(Tensor loc, Tensor scale, const Shape& size,
                              std::optional<DType> dtype) {
  return drawn(shifted_and_scaled("normal", samplers::standard_normal, loc, scale, size, dtype),
               {loc, scale});
}

Tensor samplers::numpy_gumbel(Tensor loc, Tensor scale, const Shape& size,
                              std::optional<DType> dtype) {
  Tensor x =
      RealSampler("gumbel", dtype,
                  {{loc, "loc", require_finite}, {scale, "scale", require_not_negative}})
          .draw<2>(size, Needs::OneFraction, [](const Words& words, Value centre, Value spread) {
            return -fma(-standard_gumbel(words), spread,
                        -centre);  // keeps the sign of gumbel's zero
          });
  return drawn(std::move(x), {loc, scale});
}

}  // namespace catenc
