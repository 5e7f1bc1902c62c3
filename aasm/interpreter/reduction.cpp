#include "aasm/interpreter/reduction.h"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "aasm/graph/constants.h"

namespace catenc::aasm::interpreter {

ScalarFunction::ScalarFunction(std::vector<DType> first, std::vector<DType> second, Build build)
    : first_(std::move(first)), second_(std::move(second)), build_(std::move(build)) {}

void ScalarFunction::build() {
  const auto declare = [&](const std::vector<DType>& types) {
    Values arguments;
    for (const DType type : types) {
      arguments.push_back({&graph_, graph_.make(Op::Var, type, {}, graph_.new_identity())});
    }
    return arguments;
  };
  const Values first = declare(first_);
  const Values second = declare(second_);
  results_ = ids(build_(first, second));
  values_.resize(graph_.size());
}

void ScalarFunction::apply(Tuple& first, const Tuple& second) {
  if (values_.empty()) build();
  std::ranges::copy(second, std::ranges::copy(first, values_.begin()).out);
  const auto known = [&](NodeId id) { return std::optional(values_[index(id)]); };
  for (std::size_t k = first.size() + second.size(); k < values_.size(); ++k) {
    const auto id = static_cast<NodeId>(k);
    const std::optional<Bits> value = evaluate_if_known(graph_, id, known);
    if (!value) throw std::logic_error("a reducer uses " + std::string(name(graph_.op(id))));
    values_[k] = *value;
  }
  operations_ += values_.size() - first.size() - second.size();
  first.clear();
  for (const NodeId result : results_) first.push_back(values_[index(result)]);
}

Reduction::Reduction(const Reducer& reducer, const std::vector<DType>& element)
    : element_size_(element.size()),
      start_(element, {}, [&](const Values& first, const Values&) { return reducer.start(first); }),
      step_(reducer.state, element, reducer.step),
      merge_(reducer.state, reducer.state, reducer.merge),
      finish_(reducer.state, {DType::I64},
              [&](const Values& state, const Values& count) {
                return reducer.finished(state, count[0]);
              }),
      combine_(reducer.state, reducer.state, [&](const Values& left, const Values& right) {
        return reducer.combined(left, right);
      }) {}

Tuple Reduction::reduce(const Row& row, std::size_t extent, Order order) {
  if (extent == 0) return start_from_zeros();
  if (order == Order::Tree) return tree(0, extent, row);
  const std::size_t size = order == Order::Sequential ? extent : kChunk;
  const std::size_t partials = order == Order::Strided ? kPartials : 1;
  return tree(0, (extent + size - 1) / size, [&](std::size_t k) {
    return chunk(row, k * size, std::min(size, extent - k * size), partials);
  });
}

std::uint64_t Reduction::operations() const {
  return start_.operations() + step_.operations() + merge_.operations() + finish_.operations() +
         combine_.operations();
}

Tuple Reduction::start(Tuple first) {
  start_.apply(first, {});
  return first;
}

Tuple Reduction::chunk(const Row& row, std::size_t begin, std::size_t count, std::size_t partials) {
  std::vector<Tuple> states(std::min(partials, count), start(row(begin)));
  for (std::size_t j = 0; j < count; ++j) step(states[j % partials], row(begin + j));
  for (std::size_t w = partials / 2; w > 0; w /= 2) {
    for (std::size_t j = 0; j < w && j + w < count; ++j) merge_.apply(states[j], states[j + w]);
  }
  finish_.apply(states[0], {count});
  return states[0];
}

Tuple Reduction::tree(std::size_t begin, std::size_t count,
                      const std::function<Tuple(std::size_t)>& leaf) {
  if (count == 1) return leaf(begin);
  const std::size_t split = std::bit_floor(count - 1);
  Tuple left = tree(begin, split, leaf);
  combine_.apply(left, tree(begin + split, count - split, leaf));
  return left;
}

}  // namespace catenc::aasm::interpreter
