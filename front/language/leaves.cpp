#include "front/language/leaves.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "front/builtins/composites.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"

namespace catenc::front::language {
namespace {

using Otherwise = Maybe::Otherwise;

bool same_key(const Object& a, const Object& b) {
  const Tensor* number = a.get<Tensor>();
  if (number && b.get<Tensor>()) return value_of(*number).id == value_of(*b.get<Tensor>()).id;
  return same_structure(a, b) && std::ranges::equal(children(a), children(b), same_key);
}

// Something of that structure, for a path on which it is never read.
Object blank_like(const Object& model) {
  Tensors leaves;
  append_leaves(model, leaves);
  for (Tensor& leaf : leaves) {
    const auto is_fixed = [](Value extent) { return extent.graph->free(extent.id).empty(); };
    const bool keeps_shape = leaf.ndim() > 0 && std::ranges::all_of(shape_of(leaf), is_fixed);
    leaf =
        keeps_shape ? make_tensor(constant(leaf.dtype(), 0), shape_of(leaf), is_weak(leaf)) : false;
  }
  std::span<const Tensor> rest = leaves;
  return with_leaves(model, rest);
}

bool may_lack(const Object& x, Otherwise otherwise) {
  const Maybe* maybe = x.get<Maybe>();
  return maybe ? maybe->otherwise == otherwise : otherwise == Otherwise::None && x.get<None>();
}

Maybe as_maybe(const Object& x, Otherwise otherwise) {
  if (!may_lack(x, otherwise)) return {Tuple({x}), true, otherwise};
  return x.get<Maybe>() ? *x.get<Maybe>() : Maybe{Tuple({}), false, otherwise};
}

std::pair<Object, Object> aligned_maybes(Maybe a, Maybe b, bool widens) {
  const auto drop_wrong_guess = [](Maybe& x, const Maybe& other) {
    if (x.is_guess && !other.held.items().empty() && !other.held.items()[0].get<Tensor>())
      x.held = Tuple({});
  };
  drop_wrong_guess(a, b);
  drop_wrong_guess(b, a);
  const Objects& first = a.held.items();
  const Objects& second = b.held.items();
  if (first.empty() && second.empty()) return {a, b};
  const auto [x, y] = aligned(first.empty() ? blank_like(second[0]) : first[0],
                              second.empty() ? blank_like(first[0]) : second[0], widens);
  const bool is_guess = a.is_guess && b.is_guess;
  return {Maybe{Tuple({x}), a.is_held, a.otherwise, is_guess},
          Maybe{Tuple({y}), b.is_held, b.otherwise, is_guess}};
}

// A weak number needs nothing, since it takes the type and shape of what it meets.
Tensor widened_for(Tensor x, const Tensor& other) {
  if (is_number(x)) return x;
  const DType type = promote(type_of(x), type_of(other)).dtype;
  if (!is_weak(x) && x.dtype() != type) x = convert(x, {type});
  return x.ndim() == 0 && other.ndim() > 0 ? copy(broadcast_to(x, other.shape())) : x;
}

}  // namespace

bool same_structure(const Object& a, const Object& b) {
  if (a.index() != b.index()) return false;
  if (const auto* type = a.get<DType>()) return *type == *b.get<DType>();
  if (const auto* text = a.get<std::string>()) return *text == *b.get<std::string>();
  // A function's name points into the text of its definition, so equal addresses mean one function.
  if (const auto* f = a.get<Function>()) return f->name.data() == b.get<Function>()->name.data();
  if (const auto* library = a.get<Library>())
    return library->path == b.get<Library>()->path && library->stream == b.get<Library>()->stream;
  if (const auto* items = a.get<Iterable>()) return is_same(items->count, b.get<Iterable>()->count);
  if (const auto* list = a.get<List>()) {
    return list->is_length_a_size == b.get<List>()->is_length_a_size &&
           list->is_growing == b.get<List>()->is_growing && list->form == b.get<List>()->form;
  }
  if (const auto* masked = a.get<Masked>()) {
    return masked->axis == b.get<Masked>()->axis &&
           masked->holds_positions == b.get<Masked>()->holds_positions;
  }
  if (is_complex(a) != is_complex(b)) return false;
  if (a.get<Maybe>() && a.get<Maybe>()->otherwise != b.get<Maybe>()->otherwise) return false;
  if (a.get<Dict>() && !same_key(a.get<Dict>()->keys, b.get<Dict>()->keys)) return false;
  return std::ranges::equal(children(a), children(b), same_structure);
}

Object unset() { return Maybe{Tuple({}), false, Otherwise::Unset}; }

std::pair<Object, Object> aligned(const Object& a, const Object& b, bool widens) {
  if (a.get<None>() && b.get<None>()) return {a, b};
  for (const Otherwise otherwise : {Otherwise::Unset, Otherwise::None}) {
    if (may_lack(a, otherwise) || may_lack(b, otherwise))
      return aligned_maybes(as_maybe(a, otherwise), as_maybe(b, otherwise), widens);
  }
  if ((is_complex(a) && b.get<Tensor>()) || (a.get<Tensor>() && is_complex(b)))
    return aligned(as_complex(a), as_complex(b), widens);
  const auto is_string = [](const Object& x) { return holds_strings(x) && !is_sequence(x); };
  if (is_string(a) && is_string(b) && !same_structure(a, b))
    return {strings_of(hashes_of(a)), strings_of(hashes_of(b))};
  const auto is_growing = [](const Object& x) {
    return x.get<List>() && x.get<List>()->is_growing;
  };
  if (!is_growing(a) && !is_growing(b) &&
      (a.get<List>() || b.get<List>() || children(a).size() != children(b).size())) {
    if (const auto lists = padded_alike(a, b))
      return {with_identity(lists->first, *identity_of(a)),
              with_identity(lists->second, *identity_of(b))};
  }
  if (a.index() != b.index() || children(a).size() != children(b).size()) return {a, b};
  if (const Tensor* x = a.get<Tensor>(); x && widens)
    return {widened_for(*x, *b.get<Tensor>()), widened_for(*b.get<Tensor>(), *x)};
  if (a.get<List>()) {
    std::pair lists(*a.get<List>(), *b.get<List>());
    lists.first.is_length_a_size = lists.second.is_length_a_size &= lists.first.is_length_a_size;
    lists.first.rows = widened_for(lists.first.rows, lists.second.rows);
    lists.second.rows = widened_for(lists.second.rows, lists.first.rows);
    return lists;
  }
  Objects first;
  Objects second;
  for (std::size_t k = 0; k < children(a).size(); ++k) {
    auto [x, y] = aligned(children(a)[k], children(b)[k], widens);
    first.push_back(std::move(x));
    second.push_back(std::move(y));
  }
  return {with_children(a, std::move(first)), with_children(b, std::move(second))};
}

Object renamed(const Object& a, const Object& b, Heap& heap, Identity kept) {
  const auto inner = [](const Object& x) {
    return children(x).empty() ? Object(None{}) : children(x)[0];
  };
  if (b.get<Maybe>() && !a.get<Maybe>()) return renamed(a, inner(b), heap, kept);
  if (a.get<Maybe>() && !b.get<Maybe>() && !children(a).empty())
    return with_children(a, {renamed(inner(a), b, heap, kept)});
  Objects items(children(a).begin(), children(a).end());
  for (std::size_t k = 0; k < std::min(items.size(), children(b).size()); ++k)
    items[k] = renamed(items[k], children(b)[k], heap, kept);
  Object result = with_children(a, std::move(items));
  const std::optional<Identity> own = identity_of(a);
  const std::optional<Identity> other = identity_of(b);
  if (!own || !other || own == other || *own >= kept) return result;
  return with_identity(std::move(result), heap.either(*own, *other));
}

Objects merged(const Tensor& condition, const std::vector<Sides>& values, Merging merging) {
  Tensors true_leaves;
  Tensors false_leaves;
  Names names;
  Objects models;
  for (const Sides& value : values) {
    const auto [if_true, if_false] = aligned(value.if_true, value.if_false, merging.widens);
    if (!same_structure(if_true, if_false)) {
      const auto shown = [](const Object& x) {
        return describe(x.get<Maybe>() ? children(x)[0] : x);
      };
      fail(
          fmt::format("'{}' is {} on one side of this 'if' and {} on the other; the condition is "
                      "known only at run time, so only numbers and tensors may differ",
                      value.name, shown(if_true), shown(if_false)));
    }
    append_leaves(if_true, true_leaves);
    append_leaves(if_false, false_leaves);
    names.resize(true_leaves.size(), std::string(value.name));
    models.push_back(
        renamed(if_true, if_false, merging.heap, std::numeric_limits<Identity>::max()));
  }
  const Tensors leaves = merge(condition, true_leaves, false_leaves, names);
  std::span<const Tensor> rest = leaves;
  for (Object& model : models) model = with_leaves(model, rest);
  return models;
}

}  // namespace catenc::front::language
