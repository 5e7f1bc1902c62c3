#include "front/builtins/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "front/builtins/conversion.h"
#include "front/builtins/digits.h"
#include "front/trace/elements.h"
#include "front/trace/twins.h"

namespace catenc::front {
namespace {

constexpr std::int64_t kMaxUnpacked = 1024;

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

Tensor equal(const Object& a, const Object& b) {
  if (is_numeric(a) && is_numeric(b)) return all(operand(a) == operand(b));
  for (const Object* side : {&a, &b}) {
    if (side->get<Function>() || side->get<Dict>())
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

Objects slice_of(const Objects& items, const Slice& slice) {
  const auto bound = [](const std::optional<Tensor>& x) -> std::optional<int> {
    if (!x) return std::nullopt;
    return as<int>({*x, "a bound in a tuple's slice"});
  };
  const int count = static_cast<int>(items.size());
  const int step = bound(slice.step).value_or(1);
  if (step == 0) fail("a slice's step cannot be 0");
  const int low = step > 0 ? 0 : -1;
  const auto place = [&](std::optional<int> given, int otherwise) {
    return given ? std::clamp(*given < 0 ? *given + count : *given, low, count + low) : otherwise;
  };
  const int stop = place(bound(slice.stop), step > 0 ? count : -1);
  Objects result;
  for (int k = place(bound(slice.start), step > 0 ? 0 : count - 1); step > 0 ? k < stop : k > stop;
       k += step) {
    result.push_back(items[static_cast<std::size_t>(k)]);
  }
  return result;
}

// tuple[index], for an index that is known only at run time. In Python the result is the very array
// that the tuple holds, so it is made a twin of each: see front/trace/twins.h.
Object chosen_item(const Tuple& tuple, const Tensor& index) {
  const Object item =
      subscript(as<Tensor>({tuple, "an item of a tuple with a run-time index"}), index);
  const Tensor& row = std::get<Tensor>(item);
  if (row.ndim() == 0 || index.ndim() > 0) return item;

  std::vector<Tensors> leaves;
  std::optional<Layout> layout;
  for (const Object& each : tuple.items()) {
    append_leaves(each, leaves.emplace_back());
    const Layout& own = each.get<Tensor>() ? layout_of(*each.get<Tensor>()) : layout_of(row);
    layout = either(layout.value_or(own), own);
  }
  layout->shape = shape_of(row);
  const Tensor result = make_holding(contents_of(row), *layout, is_weak(row));
  const Value place = cast(value_of(index), DType::I64) % std::ssize(leaves);
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    for (const Tensor& leaf : leaves[k]) {
      if (leaf.ndim() > 0) may_share(result, leaf, place == k);
    }
  }
  return result;
}

Object tuple_item(const Tuple& tuple, const Object& index) {
  const Objects& items = tuple.items();
  if (index.get<Tuple>()) fail("a tuple or list takes one index; make it a tensor with array(x)");
  if (const auto* slice = index.get<Slice>())
    return Tuple(slice_of(items, *slice), tuple.is_list());
  const Tensor* chosen = index.get<Tensor>();
  if (chosen && !constant_of(*chosen)) return chosen_item(tuple, *chosen);
  const int count = static_cast<int>(items.size());
  const int k = as<int>({index, "a tuple's index"});
  if (k < -count || k >= count)
    fail(fmt::format("index {} is out of range for a tuple of {}", k, count));
  return items[static_cast<std::size_t>(k < 0 ? k + count : k)];
}

Object dict_item(const Dict& dict, const Object& index) {
  const std::string* key = index.get<std::string>();
  std::string keys;
  for (std::size_t k = 0; k < dict.keys.size(); ++k) {
    if (key && dict.keys[k] == *key) return dict.values.items()[k];
    keys += fmt::format(" \"{}\"", dict.keys[k]);
  }
  fail("this dict has no such key; its keys are" + keys);
}

}  // namespace

Object apply_operator(std::string_view symbol, const Object& x) {
  return keeping_digits({x}, [&](const Objects& given) {
    const Tensor value = operand(given[0]);
    return symbol == "-" ? -value : symbol == "~" ? ~value : +value;
  });
}

Object apply_operator(std::string_view symbol, const Object& a, const Object& b) {
  const bool has_tuple = a.get<Tuple>() != nullptr || b.get<Tuple>() != nullptr;
  const bool is_elementwise =
      (is_numeric(a) && is_numeric(b)) || (has_tuple && (has_axes(a) || has_axes(b)));
  if (!is_elementwise && (symbol == "==" || symbol == "!=")) {
    if (has_tuple && (is_numeric(a) || is_numeric(b))) {
      remark(
          "as in Python, a tuple or list never equals a number; to compare each item, make it a "
          "tensor with array(x)");
    }
    return symbol == "==" ? equal(a, b) : !equal(a, b);
  }
  if (symbol == "+" && a.get<Tuple>() && b.get<Tuple>()) {
    Objects items = a.get<Tuple>()->items();
    items.insert(items.end(), b.get<Tuple>()->items().begin(), b.get<Tuple>()->items().end());
    return Tuple(std::move(items), a.get<Tuple>()->is_list());
  }
  if (has_tuple && !is_elementwise) {
    fail(
        fmt::format("'{}' does not apply between {} and {}; for arithmetic make the list a tensor "
                    "with array(x){}",
                    symbol, describe(a), describe(b),
                    symbol == "*" ? ", and to repeat a value use full(n, value)" : ""));
  }
  return keeping_digits({a, b}, [&](const Objects& given) {
    const Tensor left = operand(given[0]);
    return std::ranges::find(kOperators, symbol, &Operator::symbol)->apply(left, operand(given[1]));
  });
}

Object apply_in_place(std::string_view symbol, const Object& target, const Object& value) {
  Object result = apply_operator(symbol, target, value);
  if (!is_numeric(target) || !is_numeric(result)) return result;
  Tensor updated = operand(target);
  update(updated, operand(result));
  return updated;
}

Object subscript(const Object& x, const Object& index) {
  if (const auto* tuple = x.get<Tuple>()) return tuple_item(*tuple, index);
  if (const auto* dict = x.get<Dict>()) return dict_item(*dict, index);
  if (const auto* function = x.get<Function>()) {
    fail(fmt::format("'{0}' is a function; call it with round brackets, as in {0}(x)",
                     function->name));
  }
  return keeping_digits({x}, [&](const Objects& given) {
    const auto tensor = as<Tensor>({given[0], "what is indexed"});
    return tensor[tensor_index(index)];
  });
}

void assign_subscript(const Object& x, const Object& index, const Object& value) {
  if (x.get<Tuple>()) fail("a tuple or list cannot be changed; make it a tensor with array(x)");
  if (x.get<Dict>()) fail(R"(a dict cannot be changed; write it whole, as in {"a": a, "b": b})");
  const auto tensor = as<Tensor>({x, "what is assigned to"});
  const std::vector<Index> place = tensor_index(index);
  tensor.set(place, as<Tensor>({value, "the assigned value"}));
}

Objects unpack(const Object& x) {
  if (const auto* tuple = x.get<Tuple>()) return tuple->items();
  const Tensor* tensor = x.get<Tensor>();
  const std::optional<Scalar> count = has_axes(x) ? constant_of(tensor->shape()[0]) : std::nullopt;
  if (!count || count->bits > kMaxUnpacked) {
    Given{x, "what is unpacked or iterated over"}.refuse(
        "a tuple, or a tensor with a small literal first extent (index an argument instead, as in "
        "x[0])");
  }
  Objects rows;
  for (std::uint64_t k = 0; k < count->bits; ++k) rows.push_back(subscript(x, Tensor(k)));
  return rows;
}

}  // namespace catenc::front
