// axis=None, and roll along several axes, as C++ spells them.
#include <catenc/jit.h>

#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

using Elements = std::vector<std::int64_t>;

// The elements of what the function makes of [[3, 1, 2], [6, 5, 4]].
Elements from_grid(const std::function<Tensor(Tensor)>& function) {
  Generator generator(0);
  const auto traced = [&](Tensor x) { return function(x); };
  const Array grid = Array::of<std::int64_t>({3, 1, 2, 6, 5, 4}, {2, 3});
  return jit(traced, on(Backend::Interpreter))(generator, grid).to_vector<std::int64_t>();
}

TEST_CASE("std::nullopt as an axis flattens, and {} is still axis 0") {
  CHECK(from_grid([](Tensor x) { return sort(-x, std::nullopt); }) ==
        Elements{-6, -5, -4, -3, -2, -1});
  CHECK(from_grid([](Tensor x) { return sort(-x, {}); }) == Elements{-6, -5, -4, -3, -1, -2});
  CHECK(from_grid([](Tensor x) { return argsort(x, std::nullopt); }) == Elements{1, 2, 0, 5, 4, 3});
  CHECK(from_grid([](Tensor x) { return argsort(x, std::optional(1)); }) ==
        Elements{1, 2, 0, 2, 1, 0});
  CHECK(from_grid([](Tensor x) { return concatenate({transpose(x), 9}, std::nullopt); }) ==
        Elements{3, 6, 1, 5, 2, 4, 9});
  CHECK(from_grid([](Tensor x) { return take_along_axis(x, array({4, 0}), std::nullopt); }) ==
        Elements{5, 3});
}

TEST_CASE("roll takes one shift and axis, or lists of them") {
  const Elements across{2, 3, 1, 4, 6, 5};
  CHECK(from_grid([](Tensor x) { return roll(x, 1, 1); }) == across);
  CHECK(from_grid([](Tensor x) { return roll(x, {1}, {1}); }) == across);
  CHECK(from_grid([](Tensor x) { return roll(x, {3, -2}, 1); }) == across);
  CHECK(from_grid([](Tensor x) { return roll(x, 1, {}); }) == Elements{4, 3, 1, 2, 6, 5});
  CHECK(from_grid([](Tensor x) { return roll(x, 1, {0, 1}); }) == Elements{4, 6, 5, 2, 3, 1});
  CHECK(from_grid([](Tensor x) { return roll(x, {1, -1}, {0, 1}); }) == Elements{5, 4, 6, 1, 2, 3});
}

TEST_CASE("shifts that do not pair with their axes are refused") {
  const std::string reason = "one shift for each axis, not 3 for 2";
  CHECK_THAT(error_of("roll(ones((2, 2)), (1, 2, 3), (0, 1))"), has(reason));
  CHECK_THAT(error_of("roll(ones((2, 2)), arange(3), (0, 1))"), has(reason));
  CHECK_THAT(error_of("roll(ones((2, 2)), arange(n), (0, 1))", {3}), has(reason));
  CHECK_THAT(error_of("roll(ones((2, 2)), ((1, 2), (3, 4)), (0, 1))"), has("must be one number"));
  CHECK_THAT(error_of("roll(ones((2, 2)), (1, 0.5), (0, 1))"), has("whole number"));
  CHECK_THAT(error_of("roll(ones((2, 2)), (1, 1), (0, 2))"), has("axis 2 is out of range"));
}

}  // namespace
}  // namespace catenc::test
