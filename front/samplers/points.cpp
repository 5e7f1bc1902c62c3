#include "front/samplers/points.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>

#include "aasm/random/sobol.h"
#include "aasm/random/streams.h"
#include "front/trace/checks.h"
#include "front/trace/dimensions.h"
#include "front/trace/paths.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::samplers {
namespace {

// Empty if the draw can take points.
std::string why_pseudo_random(const Values& shape, Method method) {
  const std::string_view name = front::Trace::current().options().sobol;
  const auto& element = front::trace_state().bodies.back().element;
  const bool is_one_path = element && element->path;
  const auto axes = std::ranges::count_if(shape, front::counts_paths);
  if (method == Method::Rejection) return "its sampler uses rejection";
  if (method == Method::Ordering) return "it puts items in a random order";
  if (axes + static_cast<int>(is_one_path) > 1) {
    front::fail(fmt::format(
        "this draw has two axes of the size '{}'{}, and Sobol points can lie along only one; give "
        "the other a parameter of its own",
        name, is_one_path ? ", counting the vmap's" : ""));
  }
  if (element && !is_one_path)
    return fmt::format("it is not directly in an outermost vmap of the size '{}'", name);
  if (element || axes == 1) return "";
  return fmt::format("no axis of its shape {0} has the size '{1}', as that of randn({1}) does",
                     front::shape_text(shape), name);
}

}  // namespace

void require_enough_points(Value paths) {
  front::require(paths <= std::int64_t{1} << aasm::kSobolIndexBits,
                 "there are only 2**32 Sobol points, but {} paths; average several smaller calls, "
                 "as --estimate does",
                 {paths});
}

std::optional<Words> take_points(const Values& shape, int words_per_element, Method method) {
  front::Trace& trace = front::Trace::current();
  if (trace.options().sobol.empty() || method == Method::Streams) return std::nullopt;
  if (const std::string reason = why_pseudo_random(shape, method); !reason.empty()) {
    front::remark("this draw stays pseudo-random, since " + reason);
    return std::nullopt;
  }
  if (method == Method::SomeInversions) {
    front::remark(
        "this sampler gains from Sobol points only for the parameters that it inverts; for those "
        "that need rejection, it stays pseudo-random");
  }

  const std::optional<front::TracedElement> element = trace.state().bodies.back().element;
  Values others = shape;
  Values places = aasm::indices(shape);
  Value index = element ? element->path.value().index : Value{};
  if (!element) {
    const auto axis = std::ranges::find_if(shape, front::counts_paths) - shape.begin();
    require_enough_points(others.begin()[axis]);
    index = places.begin()[axis];
    others.erase(others.begin() + axis);
    places.erase(places.begin() + axis);
  }

  const int fractions = method == Method::TwoInversions ? 2 : 1;
  const Value count = front::simplified(front::element_count(others) * fractions);
  const front::Dimensions before = front::take_dimensions(front::Dimensions::exactly(count));
  // An element's stream advances as it would have, so that its other draws stay as they were.
  const Value counter =
      trace.take_blocks(element ? front::element_count(shape) * words_per_element : count);
  const Value flat = aasm::ravel(trace.graph(), places, others);

  Words words;
  for (int k = 0; k < fractions; ++k) {
    const Value own = cast(front::simplified(front::simplified(flat * fractions) + k), DType::U64);
    const Value dimension = before ? front::simplified(before.count + own) : own;
    const auto key = [&] {
      if (element) {
        const auto [low, high] = element->path.value().keys.block(dimension);
        return aasm::join_words(low, high);
      }
      const Words block =
          aasm::info(trace.options().cipher).block_words(trace.seed(), counter + own);
      return aasm::join_words(block[0], block[1]);
    };
    std::ranges::copy(aasm::sobol_words(dimension, index, key(), words_per_element / fractions),
                      std::back_inserter(words));
  }
  return words;
}

}  // namespace catenc::samplers
