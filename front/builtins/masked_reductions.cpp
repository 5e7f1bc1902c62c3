// What the built-ins that are not elementwise do with a selection. Most are given the whole tensor,
// with a value that changes nothing in place of what is not selected.
#include <catenc/arrange.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "front/builtins/builtins.h"
#include "front/builtins/masks.h"
#include "front/builtins/name_lists.h"
#include "front/builtins/sequences.h"
#include "front/operations/interpolation.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc::front {
namespace {

// A call of a built-in, in which some operand is a selection.
class MaskedCall {
 public:
  MaskedCall(const Builtin& builtin, Objects operands, const Operation& operation)
      : builtin_(builtin), operands_(std::move(operands)), operation_(operation) {
    for (Object& operand : operands_) {
      if (is_selection(operand)) operand = array_like(operand);
    }
  }

  [[nodiscard]] std::string_view name() const { return builtin_.last_name(); }
  [[nodiscard]] std::string_view full_name() const { return builtin_.name(); }
  [[nodiscard]] const Object& operand(std::size_t k) const { return operands_[k]; }

  // The first operand, which must be the selection.
  [[nodiscard]] const Masked& x() const {
    if (!operands_[0].get<Masked>()) operation_(operands_);  // refuses the one that is
    return std::get<Masked>(operands_[0]);
  }

  [[nodiscard]] std::optional<std::size_t> place_of(std::string_view parameter) const {
    const auto& all = builtin_.signature().parameters;
    const auto found = std::ranges::find(all, parameter, &Signature::Parameter::name);
    return found == all.end() ? std::nullopt : std::optional<std::size_t>(found - all.begin());
  }

  // The operand for that parameter, unless the built-in has none or it is None.
  template <class T>
  [[nodiscard]] std::optional<T> option(std::string_view parameter) const {
    const std::optional<std::size_t> place = place_of(parameter);
    if (!place) return std::nullopt;
    return as<std::optional<T>>({operands_[*place], builtin_.name(), parameter});
  }
  [[nodiscard]] Axes axes() const { return option<Axes>("axis").value_or(Axes()); }
  [[nodiscard]] bool keepdims() const { return option<bool>("keepdims").value_or(false); }

  [[nodiscard]] MaskedCall with(std::size_t place, Object operand) const {
    MaskedCall changed = *this;
    changed.operands_[place] = std::move(operand);
    return changed;
  }
  [[nodiscard]] Object run() const { return operation_(operands_); }
  [[nodiscard]] Tensor run_on(const Tensor& whole) const {
    return as<Tensor>({with(0, whole).run(), builtin_.name()});
  }

  // Gives 0 for what is not selected, in every operand that is a selection.
  [[nodiscard]] Object run_on_zeros() const {
    Objects whole = operands_;
    for (Object& operand : whole) {
      const Masked* masked = operand.get<Masked>();
      if (!masked) continue;
      require_same_mask(x(), *masked);
      operand = where(spread_mask(*masked), masked->values, false);
    }
    return operation_(whole);
  }

 private:
  const Builtin& builtin_;
  Objects operands_;
  const Operation& operation_;
};

Tensor filled_with(const Masked& x, const Tensor& others) {
  return where(spread_mask(x), x.values, others);
}

Tensor extreme_value(DType type, bool is_greatest) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (aasm::is_float(type)) return is_greatest ? kInfinity : -kInfinity;
  aasm::Graph& graph = Trace::current().graph();
  return make_tensor(
      {&graph, graph.constant(type, is_greatest ? aasm::highest(type) : aasm::lowest(type))});
}

void require_selected(const MaskedCall& call) {
  require(any(call.x().mask),
          fmt::format("{} needs at least one element, and the mask selects none", call.name()));
}

// How many elements each result of a reduction takes.
Tensor terms_of(const MaskedCall& call) {
  const Shape shape = call.x().values.shape();
  const std::vector<bool> chosen = chosen_axes(call.axes(), shape.size());
  Tensor count = count_of(call.x());
  for (std::size_t k = 0; k < shape.size(); ++k) {
    if (chosen[k] && static_cast<int>(k) != call.x().axis) count = count * shape[k];
  }
  return astype(count, DType::F64);
}

Tensor in_real_type(const MaskedCall& call, const Tensor& result) {
  return convert(result, floating(type_of(call.x().values)));
}

Tensor wide_mean(const MaskedCall& call, bool keepdims) {
  const Tensor wide = astype(filled_with(call.x(), false), DType::F64);
  return sum(wide, call.axes(), keepdims) / terms_of(call);
}

Object masked_mean(const MaskedCall& call) {
  return in_real_type(call, wide_mean(call, call.keepdims()));
}

Object masked_spread(const MaskedCall& call) {
  const Masked& x = call.x();
  const Tensor gap = where(spread_mask(x), astype(x.values, DType::F64) - wide_mean(call, true), 0);
  const Tensor freedom = maximum(terms_of(call) - call.option<int>("ddof").value_or(0), 0);
  const Tensor variance = sum(gap * gap, call.axes(), call.keepdims()) / freedom;
  return in_real_type(call, call.name() == "std" ? sqrt(variance) : variance);
}

Object masked_extreme(const MaskedCall& call) {
  require_selected(call);
  return call.run_on(
      filled_with(call.x(), extreme_value(call.x().values.dtype(), call.name() == "min")));
}

Object masked_ptp(const MaskedCall& call) {
  require_selected(call);
  const auto without = [&](bool is_greatest) {
    return filled_with(call.x(), extreme_value(call.x().values.dtype(), is_greatest));
  };
  return max(without(false), call.axes(), call.keepdims()) -
         min(without(true), call.axes(), call.keepdims());
}

const Masked& vector_of(const MaskedCall& call) {
  if (call.x().values.ndim() != 1) {
    fail(
        fmt::format("{} takes rows whose number depends on data only as one vector; give it "
                    "their ravel(), or one column",
                    call.name()));
  }
  return call.x();
}

// Row after row.
Masked raveled(const Masked& x) {
  if (x.values.ndim() == 1) return x;
  return {copy(reshape(x.values, -1)),
          copy(reshape(broadcast_to(spread_mask(x), x.values.shape()), -1))};
}

// The place among those selected.
Object masked_extreme_index(const MaskedCall& call) {
  const Masked& x = vector_of(call);
  require_selected(call);
  const Tensor place =
      call.run_on(filled_with(x, extreme_value(x.values.dtype(), call.name() == "argmin")));
  return sum(x.mask & (arange(x.mask.size()) < place));
}

// What is not selected sorts last.
Tensor sorted_values(const Masked& x) {
  const DType type = x.values.dtype();
  return sort(filled_with(x, aasm::is_float(type) ? std::numeric_limits<double>::quiet_NaN()
                                                  : extreme_value(type, true)),
              0);
}

Object masked_sort(const MaskedCall& call) {
  const Masked& x = vector_of(call);
  return Masked{sorted_values(x), arange(x.mask.size()) < count_of(x)};
}

Object masked_quantile(const MaskedCall& call) {
  const std::vector<bool> chosen = chosen_axes(call.axes(), shape_of(call.x().values).size());
  const bool keeps_columns = call.x().axis == 0 && std::ranges::count(chosen, true) == 1;
  if (!keeps_columns && std::ranges::count(chosen, false) > 0)
    fail(fmt::format("{} takes a selection whole, or along its rows", call.name()));
  const Masked x = keeps_columns ? call.x() : raveled(call.x());
  Tensor share = astype(call.option<Tensor>("q").value_or(0.5), DType::F64);
  if (call.name() == "percentile") share = share / 100;
  require((share >= 0) & (share <= 1), "a quantile must lie in [0, 1], and {} does not", {share});
  if (call.name() != "median") require_selected(call);

  const Values& rows = shape_of(x.values);
  Values shape = shape_of(share);
  shape.insert(shape.end(), rows.begin() + 1, rows.end());
  const Value sorted = value_of(sorted_values(x));
  const Value count = value_of(count_of(x));
  const auto statistic = [&](Value rank) {
    Values index = aasm::indices(rows);
    index[0] = clamped(min(rank, count - 1), rows[0]);
    return cast(element_at(sorted, rows, index), DType::F64);
  };
  const Value position =
      value_of(with_axes_after(share, x.values.ndim() - 1)) * cast(count - 1, DType::F64);
  const Value below = cast(hold(position), DType::I64);
  const Value between =
      interpolate(statistic(below), statistic(below + 1), position - aasm::floor(hold(position)));
  const Tensor is_nan = any(spread_mask(x) & isnan(astype(x.values, DType::F64)), 0) | !any(x.mask);
  Tensor result =
      where(is_nan, std::numeric_limits<double>::quiet_NaN(), make_tensor(between, shape));
  for (auto k = call.keepdims() ? std::ranges::count(chosen, true) : 0; k > 0; --k)
    result = expand_dims(result, share.ndim());
  return in_real_type(call, result);
}

Object masked_running(const MaskedCall& call) {
  const Masked& x = vector_of(call);
  const auto is = [&](std::string_view part) { return call.full_name().find(part) != part.npos; };
  const Tensor neutral = is("min") || is("max") ? extreme_value(x.values.dtype(), is("min"))
                                                : Tensor(is("prod") || is("multiply") || is("and"));
  return Masked{call.run_on(filled_with(x, neutral)), x.mask};
}

Object masked_diff(const MaskedCall& call) {
  const List list = compacted(vector_of(call));
  // The rows past the list's length stand where a number that is appended belongs.
  const auto last = call.option<Tensor>("append");
  if (last && last->ndim() > 0) return call.run();  // refuses the selection
  const Tensor gaps = call.run_on(
      last ? where(arange(list.rows.size()) < list.length, list.rows, *last) : list.rows);
  return Masked{gaps, arange(gaps.size()) < list.length - (list.rows.size() - gaps.size())};
}

Object masked_shape(const MaskedCall& call) {
  Shape shape = call.x().values.shape();
  shape.begin()[call.x().axis] = count_of(call.x());
  if (call.name() == "shape") return tuple_of(shape);
  if (call.name() == "len") return shape[0];
  Tensor size = 1;
  for (const Tensor& extent : shape) size = size * extent;
  return size;
}

// Each element counts once, or by its weight. One that is not selected goes in with no weight, at
// the least of those that are.
Object masked_counts(const MaskedCall& call) {
  const Masked& x = vector_of(call);
  const std::size_t place = *call.place_of("weights");
  const Masked* weights = call.operand(place).get<Masked>();
  if (weights) require_same_mask(x, *weights);
  if (!weights && !call.operand(place).get<None>()) return call.run();
  const auto least = [&] {
    return where(any(x.mask), min(filled_with(x, extreme_value(x.values.dtype(), true))), false);
  };
  const bool has_range = call.name() == "bincount" ||
                         !call.operand(*call.place_of("range")).get<None>() ||
                         call.option<Tensor>("bins")->ndim() > 0;
  const Object counts =
      call.with(0, filled_with(x, has_range ? Tensor(false) : least()))
          .with(place, weights ? filled_with(*weights, false) : astype(x.mask, DType::F64))
          .run();
  if (weights || call.option<bool>("density").value_or(false)) return counts;
  const Tuple* both = counts.get<Tuple>();
  const Tensor whole = astype(std::get<Tensor>(both ? both->items()[0] : counts), DType::I64);
  return both ? Object(Tuple({whole, both->items()[1]})) : whole;
}

Object masked_average(const MaskedCall& call) {
  if (call.operand(*call.place_of("weights")).get<None>()) return masked_mean(call);
  return call.run_on_zeros();
}

// A product either sums over the selected axis, or keeps it as its rows.
Object masked_product(const MaskedCall& call) {
  const Masked* a = call.operand(0).get<Masked>();
  const Masked* b = call.operand(1).get<Masked>();
  if (a && b && a->axis == a->values.ndim() - 1 && b->axis == 0 && b->values.ndim() <= 2)
    return call.run_on_zeros();
  if (!a || b || a->axis != 0 || a->values.ndim() != 2) return call.run();
  return Masked{call.run_on(a->values), a->mask};
}

Object masked_transpose(const MaskedCall& call) {
  const Masked& x = call.x();
  return Masked{transpose(x.values), x.mask, x.values.ndim() - 1 - x.axis};
}

// A row of zeros changes no least-squares fit.
Object masked_fit(const MaskedCall& call) {
  const std::optional<std::size_t> weights = call.place_of("w");
  if (!weights || call.operand(*weights).get<Masked>()) return call.run_on_zeros();
  if (!call.operand(*weights).get<None>()) return call.run();
  return call.with(*weights, Masked{ones_like(call.x().mask, DType::F64), call.x().mask})
      .run_on_zeros();
}

// The function acts on each selected element of one operand, and takes the others whole.
template <std::size_t Place>
Object masked_lookup(const MaskedCall& call) {
  const Masked* x = call.operand(Place).get<Masked>();
  if (!x) return call.run();
  const Object result = call.with(Place, filled_with(*x, false)).run();
  return Masked{as<Tensor>({result, call.name()}), x->mask, x->axis};
}

// column_stack([1 + 0 * x[m], x[m]]) and its kin, which lay selections side by side.
Object masked_stack(const MaskedCall& call) {
  const Tuple* parts = call.operand(0).get<Tuple>();
  if (!parts) return call.run();
  const auto first = std::ranges::find_if(parts->items(), is_selection);
  Objects whole;
  for (const Object& part : parts->items()) {
    const Masked* x = part.get<Masked>();
    if (!x || x->values.ndim() != 1) return call.run();
    require_same_mask(std::get<Masked>(*first), *x);
    whole.push_back(x->values);
  }
  const int along = call.option<int>("axis").value_or(call.name() == "column_stack" ? 1 : 0);
  return Masked{as<Tensor>({call.with(0, Tuple(whole)).run(), call.name()}),
                std::get<Masked>(*first).mask, along == 0 || along == -2 ? 1 : 0};
}

Object masked_copy(const MaskedCall& call) {
  if (call.operand(0).get<Tuple>()) return masked_stack(call);
  const bool flattens = call.name() == "ravel" || call.name() == "flatten";
  if (flattens && call.option<std::string>("order").value_or("C") != "C") vector_of(call);
  const Masked x = flattens ? raveled(call.x()) : call.x();
  return Masked{call.run_on(x.values), x.mask, x.axis};
}

// The vectors of a list, end to end.
Object masked_concatenation(const MaskedCall& call) {
  const Masked* x = call.operand(0).get<Masked>();
  if (!x || x->values.ndim() != 2 || call.option<int>("axis").value_or(0) != 0) return call.run();
  return raveled(*x);
}

Object masked_choice(const MaskedCall& call) {
  if (call.option<Tensor>("p") || !call.option<bool>("replace").value_or(true)) return call.run();
  require_selected(call);
  const List list = compacted(call.x());
  const Object size = call.place_of("size") ? call.operand(*call.place_of("size")) : None{};
  const Object places =
      call_builtin("randint", {Tensor(0), maximum(list.length, 1), size, DType::I64});
  return list.rows[std::get<Tensor>(places)];
}

struct MaskedRule {
  std::string_view names;  // each between spaces
  Object (*apply)(const MaskedCall&);
};

constexpr auto kMaskedRules = std::to_array<MaskedRule>({
    {" sum any count_nonzero nansum norm ",
     [](const MaskedCall& call) { return call.run_on_zeros(); }},
    {" prod all ",
     [](const MaskedCall& call) -> Object { return call.run_on(filled_with(call.x(), true)); }},
    {" ndim dtype ", [](const MaskedCall& call) { return call.with(0, call.x().values).run(); }},
    {" mean ", masked_mean},
    {" average ", masked_average},
    {" var std ", masked_spread},
    {" min max ", masked_extreme},
    {" ptp ", masked_ptp},
    {" argmin argmax ", masked_extreme_index},
    {" sort ", masked_sort},
    {" median percentile quantile ", masked_quantile},
    {" cumsum cumprod cummin cummax accumulate ", masked_running},
    {" diff ", masked_diff},
    {" len size shape ", masked_shape},
    {" histogram bincount ", masked_counts},
    {" matmul dot ", masked_product},
    {" T ", masked_transpose},
    {" lstsq polyfit ", masked_fit},
    {" interp digitize vander isin ", masked_lookup<0>},
    {" polyval searchsorted ", masked_lookup<1>},
    {" column_stack vstack stack ", masked_stack},
    {" array asarray copy astype ravel flatten zeros_like ones_like full_like empty_like ",
     masked_copy},
    {" concatenate ", masked_concatenation},
    {" choice ", masked_choice},
});

// For a function along axes that leave out the selected one: each row is then by itself.
std::optional<Object> along_other_axes(const MaskedCall& call) {
  const Masked* x = call.operand(0).get<Masked>();
  if (!x || !call.axes().list) return std::nullopt;
  const std::vector<bool> chosen = chosen_axes(call.axes(), shape_of(x->values).size());
  if (chosen[static_cast<std::size_t>(x->axis)]) return std::nullopt;
  const std::optional<Tensor> q = call.option<Tensor>("q");
  const int added = q ? q->ndim() : 0;
  const Tensor result = call.run_on(x->values);
  const bool drops = result.ndim() - added < x->values.ndim();
  const auto before = drops ? std::count(chosen.begin(), chosen.begin() + x->axis, true) : 0;
  return Masked{result, x->mask, added + x->axis - static_cast<int>(before)};
}

bool holds_selection(const Object& x) {
  return is_selection(x) || (x.get<Tuple>() && std::ranges::any_of(children(x), is_selection));
}

// Whether a sampler gives one value for each element of its parameters.
bool draws_for_each(const MaskedCall& call) {
  const std::optional<std::size_t> size = call.place_of("size");
  return size && call.operand(*size).get<None>() && !call.name().starts_with("multi") &&
         !call.name().starts_with("permut") && call.name() != "dirichlet" &&
         call.name() != "categorical" && call.name() != "choice";
}

}  // namespace

Object call_on_selections(const Builtin& builtin, const Objects& operands,
                          const Operation& operation) {
  // Python's own functions tell a list from an array, and call NumPy's where they can.
  if (std::ranges::none_of(operands, holds_selection) || builtin.name().starts_with("python.") ||
      (builtin.name() == "len" && operands[0].get<List>()))
    return operation(operands);
  const MaskedCall call(builtin, operands, operation);
  if (builtin.role() == Role::Elementwise ||
      (builtin.role() == Role::Sampler && draws_for_each(call)))
    return on_each_selected(operands, operation);
  const auto* rule = std::ranges::find_if(
      kMaskedRules, [&](const MaskedRule& each) { return is_among(call.name(), each.names); });
  if (rule == kMaskedRules.end()) return operation(operands);
  if (rule->apply == masked_concatenation) return rule->apply(call);  // its axis is the items'
  if (std::optional<Object> rows = along_other_axes(call)) return std::move(*rows);
  return rule->apply(call);
}

}  // namespace catenc::front
