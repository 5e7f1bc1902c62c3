// Reductions and scans along axes.
#include <fmt/format.h>

#include "front/algorithms/reducers.h"
#include "front/trace/bounds.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {
namespace {

using namespace front;
using aasm::Op;

// A tensor with the axes to reduce made one.
class Reduction {
 public:
  Reduction(const Tensor& x, const Axes& axes, bool keepdims)
      : x_(&x),
        chosen_(chosen_axes(axes, shape_of(x).size())),
        flat_(flatten_axes(shape_of(x), chosen_)),
        keepdims_(keepdims) {}

  [[nodiscard]] Value index() const { return flat_.axis; }
  [[nodiscard]] Value count() const { return flat_.count; }
  [[nodiscard]] Value elements(Value value) const { return flat_.elements(value); }
  [[nodiscard]] Value elements() const { return elements(value_of(*x_)); }

  [[nodiscard]] Values reduce(const Values& elements, const aasm::Reducer& reducer) const {
    return aasm::reduce(flat_.axis, elements, reducer, flat_.order);
  }

  [[nodiscard]] Value reduce(Op op, Value elements, DType state) const {
    return reduce({elements}, operator_reducer(op, elements.type(), state))[0];
  }

  void require_elements(std::string_view function) const {
    require(count() > 0,
            fmt::format("{} needs at least one element, and was given none", function));
  }

  // The tensor of a value over the axes that are kept, in their old positions.
  [[nodiscard]] Tensor result(Value value, bool weak = false) const {
    const Values& old = shape_of(*x_);
    Values shape;
    std::vector<AxisSource> sources;
    for (std::size_t k = 0; k < old.size(); ++k) {
      if (chosen_[k] && !keepdims_) continue;
      shape.push_back(chosen_[k] ? i64(1) : old[k]);
      sources.push_back({k});
    }
    const Layout traversed = computed_from(old, {&layout_of(*x_), 1});
    const Layout layout = copied_from(shape, {{viewed(traversed, shape, sources)}});
    const Values axes = aasm::indices(shape);
    Values index;
    std::size_t next = 0;
    for (const bool reduced : chosen_)
      index.push_back(reduced && !keepdims_ ? i64(0) : axes[next++]);
    return derived(make_laid_out(element_at(value, old, index), layout, weak), {*x_});
  }

 private:
  const Tensor* x_;
  std::vector<bool> chosen_;
  Flattening flat_;
  bool keepdims_;
};

DType accumulator(DType type) {
  return aasm::is_float(type) ? DType::F64 : aasm::is_unsigned(type) ? DType::U64 : DType::I64;
}

// Floats are rounded back to their own type, and integers stay wide.
Value accumulated(Value total, DType element) {
  return aasm::is_float(element) ? cast(total, element) : total;
}

Tensor accumulate(Op op, const Tensor& x, const Axes& axes, bool keepdims) {
  const Reduction along(x, axes, keepdims);
  const Value total = along.reduce(op, along.elements(), accumulator(x.dtype()));
  return along.result(accumulated(total, x.dtype()), is_weak(x));
}

// Min and Max are not defined on bools.
Op ordering(Op op, DType type) {
  return type != DType::Bool ? op : op == Op::Min ? Op::And : Op::Or;
}

Tensor extreme(Op op, const Tensor& x, const Axes& axes, bool keepdims) {
  const Reduction along(x, axes, keepdims);
  along.require_elements(name(op));
  return along.result(along.reduce(ordering(op, x.dtype()), along.elements(), x.dtype()),
                      is_weak(x));
}

Tensor logical(Op op, const Tensor& x, const Axes& axes, bool keepdims) {
  const Reduction along(x, axes, keepdims);
  return along.result(along.reduce(op, along.elements(truth(x)), DType::Bool));
}

Tensor extreme_index(Op op, const Tensor& x, std::optional<int> axis, bool keepdims) {
  const Reduction along(x, axis ? Axes(*axis) : Axes(), keepdims);
  along.require_elements(fmt::format("arg{}", name(op)));
  const Value elements = cast(jump(along.elements(), op == Op::Min ? "argmin" : "argmax"),
                              x.dtype() == DType::Bool ? DType::U8 : x.dtype());
  Tensor index = copy(along.result(
      along.reduce({elements, along.index()}, extreme_reducer(op, elements.type()))[1]));
  record_bounds(index, 0, make_tensor(along.count()));
  return index;
}

Tensor spread(const Tensor& x, const Axes& axes, bool keepdims, int ddof, bool root) {
  const Reduction along(x, axes, keepdims);
  const Value squares = along.reduce({along.elements()}, moments_reducer(x.dtype()))[2];
  const Value variance = squares / cast(max(simplified(along.count() - ddof), 0), DType::F64);
  const Type type = floating(type_of(x));
  return along.result(cast(root ? aasm::sqrt(variance) : variance, type.dtype), type.weak);
}

Tensor running(Op op, DType state, const Tensor& input, std::optional<int> axis) {
  const Tensor x = axis || input.ndim() == 1 ? input : reshape(input, input.size());
  const Values& shape = shape_of(x);
  const std::size_t number = axis_number(axis.value_or(0), shape.size());
  const Value along = aasm::axis(shape.size() - 1 - number, shape[number]);
  Value totals = aasm::scan(along, {value_of(x)}, operator_reducer(op, x.dtype(), state))[0];
  if (is_unit(shape[number])) totals = aasm::at(totals, {{{along, i64(0)}}});
  return derived(make_laid_out(accumulated(totals, x.dtype()),
                               computed_from(shape, {&layout_of(x), 1}), is_weak(x)),
                 {input});
}

}  // namespace

Tensor sum(Tensor x, const Axes& axes, bool keepdims) {
  return accumulate(Op::Add, x, axes, keepdims);
}
Tensor prod(Tensor x, const Axes& axes, bool keepdims) {
  return accumulate(Op::Mul, x, axes, keepdims);
}
Tensor min(Tensor x, const Axes& axes, bool keepdims) {
  return extreme(Op::Min, x, axes, keepdims);
}
Tensor max(Tensor x, const Axes& axes, bool keepdims) {
  return extreme(Op::Max, x, axes, keepdims);
}
Tensor any(Tensor x, const Axes& axes, bool keepdims) { return logical(Op::Or, x, axes, keepdims); }
Tensor all(Tensor x, const Axes& axes, bool keepdims) {
  return logical(Op::And, x, axes, keepdims);
}

Tensor mean(Tensor x, const Axes& axes, bool keepdims) {
  const Reduction along(x, axes, keepdims);
  // Narrow integers add up exactly; the sum of wider ones could wrap.
  const DType state = aasm::width(x.dtype()) <= 16 ? accumulator(x.dtype()) : DType::F64;
  const Value total = cast(along.reduce(Op::Add, along.elements(), state), DType::F64);
  const Type type = floating(type_of(x));
  return along.result(cast(total / cast(along.count(), DType::F64), type.dtype), type.weak);
}

Tensor var(Tensor x, const Axes& axes, bool keepdims, int ddof) {
  return spread(x, axes, keepdims, ddof, false);
}

Tensor stddev(Tensor x, const Axes& axes, bool keepdims, int ddof) {
  return spread(x, axes, keepdims, ddof, true);
}

Tensor argmin(Tensor x, std::optional<int> axis, bool keepdims) {
  return extreme_index(Op::Min, x, axis, keepdims);
}

Tensor argmax(Tensor x, std::optional<int> axis, bool keepdims) {
  return extreme_index(Op::Max, x, axis, keepdims);
}

Tensor cumsum(Tensor x, std::optional<int> axis) {
  return running(Op::Add, accumulator(x.dtype()), x, axis);
}
Tensor cumprod(Tensor x, std::optional<int> axis) {
  return running(Op::Mul, accumulator(x.dtype()), x, axis);
}
Tensor cummin(Tensor x, std::optional<int> axis) {
  return running(ordering(Op::Min, x.dtype()), x.dtype(), x, axis);
}
Tensor cummax(Tensor x, std::optional<int> axis) {
  return running(ordering(Op::Max, x.dtype()), x.dtype(), x, axis);
}

Tensor diff(Tensor x, int axis) {
  std::vector<Index> index(axis_number(axis, shape_of(x).size()) + 1, Slice{});
  index.back() = Slice{.start = 1};
  const Tensor later = x[index];
  index.back() = Slice{.stop = -1};
  const Tensor earlier = x[index];
  return derived(x.dtype() == DType::Bool ? later != earlier : later - earlier, {x});
}

Tensor softmax(Tensor x, int axis) {
  const Type type = floating(type_of(x));
  const Tensor wide = convert(x, aasm::is_half(type.dtype) ? Type{DType::F32} : type);
  // Unlike max, this has a value for an empty axis.
  const Reduction along(wide, axis, true);
  const Tensor top =
      along.result(along.reduce(Op::Max, along.elements(), wide.dtype()), is_weak(wide));
  const Tensor weights = exp(wide - top);
  return derived(convert(weights / sum(weights, axis, true), type), {x});
}

}  // namespace catenc
