#include "front/stablehlo/attribute_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "aasm/graph/cancellation.h"
#include "aasm/graph/stablehlo_types.h"

namespace catenc::front::stablehlo {
namespace {

using aasm::Bits;

DType parse_element_type(Scanner& scanner) {
  const std::size_t offset = scanner.offset();
  const std::string_view word = scanner.word();
  for (const aasm::TypeInfo& type : aasm::kTypes) {
    if (word == aasm::stablehlo_element(type.type)) return type.type;
  }
  if (scanner.at_end()) scanner.unexpected("'>'");
  scanner.fail(offset, fmt::format("the element type {} is not supported; use i1, i8 to i64, ui8 "
                                   "to ui64, f16, bf16, f32 or f64",
                                   word));
}

std::optional<Bits> to_float(std::string_view text, DType type) {
  if (text.starts_with("0x")) return to_unsigned(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return aasm::from_double(type, value);
}

// MLIR's signless integers may be written as signed or as unsigned.
std::optional<Bits> to_integer(std::string_view text, DType type) {
  if (!text.starts_with('-')) return to_unsigned(text);
  const std::optional<Bits> magnitude = to_unsigned(text.substr(1));
  if (!magnitude || *magnitude > aasm::lowest(type)) return std::nullopt;
  return -*magnitude & aasm::all_ones(type);
}

Bits parse_element(Scanner& scanner, DType type) {
  if (type == DType::Bool && scanner.accept_word("true")) return 1;
  if (type == DType::Bool && scanner.accept_word("false")) return 0;
  const std::size_t offset = scanner.offset();
  const std::string_view text = scanner.number();
  const std::optional<Bits> bits =
      aasm::is_float(type) ? to_float(text, type) : to_integer(text, type);
  if (!bits || *bits > aasm::all_ones(type)) {
    scanner.fail(offset, fmt::format("{} is not a value of type {}", text.substr(0, 40),
                                     aasm::stablehlo_element(type)));
  }
  return *bits;
}

void parse_nested(Scanner& scanner, Dense& dense, std::size_t depth) {
  if (depth == dense.type.shape.size()) {
    dense.elements.push_back(parse_element(scanner, dense.type.element));
    return;
  }
  const std::size_t offset = scanner.offset();
  std::int64_t count = 0;
  scanner.expect("[");
  scanner.list("]", [&] {
    parse_nested(scanner, dense, depth + 1);
    ++count;
  });
  if (count != dense.type.shape[depth]) {
    scanner.fail(offset, fmt::format("this list has {} items, but {} needs {}", count,
                                     to_text(dense.type), dense.type.shape[depth]));
  }
}

// A string of little-endian bytes in hexadecimal, of which the first `header` are not data.
void parse_blob(Scanner& scanner, Dense& dense, std::size_t header) {
  const std::size_t offset = scanner.offset();
  const std::string_view hex = scanner.string();
  bool valid = hex.starts_with("0x") && hex.size() % 2 == 0;
  std::vector<std::byte> bytes;
  for (std::size_t k = 2 + 2 * header; valid && k < hex.size(); k += 2) {
    aasm::stop_if_cancelled();
    std::uint8_t byte = 0;
    const char* const pair = hex.data() + k;
    valid = std::from_chars(pair, pair + 2, byte, 16).ptr == pair + 2;
    bytes.push_back(std::byte{byte});
  }
  if (!valid) scanner.fail(offset, "expected pairs of hexadecimal digits after \"0x\"");

  const DType type = dense.type.element;
  const auto count = static_cast<std::size_t>(product(dense.type.shape));
  const std::size_t size = aasm::size_of(type);
  if (type == DType::Bool && bytes.size() == (count + 7) / 8) {
    for (std::size_t k = 0; k < count; ++k) {
      dense.elements.push_back(std::to_integer<Bits>(bytes[k / 8]) >> k % 8 & 1);
    }
  } else if (bytes.size() == count * size || bytes.size() == size) {
    for (std::size_t k = 0; k < bytes.size() / size; ++k) {
      dense.elements.push_back(
          aasm::read_element(type, bytes.data(), static_cast<std::int64_t>(k)));
    }
  } else {
    scanner.fail(offset, fmt::format("the constant has {} bytes, but {} needs {}", bytes.size(),
                                     to_text(dense.type), count * size));
  }
}

void parse_literal(Scanner& scanner, Dense& dense) {
  if (scanner.peek() == '"') {
    parse_blob(scanner, dense, 0);
  } else if (scanner.peek() == '[') {
    parse_nested(scanner, dense, 0);
  } else if (scanner.peek() != '>' || product(dense.type.shape) != 0) {
    dense.elements.push_back(parse_element(scanner, dense.type.element));
  }
  scanner.expect(">");
}

// The data of a resource follow the module, as `name: "0x..."`, and begin with their alignment.
void parse_resource(Scanner& scanner, Dense& dense) {
  const std::size_t offset = scanner.offset();
  const std::string_view name = scanner.peek() == '"' ? scanner.string() : scanner.word();
  const std::size_t section = scanner.text().rfind("{-#");
  if (section != std::string_view::npos) scanner.seek(section);
  while (section != std::string_view::npos && !scanner.at_end()) {
    if (scanner.peek() != '"' && !scanner.at_word()) {
      scanner.seek(scanner.offset() + 1);
      continue;
    }
    const std::string_view key = scanner.peek() == '"' ? scanner.string() : scanner.word();
    if (key == name && scanner.accept(":")) return parse_blob(scanner, dense, 4);
  }
  scanner.fail(offset, fmt::format("the data of resource {} are not in the file; print the module "
                                   "without eliding large constants",
                                   name));
}

// Passes a value that has no bearing on the result.
void skip_value(Scanner& scanner) {
  while (!scanner.at_end() && scanner.peek() != ',' && scanner.peek() != '}') {
    if (scanner.peek() == '"') {
      scanner.string();
    } else if (std::string_view("([{<").find(scanner.peek()) != std::string_view::npos) {
      scanner.skip_group();
    } else {
      scanner.seek(scanner.offset() + 1);
    }
  }
}

// The settings of a custom call. Its numbers and words count as attributes of their own.
void parse_settings(Scanner& scanner, Attributes& fields) {
  scanner.expect("{");
  scanner.list("}", [&] {
    const std::string_view key = scanner.peek() == '"' ? scanner.string() : scanner.word();
    if (!scanner.accept("=")) return;
    if (scanner.at_number()) {
      fields[key].items.push_back(scanner.number());
    } else if (scanner.at_word()) {
      fields[key].items.push_back(scanner.word());
    }
    skip_value(scanner);
  });
}

void parse_items(Scanner& scanner, Attribute& attribute, Attributes& fields, std::size_t depth);

// #stablehlo<kind WORD>, #stablehlo.name<field = value, ...>, or what another dialect defines.
void parse_dialect_attribute(Scanner& scanner, Attribute& attribute, Attributes& fields,
                             std::size_t depth) {
  const std::string_view name = scanner.name('#');
  if (name == "stablehlo") {
    scanner.expect("<");
    scanner.word();
    attribute.items.push_back(scanner.word());
    scanner.expect(">");
  } else if (name == "stablehlo.gather" || name == "stablehlo.scatter" || name == "stablehlo.dot") {
    scanner.expect("<");
    scanner.list(">", [&] {
      Attribute& field = fields[scanner.word()];
      scanner.expect("=");
      parse_items(scanner, field, fields, depth + 1);
    });
  } else if (name == "stablehlo.conv") {
    scanner.expect("<");
    parse_convolution_layouts(scanner, fields);
    scanner.expect(">");
  } else if (scanner.peek() == '<') {
    scanner.skip_group();
  }
}

void parse_items(Scanner& scanner, Attribute& attribute, Attributes& fields, std::size_t depth) {
  if (depth > kMaxNesting) {
    scanner.fail(scanner.offset(), fmt::format("attributes nest more than {} deep", kMaxNesting));
  }
  const auto item = [&] { parse_items(scanner, attribute, fields, depth + 1); };
  if (std::optional<Dense> dense = parse_dense(scanner)) {
    attribute.dense = std::move(dense);
  } else if (scanner.accept("[")) {
    scanner.list("]", item);
  } else if (scanner.accept_word("array")) {
    scanner.expect("<");
    scanner.word();
    scanner.accept(":");
    scanner.list(">", item);
  } else if (scanner.at_number()) {
    attribute.items.push_back(scanner.number());
  } else if (scanner.at_word()) {
    attribute.items.push_back(scanner.word());
    if (scanner.peek() == '<' || scanner.peek() == '(') scanner.skip_group();
  } else if (scanner.peek() == '"') {
    attribute.items.push_back(scanner.string());
  } else if (scanner.peek() == '@') {
    attribute.items.push_back(scanner.name('@'));
  } else if (scanner.peek() == '#') {
    parse_dialect_attribute(scanner, attribute, fields, depth);
  } else if (scanner.peek() == '{' || scanner.peek() == '<') {
    scanner.skip_group();
  } else {
    scanner.unexpected("an attribute");
  }
}

}  // namespace

std::optional<std::uint64_t> to_unsigned(std::string_view text) {
  const bool hex = text.starts_with("0x");
  text.remove_prefix(hex ? 2 : 0);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, hex ? 16 : 10);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

Type parse_type(Scanner& scanner) {
  const std::size_t offset = scanner.offset();
  if (!scanner.accept_word("tensor")) scanner.unexpected("a tensor type");
  scanner.expect("<");
  Type type;
  std::int64_t bound = 1;  // counts an extent of 0 as 1, so that no stride overflows either
  while (!scanner.at_word()) {
    if (scanner.peek() == '?' || scanner.peek() == '*') {
      scanner.fail(scanner.offset(), "dynamic shapes are not supported; export with fixed sizes");
    }
    const std::uint64_t extent = to_unsigned(scanner.digits()).value_or(UINT64_MAX);
    type.shape.push_back(static_cast<std::int64_t>(std::min<std::uint64_t>(extent, INT64_MAX)));
    bound = product({bound, std::max<std::int64_t>(type.shape.back(), 1)});
    if (bound > kMaxElements || type.shape.size() > kMaxRank) {
      scanner.fail(offset, fmt::format("a tensor may have {} axes and 2^48 elements", kMaxRank));
    }
    scanner.expect("x");
  }
  type.element = parse_element_type(scanner);
  scanner.expect(">");
  return type;
}

std::vector<Type> parse_types(Scanner& scanner) {
  if (!scanner.accept("(")) return {parse_type(scanner)};
  std::vector<Type> types;
  scanner.list(")", [&] {
    types.push_back(parse_type(scanner));
    if (scanner.peek() == '{') scanner.skip_group();
  });
  return types;
}

std::optional<Dense> parse_dense(Scanner& scanner) {
  const bool is_resource = scanner.accept_word("dense_resource");
  if (!is_resource && !scanner.accept_word("dense")) return std::nullopt;
  // The type comes last, and says how to read the elements.
  const std::size_t literal = scanner.offset();
  scanner.skip_group();
  scanner.expect(":");
  Dense dense{parse_type(scanner), {}};
  const std::size_t end = scanner.offset();
  scanner.seek(literal);
  scanner.expect("<");
  (is_resource ? parse_resource : parse_literal)(scanner, dense);
  scanner.seek(end);
  return dense;
}

void parse_attribute(Scanner& scanner, std::string_view key, Attributes& into) {
  if (into.contains(key)) scanner.fail(scanner.offset(), fmt::format("{} is given twice", key));
  parse_items(scanner, into[key], into, 0);
}

void parse_convolution_layouts(Scanner& scanner, Attributes& into) {
  for (std::size_t k = 0; k < kConvolutionLayouts.size(); ++k) {
    if (k > 0) scanner.expect(k == 1 ? "x" : "->");
    scanner.expect("[");
    scanner.list("]", [&] {
      into[kConvolutionLayouts[k]].items.push_back(scanner.at_word() ? scanner.word()
                                                                     : scanner.digits());
    });
  }
}

void parse_dictionary(Scanner& scanner, Attributes& into) {
  if (!scanner.accept("{")) return;
  scanner.list("}", [&] {
    const std::string_view key = scanner.peek() == '"' ? scanner.string() : scanner.word();
    if (!scanner.accept("=")) return;
    if (key == "function_type") {
      // The function's block and its terminator say the same.
      parse_types(scanner);
      scanner.expect("->");
      parse_types(scanner);
    } else if (key.ends_with("backend_config") && scanner.peek() == '{') {
      parse_settings(scanner, into);
    } else if (key.find('.') != std::string_view::npos || key.ends_with("_layouts")) {
      skip_value(scanner);
    } else {
      parse_attribute(scanner, key, into);
      if (scanner.accept(":")) scanner.word();  // a number's type
    }
  });
}

}  // namespace catenc::front::stablehlo
