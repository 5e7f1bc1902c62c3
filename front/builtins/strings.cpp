#include <algorithm>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/name_lists.h"
#include "front/builtins/sequences.h"

namespace catenc::front {
namespace {

// FNV-1a, cut to 53 bits so that any type of 64 holds it.
std::int64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return static_cast<std::int64_t>((hash ^ (hash >> 53)) & ((std::uint64_t{1} << 53) - 1));
}

// These only move their first operand's elements.
constexpr std::string_view kMoving =
    " array asarray choice concatenate copy flatten flip permutation permuted ravel repeat reshape "
    "roll shuffle stack T take tile ";

}  // namespace

bool holds_strings(const Object& x) {
  if (const auto* tuple = x.get<Tuple>())
    return !tuple->items().empty() && std::ranges::all_of(tuple->items(), holds_strings);
  if (const auto* list = x.get<List>()) return list->form.is_string;
  return x.get<std::string>() || (x.get<Composite>() && !is_complex(x));
}

Object hashes_of(const Object& x) {
  if (const auto* text = x.get<std::string>()) return Tensor(hash_of(*text));
  if (x.get<Composite>()) return children(x)[0];
  if (x.get<Tuple>()) return each_part(x, hashes_of);
  List list = std::get<List>(x);
  list.form = {};
  return list;
}

Object strings_of(Object hashes) {
  return Composite{Composite::Kind::String, Tuple({std::move(hashes)})};
}

Object call_on_strings(const Builtin& builtin, const Objects& operands,
                       const Operation& operation) {
  const std::string_view name = builtin.last_name();
  // Each of `where`'s sides, or else the first operand.
  const std::size_t first = name == "where" ? 1 : 0;
  const std::size_t end = name == "where" ? 3 : 1;
  const bool moves = name == "where" || is_among(name, kMoving);
  if (operands.size() < end || builtin.name().starts_with("python.") ||
      builtin.name() == "random.choice" || builtin.name() == "list.copy" ||
      (!moves && !is_among(name, kOfTheShape))) {
    return operation(operands);
  }
  Objects hashed = operands;
  for (std::size_t k = first; k < end; ++k) {
    const bool is_a_word = first == 0 && operands[k].get<std::string>() != nullptr;
    if (!holds_strings(operands[k]) || is_a_word) return operation(operands);
    hashed[k] = hashes_of(operands[k]);
  }
  Object result = operation(hashed);
  return moves && !result.get<None>() ? strings_of(std::move(result)) : result;
}

}  // namespace catenc::front
