// Keeps the reference in docs/language.md equal to the table of built-ins.
#include <fstream>

#include "front/builtins/builtins.h"
#include "support/catch.h"
#include "support/paths.h"

namespace catenc::test {
namespace {

constexpr std::string_view kMarker =
    "<!-- Generated from the table in front/builtins by tests/language/manual_test.cpp. -->\n";

std::string reference() {
  std::string text;
  for (const front::BuiltinGroup& group : front::builtin_groups()) {
    text.append("\n### ").append(group.title).append("\n\n| call | gives |\n|---|---|\n");
    for (const front::Builtin& builtin : group.members) {
      text.append("| `").append(builtin.text()).append("` | ").append(builtin.doc()).append(" |\n");
    }
  }
  return text;
}

TEST_CASE("the manual's reference is the table of built-ins") {
  const std::string page = read_file(source_path("docs/language.md"));
  REQUIRE(page.find(kMarker) != std::string::npos);
  const std::string current = page.substr(0, page.find(kMarker) + kMarker.size()) + reference();
  if (page != current) {
    std::ofstream(build_path("language.md")) << current;
    FAIL("docs/language.md is out of date; replace it with " << build_path("language.md"));
  }
}

TEST_CASE("no two built-ins share a name") {
  for (const front::BuiltinGroup& group : front::builtin_groups()) {
    for (const front::Builtin& builtin : group.members) {
      CHECK(front::find_builtin(builtin.name()) == &builtin);
    }
  }
}

}  // namespace
}  // namespace catenc::test
