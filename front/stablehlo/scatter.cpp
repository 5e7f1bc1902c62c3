#include "front/stablehlo/scatter.h"

#include <optional>
#include <utility>

#include "front/stablehlo/batch.h"
#include "front/stablehlo/windows.h"

namespace catenc::front::stablehlo {
namespace {

using aasm::Op;
using aasm::ScatterMode;

constexpr WindowKeys kScatter{"update_window_dims", "inserted_window_dims", "input_batching_dims",
                              "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"};

// A result of the region as `op(old, term)`, or as the term alone.
struct Combination {
  std::optional<Op> op;
  Value term;
};

// `step` is what the old elements of all the inputs vary with, and the term must not.
std::optional<Combination> as_combination(Value result, Value old, Value step) {
  const auto is_term = [&](Value x) { return !x.graph->varies_with(x.id, step.id); };
  if (is_term(result)) return Combination{std::nullopt, result};
  const Op op = result.op();
  if (op == Op::Sub && result.operand(0).id == old.id && is_term(result.operand(1))) {
    return Combination{Op::Add, -result.operand(1)};
  }
  const bool is_logical = (op == Op::And || op == Op::Or) && result.type() == DType::Bool;
  if (!is_logical && op != Op::Add && op != Op::Mul && op != Op::Min && op != Op::Max) {
    return std::nullopt;
  }
  for (const std::size_t side : {0U, 1U}) {
    if (result.operand(side).id == old.id && is_term(result.operand(1 - side))) {
      return Combination{op, result.operand(1 - side)};
    }
  }
  return std::nullopt;
}

class ScatterTranslation {
 public:
  ScatterTranslation(Site& site, std::size_t region, const Tensors& inputs, const Tensors& updates)
      : site_(&site), graph_(&site.graph()), region_(region), size_(product(updates[0].shape)) {
    const std::vector<Type>& parameters = site.operation().regions[region].arguments;
    site.require(parameters.size() == 2 * inputs.size(),
                 "its region needs two arguments for each input");
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const Tensor& x = inputs[k];
      const DType type = parameters[k].element;
      site.require(x.shape == inputs[0].shape, "its inputs differ in shape");
      site.require(updates[k].shape == updates[0].shape, "its updates differ in shape");
      site.require(updates[k].element() == x.element(), "the updates have another element type");
      site.require(aasm::info(type).kind == aasm::info(x.element()).kind &&
                       aasm::width(type) >= aasm::width(x.element()),
                   "the types of its region do not match its inputs");
      inputs_.push_back({cast(x.value, type), x.shape});
      updates_.push_back({cast(updates[k].value, type), updates[k].shape});
      scalars_.push_back({type, {}});
    }
    source_ = aasm::axis(0, i64(*graph_, size_));
  }

  [[nodiscard]] Tensors translate(const std::function<Value(Value)>& place_of,
                                  bool are_distinct) const {
    if (product(inputs_[0].shape) == 0 || size_ == 0) return inputs_;
    const Value places = place_of(source_);
    if (std::optional<Tensors> results = by_combining(places)) return *results;
    return are_distinct ? by_replacing(places) : by_sorting(places);
  }

 private:
  // A value along the updates, at one of them.
  [[nodiscard]] Value at_update(Value x, Value number) const {
    return view(site_->simplifier(), x, {{source_, number}});
  }

  [[nodiscard]] Tensors elements_at(const Tensors& tensors, Value flat) const {
    Tensors elements;
    for (const Tensor& x : tensors) elements.push_back({x.at_flat(site_->simplifier(), flat), {}});
    return elements;
  }

  [[nodiscard]] Tensors run_region(const Tensors& old, Value update) const {
    Tensors results = site_->run_region(region_, joined(old, elements_at(updates_, update)));
    site_->require_types(results, scalars_, "region result");
    return results;
  }

  // The scalars that `body` gives for each update's number, along the updates.
  [[nodiscard]] Tensors for_each_update(const std::function<Tensors(Value number)>& body) const {
    return for_each_index(*site_, {size_}, [&](const Values& index) { return body(index[0]); });
  }

  [[nodiscard]] Tensor written(const Tensor& x, Value places, Value values,
                               ScatterMode mode = ScatterMode::Set) const {
    const Value target = aasm::axis(0, i64(*graph_, product(x.shape)));
    const Value flat = aasm::scatter(target, source_, x.at_flat(site_->simplifier(), target),
                                     places, values, mode);
    return tabulate(*graph_, x.type(), [&](const Values& index) {
      return aasm::at(flat, {{{target, ravel(*graph_, index, x.shape)}}});
    });
  }

  [[nodiscard]] Tensor combined(const Tensor& x, Value places, std::optional<Op> op,
                                Value terms) const {
    if (op == Op::Or) return written(x, select(terms, places, -1), like(terms, true));
    if (op == Op::And) return written(x, select(terms, -1, places), like(terms, false));
    return written(x, places, terms,
                   op == Op::Add   ? ScatterMode::Add
                   : op == Op::Mul ? ScatterMode::Mul
                   : op == Op::Min ? ScatterMode::Min
                   : op == Op::Max ? ScatterMode::Max
                                   : ScatterMode::Set);
  }

  // The results, if each of the region's is a Combination.
  [[nodiscard]] std::optional<Tensors> by_combining(Value places) const {
    std::vector<std::optional<Op>> ops;
    const Tensors terms = for_each_update([&](Value number) {
      const Value step = aasm::new_step(i64(*graph_, size_));
      Tensors old;
      for (const Type& type : scalars_) {
        old.push_back({aasm::carried(step, old.size(), type.element, {}), {}});
      }
      Tensors found;
      for (const Tensor& result : run_region(old, number)) {
        const auto combination = as_combination(result.value, old[found.size()].value, step);
        if (!combination) return Tensors{};
        ops.push_back(combination->op);
        found.push_back({combination->term, {}});
      }
      return found;
    });
    if (terms.empty()) return std::nullopt;
    Tensors results;
    for (std::size_t k = 0; k < terms.size(); ++k) {
      results.push_back(combined(inputs_[k], places, ops[k], terms[k].value));
    }
    return results;
  }

  [[nodiscard]] Tensors all_written(Value places, Tensors values) const {
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = written(inputs_[k], places, values[k].value);
    }
    return values;
  }

  // For updates of which no two have one place.
  [[nodiscard]] Tensors by_replacing(Value places) const {
    return all_written(places, for_each_update([&](Value number) {
                         const Value place = at_update(places, number);
                         Value& reached = site_->translator().reached;
                         const Value outer = std::exchange(reached, reached & (place >= 0));
                         Tensors results = run_region(elements_at(inputs_, max(place, 0)), number);
                         reached = outer;
                         return results;
                       }));
  }

  [[nodiscard]] Tensors by_sorting(Value places) const {
    const Integers& shape = inputs_[0].shape;
    const DType key = product(shape) < UINT32_MAX ? DType::U32 : DType::U64;
    const Value order = aasm::sort_order(source_, cast(places + 1, key));
    const Value sorted = aasm::at(places, {{{source_, order}}});
    const Value before = aasm::at(sorted, {{{source_, max(source_ - 1, 0)}}});
    const Value firsts = select((source_ == 0) | (before != sorted), sorted, -1);
    // A loop begins at each update or at each place, whichever are fewer.
    if (size_ < product(shape)) {
      return all_written(firsts, for_each_update([&](Value first) {
                           const Value place = at_update(firsts, first);
                           return run_from(first, max(place, 0), place >= 0, order, sorted);
                         }));
    }
    const Tensor starts = written({i64(*graph_, -1), shape}, firsts, source_);
    return for_each_index(*site_, shape, [&](const Values& index) {
      const Value first = starts.at(site_->simplifier(), index);
      return run_from(max(first, 0), ravel(*graph_, index, shape), first >= 0, order, sorted);
    });
  }

  // The elements at a place after its updates, which begin at `first` in the sorted order.
  [[nodiscard]] Tensors run_from(Value first, Value place, Value has_any, Value order,
                                 Value sorted) const {
    const Value step = aasm::new_step(i64(*graph_, size_));
    const Value now = min(first + step, size_ - 1);
    const Value goes_on = (now < size_ - 1) & (at_update(sorted, min(now + 1, size_ - 1)) == place);
    std::vector<aasm::Carry> carries{
        {aasm::carried(step, 0, DType::Bool, {}), site_->translator().reached & has_any, goes_on}};
    Tensors state = elements_at(inputs_, place);
    for (Tensor& element : state) {
      const Value carried = aasm::carried(step, carries.size(), element.element(), {});
      carries.push_back({carried, std::exchange(element.value, carried), {}});
    }
    const Tensors next = run_region(state, at_update(order, now));
    for (std::size_t k = 0; k < next.size(); ++k) carries[k + 1].next = next[k].value;
    const Values last = aasm::close_loop(step, carries);
    for (std::size_t k = 0; k < state.size(); ++k) state[k].value = last[k + 1];
    return state;
  }

  Site* site_;
  aasm::Graph* graph_;
  std::size_t region_;
  std::int64_t size_;  // of each tensor of updates
  Tensors inputs_;     // these two have the region's types
  Tensors updates_;
  std::vector<Type> scalars_;

  Value source_;  // the axis along the flattened updates
};

// A window that is partly out of range is skipped whole.
Tensors scatter_windows(Site& site) {
  const Tensors& in = site.operands();
  const auto count = std::ssize(in) / 2;
  site.require(count > 0 && in.size() % 2 == 1, "it takes inputs, indices, and as many updates");
  const Integers& shape = in[0].shape;
  const Integers& stacked = in.back().shape;
  const Windows windows(site, kScatter, in.begin()[count], stacked);
  const auto place_of = [&](Value update) {
    require_window(site, windows.sizes(), in[0]);
    Value inside = aasm::constant(site.graph(), DType::Bool, 1);
    const Values located =
        windows.locate(unravel(update, stacked), [&](Value start, std::size_t k) {
          const Value clamped =
              clamp_index(site.simplifier(), start, shape[k] - windows.sizes()[k]);
          inside = inside & (clamped == cast(start, DType::I64));
          return clamped;
        });
    return select(inside, ravel(site.graph(), located, shape), -1);
  };
  return scatter_with_region(
      site, 0, {in.begin(), in.begin() + count}, {in.end() - count, in.end()}, place_of,
      product(stacked) == product(windows.sizes()) || site.flag("unique_indices"));
}

}  // namespace

Tensors scatter_with_region(Site& site, std::size_t region, const Tensors& inputs,
                            const Tensors& updates, const std::function<Value(Value)>& place_of,
                            bool are_distinct) {
  return ScatterTranslation(site, region, inputs, updates).translate(place_of, are_distinct);
}

void add_scatter(Translations& table) { table["stablehlo.scatter"] = {kAny, scatter_windows, 1}; }

}  // namespace catenc::front::stablehlo
