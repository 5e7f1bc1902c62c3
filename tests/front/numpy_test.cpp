// The tensor operations against results that NumPy computed.
#include <cmath>
#include <sstream>

#include "support/catch.h"
#include "support/paths.h"
#include "support/text.h"

namespace catenc::test {
namespace {

struct Case {
  std::string program;
  std::string expected;
};

std::vector<Case> read_cases() {
  std::vector<Case> cases;
  std::istringstream lines(read_file(source_path("tests/data/numpy_cases.txt")));
  std::string program;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("=>")) {
      cases.push_back({std::exchange(program, ""), line.substr(2)});
    } else if (!line.empty() && line[0] != '#') {
      program += line + "\n";
    }
  }
  return cases;
}

// The same as in scripts/generate/numpy_cases.py.
Argument argument(const std::string& name) {
  const auto grid = std::make_shared<std::vector<float>>(
      std::vector<float>{-4, 1, 6, -1, 4, -3, 2, 7, 0, 5, -2, 3});
  if (name == "a") return Array::of(*grid, {3, 4});
  if (name == "t") return Array::view(grid->data(), DType::F32, {4, 3}, {1, 4}, grid);
  if (name == "v") return Array::of<std::int32_t>({3, -1, 4, -1, 5});
  if (name == "e") return Array::zeros({0, 4});
  if (name == "h") return 0.5;
  return name == "n" ? 3 : name == "m" ? 4 : name == "k" ? -2 : 0;
}

// NumPy's maths functions and order of summation differ from ours by a few last places.
bool agrees(DType type, const std::string& ours, const std::string& theirs) {
  if (!aasm::is_float(type) || ours == "nan" || theirs == "nan") return ours == theirs;
  const double x = std::strtod(ours.c_str(), nullptr);
  const double y = std::strtod(theirs.c_str(), nullptr);
  const double tolerance = std::ldexp(std::abs(y), 2 - aasm::info(type).fraction);
  return std::signbit(x) == std::signbit(y) &&
         (x == y || (std::isfinite(y) && std::abs(x - y) <= tolerance));
}

void check_result(const Array& result, const std::string& ours, const std::string& theirs) {
  std::istringstream our_words(ours.substr(ours.find(':') + 1));
  std::istringstream their_words(theirs);
  DType type = DType::Bool;  // the first word, the type and shape, must be the same text
  bool same = true;
  for (std::string x, y; their_words >> y; type = result.dtype()) {
    same &= our_words >> x && agrees(type, x, y);
  }
  INFO("result " << ours << "\nNumPy:" << theirs);
  CHECK(same);
}

void check_cases(Backend backend) {
  const std::vector<Case> cases = read_cases();
  REQUIRE(cases.size() > 50);
  for (const auto& [text, expected] : cases) {
    INFO(text);
    CHECK_NOTHROW([&, &text = text, &expected = expected] {
      const Program program = compile(text, on(backend));
      Arguments arguments;
      for (const std::string& name : program.parameters()) {
        if (name.size() == 1) arguments.push_back(arg(name, argument(name)));
      }
      Generator generator(0);
      const Results results = program.call(generator, arguments);
      std::istringstream ours(exact_text(results));
      std::istringstream theirs(expected);
      std::size_t count = 0;
      for (std::string x, y; std::getline(theirs, y, '|') && std::getline(ours, x); ++count) {
        check_result(results[count], x, y);
      }
      CHECK((count == results.size() && theirs.eof()));
    }());
  }
}

TEST_CASE("the interpreter gives NumPy's results") { check_cases(Backend::Interpreter); }

TEST_CASE("compiled kernels give NumPy's results") { check_cases(Backend::Llvm); }

}  // namespace
}  // namespace catenc::test
