// The rows of the table for Python's own functions, and for the methods of lists, dicts and strings
// that change nothing.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/dicts.h"
#include "front/builtins/masks.h"
#include "front/builtins/operators.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc::front {
namespace {

const Objects& variadic(const Given& given) { return given.object.get<Tuple>()->items(); }

bool has_own_items(const Object& x) { return x.get<Tuple>() || x.get<Dict>(); }

Tensor one_number(const Given& x) {
  const auto number = as<Tensor>(x);
  if (!std::ranges::all_of(shape_of(number), is_unit)) x.refuse("one number");
  return number.ndim() == 0 ? number : reshape(number, {});
}

Tensor weak_number(const Tensor& x, DType type) {
  return make_tensor(value_of(astype(x, type)), {}, true);
}

Tensor python_int(const Given& x) {
  const Tensor number = one_number(x);
  if (aasm::is_float(number.dtype()))
    require(abs(astype(number, DType::F64)) < 0x1p63, "cannot convert {} to an integer", {number});
  return weak_number(number, DType::I64);
}

Tensor python_float(const Given& x) {
  const auto* text = x.object.get<std::string>();
  if (!text) return weak_number(one_number(x), DType::F64);
  if (*text != "inf" && *text != "-inf" && *text != "nan")
    x.refuse("a number, 'inf', '-inf' or 'nan'");
  return std::stod(*text);
}

Tensor python_round(const Given& x, const Given& ndigits) {
  if (ndigits.object.get<None>()) return python_int(x.item(round(one_number(x))));
  return as<Tensor>(x.item(call_builtin("np.round", {x.object, ndigits.object})));
}

// NumPy's function along the first axis.
Object along_items(std::string_view function, const Given& x) {
  if (holds_sequences(x.object))
    x.refuse("a list of numbers or arrays, and not of lists or tuples");
  const Object rows = array_like(x.object);
  if (rows.get<Tensor>() && rows.get<Tensor>()->ndim() == 0)
    x.refuse("a list or a tensor with an axis");
  return call_builtin(function, {rows, Tensor(0)});
}

// Python's integers do not wrap, so a total that leaves 64 bits fails the call.
Object unwrapped_total(std::string_view function, const Given& x) {
  Object total = along_items(function, x);
  const Tensor* number = total.get<Tensor>();
  const Object rows = array_like(x.object);
  const Tensor* items = rows.get<Masked>() ? &rows.get<Masked>()->values : rows.get<Tensor>();
  if (number && is_sequence(x.object) && aasm::is_integer(items->dtype())) {
    const auto size =
        std::get<Tensor>(along_items(function, x.item(call_builtin("astype", {rows, DType::F64}))));
    require(abs(size) < 0x1p63,
            fmt::format("this {} is about {{}}, which does not fit in i64; make its items floats",
                        function),
            {size});
  }
  return total;
}

Object python_sum(const Given& x, const Given& start) {
  if (!has_own_items(x.object)) return apply_operator("+", start.object, unwrapped_total("sum", x));
  Object total = start.object;
  for (const Object& item : unpack(x.object)) total = apply_operator("+", total, item);
  return total;
}

// What `key` gives for each item, or the items themselves.
Tensor sort_keys(const Given& x, const Given& key) {
  const Object keys =
      key.object.get<None>() ? x.object : call_builtin("python.map", {key.object, x.object});
  const auto numbers = as<Tensor>(x.item(keys));
  if (numbers.ndim() != 1)
    x.refuse("a list of numbers, or have a `key` that gives one for each item");
  return numbers;
}

// Tuples and lists compare by their first items, then by their second, and so on.
Tensor place_of_extreme(const Objects& columns, Tensor is_best, std::string_view function) {
  for (const Object& column : columns) {
    const Object best = call_builtin(function, {Masked{std::get<Tensor>(column), is_best}});
    is_best = is_best & (std::get<Tensor>(column) == std::get<Tensor>(best));
  }
  return argmax(is_best);
}

Object extreme_row(const List& list, std::string_view function) {
  const Tensor is_item = arange(list.rows.shape()[0]) < list.length;
  return row_of(list, place_of_extreme(unpack(transpose(list.rows)), is_item, function));
}

// Whether both are numbers, or tuples that nest alike.
bool nest_alike(const Object& a, const Object& b) {
  if (const Tensor* x = a.get<Tensor>()) return x->ndim() == 0 && b.get<Tensor>();
  return a.get<Tuple>() && b.get<Tuple>() && !identity_of(a) &&
         std::ranges::equal(children(a), children(b), nest_alike);
}

// Tuples, even nested ones, compare as their numbers do in a row. Each number keeps its type.
std::optional<Object> extreme_tuple(const Object& all, std::string_view function) {
  const std::span<const Object> items = children(all);
  const auto is_alike = [&](const Object& item) { return nest_alike(item, items[0]); };
  if (items.empty() || !all.get<Tuple>() || !items[0].get<Tuple>() ||
      !std::ranges::all_of(items, is_alike))
    return std::nullopt;
  std::vector<Objects> fields;
  for (const Object& item : items) {
    Tensors numbers;
    append_leaves(item, numbers);
    fields.resize(numbers.size());
    for (std::size_t k = 0; k < numbers.size(); ++k) fields[k].emplace_back(numbers[k]);
  }
  Objects columns;
  for (const Objects& field : fields) columns.emplace_back(as<Tensor>({Tuple(field), function}));
  const Tensor place = place_of_extreme(columns, ones(Tensor(items.size()), DType::Bool), function);
  Tensors best;
  for (const Objects& field : fields)
    best.push_back(std::get<Tensor>(item_of(Tuple(field), place)));
  std::span<const Tensor> rest = best;
  return with_leaves(items[0], rest);
}

// As in Python, the first of equal items is kept, and so is a NaN that comes first.
template <bool IsMax>
Object python_extreme(const Given& args, const Given& key) {
  const Objects& given = variadic(args);
  const bool is_alone =
      given.size() == 1 && !(given[0].get<Tensor>() && given[0].get<Tensor>()->ndim() == 0);
  if (!key.object.get<None>()) {
    const Object& only = is_alone ? given[0] : args.object;
    const Object items = has_own_items(only) ? Tuple(unpack(only)) : only;
    const Tensor keys = sort_keys(args.item(items), key);
    return iterable_of(items).item(IsMax ? argmax(keys) : argmin(keys));
  }
  const Object all = !is_alone                  ? args.object
                     : given[0].get<Iterable>() ? new_list(given[0])
                                                : given[0];
  if (auto best = extreme_tuple(all, IsMax ? "np.max" : "np.min")) return std::move(*best);
  if (holds_sequences(all) && as_list(all).rows.ndim() == 2)
    return extreme_row(as_list(all), IsMax ? "np.max" : "np.min");
  if (!has_own_items(all)) return along_items(IsMax ? "np.max" : "np.min", args.item(all));
  std::optional<Tensor> best;
  for (const Object& item : unpack(all)) {
    const auto x = as<Tensor>(args.item(item));
    if (x.ndim() > 0) {
      fail(
          fmt::format("{0}(a, b) takes numbers; for each element write {0}imum(a, b), and along "
                      "an axis x.{0}(axis=0)",
                      args.function));
    }
    best = best ? where(IsMax ? hold(x) > hold(*best) : hold(x) < hold(*best), x, *best) : x;
  }
  if (!best) fail(fmt::format("{} needs at least one item", args.function));
  return *best;
}

Object python_sorted(const Given& x, const Given& key, bool reverse) {
  if (is_selection(x.object) && key.object.get<None>() && !reverse)
    return new_list(call_builtin("sort", {array_like(x.object)}));
  const JumpName named("sorted");
  Tensor keys = sort_keys(x, key);
  if (key.object.get<None>()) keys = hold(keys);
  // Equal items keep their order, in reverse too.
  const Tensor order = reverse ? keys.size() - 1 - flip(argsort(flip(keys))) : argsort(keys);
  List list = as_list(new_list(x.object));
  list.rows = list.rows[order];
  return new_list(list);
}

Object python_range(Tensor start, const std::optional<Tensor>& stop, Tensor step) {
  return stop ? range_of(start, *stop, step) : range_of(0, start, step);
}

Object python_reversed(const Given& x) {
  if (has_own_items(x.object)) {
    Objects items = unpack(x.object);
    std::ranges::reverse(items);
    return Tuple(std::move(items));
  }
  const Iterable items = iterable_of(x.object);
  if (items.range) {
    const auto& [start, stop, step] = *items.range;
    return range_of(start + (items.count - 1) * step, start - step, -step);
  }
  return Iterable{items.count,
                  [items](const Tensor& k) { return items.item(items.count - 1 - k); },
                  {},
                  items.most,
                  count_wrappers(x.object)};
}

Object python_enumerate(const Given& x, Tensor start) {
  if (!has_own_items(x.object)) {
    const Iterable items = iterable_of(x.object);
    return Iterable{items.count,
                    [=](const Tensor& k) { return Tuple({start + k, items.item(k)}); },
                    {},
                    items.most,
                    count_wrappers(x.object)};
  }
  Objects pairs;
  for (const Object& item : unpack(x.object))
    pairs.emplace_back(Tuple({start + pairs.size(), item}));
  return Tuple(std::move(pairs));
}

Object python_zip(const Given& given) {
  std::vector<Iterable> all;
  std::optional<std::size_t> shortest;  // of the tuples
  for (const Object& each : variadic(given)) {
    all.push_back(iterable_of(each.get<Dict>() ? Tuple(unpack(each)) : each));
    if (has_own_items(each))
      shortest = std::min(shortest.value_or(kMaxItems), children(each).size());
  }
  if (all.empty()) return Tuple({});
  Tensor count = all[0].count;
  std::optional<Tensor> most;
  for (const Iterable& each : all) {
    if (!is_same(count, each.count)) count = minimum(count, each.count);
    if (each.most) most = each.most;
  }
  const auto item = [all](const Tensor& k) {
    Objects items;
    for (const Iterable& each : all) items.push_back(each.item(k));
    return Tuple(std::move(items));
  };
  if (!shortest) return Iterable{count, item, {}, most, count_wrappers(given.object)};
  require(count == *shortest, "zip takes no array that is shorter than a list beside it");
  Objects rows;
  for (std::size_t k = 0; k < *shortest; ++k) rows.emplace_back(item(k));
  return Tuple(std::move(rows));
}

Object checked_zip(const Given& given, bool strict) {
  const Objects& all = variadic(given);
  const auto length = [&](const Object& x) {
    return as<Tensor>(given.item(call_builtin("len", {x})));
  };
  for (std::size_t k = 1; strict && k < all.size(); ++k) {
    require(length(all[k]) == length(all[0]), "zip is strict, but was given {} items and {}",
            {length(all[0]), length(all[k])});
  }
  return python_zip(given);
}

Object python_dict(const Given& x) {
  Dict dict{Tuple({}), Tuple({})};
  const Dict* other = x.object.get<Dict>();
  if (other) return Dict{other->keys, Tuple(other->values.items())};
  for (const Object& item : x.object.get<None>() ? Objects() : unpack(x.object)) {
    const Objects pair = unpack(item, 2);
    if (pair.size() != 2) x.refuse("a list of pairs");
    dict = with_dict_item(std::move(dict), pair[0], pair[1]);
  }
  return dict;
}

Object of_truths(std::string_view reduction, const Given& x) {
  const List* list = x.object.get<List>();
  if (list ? list->rows.ndim() > 1 : x.object.get<Tuple>() && holds_sequences(x.object))
    x.refuse("a list of numbers or bools");
  return call_builtin(reduction, {x.object});
}

Object python_set(const Given& x) {
  if (x.object.get<None>()) fail("a set cannot grow; mark what you have seen in an array of bools");
  return holds_strings(x.object) ? strings_of(python_set(x.item(hashes_of(x.object))))
                                 : call_builtin("np.unique", {x.object});
}

Object python_tuple(const Given& x) {
  Object list = new_list(x.object);
  return list.get<Tuple>() ? Tuple(unpack(list)) : list;
}

Object python_print(const Given& /*values*/) {
  remark("compiled code prints nothing, and does not compute what this would; return the values");
  return None{};
}

const Dict& the_dict(const Given& x) { return std::get<Dict>(x.object); }

Object dict_items(const Given& x) {
  return python_zip(x.item(Tuple({the_dict(x).keys, the_dict(x).values})));
}

Object dict_get(const Given& x, const Given& key, const Given& otherwise) {
  const Tensor place = place_of_key(the_dict(x), key.object);
  if (is_true(value_of(place) < 0)) return otherwise.object;
  const Object item = item_of(the_dict(x).values, maximum(place, 0));
  return constant_of(place) ? item : call_builtin("where", {place >= 0, item, otherwise.object});
}

Object list_count(const Given& x, const Given& value) {
  if (!x.object.get<Tuple>())
    return call_builtin("sum", {apply_operator("==", array_like(x.object), value.object)});
  Tensor count = 0;
  for (const Object& item : children(x.object)) count = count + equal(item, value.object);
  return count;
}

Tensor list_index(const Given& x, const Given& value) {
  const auto matches = as<Tensor>(x.item(apply_operator("==", array_like(x.object), value.object)));
  check(any(matches), "this is not in the list");
  return weak_number(argmax(matches), DType::I64);
}

Object python_complex(const Given& real, const Given& imag) {
  return apply_operator("+", real.object,
                        apply_operator("*", imag.object, make_complex(Tensor(0.0), Tensor(1.0))));
}

Tensor python_isinstance(const Given& x, const Given& kinds) {
  const Tensor* tensor = x.object.get<Tensor>();
  const bool is_scalar = tensor != nullptr && tensor->ndim() == 0;
  const bool is_real = is_scalar && aasm::is_float(tensor->dtype());
  for (const Object& kind :
       kinds.object.get<Tuple>() ? unpack(kinds.object) : Objects{kinds.object}) {
    const std::string_view name = kind.get<Function>() ? kind.get<Function>()->name : "";
    const std::pair<std::string_view, bool> answers[] = {
        {"python.int", is_scalar && !is_real},
        {"python.float", is_real},
        {"python.list", identity_of(x.object) && !x.object.get<Dict>()},
        {"python.tuple", x.object.get<Tuple>() && !identity_of(x.object)},
        {"np.ndarray", tensor != nullptr && !is_scalar}};
    const auto* found = std::ranges::find(answers, name, &std::pair<std::string_view, bool>::first);
    if (found == std::end(answers))
      kinds.item(kind).refuse("int, float, list, tuple or np.ndarray");
    if (found->second) return true;
  }
  return false;
}

template <int (*Change)(int)>
Object in_case(std::string text) {
  for (char& c : text) c = static_cast<char>(Change(static_cast<unsigned char>(c)));
  return text;
}

// clang-format off
std::vector<Builtin> python_functions() {
  return {
    {"python.int(x)", python_int, "A weak integer, cut towards zero."},
    {"python.float(x)", python_float, "A weak float."},
    {"python.round(number, ndigits=None)", python_round, "A weak integer, or with `ndigits` as `np.round`."},
    {"python.complex(real=0.0, imag=0.0)", python_complex, "real + imag * 1j."},
    {"python.isinstance(obj, classinfo)", python_isinstance, "For int, float, list, tuple and np.ndarray."},
    {"python.pow(base, exp)", catenc::pow, "base ** exp."},
    {"python.divmod(a, b)", +[](Tensor a, Tensor b) { return Tensors{floor_divide(a, b), a % b}; }, "(a // b, a % b)."},
    {"python.sum(iterable, start=0)", python_sum, "The sum of the items, and so along the first axis."},
    {"math.prod(iterable)", +[](const Given& x) { return unwrapped_total("prod", x); }, "The product of the items."},
    {"python.min(*args, key=None)", python_extreme<false>, "The least of several numbers, or of one list's items."},
    {"python.max(*args, key=None)", python_extreme<true>, "The greatest, likewise."},
    {"python.sorted(iterable, *, key=None, reverse=False)", python_sorted, "A list in the order of the numbers, or of their keys."},
    {"python.list(iterable=())", +[](const Given& x) { return shallow_copy(x.object); }, "A new list."},
    {"python.tuple(iterable=())", python_tuple, "A new tuple."},
    {"python.dict(mapping=None)", python_dict, "A new dict, also from keywords."},
    {"python.set(iterable=None)", python_set, "As `np.unique`, for `len` and `in`."},
    {"python.range(start, stop=None, step=1)", python_range, "Integers, for a loop or a list."},
    {"python.reversed(iterable)", python_reversed, "The items from the last."},
    {"python.enumerate(iterable, start=0)", python_enumerate, "Each item's number, and the item."},
    {"python.zip(*iterables, strict=False)", checked_zip, "An item of each at a time."},
    {"python.print(*values)", python_print, "Nothing, with a remark."},
    {"python.len", "len"}, {"python.abs", "abs"},
    {"python.any(iterable)", +[](const Given& x) { return of_truths("any", x); }, "Whether an item is true."},
    {"python.all(iterable)", +[](const Given& x) { return of_truths("all", x); }, "Whether every item is."},
    {"list.copy(x)", +[](const Given& x) { return shallow_copy(x.object); }, "A new list."},
    {"list.count(x, value)", list_count, "How many items equal the value."},
    {"list.index(x, value)", list_index, "The place of the first that does."},
    {"dict.keys(x)", +[](const Given& x) { return Object(the_dict(x).keys); }, "A tuple of the keys."},
    {"dict.values(x)", +[](const Given& x) { return Object(Tuple(the_dict(x).values.items())); }, "A tuple of the values."},
    {"dict.items(x)", dict_items, "A tuple of pairs."},
    {"dict.get(x, key, default=None)", dict_get, "x[key], or the default if there is none."},
    {"dict.copy(x)", python_dict, "A new dict."},
    {"str.lower(x)", in_case<std::tolower>, "With ASCII's letters small."},
    {"str.upper(x)", in_case<std::toupper>, "With them as capitals."},
  };
}
// clang-format on

}  // namespace

std::vector<BuiltinGroup> python_builtins() { return {{"Python's own", python_functions()}}; }

}  // namespace catenc::front
