#include "expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace catenc::fuzz {
namespace {

constexpr std::size_t kMaxRank = 4;

}  // namespace

std::string Draft::define(DType type, const Shape& shape, const std::string& value) {
  variables.push_back({fmt::format("v{}", names++), type, shape});
  line(fmt::format("{} = {}", variables.back().name, value));
  return variables.back().name;
}

void Draft::block(const std::string& header, std::int64_t steps,
                  const std::function<void()>& body) {
  line(header);
  const std::size_t outer = variables.size();
  const std::int64_t outer_repeats =
      std::exchange(repeats, repeats * std::max<std::int64_t>(steps, 1));
  indent += "    ";
  body();
  indent.resize(indent.size() - 4);
  repeats = outer_repeats;
  variables.resize(outer);
}

DType ExpressionWriter::type() {
  return choices_.one_in(2) ? choices_.pick(aasm::kTypes).type
                            : choices_.pick({DType::F32, DType::U32, DType::I32, DType::F32});
}

Extent ExpressionWriter::extent_beside(const Shape& others) {
  // Past one and two chunks of a reduction.
  if (choices_.one_in(40) && bulk(others) * draft_.repeats <= 3) {
    const Extent length{choices_.pick({4097, 4096, 8192, 12289})};
    return choices_.one_in(2) ? length + draft_.parameters[0] : length;
  }
  const Extent extent =
      choices_.one_in(2) ? choices_.pick(draft_.parameters)
                         : Extent{choices_.pick({2, 1, 3, 3, 4, 5, 7, 8, 16, 31, 33, 64, 67, 0})};
  const std::int64_t room = draft_.usual_size / draft_.repeats;
  return bulk(others) * extent.value <= room ? extent : Extent{bulk(others) > room ? 1 : 2};
}

Shape ExpressionWriter::shape() {
  if (!draft_.variables.empty() && choices_.one_in(2)) return choices_.pick(draft_.variables).shape;
  Shape result;
  for (int rank = choices_.pick({0, 1, 1, 1, 2, 2, 2, 3}); rank > 0; --rank) {
    result.push_back(extent_beside(result));
  }
  return result;
}

std::string ExpressionWriter::expression(DType type, const Shape& shape, int depth) {
  return choices_.part([&] {
    const std::size_t kind = choices_.below(12);
    if (kind < 2 || depth <= 0) return leaf(type, shape);
    if (!draft_.is_released && choices_.one_in(6))
      return fill(added_forms(), type, shape, depth - 1);
    if (kind == 5 && choices_.one_in(5)) return fill(costly_forms(), type, shape, depth - 1);
    if (kind < 6) return fill(operation_forms(), type, shape, depth - 1);
    if (kind < 8) return fill(foldable_forms(), type, shape, depth - 1);
    if (kind == 8 || (shape.empty() && kind < 11)) return reduction(type, shape, depth - 1);
    if (kind == 9) return along_axis(type, shape, depth - 1);
    return view(type, shape, depth - 1);
  });
}

std::string ExpressionWriter::broadcasting(DType type, const Shape& shape, int depth) {
  if (!choices_.one_in(3)) return expression(type, shape, depth);
  Shape smaller(shape.begin() + static_cast<int>(choices_.below(shape.size() + 1)), shape.end());
  for (Extent& extent : smaller) {
    if (choices_.one_in(2)) extent = {1};
  }
  return expression(type, smaller, depth);
}

std::string ExpressionWriter::indices(const Shape& shape, const Extent& extent) {
  if (choices_.one_in(30))
    return fmt::format("randint(-1, {} + 1, {})", extent.text(), text(shape));
  if (choices_.one_in(3)) return fmt::format("randint(-{0}, {0}, {1})", extent.text(), text(shape));
  return fmt::format("i64({}) % {}", expression(DType::I32, shape, 1), extent.text());
}

std::string ExpressionWriter::leaf(DType type, const Shape& shape) {
  std::vector<Variable> known;
  std::ranges::copy_if(draft_.variables, std::back_inserter(known),
                       [&](const Variable& variable) { return variable.shape == shape; });
  const std::size_t kind = choices_.below(8);
  if (kind >= 3 && !known.empty()) {
    const Variable variable = choices_.pick(known);
    return variable.type == type ? variable.name
                                 : fmt::format("{}({})", aasm::name(type), variable.name);
  }
  if (kind == 2) {
    return fmt::format("{}(arange({}).reshape({}))", aasm::name(type), size(shape).text(),
                       text(shape));
  }
  return fill(leaf_forms(), type, shape, 0);
}

std::string ExpressionWriter::fill(std::span<const Form> forms, DType type, const Shape& shape,
                                   int depth) {
  std::vector<Form> fitting;
  std::ranges::copy_if(forms, std::back_inserter(fitting),
                       [&](Form form) { return form.gives(type); });
  const std::string_view form = choices_.pick(fitting).text;
  const auto has = [&](std::string_view hole) { return form.find(hole) != std::string_view::npos; };
  const int width = aasm::width(type);
  const int room = aasm::is_signed(type) ? width - 1 : width;
  const auto shift = has("$p") ? choices_.below(room) : has("$s") ? choices_.below(width + 1) : 0;
  const DType other = has("$o") ? this->type() : type;
  const std::string literal = has("$K") ? awkward_literal(type, choices_) : "";
  const std::string variable =
      has("$v") ? draft_.define(type, shape, expression(type, shape, depth)) : "";

  const auto filling = [&](char hole) -> std::string {
    switch (hole) {
      case 'T': return std::string(aasm::name(type));
      case 'S': return text(shape);
      case 'x': return expression(type, shape, depth);
      case 'v': return variable;
      case 'c': return broadcasting(DType::Bool, shape, depth);
      case 'o':
      case 'O': return expression(other, shape, depth);
      case 'k': return awkward_literal(type, choices_);
      case 'K': return literal;
      case 's': return std::to_string(shift);
      case 'r': return std::to_string(width - shift);
      case 'p': return std::to_string(std::uint64_t{1} << shift);
      case 'f': return fmt::format("(1 - rand({}))", choices_.one_in(2) ? text(shape) : "()");
      case 'u': {
        const DType floating = width == 16 ? DType::BF16 : width == 32 ? DType::F32 : DType::F64;
        const DType from =
            choices_.pick({aasm::unsigned_like(type), aasm::signed_like(type), floating});
        return expression(aasm::width(from) == width ? from : type, shape, depth);
      }
      default:
        return choices_.one_in(3) ? awkward_literal(type, choices_)
                                  : broadcasting(type, shape, depth);
    }
  };
  std::string result;
  for (std::size_t k = 0; k < form.size(); ++k) {
    result += form[k] == '$' ? filling(form[++k]) : std::string(1, form[k]);
  }
  return result;
}

std::string ExpressionWriter::view(DType type, const Shape& shape, int depth) {
  const auto of = [&](const Shape& source) { return expression(type, source, depth); };
  const Shape reversed(shape.rbegin(), shape.rend());
  const std::size_t kind = choices_.below(shape.empty() ? 4 : 13);
  const std::size_t axis = choices_.below(std::max<std::size_t>(shape.size(), 1));
  const Extent extent = shape.empty() ? Extent{1} : shape[axis];
  switch (kind) {
    case 0: return fmt::format("{}.reshape({})", of({size(shape)}), text(shape));
    case 1:
      return fmt::format("broadcast_to({}, {})", broadcasting(type, shape, depth), text(shape));
    case 2: {
      const Extent length = extent_beside({}) + Extent{1};
      const std::string table = of({length});
      return fmt::format("{}[{}]", table, indices(shape, length));
    }
    case 3: {
      if (shape.size() >= kMaxRank) return of(shape);
      const std::string source = of(with_axis(shape, axis, {2}));
      return source + subscript(axis, choices_.pick({"0", "-1", "i % 2"}));
    }
    case 4: return of(reversed) + ".T";
    case 5: return fmt::format("{}.reshape({})", of(reversed), text(shape));
    case 6: {
      Shape swapped = shape;
      std::swap(swapped[0], swapped[axis]);
      std::string order;
      for (std::size_t k = 0; k < shape.size(); ++k) {
        order += fmt::format("{}, ", k == 0 ? axis : k == axis ? 0 : k);
      }
      return fmt::format("{}.permute({})", of(swapped), order);
    }
    case 7: {
      const std::string source = of(with_extent(shape, axis, extent + Extent{3}));
      return source + subscript(axis, choices_.pick({"3:", "1:-2", ":-3", "-3:0:-1"}));
    }
    case 8: {
      const std::string source = of(with_extent(shape, axis, extent * Extent{2}));
      return source + subscript(axis, choices_.pick({"::2", "1::2", "::-2"}));
    }
    case 9: return fmt::format("flip({}, {})", of(shape), axis);
    case 10: {
      const std::string source = of(shape);
      return fmt::format("roll({}, {}, {})", source, choices_.pick({"1", "-1", "i", "70"}), axis);
    }
    case 11: {
      const std::string first = of(with_extent(shape, axis, halved(extent)));
      const std::string second = of(with_extent(shape, axis, extent - halved(extent)));
      return fmt::format("concatenate(({}, {}), axis={})", first, second, axis);
    }
    default: {
      if (!extent.formula.empty() || extent.value < 1 || extent.value > 3) return of(shape);
      std::string items;
      for (int k = 0; k < extent.value; ++k) items += of(without_axis(shape, axis)) + ", ";
      return fmt::format("stack(({}), axis={})", items, axis);
    }
  }
}

std::string ExpressionWriter::reduction(DType type, const Shape& shape, int depth) {
  if (shape.size() >= kMaxRank) return leaf(type, shape);
  const DType from = choices_.one_in(3) ? this->type() : type;
  const std::string function =
      choices_.pick({"sum", "sum", "mean", "var", "std", "prod", "min", "max", "argmin", "argmax",
                     "any", "all", "quantile", "categorical"});
  const std::size_t axis =
      function == "categorical" ? shape.size() : choices_.below(shape.size() + 1);
  Shape source = with_axis(shape, axis, extent_beside(shape));
  std::string axes = std::to_string(axis);
  if (function == "categorical") {
    return fmt::format("{}(categorical(f32({})))", aasm::name(type),
                       expression(DType::I8, source, depth));
  }
  if (function == "quantile") {
    return fmt::format("{}(quantile(f32({}), 0.3, axis={}))", aasm::name(type),
                       expression(from, source, depth), axes);
  }
  if (choices_.one_in(3) && source.size() < kMaxRank &&
      (shape.empty() || !function.starts_with("arg"))) {
    const std::size_t second = choices_.below(source.size() + 1);
    source = with_axis(source, second, extent_beside(source));
    axes =
        shape.empty() ? "None" : fmt::format("({}, {})", second <= axis ? axis + 1 : axis, second);
  }
  return fmt::format("{}({}({}, axis={}))", aasm::name(type), function,
                     expression(from, source, depth), axes);
}

std::string ExpressionWriter::along_axis(DType type, const Shape& shape, int depth) {
  const std::string_view name = aasm::name(type);
  const std::size_t kind = choices_.below(12);
  const std::size_t axis = choices_.below(shape.size());
  if (kind == 5) {
    const Extent length = extent_beside(without_axis(shape, axis)) + Extent{1};
    const std::string source = expression(type, with_extent(shape, axis, length), depth);
    if (choices_.one_in(2))
      return fmt::format("take({}, {}, axis={})", source, indices({shape[axis]}, length), axis);
    return fmt::format("take_along_axis({}, {}, axis={})", source, indices(shape, length), axis);
  }
  if (kind == 6 && shape.size() >= 2 && type != DType::Bool) {
    const Extent inner = extent_beside(shape);
    const std::string left = expression(type, with_extent(shape, shape.size() - 1, inner), depth);
    return fmt::format("{}({} @ {})", name, left, expression(type, {inner, shape.back()}, depth));
  }
  if (kind >= 6 && kind < 8 && shape.size() == 1) {
    const Shape samples{extent_beside({})};
    if (kind == 6) {
      return fmt::format("{}(histogram({}, {}, (-1, 2))[0])", name,
                         expression(DType::F32, samples, depth), shape[0].text());
    }
    return fmt::format(
        "{}(bincount(abs({}), minlength={}))", name,
        fmt::format("i64({}) % {}", expression(DType::I32, samples, depth), shape[0].text()),
        shape[0].text());
  }
  const std::string source = expression(type, shape, depth);
  if (kind == 4) return fmt::format("{}(softmax(f32({}), axis={}))", name, source, axis);
  if (kind == 8)
    return fmt::format("{0}({1} + max({1}, axis={2}, keepdims=True))", name,
                       draft_.define(type, shape, source), axis);
  if (kind == 9) {
    const std::string row = expression(type, {extent_beside(shape)}, depth);
    return fmt::format("{}(searchsorted(sort({}), {}))", name, row, source);
  }
  if (kind > 9) return fmt::format("cum{}({}, axis={})", kind == 10 ? "min" : "max", source, axis);
  constexpr std::array kFunctions{"cumsum", "cumprod", "sort", "argsort"};
  return fmt::format("{}({}({}, axis={}))", name, kFunctions[kind < 4 ? kind : 0], source, axis);
}

}  // namespace catenc::fuzz
