// What the files with the samplers' rows share.
//
// A sampler's doc is a line of summary, a blank line, and then a line for each parameter.
#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "front/builtins/builtins.h"

#define CATENC_SIZE_DOC \
  "\nsize: the result's shape, to which the parameters broadcast; by default their own."
#define CATENC_DTYPE_DOC                                                                       \
  "\ndtype: f16, bf16, f32 or f64; by default that of a float array among the parameters, or " \
  "else the default float."
#define CATENC_REAL_DOC CATENC_SIZE_DOC CATENC_DTYPE_DOC
// For a sampler that has no parameters of its own.
#define CATENC_SHAPE_DOC                                     \
  "\nsize: the result's shape; by default it is one number." \
  "\ndtype: f16, bf16, f32 or f64; None is the default float."

namespace catenc::front {

// The sampler, with None allowed for its size.
template <auto Sampler>
constexpr auto sized = []<class... Parameters>(Tensor (*)(Parameters...)) {
  return +[](std::conditional_t<std::is_same_v<Parameters, const Shape&>, std::optional<Shape>,
                                Parameters>... given) {
    const auto plain = []<class T>(T& x) {
      if constexpr (std::is_same_v<T, std::optional<Shape>>) {
        return x.value_or(Shape{});
      } else {
        return x;
      }
    };
    return Sampler(plain(given)...);
  };
}(Sampler);

// The samplers of numpy.random.Generator that have their own names here.
std::vector<Builtin> numpy_samplers();

// "Generator.NAME" where NAME means something else here, and "np.random.NAME" for the functions of
// numpy.random that differ from Generator's.
std::vector<Builtin> numpy_generator_forms();

}  // namespace catenc::front
