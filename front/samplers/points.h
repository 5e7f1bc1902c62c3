// Decides whether a draw takes Sobol points in place of a cipher's words, and gives them.
//
// The points of one dimension are stratified against each other, and so are not independent. They
// must therefore lie along the paths, and each of a path's elements has a dimension of its own:
//
//   randn(paths, 3)[i, j]        point i of dimension first + j
//   randn(3), in element i       the same
#pragma once

#include <cstdint>
#include <optional>

#include "front/samplers/words.h"

namespace catenc::samplers {

// What a sampler does with an element's words.
enum class Method : std::uint8_t {
  Inversion,       // they are one fraction
  TwoInversions,   // each half of them is one
  SomeInversions,  // they are a fraction for some parameters, and a key for the others
  Rejection,       // they are the key of a private stream
  Ordering,        // they are compared with other elements', which must be independent
  Streams,         // they are the key of a vmap's streams
};

// Advances the counter and the dimensions, unless the draw stays pseudo-random. A remark then says
// why, if the program was given the option.
std::optional<Words> take_points(const Values& shape, int words_per_element, Method method);

// Fails the call if there are more paths than points.
void require_enough_points(Value paths);

}  // namespace catenc::samplers
