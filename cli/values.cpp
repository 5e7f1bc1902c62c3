#include "cli/values.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <filesystem>

#include "driver/binding.h"
#include "front/language/data_literal.h"
#include "runtime/array/strided.h"
#include "runtime/system/files.h"

namespace catenc::cli {
namespace {

front::DataLiteral read_literal(std::string name, std::string_view text) {
  return front::read_data_literal(
      std::make_shared<aasm::Source>(aasm::Source{std::move(name), std::string(text)}));
}

// Whether a number fits a type. A float type may round it; any other must hold it exactly.
bool holds(DType type, DType given, aasm::Bits bits) {
  const aasm::Bits converted = aasm::convert(type, given, bits);
  return aasm::is_float(type) || (aasm::convert(given, type, converted) == bits &&
                                  aasm::to_double(type, converted) == aasm::to_double(given, bits));
}

Argument to_number(const front::DataLiteral& literal) {
  const aasm::Bits bits = literal.elements.front();
  if (literal.type == DType::F64) return std::bit_cast<double>(bits);
  if (literal.type == DType::Bool) return bits != 0;
  if (literal.type == DType::U64) return bits;
  return static_cast<std::int64_t>(bits);
}

Array to_array(const front::DataLiteral& literal) {
  const Array array = Array::empty(literal.shape, literal.type);
  std::int64_t next = 0;
  for (const aasm::Bits bits : literal.elements) {
    aasm::write_element(literal.type, array.bytes(), next++, bits);
  }
  return array;
}

Array converted(const Array& array, const std::string& name, DType type) {
  if (array.dtype() == type) return array;
  runtime::each_element(array, [&](aasm::Bits bits) {
    if (holds(type, array.dtype(), bits)) return;
    throw Error(name + " takes " + std::string(aasm::name(type)) + ", which cannot hold " +
                aasm::to_text(array.dtype(), bits));
  });
  return array.astype(type);
}

// "2024.csv" and "data/x" look like files, while "2.5f" and "1/3" look like mistaken numbers.
bool looks_like_file(const std::string& value) {
  if (value.find_first_of("[(") == 0) return false;
  const std::string ending = std::filesystem::path(value).extension();
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  const auto in_ending = [](unsigned char c) { return std::isalnum(c) != 0; };
  if (ending.size() > 2 && is_letter(ending[1]) && std::ranges::all_of(ending.substr(1), in_ending))
    return true;
  return value.find('/') != std::string::npos && value.find_first_of("0123456789+-") != 0;
}

bool is_literal(const std::string& value) try {
  read_literal("", value);
  return true;
} catch (const Error&) {
  return false;
}

// A file counts by its contents, so that a pipe or any other name works too.
runtime::LoadedArray load_argument(const std::string& name, const runtime::ArrayPath& path) try {
  return runtime::load_array(path);
} catch (const Error& error) {
  if (runtime::has_extension(path.file, ".npy") || runtime::has_extension(path.file, ".csv") ||
      access(path.file.c_str(), F_OK) == 0) {
    throw;
  }
  throw Error(
      fmt::format("{}; '{}' takes a number, a list, or a .npy or CSV file", error.what(), name));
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

std::optional<double> parse_number(std::string_view text) try {
  const front::DataLiteral number = read_literal("", text);
  if (!number.shape.empty() || number.type == DType::Bool) return std::nullopt;
  return aasm::to_double(number.type, number.elements.front());
} catch (const Error&) {
  return std::nullopt;
}

bool is_name(std::string_view text) {
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
  };
  return !text.empty() && std::ranges::all_of(text, in_name);
}

bool is_binding(std::string_view text) {
  const std::size_t equals = text.find('=');
  return equals != std::string_view::npos && is_name(text.substr(0, equals));
}

std::optional<runtime::ArrayPath> file_of_binding(const std::string& text) {
  const std::string value = text.substr(text.find('=') + 1);
  runtime::ArrayPath path = runtime::ArrayPath::parse(value);
  const bool is_file =
      runtime::has_extension(value, ".npy") ||
      ((looks_like_file(path.file) || access(path.file.c_str(), F_OK) == 0) && !is_literal(value));
  return is_file ? std::optional(std::move(path)) : std::nullopt;
}

Argument parse_binding(const std::string& text, std::span<const front::Parameter> parameters,
                       const Options& options) {
  const std::string name = text.substr(0, text.find('='));
  const auto found = std::ranges::find(parameters, name, &front::Parameter::name);
  const front::Parameter parameter = found == parameters.end() ? front::Parameter{} : *found;
  const auto as_meant = [&](const Array& numbers) {
    const bool is_variable = std::ranges::count(options.grad, name) > 0;
    return is_variable && aasm::is_integer(numbers.dtype()) ? numbers.astype(DType::F64) : numbers;
  };
  if (const auto path = file_of_binding(text)) {
    const auto [array, is_typed] = load_argument(name, *path);
    if (is_typed) return arg(name, array);
    return arg(name, parameter.type ? converted(array, name, *parameter.type) : as_meant(array));
  }
  const front::DataLiteral literal = read_literal("<" + name + ">", text.substr(name.size() + 1));
  if (literal.shape.empty()) return arg(name, to_number(literal));
  const Array list = as_meant(to_array(literal));
  if (list.dtype() == DType::F64 && parameter.takes_digits) {
    return arg(name, driver::Binding::float_list(list));
  }
  const DType own = list.dtype() == DType::F64 ? options.real.value_or(DType::F32) : list.dtype();
  return arg(name, converted(list, name, parameter.type.value_or(own)));
}

}  // namespace catenc::cli
