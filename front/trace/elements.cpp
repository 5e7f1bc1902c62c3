#include "front/trace/elements.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/overflow.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"
#include "front/trace/twins.h"

namespace catenc::front {

namespace {

// Assignment keeps the target's type, so it may narrow, but it may not drop a fraction or a count.
Tensor assignable(const Tensor& source, Type target) {
  const Type from = type_of(source);
  const bool loses = aasm::is_float(from.dtype)
                         ? !aasm::is_float(target.dtype)
                         : target.dtype == DType::Bool && from.dtype != DType::Bool;
  if (!loses) return convert(source, target);
  const std::string_view to = aasm::name(target.dtype);
  if (!from.weak) {
    fail(fmt::format("cannot store {} values in a tensor of {}; convert them with astype",
                     aasm::name(from.dtype), to));
  }
  const Value exact = value_of(source);
  const Value stored = cast(exact, target.dtype);
  require(cast(stored, from.dtype) == exact,
          fmt::format("cannot store {{}} in a tensor of {}; convert it with astype", to), {exact},
          shape_of(source));
  return make_tensor(stored, shape_of(source));
}

}  // namespace

Tensor make_laid_out(Value value, Layout layout, bool weak) {
  return make_holding({value, truth_value(false)}, std::move(layout), weak);
}

Tensor make_tensor(Value value, const Values& shape, bool weak) {
  return make_laid_out(value, row_major(shape), weak);
}

Tensor make_like(const Tensor& model, Value value, bool weak) {
  return make_laid_out(value, copied_from(shape_of(model), {&layout_of(model), 1}), weak);
}

Tensor make_listed(Value rounded, Value digits, const Values& shape) {
  trace_state().has_lists = true;
  return make_holding({rounded, truth_value(false), digits}, row_major(shape), false);
}

Tensor make_scalar(Scalar scalar) {
  aasm::Graph& graph = Trace::current().graph();
  if (scalar.type == DType::U64 && scalar.bits >> 63 == 0) scalar.type = DType::I64;
  return make_tensor({&graph, graph.constant(scalar.type, scalar.bits)}, {}, true);
}

Value value_of(const Tensor& x) {
  const auto [value, stale, unrounded] = contents_of(x);
  if (!is_false(stale)) refuse_stale(*view_of(x).storage, stale);
  if (unrounded && aasm::is_integer(value.type())) refuse_wrapped(value, *unrounded);
  return value;
}

const Values& shape_of(const Tensor& x) { return layout_of(x).shape; }
const Layout& layout_of(const Tensor& x) { return view_of(x).layout; }

std::vector<Layout> layouts_of(const Tensors& tensors) {
  std::vector<Layout> layouts;
  for (const Tensor& x : tensors) layouts.push_back(layout_of(x));
  return layouts;
}

bool is_weak(const Tensor& x) { return view_of(x).storage->weak; }

bool has_digits(const Tensor& x) {
  return view_of(x).storage->contents.unrounded && x.dtype() == DType::F32;
}

void widen(Tensor& x) {
  if (!has_digits(x)) return;
  const Contents contents = contents_of(x);
  const bool twin_by_reshape = view_of(x).storage->twin_by_reshape;
  x = make_holding({*contents.unrounded, contents.stale}, layout_of(x), false);
  view_of(x).storage->twin_by_reshape = twin_by_reshape;
}

void widen_where(Tensor& x, Value (*is_valid)(Value digits)) {
  if (!has_digits(x)) return;
  const Value rounded = cast(value_of(x), DType::F64);
  const Value digits = *contents_of(x).unrounded;
  x = make_like(x, select(is_valid(digits), digits, rounded));
}

void widen_probability(Tensor& p) {
  widen_where(p, [](Value digits) { return (digits >= 0) & (digits <= 1); });
}

bool is_default_list(const Tensor& x) { return view_of(x).storage->is_default_list; }

std::optional<Scalar> constant_of(const Tensor& x) {
  if (!shape_of(x).empty()) return std::nullopt;
  const Value value = value_of(x);
  const std::optional<aasm::Bits> bits = value.constant_value();
  return bits ? std::optional(Scalar{value.type(), *bits}) : std::nullopt;
}

bool is_same(const Tensor& a, const Tensor& b) {
  return TensorAccess::view(a) == TensorAccess::view(b);
}

void write(const Tensor& target, const Tensor& source) {
  const View& view = view_of(target);
  const StoragePtr& storage = view.storage;
  if (!view.inverse) {
    fail("cannot write to a broadcast view, because its elements overlap; write to a copy of it");
  }
  if (storage->weak && storage->shape.empty()) {
    fail("cannot change a number in place; assign to its name, or make a tensor with full");
  }
  if (storage->is_in_a_list) {
    fail(
        "cannot write to this, because a list holds a copy of it that would not change; put "
        "x.copy() in the list, or write to a copy");
  }
  if (storage->lost_origin) {
    fail("cannot fill an element that has passed through a loop or a branch; write x[i] = ...");
  }
  const bool is_whole = is_true(view.inverse->covered);
  const auto placed = [&](Value elements, Value old) {
    const Value there = element_at(elements, shape_of(target), view.inverse->index);
    return is_whole ? there : select(view.inverse->covered, there, old);
  };
  const Value elements = broadcast_value(assignable(source, type_of(target)), shape_of(target));
  const Contents old = storage->contents;
  Contents contents{placed(elements, old.value), is_whole ? truth_value(false) : old.stale};
  const bool is_exact = has_digits(source) || is_weak(source) || !aasm::is_float(source.dtype());
  if (old.unrounded && (is_exact || !is_whole)) {
    const Value digits = is_exact ? broadcast_value(convert(source, {DType::F64}), shape_of(target))
                                  : cast(elements, DType::F64);
    contents.unrounded = placed(digits, *old.unrounded);
  }
  assign(storage, contents);
  spoil_twins(storage);
  inherit_draw(target, source);
  view.written_as = storage->contents.value.id;
  view.written = elements;
  if (storage->origin) write(*storage->origin, make_holding(contents, row_major({}), false));
}

void update(Tensor& target, const Tensor& result) {
  if (shape_of(target).empty()) {
    target = result;
  } else {
    write(target, result);
  }
}

}  // namespace catenc::front

namespace catenc {

using namespace front;

Tensor Tensor::from_number(bool number) { return make_scalar({DType::Bool, number ? 1U : 0U}); }
Tensor Tensor::from_number(std::uint64_t number) { return make_scalar({DType::U64, number}); }

Tensor Tensor::from_number(std::int64_t number) {
  return make_scalar({DType::I64, static_cast<aasm::Bits>(number)});
}

Tensor Tensor::from_number(double number) {
  return make_scalar({DType::F64, std::bit_cast<aasm::Bits>(number)});
}

DType Tensor::dtype() const { return view_of(*this).storage->contents.value.type(); }
int Tensor::ndim() const { return static_cast<int>(shape_of(*this).size()); }

Tensor Tensor::size() const { return make_tensor(element_count(shape_of(*this)), {}, true); }

Shape Tensor::shape() const {
  Shape extents;
  for (const Value extent : shape_of(*this)) extents.push_back(make_tensor(extent, {}, true));
  return extents;
}

}  // namespace catenc
