#include "codegen/stablehlo/writer.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aasm/graph/stablehlo_types.h"

namespace catenc::codegen::stablehlo {
namespace {

template <class Item, class Text>
std::string commas(const std::vector<Item>& items, Text text) {
  std::string joined;
  for (const Item& item : items) joined += (joined.empty() ? "" : ", ") + std::invoke(text, item);
  return joined;
}

std::string literal(DType type, aasm::Bits bits) {
  if (type == DType::Bool) return bits != 0 ? "true" : "false";
  if (!aasm::is_float(type)) return aasm::to_text(type, bits);
  const double value = aasm::to_double(type, bits);
  if (!std::isfinite(value)) return fmt::format("0x{:X}", bits);
  // MLIR needs a point in every float.
  std::string text = fmt::format("{}", value);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

}  // namespace

std::string TensorType::text() const { return aasm::stablehlo_type(element, shape); }

std::int64_t TensorType::size() const {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) {
      throw Error(fmt::format("cannot export to StableHLO: a {} is too large", text()));
    }
  }
  return count;
}

std::string list(const Integers& numbers) {
  return commas(numbers, [](std::int64_t number) { return std::to_string(number); });
}
std::string list(const Types& types) { return commas(types, &TensorType::text); }
std::string names(const Ssas& values) { return commas(values, &Ssa::name); }

Types types_of(const Ssas& values) {
  Types types;
  for (const Ssa& value : values) types.push_back(value.type);
  return types;
}

void Writer::line(const std::string& text) { text_.append(indent_, ' ').append(text) += '\n'; }

Ssa Writer::define(const std::string& operation, const TensorType& type) {
  Ssa result{new_name(), type};
  line(fmt::format("{} = stablehlo.{}", result.name, operation));
  return result;
}

Ssa Writer::pretty(std::string_view name, const Ssa& x, const std::string& attribute,
                   const TensorType& result) {
  return define(
      fmt::format("{} {}{} : ({}) -> {}", name, x.name, attribute, x.type.text(), result.text()),
      result);
}

void Writer::write_region(const Region& region) {
  Ssas arguments;
  for (const TensorType& type : region.arguments) arguments.push_back({new_name(), type});
  line(fmt::format("^bb0({}):", commas(arguments, [](const Ssa& argument) {
                     return argument.name + ": " + argument.type.text();
                   })));
  indent_ += 2;
  const Ssas results = region.write(arguments);
  line(fmt::format("stablehlo.return {} : {}", names(results), list(types_of(results))));
  indent_ -= 2;
}

Ssas Writer::generic(std::string_view name, const Ssas& operands, const std::string& attributes,
                     const Types& results, const std::vector<Region>& regions) {
  Ssas defined;
  for (const TensorType& type : results) defined.push_back({new_name(), type});
  const std::string head =
      fmt::format("{} = \"stablehlo.{}\"({}){}", names(defined), name, names(operands),
                  attributes.empty() ? "" : " <{" + attributes + "}>");
  for (const Region& region : regions) {
    line(&region == regions.data() ? head + " ({" : "}, {");
    write_region(region);
  }
  line(fmt::format("{} : ({}) -> ({})", regions.empty() ? head : "})", list(types_of(operands)),
                   list(results)));
  return defined;
}

Ssa Writer::same(std::string_view name, const Ssas& operands) {
  const TensorType& type = operands[0].type;
  return define(fmt::format("{} {} : {}", name, names(operands), type.text()), type);
}

Ssa Writer::constant(const TensorType& type, aasm::Bits bits) {
  return define(fmt::format("constant dense<{}> : {}", literal(type.element, bits), type.text()),
                type);
}

Ssa Writer::constant_like(const Ssa& model, std::int64_t number) {
  return constant(model.type, aasm::from_int(model.type.element, number));
}

Ssa Writer::table(const aasm::ConstantTable& table) {
  const auto count = static_cast<std::int64_t>(table.bytes.size() / aasm::size_of(table.type));
  std::string elements;
  for (std::int64_t k = 0; k < count; ++k) {
    elements += k == 0 ? "" : ", ";
    elements += literal(table.type, aasm::read_element(table.type, table.bytes.data(), k));
  }
  const TensorType type{table.type, {count}};
  return define(fmt::format("constant dense<[{}]> : {}", elements, type.text()), type);
}

Ssa Writer::iota(const Integers& shape, std::size_t dimension) {
  const TensorType type{DType::I64, shape};
  return define(fmt::format("iota dim = {} : {}", dimension, type.text()), type);
}

Ssa Writer::convert(const Ssa& x, DType to) {
  return x.type.element == to ? x : pretty("convert", x, "", {to, x.type.shape});
}

Ssa Writer::bitcast(const Ssa& x, DType to) {
  return pretty("bitcast_convert", x, "", {to, x.type.shape});
}

Ssa Writer::compare(std::string_view direction, const Ssa& x, const Ssa& y) {
  const TensorType result{DType::Bool, x.type.shape};
  return define(fmt::format("compare {}, {}, {} : ({}) -> {}", direction, x.name, y.name,
                            list(Types{x.type, y.type}), result.text()),
                result);
}

Ssa Writer::select(const Ssa& condition, const Ssa& x, const Ssa& y) {
  return define(
      fmt::format("select {} : {}", names({condition, x, y}), list(Types{condition.type, x.type})),
      x.type);
}

Ssa Writer::broadcast(const Ssa& x, const Integers& dimensions, const Integers& shape) {
  if (dimensions.size() == shape.size() && std::ranges::is_sorted(dimensions)) return x;
  return pretty("broadcast_in_dim", x, ", dims = [" + list(dimensions) + "]",
                {x.type.element, shape});
}

Ssa Writer::reshape(const Ssa& x, const Integers& shape) {
  return x.type.shape == shape ? x : pretty("reshape", x, "", {x.type.element, shape});
}

Ssa Writer::take(const Ssa& x, const Ssa& offsets) {
  const TensorType result{x.type.element, offsets.type.shape};
  if (x.type.size() == 0) return constant(result, 0);
  return generic("gather", {reshape(x, {x.type.size()}), offsets},
                 fmt::format("dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], "
                             "start_index_map = [0], index_vector_dim = {}>, "
                             "slice_sizes = array<i64: 1>",
                             result.shape.size()),
                 {result})[0];
}

}  // namespace catenc::codegen::stablehlo
