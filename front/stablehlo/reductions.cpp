// reduce and reduce_window.
#include <algorithm>
#include <array>

#include "front/algorithms/reducers.h"
#include "front/stablehlo/formula.h"
#include "front/stablehlo/sliding.h"

namespace catenc::front::stablehlo {
namespace {

using aasm::Op;
using aasm::Order;

bool is_monoid(Op op) {
  constexpr std::array kMonoids{Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
  return std::ranges::find(kMonoids, op) != kMonoids.end();
}

// The inputs, initial values and region of a reduce or a reduce_window.
class Combiner {
 public:
  explicit Combiner(Site& site) : simplifier_(&site.simplifier()) {
    const Tensors& operands = site.operands();
    const std::size_t count = operands.size() / 2;
    const auto [variables, results] = run_on_variables(site);
    site.require(count > 0 && operands.size() == 2 * count, "each input needs an initial value");
    site.require(variables.size() == 2 * count && results.size() == count,
                 "its region needs two arguments and one result for each input");
    for (std::size_t k = 0; k < count; ++k) {
      const DType type = results[k].type();
      site.require(operands[k].shape == operands[0].shape, "its inputs differ in shape");
      site.require(operands[count + k].type() == Type{operands[k].element(), {}},
                   "an initial value must be a scalar of its input's element type");
      site.require(variables[k].type() == type && variables[count + k].type() == type &&
                       aasm::info(type).kind == aasm::info(operands[k].element()).kind &&
                       aasm::width(type) >= aasm::width(operands[k].element()),
                   "the types of its region do not match its inputs");
      inputs.push_back({cast(operands[k].value, type), operands[k].shape});
      inits.push_back(site.simplified(cast(operands[count + k].value, type)));
    }
    if (!adopt_monoid(variables, results)) adopt_formula(site, results);
  }

  [[nodiscard]] bool is_plain_sum() const {
    return monoid_ == Op::Add && inits[0].constant_value() == aasm::Bits{0};
  }

  // The specification lets any tree combine the elements, but only in their order.
  [[nodiscard]] Order order(bool along_last) const {
    return monoid_ && along_last ? Order::Strided : Order::InOrder;
  }

  [[nodiscard]] Values reduce(Value axis, const Values& elements, Order order) const {
    return finished(aasm::reduce(axis, elements, reducer_, order));
  }
  // In a scan that runs backwards, each element goes on the left of the state.
  [[nodiscard]] Values scan(Value axis, const Values& elements, bool backwards) const {
    aasm::Reducer reducer = reducer_;
    if (backwards && !monoid_) {
      reducer.name += " backwards";
      reducer.step = [step = reducer_.step](const Values& a, const Values& b) {
        return step(b, a);
      };
      reducer.merge = reducer.step;
    }
    return finished(aasm::scan(axis, elements, reducer));
  }
  [[nodiscard]] Values of_one(const Values& elements) const {
    return monoid_ ? finished({cast(elements[0], reducer_.state[0])})
                   : reducer_.step(inits, elements);
  }

  Tensors inputs;
  Values inits;

 private:
  bool adopt_monoid(const Values& variables, const Values& results) {
    const Value result = results[0];
    if (results.size() != 1 || !is_monoid(result.op())) return false;
    if (result.id != apply(result.op(), {variables[0], variables[1]}).id) return false;
    const bool is_float_sum = result.op() == Op::Add && aasm::is_float(result.type());
    monoid_ = result.op();
    reducer_ =
        operator_reducer(result.op(), result.type(), is_float_sum ? DType::F64 : result.type());
    return true;
  }

  void adopt_formula(const Site& site, const Values& results) {
    const Formula formula(site, results);
    reducer_.name = "stablehlo region";
    for (std::size_t k = 0; k < inits.size(); ++k) {
      site.require(inits[k].op() == Op::Const, "this region needs constant initial values");
      // Nodes are interned, so their numbers tell one region from another.
      reducer_.name += fmt::format(" {}:{}", index(results[k].id), index(inits[k].id));
      reducer_.state.push_back(inits[k].type());
    }
    reducer_.start = [start = Formula(site, inits)](const Values& first) { return start(first); };
    reducer_.step = [formula](const Values& a, const Values& b) { return formula(joined(a, b)); };
    reducer_.merge = reducer_.step;
  }

  // A monoid, which is a region of one associative operation, starts from its identity. The stated
  // initial value is combined in once, here, so it need not be a constant.
  [[nodiscard]] Values finished(const Values& state) const {
    if (!monoid_) return state;
    const Value init = simplifier_->simplified(cast(inits[0], reducer_.state[0]));
    const bool is_identity = init.id == reducer_.start(state)[0].id;
    return {cast(is_identity ? state[0] : apply(*monoid_, {init, state[0]}), inits[0].type())};
  }

  Simplifier* simplifier_;
  std::optional<Op> monoid_;
  aasm::Reducer reducer_;
};

Tensors with_shape(const Values& values, const Integers& shape) {
  Tensors tensors;
  for (const Value value : values) tensors.push_back({value, shape});
  return tensors;
}

// For each index of `shape`, combines the elements that `read` gives over a block of these extents.
Tensors reduce_blocks(
    const Combiner& combiner, const Integers& shape, const Integers& block, Order order,
    const std::function<Value(std::size_t input, const Values& outer, const Values& inner)>& read) {
  const std::int64_t count = product(block);
  if (count == 0 || product(shape) == 0) return with_shape(combiner.inits, shape);
  aasm::Graph& graph = *combiner.inits[0].graph;
  const Value along = aasm::axis(shape.size(), i64(graph, count));
  Values elements;
  for (std::size_t k = 0; k < combiner.inputs.size(); ++k) {
    elements.push_back(read(k, indices(graph, shape), unravel(along, block)));
  }
  return with_shape(
      count == 1 ? combiner.of_one(elements) : combiner.reduce(along, elements, order), shape);
}

// sum((x - mean(x))^2) over a whole f32 tensor, in the same pass as the mean, so that draws are not
// made twice. The result is that of the formula in f64, so it only lacks the terms' roundings.
std::optional<Value> as_squared_deviations(const Site& site, const Combiner& combiner) {
  const auto& [square, shape] = combiner.inputs[0];
  const std::int64_t count = product(shape);
  if (!combiner.is_plain_sum() || square.type() != DType::F32 || count < 2) return std::nullopt;
  if (square.op() != Op::Mul || square.operand(0).id != square.operand(1).id) return std::nullopt;
  const Value deviation = square.operand(0);
  if (deviation.op() != Op::Sub) return std::nullopt;
  const Value along = aasm::axis(0, i64(*square.graph, count));
  const Value x = Tensor{deviation.operand(0), shape}.at_flat(site.simplifier(), along);
  const Value mean = combiner.reduce(along, {x}, Order::Strided)[0] / count;
  if (deviation.operand(1).id != mean.id) return std::nullopt;

  const Values moments = aasm::reduce(along, {x}, moments_reducer(x.type()), Order::Strided);
  const Value bias = moments[1] - cast(mean, DType::F64);
  return cast(moments[2] + moments[0] * bias * bias, x.type());
}

Tensors reduce(Site& site) {
  const Combiner combiner(site);
  const Integers& shape = combiner.inputs[0].shape;
  const Integers kept = others(shape.size(), site.dimensions("dimensions", shape.size()));
  const Integers reduced = others(shape.size(), kept);
  if (const auto total = kept.empty() ? as_squared_deviations(site, combiner) : std::nullopt) {
    return {{*total, {}}};
  }
  const bool along_last = kept.empty() || kept.back() + 1 != std::ssize(shape);
  return reduce_blocks(combiner, pick(shape, kept), pick(shape, reduced),
                       combiner.order(along_last),
                       [&](std::size_t input, const Values& outer, const Values& inner) {
                         Values index(shape.size());
                         place(index, kept, outer);
                         place(index, reduced, inner);
                         return combiner.inputs[input].at(site.simplifier(), index);
                       });
}

// Windows that are the prefixes or the suffixes of one axis.
std::optional<Tensors> as_scan(const Site& site, const Combiner& combiner,
                               const std::vector<Window>& windows) {
  const Integers& shape = combiner.inputs[0].shape;
  const auto is_wide = [](const Window& window) { return window != Window{1, 1, 1, {0, 0, 1}}; };
  if (std::ranges::count_if(windows, is_wide) != 1 || product(shape) == 0) return std::nullopt;
  const auto k = static_cast<std::size_t>(std::ranges::find_if(windows, is_wide) - windows.begin());
  const std::int64_t extent = shape[k];
  const bool is_suffix = windows[k] == Window{extent, 1, 1, {0, extent - 1, 1}};
  if (!is_suffix && windows[k] != Window{extent, 1, 1, {extent - 1, 0, 1}}) return std::nullopt;

  Values index = indices(*combiner.inits[0].graph, shape);
  const Value along = index[k];
  if (is_suffix) index[k] = (extent - 1) - along;
  Values elements;
  for (const Tensor& input : combiner.inputs)
    elements.push_back(input.at(site.simplifier(), index));
  Tensors results = with_shape(combiner.scan(along, elements, is_suffix), shape);
  for (Tensor& result : results) result.value = result.at(site.simplifier(), index);
  return results;
}

Tensors reduce_window(Site& site) {
  const Combiner combiner(site);
  const Integers block = site.integers("window_dimensions", combiner.inputs[0].rank());
  const std::vector<Window> windows = windows_of(site, block);
  if (std::optional<Tensors> scanned = as_scan(site, combiner, windows)) return *scanned;

  Integers shape;
  std::vector<Padding> padding;
  for (const Window& window : windows) {
    shape.push_back(window.count(combiner.inputs[0].shape[shape.size()]));
    padding.push_back(window.padding);
  }
  return reduce_blocks(combiner, shape, block, Order::InOrder,
                       [&](std::size_t input, Values index, const Values& inner) {
                         for (std::size_t k = 0; k < index.size(); ++k) {
                           index[k] = windows[k].locate(site.simplifier(), index[k], inner[k]);
                         }
                         return padded_at(site.simplifier(), combiner.inputs[input],
                                          combiner.inits[input], padding, index);
                       });
}

}  // namespace

void add_reductions(Translations& table) {
  table["stablehlo.reduce"] = {kAny, reduce, 1};
  table["stablehlo.reduce_window"] = {kAny, reduce_window, 1};
}

}  // namespace catenc::front::stablehlo
