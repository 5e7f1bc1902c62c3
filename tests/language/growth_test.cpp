// A text ten times as long must make about ten times the nodes. The count is of every node that
// tracing and folding make, whether or not the result keeps it.
#include <fmt/format.h>

#include "driver/pipeline.h"
#include "front/language/reader.h"
#include "support/catch.h"

namespace catenc::test {
namespace {

// `repeated` is written out many times between the others, with its number for {0}.
struct LongText {
  const char* first;
  const char* repeated;
  const char* last;
};

aasm::Program traced(const LongText& form, int count) {
  std::string text = fmt::format("def main(n, p, q):\n{}", form.first);
  for (int k = 0; k < count; ++k) text += fmt::format(fmt::runtime(form.repeated), k);
  const auto source = std::make_shared<aasm::Source>(aasm::Source{"-e", text + form.last});
  const std::vector<aasm::Input> inputs{{"n", DType::I64}, {"p", DType::I64}, {"q", DType::I64}};
  return front::read_language(source)->trace(inputs, {});
}

std::size_t nodes_made(const LongText& form, int count) {
  return driver::folded(traced(form, count), {}).graph->size();
}

TEST_CASE("the graph grows in proportion to the text") {
  constexpr LongText kForms[] = {
      {"  x = rand(n)\n  return ", "x + {0}, ", ""},
      {"  x = rand(n)\n", "  x = x * p + q\n", "  return x"},
      {"  y = rand(n)\n", "  y = y[1:]\n", "  return y"},
      {"  y = rand(n)\n", "  y = y[1:] - y[:-1]\n", "  return y"},
      {"  y = rand(n)\n", "  y = concatenate((y, ones(p)))\n", "  return y"},
      {"", "  if p > {0}:\n    if q == {0}: return {0}\n", "  return -1"},
      {"  x = rand(n)\n", "  if p > {0}:\n    if q == {0}: return x + {0}\n", "  return x"},
      {"  s = 0\n", "  if p > {0}:\n    s += 1\n    if q == {0}: return s\n", "  return s"},
      {"", "  if p == {0}: return q + {0}\n", "  return -1"},
  };
  for (const LongText& form : kForms) {
    INFO(form.repeated);
    CHECK(nodes_made(form, 3200) <= 12 * nodes_made(form, 320));
  }
}

TEST_CASE("a few nested returns do not each copy the rest of the function") {
  const LongText form{"", "  if p > {0}:\n    if q == {0}: return sum(rand(n))\n", "  return -1"};
  CHECK(traced(form, 8).graph->size() <= 2 * traced(form, 4).graph->size());
}

}  // namespace
}  // namespace catenc::test
