#include "front/builtins/signature.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/trace/trace.h"

namespace catenc::front {
namespace {

std::string usage(const Signature& signature) {
  std::string list;
  for (std::size_t k = 0; k < signature.parameters.size(); ++k) {
    const auto& [name, default_text] = signature.parameters[k];
    if (k > 0) list += ", ";
    if (signature.variadic && k + 1 == signature.positional) list += "*";
    if (!signature.variadic && k == signature.positional) list += "*, ";
    list += fmt::format("{}{}{}", name, default_text.empty() ? "" : "=", default_text);
  }
  std::string_view name = signature.name;
  if (name.starts_with("python.")) name.remove_prefix(7);
  return fmt::format("{}({})", name, list);
}

// "; write 'std' for 'scale'", if the keyword is NumPy's or PyTorch's name for a parameter.
std::string renaming(const Signature& signature, std::string_view keyword) {
  static constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"loc", "mean"},         {"scale", "std"},  {"low", "lo"},     {"high", "hi"},
      {"min", "lo"},           {"max", "hi"},     {"lam", "rate"},   {"dim", "axis"},
      {"keepdim", "keepdims"}, {"size", "shape"}, {"shape", "size"}, {"fill_value", "value"}};
  for (const auto& [theirs, ours] : kNames) {
    if (theirs == keyword &&
        std::ranges::count(signature.parameters, ours, &Signature::Parameter::name) > 0) {
      return fmt::format("; write '{}' for '{}'", ours, theirs);
    }
  }
  return "";
}

}  // namespace

Signature read_signature(std::string_view text) {
  Signature result{text.substr(0, text.find('('))};
  text.remove_prefix(result.name.size());
  bool by_name_only = false;
  while (text.size() > 2) {
    text.remove_prefix(text.find_first_not_of("(, "));
    std::string_view item = text.substr(0, text.find_first_of(",)"));
    if (item.ends_with('(')) item = text.substr(0, item.size() + 1);  // the default is ()
    text.remove_prefix(item.size());
    const bool is_starred = item.starts_with('*');
    if (is_starred) item.remove_prefix(1);
    if (!item.empty()) {
      const std::size_t equals = item.find('=');
      result.parameters.push_back({item.substr(0, equals), equals == std::string_view::npos
                                                               ? ""
                                                               : item.substr(equals + 1)});
      result.positional += by_name_only ? 0 : 1;
      result.variadic |= is_starred;
    }
    by_name_only |= is_starred;
  }
  return result;
}

std::vector<std::optional<Object>> match(const Signature& signature, const Actuals& actuals,
                                         std::string_view advice) {
  const auto refuse = [&](const std::string& problem) {
    fail(fmt::format("{} {}{}{}", usage(signature), problem, advice.empty() ? "" : "; ", advice));
  };
  const Objects& given = actuals.positional;
  const std::size_t plain = signature.positional - (signature.variadic ? 1 : 0);
  std::vector<std::optional<Object>> slots(signature.parameters.size());
  std::copy_n(given.begin(), std::min(plain, given.size()), slots.begin());
  if (given.size() > plain) {
    if (!signature.variadic) {
      refuse(fmt::format("takes at most {} by position, but got {} argument{}", plain, given.size(),
                         given.size() == 1 ? "" : "s"));
    }
    // rand((2, 3)) is rand(2, 3), but a tuple that comes alone to itertools is one sequence.
    const bool is_packed = given.size() == plain + 1 && given[plain].get<Tuple>() != nullptr &&
                           !signature.name.starts_with("itertools.");
    slots[plain] = is_packed ? given[plain]
                             : Object(Tuple(Objects(&given[plain], given.data() + given.size())));
  }
  for (std::size_t k = 0; k < actuals.keywords.size(); ++k) {
    const std::string& keyword = actuals.keywords[k];
    const auto found =
        std::ranges::find(signature.parameters, keyword, &Signature::Parameter::name);
    if (found == signature.parameters.end()) {
      refuse(fmt::format("has no parameter '{}'{}", keyword, renaming(signature, keyword)));
    }
    std::optional<Object>& slot =
        slots[static_cast<std::size_t>(found - signature.parameters.begin())];
    if (slot) refuse(fmt::format("got two values for '{}'", keyword));
    slot = actuals.named[k];
  }
  if (signature.variadic && !slots[plain]) slots[plain] = Tuple({});
  for (std::size_t k = 0; k < slots.size(); ++k) {
    if (!slots[k] && signature.parameters[k].default_text.empty()) {
      refuse(fmt::format("needs a value for '{}'", signature.parameters[k].name));
    }
  }
  return slots;
}

}  // namespace catenc::front
