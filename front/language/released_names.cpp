#include "front/language/released_names.h"

#include "front/builtins/name_lists.h"

namespace catenc::front::language {

bool is_first_builtin(std::string_view name) {
  static constexpr std::string_view kNames =
      " T abs all any arange argmax argmin argsort array astype bernoulli bernoulli_ beta"
      " bincount binomial bitcast bits broadcast_to categorical ceil clip concatenate copy cos"
      " cummax cummin cumprod cumsum diff dropout dtype empty empty_like erf erfinv exp expm1"
      " exponential flip floor fma full full_like gamma gumbel histogram inf isfinite isnan len"
      " linspace log log1p matmul max maximum mean min minimum nan ndim normal normal_ ones"
      " ones_like permutation permute philox4x32 pi poisson prod quantile rand rand_ randint"
      " randn random_ reshape roll rotl round rsqrt searchsorted shape sign sin size softmax"
      " sort sqrt stack std stochastic_round sum take take_along_axis tanh threefry2x32"
      " transpose truncated_normal uniform uniform_ var where zeros zeros_like ";
  return is_among(name, kNames);
}

}  // namespace catenc::front::language
