// How far the folder gets with what users write, by the rows of tests/data/folding.tsv.
#include <sstream>

#include "driver/callable.h"
#include "support/matchers.h"
#include "support/paths.h"
#include "support/shell.h"
#include "support/text.h"

namespace catenc::test {
namespace {

const std::string kBoundedNames = "x = a & 1023; y = b & 3; z = c & 255; ";

// Each triple of some numbers that are small, or lie at the ends of i64.
Arguments triples() {
  const std::vector<std::int64_t> numbers{INT64_MIN, -9, -1, 0, 1, 2, 3, 5, 8, 77, 1000, INT64_MAX};
  std::vector<std::int64_t> all;
  for (const std::size_t stride : {1U, 12U, 144U}) {
    for (std::size_t k = 0; k < 1728; ++k) all.push_back(numbers[k / stride % numbers.size()]);
  }
  return {Array::of(all, {3, 1728})};
}

int operations_of(const std::string& expression) {
  const std::string text = "def main(p, q, r):\n  a, b, c = i64(p), i64(q), i64(r); " +
                           kBoundedNames + "return " + expression;
  const std::string listing = driver::read_text("<text>", text, Syntax::Language, {})
                                  ->emit(driver::Stage::Folded, Generator(0), Arguments{1, 2, 3});
  return occurrences("\n%", listing) - occurrences("= param", listing);
}

std::string values_of(const std::string& expression, const Arguments& arguments, bool fold) {
  Options options = on(Backend::Interpreter);
  options.fold = fold;
  return outcome_of(
      "def main(p):\n  a, b, c = p; " + kBoundedNames + "return a * 0 + i64(" + expression + ")",
      arguments, options);
}

}  // namespace

TEST_CASE("each expression of the table folds to no more operations than its simpler form") {
  std::istringstream rows(read_file(source_path("tests/data/folding.tsv")));
  const Arguments arguments = triples();
  int count = 0;
  for (std::string row; std::getline(rows, row);) {
    if (row.starts_with('#') || row.starts_with("family")) continue;
    const std::size_t first = row.find('\t') + 1;
    const std::string expression = row.substr(first, row.rfind('\t') - first);
    const std::string simpler = row.substr(row.rfind('\t') + 1);
    CAPTURE(expression, simpler);
    CHECK(operations_of(expression) <= operations_of(simpler));
    CHECK((values_of(expression, arguments, true) == values_of(simpler, arguments, false)));
    ++count;
  }
  CHECK(count > 200);
}

}  // namespace catenc::test
