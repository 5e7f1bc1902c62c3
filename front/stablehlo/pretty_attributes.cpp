#include "front/stablehlo/pretty_attributes.h"

#include <array>

#include "front/stablehlo/attribute_parser.h"

namespace catenc::front::stablehlo {
namespace {

struct Spelling {
  std::string_view operation;
  std::string_view pretty;
  std::string_view generic;
  std::string_view second = {};  // the generic name of b in `pretty = a x b`
};

constexpr std::array kSpellings = std::to_array<Spelling>({
    {"stablehlo.broadcast", "sizes", "broadcast_sizes"},
    {"stablehlo.broadcast_in_dim", "dims", "broadcast_dimensions"},
    {"stablehlo.concatenate", "dim", "dimension"},
    {"stablehlo.convolution", "lhs_dilate", "lhs_dilation"},
    {"stablehlo.convolution", "pad", "padding"},
    {"stablehlo.convolution", "reverse", "window_reversal"},
    {"stablehlo.convolution", "rhs_dilate", "rhs_dilation"},
    {"stablehlo.convolution", "stride", "window_strides"},
    {"stablehlo.dot_general", "batching_dims", "lhs_batching_dimensions",
     "rhs_batching_dimensions"},
    {"stablehlo.dot_general", "contracting_dims", "lhs_contracting_dimensions",
     "rhs_contracting_dimensions"},
    {"stablehlo.dynamic_slice", "sizes", "slice_sizes"},
    {"stablehlo.get_dimension_size", "dim", "dimension"},
    {"stablehlo.iota", "dim", "iota_dimension"},
    {"stablehlo.pad", "high", "edge_padding_high"},
    {"stablehlo.pad", "interior", "interior_padding"},
    {"stablehlo.pad", "low", "edge_padding_low"},
    {"stablehlo.reverse", "dims", "dimensions"},
    {"stablehlo.rng_bit_generator", "algorithm", "rng_algorithm"},
    {"stablehlo.transpose", "dims", "permutation"},
});

// e5m10
void parse_float_format(Scanner& scanner, Attributes& attributes) {
  scanner.expect("e");
  attributes["exponent_bits"].items.push_back(scanner.digits());
  scanner.expect("m");
  attributes["mantissa_bits"].items.push_back(scanner.digits());
}

// The value of `key = value`, under the name that the generic form gives it.
void parse_spelled(Scanner& scanner, Operation& operation, std::string_view key) {
  Attributes& attributes = operation.attributes;
  for (const Spelling& spelling : kSpellings) {
    if (spelling.operation != operation.name || spelling.pretty != key) continue;
    parse_attribute(scanner, spelling.generic, attributes);
    if (!spelling.second.empty()) {
      scanner.expect_word("x");
      parse_attribute(scanner, spelling.second, attributes);
    }
    return;
  }
  parse_attribute(scanner, key, attributes);
}

// {stride = [1, 1], pad = ...}
void parse_window(Scanner& scanner, Operation& operation) {
  scanner.expect("{");
  scanner.list("}", [&] {
    const std::string_view key = scanner.word();
    scanner.expect("=");
    parse_spelled(scanner, operation, key);
  });
}

}  // namespace

void parse_pretty_attribute(Scanner& scanner, Operation& operation) {
  Attributes& attributes = operation.attributes;
  const std::string_view key = scanner.word();
  if (operation.name == "stablehlo.compare") {
    const bool is_first = !attributes.contains("comparison_direction");
    attributes[is_first ? "comparison_direction" : "compare_type"].items.push_back(key);
    return;
  }
  scanner.expect("=");
  if (key == "format") return parse_float_format(scanner, attributes);
  if (key == "dim_numbers") return parse_convolution_layouts(scanner, attributes);
  if (key == "window") return parse_window(scanner, operation);
  parse_spelled(scanner, operation, key);
}

void parse_slice_ranges(Scanner& scanner, Operation& operation) {
  auto& starts = operation.attributes["start_indices"].items;
  auto& limits = operation.attributes["limit_indices"].items;
  auto& strides = operation.attributes["strides"].items;
  scanner.expect("[");
  scanner.list("]", [&] {
    starts.push_back(scanner.number());
    scanner.expect(":");
    limits.push_back(scanner.number());
    strides.push_back(scanner.accept(":") ? scanner.number() : "1");
  });
}

}  // namespace catenc::front::stablehlo
