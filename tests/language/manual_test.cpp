// Keeps the pages of reference equal to the table of built-ins.
#include <fstream>
#include <set>

#include "front/builtins/builtins.h"
#include "support/catch.h"
#include "support/paths.h"

namespace catenc::test {
namespace {

constexpr std::string_view kMarker =
    "<!-- Generated from the table in front/builtins by tests/language/manual_test.cpp. -->\n";

// "python.len(x)" is written "len(x)", and "Generator.normal" as a method of `rng`.
std::string as_written(std::string_view text) {
  if (text.starts_with("python.")) text.remove_prefix(7);
  return text.starts_with("Generator.") ? "rng" + std::string(text.substr(9)) : std::string(text);
}

std::string reference() {
  std::string text;
  for (const front::BuiltinGroup& group : front::builtin_groups()) {
    text.append("\n## ").append(group.title).append("\n\n| call | gives |\n|---|---|\n");
    std::string synonyms;
    for (const front::Builtin& builtin : group.members) {
      const std::string call = "`" + as_written(builtin.text()) + "`";
      const std::string_view summary = builtin.doc().substr(0, builtin.doc().find("\n\n"));
      if (builtin.same_as().empty()) {
        text.append("| ").append(call).append(" | ").append(summary).append(" |\n");
      } else if (as_written(builtin.text()) != builtin.same_as()) {
        synonyms +=
            (synonyms.empty() ? "" : ",\n") + call + " is `" + as_written(builtin.same_as()) + "`";
      }
    }
    if (!synonyms.empty()) text += "\n" + synonyms + ".\n";
  }
  return text;
}

TEST_CASE("the manual's reference is the table of built-ins") {
  const std::string page = read_file(source_path("docs/functions.md"));
  REQUIRE(page.find(kMarker) != std::string::npos);
  const std::string current = page.substr(0, page.find(kMarker) + kMarker.size()) + reference();
  if (page != current) {
    std::ofstream(build_path("functions.md")) << current;
    FAIL("docs/functions.md is out of date; replace it with " << build_path("functions.md"));
  }
}

TEST_CASE("no two built-ins share a name") {
  std::set<std::string_view> names;
  for (const front::BuiltinGroup& group : front::builtin_groups()) {
    for (const front::Builtin& builtin : group.members) {
      INFO(builtin.name());
      CHECK(names.insert(builtin.name()).second);
    }
  }
}

}  // namespace
}  // namespace catenc::test
