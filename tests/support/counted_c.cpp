#include "support/counted_c.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace catenc::test {
namespace {

// A call that copies or clears memory counts as a loop over words of four bytes.
constexpr std::string_view kCounter = R"(#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static unsigned long long operations;
static int report(void) { return printf("%llu", operations) < 0; }
#define STEP if (++operations > MOST) exit(report());
#define memcpy(to, from, bytes) (operations += (bytes) / 4, memcpy(to, from, bytes))
#define memmove(to, from, bytes) (operations += (bytes) / 4, memmove(to, from, bytes))
#define memset(to, byte, bytes) (operations += (bytes) / 4, memset(to, byte, bytes))
)";

constexpr std::string_view kMain = R"(
int main(int count, char **given) {{
  uint64_t counter = 0;
  static struct catenc_run_results results;
  if (catenc_run(0, &counter{}, &results) == 0) return report();
  fputs(results.error, stderr);
  return 1;
}}
)";

// The printer puts spaces round each binary operator.
int operations_in(const std::string& statement) {
  const auto is_operator = [](char c) {
    return std::string_view("+-*/%&|^<>=!?").find(c) != std::string_view::npos;
  };
  int count = 0;
  std::istringstream words(statement);
  for (std::string word; words >> word;) {
    if (word != "=" && std::ranges::all_of(word, is_operator)) ++count;
    for (std::size_t k = 1; k < word.size(); ++k) {
      const bool is_call = word[k] == '(' && std::isalnum(static_cast<unsigned char>(word[k - 1]));
      if (is_call || word[k] == '[') ++count;
    }
  }
  return count;
}

// Kernels and the entry function. The other functions each stand for one operation.
bool begins_counted_function(const std::string& line) {
  return (line.starts_with("static void ") && !line.starts_with("static void *")) ||
         line.ends_with("*results) {");
}

std::string with_counters(const std::string& source) {
  std::string counted;
  std::istringstream lines(source);
  bool is_counted = false;
  for (std::string line; std::getline(lines, line);) {
    const std::string code = line.substr(std::min(line.find_first_not_of(' '), line.size()));
    if (!is_counted || line == "}") {
      is_counted = begins_counted_function(line);
    } else if (code.starts_with("for ") || code.starts_with("while ")) {
      if (line.find('{') == std::string::npos) throw std::logic_error("no braces in: " + code);
      line.insert(line.find('{') + 1, " STEP");
    } else if (code.ends_with(';') && !code.starts_with("else")) {
      line = fmt::format("operations += {}; {}", operations_in(code), code);
    }
    counted += line + "\n";
  }
  return counted;
}

}  // namespace

CountedC::CountedC(const std::string& source, std::size_t parameters) {
  std::string arguments;
  for (std::size_t k = 1; k <= parameters; ++k) arguments += fmt::format(", atof(given[{}])", k);
  write_file(shell_.path("counted.c"),
             fmt::format("#define MOST {}\n{}", kMostOperations, kCounter) + with_counters(source) +
                 fmt::format(kMain, arguments));
  const Finished built = shell_("cc -std=c11 -O0 -w counted.c -o counted -lm");
  if (built.status != 0) throw std::runtime_error("the counted C does not compile: " + built.err);
}

std::uint64_t CountedC::operations(std::span<const double> arguments) const {
  std::string command = "./counted";
  for (const double argument : arguments) command += fmt::format(" {}", argument);
  const Finished run = shell_(command);
  if (run.status != 0) throw std::runtime_error("the counted C failed: " + run.err);
  return std::stoull(run.out);
}

}  // namespace catenc::test
