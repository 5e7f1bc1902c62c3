#include "cli/values.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "front/data_literal.h"
#include "runtime/files.h"

namespace catenc::cli {
namespace {

front::DataLiteral read_literal(std::string name, std::string_view text) {
  return front::read_data_literal(
      std::make_shared<aasm::Source>(aasm::Source{std::move(name), std::string(text)}));
}

// Floats round, and nothing else may change.
bool holds(DType type, DType given, aasm::Bits bits) {
  const aasm::Bits converted = aasm::convert(type, given, bits);
  return aasm::is_float(type) || (aasm::convert(given, type, converted) == bits &&
                                  aasm::to_double(type, converted) == aasm::to_double(given, bits));
}

Argument to_argument(const front::DataLiteral& literal, const std::string& name, DType type) {
  if (literal.shape.empty()) {
    const aasm::Bits bits = literal.elements.front();
    if (literal.type == DType::F64) return std::bit_cast<double>(bits);
    if (literal.type == DType::Bool) return bits != 0;
    if (literal.type == DType::U64) return bits;
    return static_cast<std::int64_t>(bits);
  }
  const Array array = Array::empty(literal.shape, type);
  std::int64_t next = 0;
  for (const aasm::Bits bits : literal.elements) {
    if (!holds(type, literal.type, bits)) {
      throw Error(name + " takes " + std::string(aasm::name(type)) + ", which cannot hold " +
                  aasm::to_text(literal.type, bits));
    }
    aasm::write_element(type, array.bytes(), next++, aasm::convert(type, literal.type, bits));
  }
  return array;
}

}  // namespace

std::optional<std::uint64_t> parse_count(std::string_view text) try {
  const front::DataLiteral number = read_literal("", text);
  if (!number.shape.empty() || number.type == DType::Bool) return std::nullopt;
  const double value = aasm::to_double(number.type, number.elements.front());
  if (value < 0) return std::nullopt;
  if (number.type != DType::F64) return number.elements.front();
  // From 2^53 on, the float may not be the number that was typed.
  if (value != std::floor(value) || value >= 0x1p53) return std::nullopt;
  return static_cast<std::uint64_t>(value);
} catch (const Error&) {
  return std::nullopt;
}

bool is_binding(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
  };
  return !name.empty() && name.size() < text.size() && std::ranges::all_of(name, in_name);
}

Argument parse_binding(const std::string& text, std::span<const front::Parameter> parameters) {
  const std::string name = text.substr(0, text.find('='));
  const std::string value = text.substr(name.size() + 1);
  if (runtime::has_extension(value, ".npy")) return arg(name, Array::load(value));
  try {
    const front::DataLiteral literal = read_literal("<" + name + ">", value);
    DType type = literal.type == DType::F64 ? DType::F32 : literal.type;
    for (const front::Parameter& parameter : parameters) {
      if (parameter.name == name) type = parameter.type.value_or(type);
    }
    return arg(name, to_argument(literal, name, type));
  } catch (const Error&) {
    if (access(value.c_str(), F_OK) != 0) throw;
    return arg(name, Array::load(value));  // a pipe, or a file of which `load` says what is wrong
  }
}

}  // namespace catenc::cli
