#include "front/builtins/operators.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/dicts.h"
#include "front/builtins/digits.h"
#include "front/builtins/sequences.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"

namespace catenc::front {
namespace {

constexpr std::uint64_t kMaxUnpacked = 1024;

struct Operator {
  std::string_view symbol;
  Tensor (*apply)(Tensor, Tensor);
};

const auto kOperators = std::to_array<Operator>(
    {{"+", catenc::operator+}, {"-", catenc::operator-}, {"*", catenc::operator*},
     {"/", catenc::operator/}, {"//", floor_divide}, {"%", catenc::operator%}, {"**", catenc::pow},
     {"@", matmul}, {"&", catenc::operator&}, {"|", catenc::operator|}, {"^", catenc::operator^},
     {"<<", catenc::operator<<}, {">>", catenc::operator>>}, {"<", catenc::operator<},
     {"<=", catenc::operator<=}, {">", catenc::operator>}, {">=", catenc::operator>=},
     {"==", catenc::operator==}, {"!=", catenc::operator!=}});

Tensor operand(const Object& x) { return as<Tensor>({x, "an operand"}); }

bool has_axes(const Object& x) { return x.get<Tensor>() != nullptr && x.get<Tensor>()->ndim() > 0; }
bool is_numeric(const Object& x) { return x.get<Tensor>() != nullptr; }

Tensor equal_rows(const Object& a, const Object& b) {
  const auto rows = [](const Object& x) { return operand(holds_strings(x) ? hashes_of(x) : x); };
  const Tensor left = rows(a);
  const Tensor right = rows(b);
  if (left.ndim() != right.ndim() || (holds_strings(a) != holds_strings(b)))
    return left.size() + right.size() == 0;
  const Tensor shared = arange(minimum(left.shape()[0], right.shape()[0]));
  return (left.shape()[0] == right.shape()[0]) & all(left[shared] == right[shared]);
}

Tensor is_none(const Object& x) {
  const Maybe* maybe = x.get<Maybe>();
  return maybe ? !maybe->is_held : Tensor(x.get<None>() != nullptr);
}

bool is_bool(const Object& x) {
  return is_numeric(x) && !has_axes(x) && x.get<Tensor>()->dtype() == DType::Bool;
}

Tensor identical(const Object& a, const Object& b) {
  if (b.get<None>()) return is_none(a);
  if (a.get<None>()) return is_none(b);
  if (is_bool(a) && is_bool(b)) return equal(a, b);
  fail("'is' compares only with None, True or False; compare numbers with '=='");
}

Tensor contains(const Object& whole, const Object& item) {
  const Dict* dict = whole.get<Dict>();
  if (const Tuple* tuple = dict ? &dict->keys : whole.get<Tuple>()) {
    Tensor found = false;
    for (const Object& each : tuple->items()) found = found | equal(each, item);
    return found;
  }
  if (holds_strings(whole) && holds_strings(item) && !whole.get<std::string>())
    return contains(hashes_of(whole), hashes_of(item));
  if (has_axes(item) || !is_numeric(item)) Given{item, "what 'in' looks for"}.refuse("a number");
  return as<Tensor>({call_builtin("any", {apply_operator("==", array_like(whole), item)}), "in"});
}

Object on_arrays(std::string_view symbol, const Object& a, const Object& b) {
  const auto apply = [&](const Objects& whole) {
    return keeping_digits(whole, [&](const Objects& given) {
      const Tensor left = operand(given[0]);
      return std::ranges::find(kOperators, symbol, &Operator::symbol)
          ->apply(left, operand(given[1]));
    });
  };
  if (!is_selection(a) && !is_selection(b)) return apply({a, b});
  return symbol == "@" ? call_builtin("matmul", {a, b}) : on_each_selected({a, b}, apply);
}

}  // namespace

Tensor equal(const Object& a, const Object& b) {
  if (is_numeric(a) && is_numeric(b)) return all(operand(a) == operand(b));
  if (a.get<Maybe>() || b.get<Maybe>()) return equal(certain(a), certain(b));
  if ((a.get<Composite>() || b.get<Composite>()) && !is_sequence(a) && !is_sequence(b))
    return all(operand(apply_operator("==", a, b)));
  // x.dtype == float
  if (a.get<DType>() && (b.get<Function>() || b.get<std::string>()))
    return *a.get<DType>() == as<DType>({b, "an operand"});
  if (is_sequence(a) && is_sequence(b) && !(a.get<Tuple>() && b.get<Tuple>()))
    return equal_rows(a, b);
  for (const Object* side : {&a, &b}) {
    if (side->get<Function>() || side->get<Dict>() || side->get<Library>() || side->get<Masked>())
      Given{*side, "an operand"}.refuse("a number or a tensor");
  }
  if (a.index() != b.index()) return false;
  if (const auto* type = a.get<DType>()) return *type == *b.get<DType>();
  if (const auto* text = a.get<std::string>()) return *text == *b.get<std::string>();
  if (!a.get<Tuple>()) return true;
  const Objects& left = a.get<Tuple>()->items();
  const Objects& right = b.get<Tuple>()->items();
  if (left.size() != right.size()) return false;
  Tensor result = true;
  for (std::size_t k = 0; k < left.size(); ++k) result = result & equal(left[k], right[k]);
  return result;
}

std::vector<Index> tensor_index(const Object& index) {
  const Tuple* whole = index.get<Tuple>();
  std::vector<Index> result;
  for (const Object& item : whole && !whole->is_list() ? whole->items() : Objects{index}) {
    if (const auto* slice = item.get<Slice>()) {
      result.emplace_back(*slice);
    } else if (item.get<None>()) {
      result.emplace_back(NewAxis{});
    } else if (item.get<Ellipsis>()) {
      result.emplace_back(Ellipsis{});
    } else {
      result.emplace_back(as<Tensor>({item, "an index"}));
    }
  }
  return result;
}

Object apply_operator(std::string_view symbol, const Object& x) {
  if (is_complex(x))
    return each_part(x, [&](const Object& part) { return apply_operator(symbol, part); });
  return on_each_selected({x}, [&](const Objects& whole) {
    return keeping_digits(whole, [&](const Objects& given) {
      const Tensor value = operand(given[0]);
      return symbol == "-" ? -value : symbol == "~" ? ~value : +value;
    });
  });
}

Object apply_operator(std::string_view symbol, const Object& a, const Object& b) {
  if (symbol == "is") return identical(a, b);
  if (symbol == "is not") return !identical(a, b);
  if (symbol == "in") return contains(b, a);
  if (symbol == "not in") return !contains(b, a);

  if (is_complex(a) || is_complex(b)) return complex_operator(symbol, a, b);
  if ((a.get<Composite>() || b.get<Composite>()) && (symbol == "==" || symbol == "!=")) {
    if (!holds_strings(a) || !holds_strings(b)) return Tensor(symbol == "!=");
    return apply_operator(symbol, hashes_of(a), hashes_of(b));
  }
  const auto is_array = [](const Object& x) { return has_axes(x) || x.get<Masked>() != nullptr; };
  const bool has_list = is_sequence(a) || is_sequence(b);
  const bool is_elementwise = (is_numeric(a) && is_numeric(b)) || a.get<Masked>() ||
                              b.get<Masked>() || (has_list && (is_array(a) || is_array(b)));
  if (is_elementwise) return on_arrays(symbol, a, b);
  if (symbol == "==" || symbol == "!=") {
    if (has_list && (is_numeric(a) || is_numeric(b))) {
      remark(
          "as in Python, a tuple or list never equals a number; to compare each item, make it a "
          "tensor with array(x)");
    }
    return symbol == "==" ? equal(a, b) : !equal(a, b);
  }
  if (symbol == "+" && is_sequence(a) && is_sequence(b)) return joined(a, b);
  if (symbol == "*" && has_list && (is_numeric(a) || is_numeric(b))) {
    const auto [list, times] = is_numeric(b) ? std::tie(a, b) : std::tie(b, a);
    if (!aasm::is_float(operand(times).dtype())) return repeated(list, operand(times));
  }
  if (has_list) {
    fail(
        fmt::format("'{}' does not apply between {} and {}; for arithmetic make the list a tensor "
                    "with array(x)",
                    symbol, describe(a), describe(b)));
  }
  return on_arrays(symbol, a, b);
}

Object apply_in_place(std::string_view symbol, const Object& target, const Object& value) {
  Object result = apply_operator(symbol, target, value);
  if (is_complex(target) && has_axes(children(target)[0])) {
    assign_subscript(target, Ellipsis{}, result);
    return target;
  }
  if (is_complex(result) && has_axes(target))
    fail("cannot store complex values in a real array; write x = x + y");
  if (const auto* masked = target.get<Masked>(); masked && result.get<Masked>()) {
    write(masked->values, result.get<Masked>()->values);
    return Masked{masked->values, masked->mask, masked->axis};
  }
  if (!is_numeric(target) || !is_numeric(result)) return result;
  Tensor updated = operand(target);
  update(updated, operand(result));
  return updated;
}

Object subscript(const Object& x, const Object& index) {
  if (is_sequence(x) || x.get<Dict>()) return item_of(x, index);
  if (x.get<Composite>())
    return each_part(x, [&](const Object& part) { return subscript(part, index); });
  if (const auto* function = x.get<Function>()) {
    // np.c_[a, b] and np.r_[a, b]
    if (function->name == "np.c_" || function->name == "np.r_") return function->call({{index}});
    fail(fmt::format("'{0}' is a function; call it with round brackets, as in {0}(x)",
                     function->name));
  }
  if (std::optional<Object> selected = masked_subscript(x, index)) return std::move(*selected);
  return keeping_digits({x}, [&](const Objects& given) {
    const auto tensor = as<Tensor>({given[0], "what is indexed"});
    return tensor[tensor_index(index)];
  });
}

void assign_subscript(const Object& x, const Object& index, const Object& value) {
  if (is_sequence(x)) fail("a tuple cannot be changed; make it a tensor with array(x)");
  if (x.get<Composite>()) {
    if (!is_complex(x) && !holds_strings(value))
      Given{value, "the assigned value"}.refuse("a string");
    const Object whole = is_complex(x) ? as_complex(value) : strings_of(hashes_of(value));
    // Both parts are read before either is written.
    const Object parts =
        each_part(whole, [](const Object& part) { return call_builtin("copy", {part}); });
    for (std::size_t k = 0; k < children(x).size(); ++k)
      assign_subscript(children(x)[k], index, children(parts)[k]);
    return;
  }
  if (assign_masked(x, index, value)) return;
  const auto tensor = as<Tensor>({x, "what is assigned to"});
  const std::vector<Index> place = tensor_index(index);
  tensor.set(place, as<Tensor>({value, "the assigned value"}));
}

Objects unpack(const Object& x, std::optional<std::size_t> expected) {
  if (const auto* tuple = x.get<Tuple>()) return tuple->items();
  if (const auto* dict = x.get<Dict>())
    return dict->class_name.empty() ? dict->keys.items() : fields_of(*dict).values.items();
  const Iterable items = iterable_of(x);
  std::optional<std::uint64_t> count = expected;
  if (const std::optional<Scalar> known = constant_of(items.count)) count = known->bits;
  if (count && *count > kMaxUnpacked) {
    fail(fmt::format("an array or a range may be taken apart into {} items, but this one has {}",
                     kMaxUnpacked, *count));
  }
  if (!count) {
    Given{x, "what is unpacked or iterated over"}.refuse(
        "a tuple, or a tensor with a small literal first extent (index an argument instead, as in "
        "x[0])");
  }
  require(items.count == *count, fmt::format("cannot unpack {{}} items into {} targets", *count),
          {items.count});
  Objects rows;
  for (std::uint64_t k = 0; k < *count; ++k) rows.push_back(items.item(k));
  return rows;
}

}  // namespace catenc::front
