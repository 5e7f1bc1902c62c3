// NumPy's other functions that make, rearrange and edit arrays.
#include <catenc/arrange.h>
#include <catenc/functions.h>
#include <fmt/format.h>

#include <array>

#include "front/builtins/array_builtins.h"
#include "front/builtins/operators.h"
#include "front/operations/arranging.h"
#include "front/operations/edges.h"
#include "front/operations/matrices.h"
#include "front/operations/selection.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc::front {
namespace {

using std::optional;

// A tensor, flattened if there is no axis, and that axis at another length.
class Resized {
 public:
  Resized(const Tensor& x, optional<int> axis)
      : x_(axis ? x : reshape(x, x.size())),
        shape_(shape_of(x_)),
        number_(axis_number(axis.value_or(0), shape_.size())) {}

  [[nodiscard]] const Values& shape() const { return shape_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] Value old_extent() const { return shape_of(x_)[number_]; }

  // Gives the index along the new axis.
  Value resize(Value extent) {
    shape_[number_] = as_extent(extent);
    require_size(shape_);
    return aasm::indices(shape_)[number_];
  }

  // Over indices(shape()), the elements of the tensor, or of one like it, at a place on the axis.
  [[nodiscard]] Value at(Value place) const { return at(x_, place); }
  [[nodiscard]] Value at(const Tensor& from, Value place) const {
    Values source = aasm::indices(shape_);
    source[number_] = clamped(place, shape_of(from)[number_]);
    return element_at(value_of(from), shape_of(from), source);
  }

  [[nodiscard]] Tensor result(Value value) const { return make_tensor(value, shape_, is_weak(x_)); }

 private:
  Tensor x_;
  Values shape_;
  std::size_t number_;
};

Tensor one_position(const Given& position) {
  const Tensor* x = position.object.get<Tensor>();
  if (!x || x->ndim() > 0) position.refuse("one position");
  return *x;
}

// NumPy makes an array of a Python integer first, so it widens a narrower one.
Tensor appended_to(Tensor x, Tensor values, optional<int> axis) {
  if (values.dtype() == DType::I64) values = astype(values, DType::I64);
  return concatenate({x, values}, axis);
}

Tensor inserted(const Given& array, const Given& position, Tensor values, optional<int> axis) {
  const Tensor x = array_or_same(array);
  Resized longer(x, axis);
  const Value extent = longer.old_extent();
  const Value given = whole_number(one_position(position), "the position of insert");
  require((given >= -extent) & (given <= extent), "cannot insert at {} in an axis of size {}",
          {given, extent});
  const Value place = select(given < 0, given + extent, given);

  const auto number = static_cast<int>(longer.number());
  const Tensor slices = move_axes(
      with_rank(astype(values, x.dtype()), static_cast<int>(longer.shape().size())), {0}, {number});
  Values block = longer.shape();
  const Value count = block[longer.number()] = shape_of(slices)[longer.number()];
  const Tensor added = make_tensor(broadcast_value(slices, block), block);
  const Value i = longer.resize(extent + count);
  return longer.result(select((i >= place) & (i < place + count), longer.at(added, i - place),
                              longer.at(select(i < place, i, i - count))));
}

Tensor deleted(const Given& array, const Given& position, optional<int> axis) {
  Resized shorter(array_or_same(array), axis);
  const Value place =
      value_of(checked_indices(one_position(position), shorter.old_extent(), shorter.number()));
  const Value i = shorter.resize(shorter.old_extent() - 1);
  return shorter.result(shorter.at(select(i < place, i, i + 1)));
}

// What goes before and after one axis, from a number, a pair, or a pair for each axis.
std::array<Tensor, 2> pair_for(const Given& given, std::size_t axis, std::size_t rank) {
  const auto has_items = [](const Object& x) {
    return x.get<Tuple>() || (x.get<Tensor>() && x.get<Tensor>()->ndim() > 0);
  };
  const auto items_of = [&](const Object& x) { return has_items(x) ? unpack(x) : Objects{x}; };
  Objects items = items_of(given.object);
  if (!items.empty() && has_items(items[0])) {
    const bool fits = items.size() == 1 || items.size() == rank;
    items = fits ? items_of(items[items.size() == 1 ? 0 : axis]) : Objects{};
  }
  if (items.empty() || items.size() > 2 || has_items(items.front()) || has_items(items.back())) {
    given.refuse("a number, a pair (before, after), or a pair for each axis");
  }
  return {as<Tensor>(given.item(items.front())), as<Tensor>(given.item(items.back()))};
}

// The place within an axis that a place beyond it copies.
Value padding_source(const Given& mode, Value place, Value extent) {
  const auto name = as<std::string>(mode);
  const auto wrapped = [&](Value period) {
    const Value rest = place % max(period, 1);
    return select(rest < 0, rest + period, rest);
  };
  if (name == "edge") return max(place, 0);
  if (name == "wrap") return wrapped(extent);
  if (name == "reflect") return extent - 1 - abs(wrapped(2 * extent - 2) - (extent - 1));
  if (name != "symmetric") mode.refuse("'constant', 'edge', 'wrap', 'reflect' or 'symmetric'");
  return min(wrapped(2 * extent), 2 * extent - 1 - wrapped(2 * extent));
}

Tensor padded(const Given& array, const Given& widths, const Given& mode, const Given& constants) {
  Tensor x = copy(array_or_same(array));
  const std::size_t rank = shape_of(x).size();
  for (std::size_t k = 0; k < rank; ++k) {
    const auto [before, after] = pair_for(widths, k, rank);
    const Value start = extents_of(before)[0];
    const Value added = simplified(start + extents_of(after)[0]);
    Resized wider(x, static_cast<int>(k));
    const Value extent = wider.old_extent();
    const Value place = wider.resize(extent + added) - start;
    if (as<std::string>(mode) == "constant") {
      const auto [first, last] = pair_for(constants, k, rank);
      x = wider.result(
          select(place < 0, value_of(astype(first, x.dtype())),
                 select(place < extent, wider.at(place), value_of(astype(last, x.dtype())))));
    } else {
      require((extent > 0) | (added == 0), "pad: only a constant can extend an empty axis");
      x = wider.result(wider.at(padding_source(mode, place, extent)));
    }
  }
  return x;
}

Tensor fill_diagonal(Tensor a, Tensor values) {
  const Values& shape = shape_of(a);
  if (shape.size() != 2) {
    fail(fmt::format("fill_diagonal needs a matrix, not a tensor of shape {}", shape_text(shape)));
  }
  const Tensor cycle = zeros(values.size(), a.dtype());
  write(cycle, reshape(values, values.size()));
  const Value count = shape_of(cycle)[0];
  const Values index = aasm::indices(shape);
  write(a, make_tensor(select((index[0] == index[1]) & (count > 0),
                              item_of(cycle, index[0] % max(count, 1)), value_of(a)),
                       shape, is_weak(a)));
  return a;
}

Tensor put_along(Tensor a, Tensor indices, Tensor values, int axis) {
  if (indices.ndim() != a.ndim()) {
    fail(fmt::format("put_along_axis needs indices with as many axes as the tensor, not {} for {}",
                     shape_text(shape_of(indices)), shape_text(shape_of(a))));
  }
  std::vector<Index> index;
  for (const Tensor& extent : a.shape()) {
    index.emplace_back(
        move_axes(with_rank(arange(extent), a.ndim()), {-1}, {static_cast<int>(index.size())}));
  }
  index[axis_number(axis, index.size())] = indices;
  a.set(index, values);
  return a;
}

Object unraveled(Tensor indices, Shape shape) {
  const Values extents = extents_of(shape);
  if (!aasm::is_integer(indices.dtype())) fail("unravel_index takes integers");
  const Tensor size = make_tensor(element_count(extents));
  const Tensor flat = astype(indices, DType::I64);
  require((flat >= 0) & (flat < size), "index {} is out of range for a size of {}", {flat, size});
  Tensors places;
  for (const Value place : aasm::unravel(clamped(value_of(flat), value_of(size)), extents))
    places.push_back(make_like(flat, place));
  return tuple_of(places);
}

Tensor depth_stack(Tensors parts) {
  for (Tensor& part : parts) part = part.ndim() < 3 ? expand_dims(with_rank(part, 2), 2) : part;
  return concatenate(parts, 2);
}

// A sorted axis is partitioned at every place, and a program that reads only its first few
// elements sorts only those.
template <Tensor (*Sort)(Tensor, optional<int>)>
Tensor partitioned(Tensor a, Tensor kth, optional<int> axis) {
  const Resized along(a, axis);
  checked_indices(kth, along.old_extent(), along.number());
  return Sort(a, axis);
}

Tensor first_that_holds(const Tensors& conditions, const Tensors& choices, Tensor otherwise) {
  if (conditions.empty() || conditions.size() != choices.size()) {
    fail(fmt::format("select needs one choice for each condition, not {} for {}", choices.size(),
                     conditions.size()));
  }
  Tensors all = choices;
  all.push_back(otherwise);
  const Type type = common_type(all);
  for (std::size_t k = conditions.size(); k-- > 0;) {
    otherwise = where(conditions[k], convert(choices[k], type), otherwise);
  }
  return otherwise;
}

Tensor log_spaced(Tensor start, Tensor stop, Tensor num, bool endpoint, Tensor base, DType dtype) {
  return astype(pow(in_f64(base), linspace(start, stop, num, endpoint, DType::F64)), dtype);
}

Tensor in_proportion(Tensor start, Tensor stop, Tensor num, bool endpoint, DType dtype) {
  const Tensor first = in_f64(start);
  const Tensor last = in_f64(stop);
  require(sign(first) * sign(last) > 0, "geomspace needs two ends of one sign, not {} and {}",
          {first, last});
  const Tensor points = sign(hold(first)) * log_spaced(log10(abs(first)), log10(abs(last)), num,
                                                       endpoint, 10, DType::F64);
  const Tensor k = arange(points.size());
  return astype(
      where(k == 0, first, endpoint ? where(k == points.size() - 1, last, points) : points), dtype);
}

}  // namespace

// clang-format off
std::vector<Builtin> numpy_editing() {
  return {
    {"np.identity(n, dtype=None)", +[](Tensor n, DType dtype) { return eye(n, n, 0, dtype); }, "`eye(n)`."},
    {"np.logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None)", log_spaced, "The base to evenly spaced powers."},
    {"np.geomspace(start, stop, num=50, endpoint=True, dtype=None)", in_proportion, "From start to stop, in equal ratios."},
    {"np.atleast_1d(ary)", +[](const Given& x) { return with_rank(array_or_same(x), 1); }, "A view with one axis or more."},
    {"np.atleast_2d(ary)", +[](const Given& x) { return with_rank(array_or_same(x), 2); }, "A view with two axes or more."},
    {"np.moveaxis(a, source, destination)", move_axes, "A view with those axes in new places."},
    {"np.flipud(m)", +[](Tensor m) { return flip(m, 0); }, "`flip(m, 0)`."},
    {"np.fliplr(m)", +[](Tensor m) { return flip(m, 1); }, "`flip(m, 1)`."},
    {"ndarray.flatten(a, order='C')", +[](Tensor a, const Given& order) { return copy(ravel_in(a, order)); }, "As `ravel`, but always a copy."},
    {"np.dstack(tup)", depth_stack, "Joined along the third axis."},
    {"np.append(arr, values, axis=None)", appended_to, "The two joined; without an axis, flattened first."},
    {"np.insert(arr, obj, values, axis=None)", inserted, "A copy with the values before one position."},
    {"np.delete(arr, obj, axis=None)", deleted, "A copy without one position."},
    {"np.pad(array, pad_width, mode='constant', *, constant_values=0)", padded, "A copy with a border, by the mode 'constant', 'edge', 'wrap', 'reflect' or 'symmetric'."},
    {"np.fill_diagonal(a, val)", fill_diagonal, "Writes the values, over and over, down the diagonal of a matrix."},
    {"np.put_along_axis(arr, indices, values, axis)", put_along, "Writes where `take_along_axis` reads."},
    {"np.unravel_index(indices, shape)", unraveled, "The index along each axis, for places in the flattened array."},
    {"np.select(condlist, choicelist, default=0)", first_that_holds, "For each element, the choice of the first condition that holds."},
    {"np.partition(a, kth, axis=-1)", partitioned<catenc::sort>, "`sort`, which is a partition at every place."},
    {"np.argpartition(a, kth, axis=-1)", partitioned<argsort>, "`argsort`, likewise."},
  };
}
// clang-format on

}  // namespace catenc::front
