// The rows of the table for NumPy's names that differ from the plain built-ins of the first
// release. front/builtins/libraries.h says how they are found.
#include <fmt/format.h>

#include <limits>
#include <numbers>

#include "front/builtins/array_builtins.h"
#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/masks.h"
#include "front/builtins/operators.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/operations/selection.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using std::optional;

Tensor reshape_flat(const Tensor& x) { return reshape(x, x.size()); }

Tensor rounded_to(Tensor a, const Tensor& decimals) {
  if (is_true(value_of(decimals) == 0)) return round(a);
  const Tensor scale = pow(10.0, abs(decimals));
  const Tensor result = where(decimals >= 0, round(a * scale) / scale, round(a / scale) * scale);
  return aasm::is_float(a.dtype()) ? result : astype(result, a.dtype());
}

Tensor differences(Tensor a, int n, int axis, const optional<Tensor>& prepend,
                   const optional<Tensor>& append) {
  constexpr int kMaxOrder = 100;  // each is written out
  if (n < 0) fail(fmt::format("np.diff: 'n' cannot be negative, but it is {}", n));
  if (n > kMaxOrder)
    fail(fmt::format("np.diff: 'n' may be at most {}, but it is {}", kMaxOrder, n));
  a = with_ends(a, axis, prepend, append);
  for (int k = 0; k < n; ++k) a = diff(a, axis);
  return a;
}

Tensor search_side(Tensor a, Tensor v, const Given& side) {
  const auto name = as<std::string>(side);
  if (name != "left" && name != "right") side.refuse("'left' or 'right'");
  return searchsorted(a, v, name == "right");
}

Object points_between(Tensor start, Tensor stop, Tensor num, bool endpoint, bool retstep,
                      DType dtype) {
  const Tensor points = linspace(start, stop, num, endpoint, dtype);
  if (!retstep) return points;
  return tuple_of(Tensors{points, (stop - start) / (endpoint ? num - 1 : num)});
}

Tensor size_along(Tensor a, optional<int> axis) {
  return axis ? a.shape()[axis_number(*axis, shape_of(a).size())] : a.size();
}

Masked positions_of(const Given& a) {
  const Object x = array_like(a.object);
  const Masked* within = x.get<Masked>();
  const Tensor values = within ? within->values : std::get<Tensor>(x);
  if (values.ndim() != 1)
    a.refuse("a vector; for more axes index with the mask itself, as in x[mask]");
  const Tensor chosen = make_tensor(truth(values), shape_of(values));
  if (within) return {cumsum(within->mask) - 1, within->mask & chosen};
  return {arange(chosen.size()), chosen, 0, true};
}

Object either_or_positions(const Given& condition, const Given& x, const Given& y) {
  if (x.object.get<None>() && y.object.get<None>()) return Tuple({positions_of(condition)});
  return call_builtin("where", {condition.object, x.object, y.object});
}

// The first of each run of equal values in the sorted tensor.
Object distinct(const Given& ar, bool return_counts) {
  const Object ordered = call_builtin("sort", {ar.object, None{}});
  const Masked* within = ordered.get<Masked>();
  const Tensor values = within ? within->values : std::get<Tensor>(ordered);
  const Tensor place = arange(values.size());
  const Tensor before = roll(values, 1);
  Tensor is_first = (place == 0) | ((values != before) & (before == before));
  if (within) is_first = is_first & within->mask;
  if (!return_counts) return Masked{values, is_first};
  const Tensor end = within ? count_of(*within) : values.size();
  const Tensor counts = minimum(searchsorted(values, values, true), end) - place;
  return Tuple({Masked{values, is_first}, Masked{counts, is_first}});
}

// A list that is as long as a parameter makes it has no part for each item.
Tensor stack_of(const Given& arrays, int axis) {
  if (arrays.object.get<Tuple>()) return stack(as<Tensors>(arrays), axis);
  const auto rows = as<Tensor>(arrays);
  std::vector<int> order;
  for (int k = 1; k < rows.ndim(); ++k) order.push_back(k);
  order.insert(
      order.begin() + static_cast<std::ptrdiff_t>(axis_number(axis, shape_of(rows).size())), 0);
  return copy(permute(rows, order));
}

Tensor concatenation_of(const Given& arrays, optional<int> axis) {
  if (arrays.object.get<Tuple>()) return concatenate(as<Tensors>(arrays), axis);
  const auto rows = as<Tensor>(arrays);
  if (!axis) return copy(reshape_flat(rows));
  if (rows.ndim() < 2) arrays.refuse("a list of arrays that have an axis");
  const auto along = static_cast<std::ptrdiff_t>(axis_number(*axis, shape_of(rows).size() - 1));
  const Tensor stacked = stack_of(arrays, static_cast<int>(along));
  Shape shape = stacked.shape();
  shape.begin()[along] = shape.begin()[along] * shape.begin()[along + 1];
  shape.erase(shape.begin() + along + 1);
  return reshape(stacked, shape);
}

template <int VectorAxis>
Object side_by_side(const Given& tup) {
  if (tup.object.get<Tuple>())
    return call_builtin(VectorAxis == 0 ? "vstack" : "column_stack", {tup.object});
  return as<Tensor>(tup).ndim() == 2 ? stack_of(tup, VectorAxis)
                                     : concatenation_of(tup, VectorAxis);
}

// What stands between the brackets of np.c_[...] or np.r_[...].
template <bool AsColumns>
Object glued(const Given& index) {
  Objects parts = index.object.get<Tuple>() && !identity_of(index.object) ? unpack(index.object)
                                                                          : Objects{index.object};
  for (Object& part : parts) {
    const Slice* slice = part.get<Slice>();
    if (slice && slice->stop)
      part = arange(slice->start.value_or(0), *slice->stop, slice->step.value_or(1));
    if (!AsColumns) part = call_builtin("np.atleast_1d", {part});
  }
  return call_builtin(AsColumns ? "column_stack" : "concatenate", {Tuple(std::move(parts))});
}

template <aasm::ScatterMode Mode>
Object update_at(Tensor a, const Given& index, Tensor b) {
  if (a.dtype() == DType::Bool) fail("a ufunc's `at` changes numbers; write `a[indices] = True`");
  const bool has_several = index.object.get<Tuple>() && !identity_of(index.object);
  const Tensors each_axis = has_several ? as<Tensors>(index) : Tensors{as<Tensor>(index)};
  if (each_axis.empty() || std::ssize(each_axis) != a.ndim())
    fail("a ufunc's `at` takes an index for each axis, as in np.add.at(a, (rows, columns), b)");
  Tensor indices = checked_indices(each_axis[0], shape_of(a)[0], 0);
  for (std::size_t k = 1; k < each_axis.size(); ++k) {
    indices = astype(indices, DType::I64) * make_tensor(shape_of(a)[k]) +
              checked_indices(each_axis[k], shape_of(a)[k], k);
  }
  const Tensor places = reshape_flat(indices);
  const Tensor elements = reshape_flat(a);
  const Tensor terms = reshape_flat(broadcast_to(astype(b, a.dtype()), indices.shape()));
  const Value target = aasm::axis(0, shape_of(elements)[0]);
  const Value source = aasm::axis(0, shape_of(places)[0]);
  const auto along = [](Value axis, const Tensor& x) {
    return element_at(value_of(x), shape_of(x), {axis});
  };
  const Value totals = aasm::scatter(target, source, along(target, elements), along(source, places),
                                     along(source, terms), Mode);
  write(a, make_tensor(aasm::at(totals, {{{target, flat_index(shape_of(a))}}}), shape_of(a)));
  return None{};
}

template <Tensor (*Combine)(Tensor, Tensor)>
Tensor all_pairs(Tensor a, Tensor b) {
  std::vector<Index> index(shape_of(b).size() + 1, NewAxis{});
  index[0] = Ellipsis{};
  return Combine(a[index], b);
}

Object float_limits(DType type) {
  if (type != DType::F32 && type != DType::F64) fail("np.finfo takes float32 or float64");
  const auto both = [&](float narrow, double wide) {
    return Tensor(type == DType::F32 ? narrow : wide);
  };
  using Narrow = std::numeric_limits<float>;
  using Wide = std::numeric_limits<double>;
  const Tensors values{both(Narrow::epsilon(), Wide::epsilon()), both(Narrow::min(), Wide::min()),
                       both(Narrow::lowest(), Wide::lowest()), both(Narrow::max(), Wide::max())};
  using Text = std::string;
  return Dict{Tuple({Text("eps"), Text("tiny"), Text("min"), Text("max")}), tuple_of(values),
              "finfo"};
}

// A generator is passed on, and None stands for the call's.
Object generator_for(const Given& seed, std::string path) {
  if (const auto* given = seed.object.get<Library>())
    return Library{std::move(path), given->stream};
  if (seed.object.get<None>()) return Library{std::move(path)};
  return Library{std::move(path), trace_state().own_stream.new_generator(as<Tensor>(seed))};
}

Object seed_the_calls(const optional<Tensor>& seed) {
  trace_state().own_stream.note_draw();
  if (seed) trace_state().own_stream.reseed(*seed);
  return None{};
}

Tensor only_element(Tensor a) {
  require(a.size() == 1, "item() needs a tensor of one element, and this has {}", {a.size()});
  const Tensor element = reshape_flat(a)[Tensor(0)];
  const DType type = element.dtype();
  const DType wide = aasm::is_float(type) ? DType::F64 : aasm::is_integer(type) ? DType::I64 : type;
  return make_tensor(cast(value_of(element), wide), {}, true);
}

Object python_list_of(Tensor a) {
  if (a.ndim() == 0) return only_element(a);
  List list = list_of(copy(a));
  list.form.depth = a.ndim() - 1;
  return list;
}

Object written(const Tensor& target, const Tensor& value) {
  write(target, value);
  return None{};
}

template <Tensor (*Reduce)(Tensor, const Axes&, bool)>
Tensor by_position(Tensor a, const Axes& axes, bool keepdims) {
  return Reduce(a, axes, keepdims);
}

// clang-format off
std::vector<Builtin> numpy_constants() {
  return {
    {"e", +[] { return Tensor(std::numbers::e); }, "2.71828..., as a weak float."},
    {"newaxis", +[] { return Object(None{}); }, "None, which adds an axis in an index."},
    {"float32", +[] { return DType::F32; }, "NumPy's name for f32."},
    {"float64", +[] { return DType::F64; }, "NumPy's name for f64."},
    {"int32", +[] { return DType::I32; }, "NumPy's name for i32."},
    {"int64", +[] { return DType::I64; }, "NumPy's name for i64."},
  };
}

std::vector<Builtin> numpy_operators() {
  using Binary = Tensor (*)(Tensor, Tensor);
  using Unary = Tensor (*)(Tensor);
  return {
    {"np.add(x1, x2)", Binary{catenc::operator+}, "x1 + x2."},
    {"np.subtract(x1, x2)", Binary{catenc::operator-}, "x1 - x2."},
    {"np.multiply(x1, x2)", Binary{catenc::operator*}, "x1 * x2."},
    {"np.divide(x1, x2)", Binary{catenc::operator/}, "x1 / x2."},
    {"np.floor_divide(x1, x2)", floor_divide, "x1 // x2."},
    {"np.negative(x)", Unary{catenc::operator-}, "-x."},
    {"np.invert(x)", Unary{catenc::operator~}, "~x."},
    {"np.equal(x1, x2)", Binary{catenc::operator==}, "x1 == x2."},
    {"np.not_equal(x1, x2)", Binary{catenc::operator!=}, "x1 != x2."},
    {"np.less(x1, x2)", Binary{catenc::operator<}, "x1 < x2."},
    {"np.less_equal(x1, x2)", Binary{catenc::operator<=}, "x1 <= x2."},
    {"np.greater(x1, x2)", Binary{catenc::operator>}, "x1 > x2."},
    {"np.greater_equal(x1, x2)", Binary{catenc::operator>=}, "x1 >= x2."},
    {"np.bitwise_and(x1, x2)", Binary{catenc::operator&}, "The bits that both have."},
    {"np.bitwise_or(x1, x2)", Binary{catenc::operator|}, "The bits that either has."},
    {"np.bitwise_xor(x1, x2)", Binary{catenc::operator^}, "The bits that just one has."},
    {"np.left_shift(x1, x2)", Binary{catenc::operator<<}, "x1 << x2."},
    {"np.right_shift(x1, x2)", Binary{catenc::operator>>}, "x1 >> x2."},
    {"np.round(a, decimals=0)", rounded_to, "Rounded to that many decimal places."},
    {"np.real(val)", +[](Tensor x) { return x; }, "The real part; also `z.real`."},
    {"np.imag(val)", +[](Tensor x) { return zeros_like(x); }, "The imaginary part; also `z.imag`."},
    {"np.conj(x)", catenc::copy, "The complex conjugate."},
    {"np.angle(z)", +[](Tensor x) { return where(x < 0, std::numbers::pi, 0 * x); }, "The angle of a complex number."},
    {"np.conjugate", "np.conj"}, {"np.absolute", "abs"}, {"np.around", "np.round"}, {"np.true_divide", "np.divide"},
    {"np.remainder", "mod"}, {"np.pow", "power"}, {"np.asin", "arcsin"}, {"np.acos", "arccos"},
    {"np.atan", "arctan"}, {"np.atan2", "arctan2"}, {"np.asinh", "np.arcsinh"}, {"np.acosh", "np.arccosh"},
    {"np.atanh", "np.arctanh"},
  };
}

std::vector<Builtin> numpy_signatures() {
  return {
    {"np.min(a, axis=None, *, keepdims=False)", by_position<catenc::min>, "As `min`, with the axis by position."},
    {"np.max(a, axis=None, *, keepdims=False)", by_position<catenc::max>, "As `max`, likewise."},
    {"np.fabs(x)", +[](Tensor x) { return abs(x * 1.0); }, "The magnitude, as a float."},
    {"np.diff(a, n=1, axis=-1, prepend=None, append=None)", differences, "As `diff`, n times over."},
    {"np.sort(a, axis=-1, kind=None, *, stable=None)", +[](Tensor a, optional<int> axis, const Given&, const Given&) { return sort(a, axis); }, "As `sort`, which is always stable."},
    {"np.argsort(a, axis=-1, kind=None, *, stable=None)", +[](Tensor a, optional<int> axis, const Given&, const Given&) { return argsort(a, axis); }, "As `argsort`, likewise."},
    {"np.searchsorted(a, v, side='left')", search_side, "As `searchsorted`."},
    {"np.linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None)", points_between, "As `linspace`; with `retstep`, the gap too."},
    {"np.size(a, axis=None)", size_along, "The number of elements, or one extent."},
    {"np.stack(arrays, axis=0)", stack_of, "As `stack`, also for a list that a loop made."},
    {"np.concatenate(arrays, axis=0)", concatenation_of, "As `concatenate`, likewise."},
    {"np.vstack(tup)", side_by_side<0>, "As `vstack`, likewise."},
    {"np.column_stack(tup)", side_by_side<1>, "As `column_stack`, likewise."},
    {"np.where(condition, x=None, y=None)", either_or_positions, "As `where`. Without x and y, as `np.nonzero`."},
    {"np.nonzero(a)", +[](const Given& a) { return Object(Tuple({positions_of(a)})); }, "A tuple of one selection: the places in a vector that are not zero."},
    {"np.flatnonzero(a)", +[](const Given& a) { return Object(positions_of(a.item(call_builtin("ravel", {a.object})))); }, "That selection itself."},
    {"np.unique(ar, *, return_counts=False)", distinct, "A selection: the sorted values, each once."},
    {"np.c_(index)", glued<true>, "np.c_[a, b] is `column_stack`."},
    {"np.r_(index)", glued<false>, "np.r_[a, b] joins numbers, slices and vectors."},
    {"np.ndarray(shape, dtype=None)", catenc::empty, "As `empty`; also for `isinstance`."},
    {"np.isscalar(element)", +[](const Given& x) { return Tensor(x.object.get<Tensor>() && x.object.get<Tensor>()->ndim() == 0); }, "Whether it is one number."},
    {"np.finfo(dtype)", float_limits, "Has `eps`, `tiny`, `min` and `max`."},
    {"np.add.at(a, indices, b)", update_at<aasm::ScatterMode::Add>, "Adds b at each index, however often it occurs. There is an array of indices for each axis."},
    {"np.multiply.at(a, indices, b)", update_at<aasm::ScatterMode::Mul>, "Multiplies by b, likewise."},
    {"np.minimum.at(a, indices, b)", update_at<aasm::ScatterMode::Min>, "Lowers to b, likewise."},
    {"np.maximum.at(a, indices, b)", update_at<aasm::ScatterMode::Max>, "Raises to b, likewise."},
    {"np.add.accumulate(a, axis=0)", cumsum, "As `cumsum`."},
    {"np.multiply.accumulate(a, axis=0)", cumprod, "As `cumprod`."},
    {"np.minimum.accumulate(a, axis=0)", cummin, "As `cummin`."},
    {"np.maximum.accumulate(a, axis=0)", cummax, "As `cummax`."},
    {"np.logical_and.accumulate(a, axis=0)", +[](Tensor a, int axis) { return cummin(a != 0, axis); }, "Whether all so far are true."},
    {"np.logical_or.accumulate(a, axis=0)", +[](Tensor a, int axis) { return cummax(a != 0, axis); }, "Whether any so far is true."},
    {"np.add.reduce(a, axis=0, *, keepdims=False)", sum, "As `sum`."},
    {"np.minimum.reduce(a, axis=0, *, keepdims=False)", catenc::min, "As `min`."},
    {"np.maximum.reduce(a, axis=0, *, keepdims=False)", catenc::max, "As `max`."},
    {"np.logical_and.reduce(a, axis=0, *, keepdims=False)", all, "As `all`."},
    {"np.logical_or.reduce(a, axis=0, *, keepdims=False)", any, "As `any`."},
    {"np.add.outer(a, b)", all_pairs<(catenc::operator+)>, "Each of a plus each of b."},
    {"np.subtract.outer(a, b)", all_pairs<(catenc::operator-)>, "Each of a less each of b."},
    {"np.multiply.outer(a, b)", all_pairs<(catenc::operator*)>, "Each of a times each of b."},
    {"np.minimum.outer(a, b)", all_pairs<minimum>, "The lesser of each of a and each of b."},
    {"np.random.default_rng(seed=None)", +[](const Given& seed) { return generator_for(seed, "Generator"); }, "The call's generator, or with a seed one that draws the same at every call."},
    {"np.random.RandomState(seed=None)", +[](const Given& seed) { return generator_for(seed, "RandomState"); }, "Likewise, with the samplers of `np.random`."},
    {"np.random.seed(seed=None)", seed_the_calls, "Makes the draws that follow the same at every call."},
    {"ndarray.astype(a, dtype, *, copy=True)", +[](Tensor a, DType dtype, bool copies) { return copies || a.dtype() != dtype ? copy(astype(a, dtype)) : a; }, "As `astype`."},
    {"ndarray.sort(a, axis=-1, kind=None)", +[](Tensor a, int axis, const Given&) { return written(a, sort(a, axis)); }, "Sorts in place."},
    {"ndarray.fill(a, value)", +[](Tensor a, Tensor value) { return written(a, value); }, "Sets every element."},
    {"ndarray.item(a)", only_element, "The only element, as a weak number."},
    {"ndarray.tolist(a)", +[](Tensor a) { return python_list_of(a); }, "A list of the rows."},
    {"np.complex128", "python.complex"}, {"np.amin", "np.min"}, {"np.amax", "np.max"}, {"np.concat", "np.concatenate"}, {"np.ascontiguousarray", "asarray"},
    {"np.random.Generator", "np.random.default_rng"}, {"np.random.PCG64", "np.random.default_rng"},
    {"np.random.SeedSequence", "np.random.default_rng"},
    {"scipy.special.softmax(x, axis=None)", +[](Tensor x, optional<int> axis) { return axis ? softmax(x, *axis) : reshape(softmax(reshape_flat(x)), x.shape()); }, "As `softmax`, by default over all the axes."},
    {"scipy.linalg.cholesky(a, lower=False)", +[](const Given& a, bool lower) { return (*find_builtin("cholesky"))({{a.object}, {"upper"}, {Tensor(!lower)}}); }, "As `cholesky`, by default the upper triangle."},
    {"scipy.linalg.solve", "solve"}, {"scipy.linalg.inv", "inv"}, {"scipy.linalg.norm", "norm"},
    {"numba.prange", "python.range"},
  };
}
// clang-format on

}  // namespace

std::vector<BuiltinGroup> numpy_builtins() {
  return {{"Making tensors", numpy_constants()},
          {"NumPy's other elementwise functions", numpy_operators(), Role::Elementwise},
          {"NumPy's other functions", numpy_signatures()}};
}

}  // namespace catenc::front
