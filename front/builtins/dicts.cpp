#include "front/builtins/dicts.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/operators.h"
#include "front/builtins/sequences.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"

namespace catenc::front {
namespace {

// Each change compares its key with all the others, and copies the values.
constexpr std::size_t kMaxChangedKeys = 1024;

constexpr std::string_view kKeyFromData =
    "this dict has no such key, and cannot gain one that depends on data or on the step of a long "
    "loop; use an array, or count with np.bincount(x, minlength=n)";

void require_changeable(std::size_t keys) {
  if (keys <= kMaxChangedKeys) return;
  fail(fmt::format("a dict that is built or changed key by key may have {} keys; use an array",
                   kMaxChangedKeys));
}

std::optional<Scalar> constant_integer(const Object& x) {
  const Tensor* number = x.get<Tensor>();
  if (!number || number->ndim() > 0 || !aasm::is_integer(number->dtype())) return std::nullopt;
  return constant_of(*number);
}

[[noreturn]] void refuse_key(const Dict& dict) {
  std::string keys;
  for (const Object& key : dict.keys.items()) {
    const auto* text = key.get<std::string>();
    keys += text ? fmt::format(" \"{}\"", *text) : " " + describe(key);
  }
  fail("this dict has no such key; its keys are" + keys);
}

Tensor checked_place(const Dict& dict, const Object& key) {
  Tensor place = place_of_key(dict, key);
  if (is_true(value_of(place) < 0)) refuse_key(dict);
  require(place >= 0, std::string(kKeyFromData));
  return place;
}

bool is_method(const Object& key) { return std::get<std::string>(key).ends_with(')'); }

}  // namespace

Tensor place_of_key(const Dict& dict, const Object& key) {
  Tensor place = -1;
  const Objects& keys = dict.keys.items();
  const std::optional<Scalar> whole = constant_integer(key);
  for (std::size_t k = 0; k < keys.size(); ++k) {
    // This is far quicker than tracing the comparison.
    const std::optional<Scalar> other = whole ? constant_integer(keys[k]) : std::nullopt;
    if (whole && other && other->type == whole->type && other->bits != whole->bits) continue;
    const Tensor* number = key.get<Tensor>();
    const bool is_identical = number && keys[k].get<Tensor>() &&
                              value_of(*number).id == value_of(*keys[k].get<Tensor>()).id;
    const Tensor matches = is_identical ? Tensor(true) : equal(keys[k], key);
    if (is_true(value_of(matches))) return k;
    if (!is_false(value_of(matches))) place = where(matches, k, place);
  }
  return place;
}

Object chosen_value(const Objects& values, const Tensor& place) {
  const Dict* first = values[0].get<Dict>();
  if (!first) return iterable_of(Tuple(values)).item(place);
  const Objects& keys = first->keys.items();
  Objects chosen = first->values.items();
  for (std::size_t k = 0; k < keys.size(); ++k) {
    if (!first->class_name.empty() && is_method(keys[k])) continue;
    Objects column;
    for (const Object& value : values) {
      const Dict* each = value.get<Dict>();
      if (!each || each->class_name != first->class_name || children(value).size() != keys.size())
        fail("the run can choose among dicts or objects only if they have the same keys");
      column.push_back(dict_item({each->keys, each->values}, keys[k]));
    }
    chosen[k] = chosen_value(column, place);
  }
  return with_identity(with_children(*first, std::move(chosen)), kBorrowed);
}

Object dict_item(const Dict& dict, const Object& key) {
  if (!dict.class_name.empty()) return item_of(fields_of(dict).values, key);
  const Tensor place = checked_place(dict, key);
  return constant_of(place) ? item_of(dict.values, place)
                            : chosen_value(dict.values.items(), place);
}

// A key that follows from the parameters is taken to be new, unless it is seen not to be.
Dict with_dict_item(Dict dict, const Object& key, const Object& value) {
  require_changeable(dict.keys.items().size());
  const Tensor place = place_of_key(dict, key);
  Tensors numbers;
  append_leaves(key, numbers);
  const bool is_settled = std::ranges::all_of(numbers, [](const Tensor& number) {
    const Value x = value_of(number);
    return aasm::known_before_launch(x) && x.graph->free(x.id).empty();
  });
  if (!is_settled && is_true(value_of(place) < 0)) fail(std::string(kKeyFromData));
  if (!is_settled || is_true(value_of(place) >= 0)) {
    dict.values = with_tuple_item(dict.values, checked_place(dict, key), value);
    return dict;
  }
  require(place < 0, "two keys of this dict are equal; use a list of pairs");
  Objects keys = dict.keys.items();
  Objects values = dict.values.items();
  keys.push_back(key);
  values.push_back(value);
  require_changeable(keys.size());
  return {Tuple(std::move(keys)), dict.values.with(std::move(values))};
}

Dict fields_of(const Dict& object) {
  Objects keys;
  Objects values;
  for (std::size_t k = 0; k < object.keys.items().size(); ++k) {
    if (is_method(object.keys.items()[k])) continue;
    keys.push_back(object.keys.items()[k]);
    values.push_back(object.values.items()[k]);
  }
  return {Tuple(std::move(keys)), Tuple(std::move(values)), object.class_name};
}

}  // namespace catenc::front
