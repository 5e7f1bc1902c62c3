// A built-in that no random program calls is never compared between the back ends.
#include <algorithm>
#include <cctype>
#include <set>

#include "comparison.h"
#include "front/builtins/builtins.h"
#include "programs.h"
#include "support/catch.h"

namespace catenc::fuzz {
namespace {

// The words of the text, but for those after "np." or "jax.". One that is called is there with "("
// too.
std::set<std::string> plain_words(const std::string& text) {
  const auto is_letter = [](char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::set<std::string> words;
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), is_letter)) != text.end();) {
    const auto end = std::find_if_not(at, text.end(), is_letter);
    const std::string_view before(text.begin(), at);
    if (!before.ends_with("np.") && !before.ends_with("jax.")) {
      words.emplace(at, end);
      if (end != text.end() && *end == '(') words.emplace(at, end + 1);
    }
    at = end;
  }
  return words;
}

TEST_CASE("every plain built-in is in some random program that the front end accepts") {
  std::set<std::string> missing;
  for (const front::BuiltinGroup& group : front::builtin_groups()) {
    for (const front::Builtin& row : group.members) {
      if (row.name().find('.') == std::string_view::npos)
        missing.insert(std::string(row.name()) + (row.is_constant() ? "" : "("));
    }
  }
  REQUIRE(missing.size() > 200);
  for (std::uint64_t seed = 0; seed < 20'000 && !missing.empty(); ++seed) {
    Choices choices(seed);
    const std::string text = random_program(choices, Size::Small, Vocabulary::Whole);
    const std::set<std::string> words = plain_words(text);
    const auto is_used = [&](const std::string& name) { return words.contains(name); };
    if (std::ranges::any_of(missing, is_used) && is_accepted(text)) std::erase_if(missing, is_used);
  }
  CHECK(missing == std::set<std::string>{});
}

}  // namespace
}  // namespace catenc::fuzz
