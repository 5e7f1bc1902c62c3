// The rows of the table for control flow.
#include <catenc/vmap.h>

#include <algorithm>
#include <utility>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/operators.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/trace/broadcast.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

// What an element takes or gives, with nothing in it whose tensors cannot each gain an axis.
Object stackable(const Object& given) {
  const Object x = certain(given, kTheResult);
  if (x.get<List>() || x.get<Masked>() || x.get<Iterable>()) {
    const Object rows = array_like(x);
    return rows.get<Masked>() ? as<Tensor>({rows, "what vmap's function takes or gives"}) : rows;
  }
  const Object copy = each_part(x, stackable);
  return identity_of(x) ? with_identity(copy, new_identity()) : copy;
}

// A list is an array to run over. A tuple or a dict holds several arguments.
Object call_for_each_element(const Function& function, const std::optional<Tensor>& size,
                             Actuals actuals) {
  Tensors arguments;
  for (Objects* objects : {&actuals.positional, &actuals.named}) {
    for (Object& object : *objects) {
      if (const auto* list = object.get<Tuple>(); list != nullptr && list->is_list())
        object = holds_strings(object)
                     ? array_like(object)
                     : array_of({object, "an argument of vmap's function"}, std::nullopt);
      object = stackable(object);
      append_leaves(object, arguments);
    }
  }
  Object model;
  const auto body = [&](const Tensors& own) {
    Actuals given = actuals;
    std::span<const Tensor> rest = own;
    for (Objects* objects : {&given.positional, &given.named}) {
      for (Object& object : *objects) object = with_leaves(object, rest);
    }
    model = stackable(function.call(given));
    Tensors results;
    append_leaves(model, results);
    return results;
  };
  const Tensors stacked = vmap(body, size, arguments);
  std::span<const Tensor> rest = stacked;
  return with_leaves(model, rest);
}

Object for_each_element(Given f, const std::optional<Tensor>& size) {
  const auto* function = f.object.get<Function>();
  if (function == nullptr) f.refuse("a function");
  return Function{function->name,
                  [function = *function, size](const Actuals& actuals) {
                    return call_for_each_element(function, size, actuals);
                  },
                  count_wrappers(f.object)};
}

const Function& function_in(const Given& f) {
  if (!f.object.get<Function>()) f.refuse("a function");
  return *f.object.get<Function>();
}

// Stacked results, with their first axis in that shape.
Object unflattened(const Object& stacked, const Shape& shape) {
  const Tensor* x = stacked.get<Tensor>();
  if (!x) return each_part(stacked, [&](const Object& part) { return unflattened(part, shape); });
  Shape whole = x->shape();
  whole.erase(whole.begin());
  whole.insert(whole.begin(), shape.begin(), shape.end());
  return reshape(*x, whole);
}

Object vectorized(const Given& pyfunc, const Given& /*otypes*/) {
  const Function& function = function_in(pyfunc);
  const auto call = [function](Actuals given) {
    Tensor any_shape = false;
    for (Objects* objects : {&given.positional, &given.named}) {
      for (const Object& x : *objects)
        any_shape = any_shape & (as<Tensor>({x, "an argument"}) == 0);
    }
    const Shape shape = any_shape.shape();
    for (Objects* objects : {&given.positional, &given.named}) {
      for (Object& x : *objects)
        x = reshape(broadcast_to(as<Tensor>({x, "an argument"}), shape), any_shape.size());
    }
    return unflattened(call_for_each_element(function, any_shape.size(), given), shape);
  };
  return Function{function.name, call, count_wrappers(pyfunc.object)};
}

Tensor along_axis(const Given& func1d, int axis, Tensor arr) {
  const Tensor place = axis_number(axis, shape_of(arr).size());
  const auto rows = std::get<Tensor>(call_builtin("np.moveaxis", {arr, place, Tensor(-1)}));
  Shape others = rows.shape();
  others.pop_back();
  Tensor count = 1;
  for (const Tensor& extent : others) count = count * extent;
  const Object stacked = call_for_each_element(function_in(func1d), count,
                                               {{reshape(rows, {count, rows.shape().back()})}});
  const auto results = as<Tensor>(func1d.item(unflattened(stacked, others)));
  if (results.ndim() > arr.ndim()) func1d.refuse("a function that gives a number or a vector");
  return results.ndim() < arr.ndim()
             ? results
             : std::get<Tensor>(call_builtin("np.moveaxis", {results, Tensor(-1), place}));
}

Object mapped(const Given& f, const Given& iterable, const Given& second) {
  Objects all{iterable.object};
  if (!second.object.get<None>()) all.push_back(second.object);
  const Function& function = function_in(f);
  const Object items = call_builtin("python.zip", {Tuple(all)});
  if (items.get<Tuple>()) {
    Objects results;
    for (const Object& each : children(items)) results.push_back(function.call({unpack(each)}));
    return Tuple(std::move(results), true);
  }
  const auto& rows = std::get<Iterable>(items);
  const Function at_place{
      function.name, [&](const Actuals& place) {
        return function.call({unpack(rows.item(std::get<Tensor>(place.positional[0])))});
      }};
  if (rows.most) iterable.refuse("of a fixed length; write a comprehension");
  const Tensor places = arange(rows.count);
  const Object stacked = call_for_each_element(at_place, std::nullopt, {{places}});
  if (!stacked.get<Tuple>()) return as_list(stacked);
  const auto columns = as<Tensors>({stacked, "what map's function gives"});
  List list = list_of(stack(columns, 1));
  list.form.depth = 1;
  for (const Tensor& column : list.rows.ndim() == 2 ? columns : Tensors())
    list.form.fields.push_back(column.dtype());
  return list;
}

}  // namespace

std::vector<BuiltinGroup> control_builtins() {
  return {
      {"Control flow",
       {
           {"vmap(f, size=None)", for_each_element,
            "A function that runs `f` for each element along the first axis of its array "
            "arguments, or `size` times, and stacks the results."},
       }},
      {"NumPy's other functions",
       {
           {"np.vectorize(pyfunc, otypes=None)", vectorized,
            "`vmap` over the broadcast elements of the arguments."},
           {"np.apply_along_axis(func1d, axis, arr)", along_axis,
            "`vmap` over the vectors along an axis."},
       }},
      {"Python's own",
       {{"python.map(function, iterable, second=None)", mapped,
         "A list of the results: by `vmap`, unless the items are of a tuple or a short list."}}}};
}

}  // namespace catenc::front
