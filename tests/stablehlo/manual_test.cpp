// The tables of docs/stablehlo.md say which operations run, and which are refused.
#include <set>
#include <sstream>

#include "front/stablehlo/translator.h"
#include "modules.h"
#include "support/paths.h"

using namespace catenc;
using namespace catenc::test;

namespace {

// What stands between backticks in each cell of a table's row, or nothing.
std::vector<std::string> quoted_cells(const std::string& row) {
  std::vector<std::string> cells;
  std::istringstream stream(row.substr(1));
  for (std::string cell; std::getline(stream, cell, '|');) {
    cells.push_back(cell.starts_with(" `") ? cell.substr(2, cell.find('`', 2) - 2) : "");
  }
  return cells;
}

// In a section's tables, a name's prefix heads its column or else its row.
std::set<std::string> names_under(const std::string& heading) {
  const std::string page = read_file(source_path("docs/stablehlo.md"));
  const std::size_t begin = page.find("## " + heading);
  std::istringstream section(page.substr(begin, page.find("\n## ", begin) - begin));
  std::set<std::string> names;
  const auto add = [&](const std::string& prefix, const std::string& cell) {
    std::istringstream words(cell);
    for (std::string word; words >> word;) {
      names.insert((prefix.starts_with("custom_call") ? "stablehlo." : "") + prefix + word);
    }
  };
  std::vector<std::string> header;
  for (std::string line; std::getline(section, line);) {
    if (!line.starts_with("|")) header.clear();
    if (!line.starts_with("| ")) continue;
    const std::vector<std::string> cells = quoted_cells(line);
    if (header.empty()) {
      header = cells;
    } else if (header[1].empty()) {
      add(cells[0], cells[1]);
    } else {
      for (std::size_t k = 1; k < cells.size(); ++k) add(header[k], cells[k]);
    }
  }
  return names;
}

}  // namespace

TEST_CASE("the manual lists exactly the operations that run") {
  std::set<std::string> supported;
  for (const auto& row : front::stablehlo::translations()) supported.insert(row.first);
  CHECK(names_under("Operations") == supported);
}

TEST_CASE("what the manual lists as refused is refused by name") {
  const std::set<std::string> names = names_under("What is refused");
  REQUIRE(!names.empty());
  for (const std::string& name : names) {
    const std::size_t target = name.find('@');
    CHECK_THROWS_WITH(run_module(module_of(
                          "f32", "%r = " + (target == std::string::npos ? '"' + name + '"' : name) +
                                     "() : () -> tensor<f32>")),
                      has(target == std::string::npos ? name + ": this operation is not supported"
                                                      : name.substr(target) + " is not supported"));
  }
}

TEST_CASE("a refusal says what to do instead") {
  CHECK_THROWS_WITH(run_module(module_of("f32", "%r = enzyme.autodiff @f() : () -> tensor<f32>")),
                    has("print the module optimised"));
}
