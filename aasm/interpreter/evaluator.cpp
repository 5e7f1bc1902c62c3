#include "aasm/interpreter/evaluator.h"

#include <catenc/error.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "aasm/graph/bins.h"
#include "aasm/interpreter/reduction.h"

namespace catenc::aasm::interpreter {
namespace {

// Work is counted in elements; a node costs this many besides its own.
constexpr std::size_t kWorkPerNode = 32;
constexpr std::size_t kWorkPerReport = std::size_t{1} << 21;

// Half of the machine's memory. The system would grant more, and kill the process on using it.
std::size_t element_budget() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                            static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes / 2 / sizeof(Bits);
}

// The elements that a Load or a Table may read.
struct Memory {
  const std::byte* data;
  std::int64_t first = 0;
  std::int64_t last = 0;  // below `first` if there are none
};

Memory memory_of(const Argument& array) {
  if (std::ranges::find(array.extents, 0) != array.extents.end()) return {nullptr, 0, -1};
  Memory memory{array.data};
  for (std::size_t k = 0; k < array.extents.size(); ++k) {
    (array.strides[k] < 0 ? memory.first : memory.last) +=
        (array.extents[k] - 1) * array.strides[k];
  }
  return memory;
}

Memory memory_of(const ConstantTable& table) {
  const std::size_t count = table.bytes.size() / size_of(table.type);
  return {table.bytes.data(), 0, static_cast<std::int64_t>(count) - 1};
}

std::vector<Grid> single(Grid grid) {
  std::vector<Grid> grids;
  grids.push_back(std::move(grid));
  return grids;
}

std::vector<Grid> single_scalar(Bits bits) { return single({{}, {bits}}); }

}  // namespace

void out_of_memory() {
  throw Error("out of memory: the interpreter stores every intermediate tensor whole");
}

void Evaluator::evaluate(NodeSpan roots, bool report) {
  const Agenda agenda = agenda_for(*graph_, roots, std::nullopt);
  for (std::size_t k = 0; k < agenda.size(); ++k) {
    if (report) done_ = static_cast<double>(k) / static_cast<double>(agenda.size());
    run(agenda[k]);
  }
}

void Evaluator::run(const AgendaItem& item) {
  keep(item.node, compute(item.node));
  count_work(grid(item.node).elements.size() + inner_work(item.node), kWorkPerNode);
  for (const NodeId id : item.last_uses) keep(id, {});
}

void Evaluator::keep(NodeId id, Grids grids) {
  Grids& slot = values_[id];
  for (const Grid& old : slot) held_ -= old.elements.size();
  slot = std::move(grids);
  for (const Grid& fresh : slot) held_ += fresh.elements.size();
}

// What a sort or a scatter does besides making its elements. Reductions and loops count as they go.
std::size_t Evaluator::inner_work(NodeId id) const {
  if (const auto node = match<SortNode>(*graph_, id)) {
    return grid(id).elements.size() * std::bit_width(dimension(node->axis()).extent);
  }
  const auto node = match<ScatterNode>(*graph_, id);
  return node ? dimension(node->source_axis()).extent : 0;
}

void Evaluator::count_work(std::size_t elements, std::size_t overhead) {
  operations_ += elements;
  unreported_ += elements + overhead;
  if (unreported_ < kWorkPerReport) return;
  unreported_ = 0;
  if (call_->progress) call_->progress(done_);
}

Dimension Evaluator::dimension(NodeId axis) const {
  const auto extent = static_cast<std::int64_t>(scalar(AxisNode(*graph_, axis).extent()));
  if (extent < 0) throw std::logic_error("an axis has a negative extent");
  return {axis, static_cast<std::size_t>(extent)};
}

Domain Evaluator::domain_of(NodeId id) const {
  Domain domain;
  for (const NodeId axis : graph_->axes(id)) domain.push_back(dimension(axis));
  if (point_count(domain) > element_budget() - std::min(held_, element_budget())) out_of_memory();
  return domain;
}

// The node's axes with `axis` last, so that consecutive points run along it.
Domain Evaluator::domain_ending_in(NodeId id, NodeId axis) const {
  Domain domain = domain_of(id);
  std::erase(domain, dimension(axis));
  domain.push_back(dimension(axis));
  return domain;
}

std::vector<Spread> Evaluator::spread(NodeSpan nodes, const Domain& domain) const {
  std::vector<Spread> spreads;
  spreads.reserve(nodes.size());
  for (const NodeId id : nodes) spreads.emplace_back(grid(id), domain);
  return spreads;
}

Evaluator::Grids Evaluator::compute(NodeId id) {
  const Graph& graph = *graph_;
  const std::uint64_t imm = graph.imm(id);
  const std::span<const Argument> arguments = call_->arguments;
  switch (graph.op(id)) {
    case Op::Const: return single_scalar(imm);
    case Op::Param: return single_scalar(arguments[imm].value);
    case Op::Extent:
      return single_scalar(static_cast<Bits>(arguments[field_input(imm)].extents[field_axis(imm)]));
    case Op::Stride:
      return single_scalar(static_cast<Bits>(arguments[field_input(imm)].strides[field_axis(imm)]));
    case Op::Seed: return single_scalar(call_->seed);
    case Op::Counter:
      return single_scalar(call_->counter);
    CATENC_ELEMENTWISE_CASES:
      return single(elementwise(id));
    case Op::Load:
    case Op::Table: return single(memory(id));
    case Op::Axis: return single(count_along(domain_of(id)[0]));
    case Op::At: return single(at(AtNode(graph, id)));
    case Op::Reduce:
    case Op::Scan: return reduce(ReduceNode(graph, id));
    case Op::Sort: return single(sort(SortNode(graph, id)));
    case Op::Scatter: return single(scatter(ScatterNode(graph, id)));
    case Op::Loop: return loop(LoopNode(graph, id));
    case Op::Result: {
      const ResultNode result(graph, id);
      return single(values_.at(result.tuple()).at(result.member()));
    }
    case Op::Step:  // a loop gives these two their values
    case Op::Carried:
    case Op::Var:          // only in a blueprint
    case Op::Call: break;  // expanded before
  }
  throw std::logic_error("the interpreter cannot evaluate " + std::string(name(graph.op(id))));
}

Grid Evaluator::elementwise(NodeId id) const {
  const Domain domain = domain_of(id);
  const std::vector<Spread> in = spread(graph_->operands(id), domain);
  const Op op = graph_->op(id);
  const DType result = graph_->type(id);
  const DType operand = graph_->type(graph_->operands(id).back());
  const std::size_t arity = in.size();
  return tabulate(domain, [&](std::size_t point) {
    return aasm::evaluate(op, result, operand, in[0][point], arity > 1 ? in[1][point] : 0,
                          arity > 2 ? in[2][point] : 0);
  });
}

Grid Evaluator::memory(NodeId id) const {
  const std::uint64_t imm = graph_->imm(id);
  const Memory memory =
      graph_->op(id) == Op::Load ? memory_of(call_->arguments[imm]) : memory_of(graph_->table(imm));
  const Domain domain = domain_of(id);
  const Spread offsets(grid(graph_->operand(id, 0)), domain);
  return tabulate(domain, [&](std::size_t point) -> Bits {
    if (memory.last < memory.first) return 0;
    const auto offset = static_cast<std::int64_t>(offsets[point]);
    if (offset < memory.first || offset > memory.last) {
      throw std::logic_error("an offset into memory is out of range");
    }
    return read_element(graph_->type(id), memory.data, offset);
  });
}

Grid Evaluator::at(AtNode view) const {
  const Grid& x = grid(view.value());
  Grid result = tabulate(domain_of(view.id()), [](std::size_t /*point*/) { return Bits{0}; });
  // An empty axis may be read at index 0, by code whose value is then discarded.
  if (x.elements.empty()) return result;

  // The elements are first the offsets into x.
  for (const Dimension dimension : x.domain) {
    const std::optional<NodeId> given = view.index_of(dimension.axis);
    const Grid unbound = given ? Grid{} : count_along(dimension);
    const Spread index(given ? grid(*given) : unbound, result.domain);
    each_point(result.elements.size(), [&](std::size_t point) {
      if (index[point] >= dimension.extent) throw std::logic_error("an index is out of range");
      result.elements[point] = result.elements[point] * dimension.extent + index[point];
    });
  }
  each_point(result.elements.size(), [&](std::size_t point) {
    result.elements[point] = x.elements[result.elements[point]];
  });
  return result;
}

Grid Evaluator::sort(SortNode node) const {
  const Domain domain = domain_ending_in(node.id(), node.axis());
  const Spread key(grid(node.key()), domain);
  const std::size_t extent = domain.back().extent;
  Grid order = tabulate(domain, [&](std::size_t point) { return point % extent; });
  for (std::size_t begin = 0; begin < order.elements.size(); begin += extent) {
    const std::span row = std::span(order.elements).subspan(begin, extent);
    std::ranges::stable_sort(row, [&](Bits a, Bits b) {
      stop_if_cancelled();
      return key[begin + a] < key[begin + b];
    });
  }
  return order;
}

Grid Evaluator::scatter(ScatterNode node) const {
  const Domain target = domain_of(node.target_axis());
  const Domain source = domain_of(node.source_axis());
  const Spread base(grid(node.base()), target);
  const Spread place(grid(node.index()), source);
  const Spread value(grid(node.value()), source);
  const std::optional<Op> op = node.combiner();
  const DType type = graph_->type(node.id());
  Grid result = tabulate(target, [&](std::size_t point) { return base[point]; });
  each_point(source[0].extent, [&](std::size_t k) {
    if (place[k] >= target[0].extent) return;  // as is a negative one, read as unsigned
    Bits& element = result.elements[place[k]];
    element = op ? aasm::evaluate(*op, type, type, element, value[k]) : value[k];
  });
  return result;
}

// Each value is added to its own bin alone, which gives the bits of the reducer.
Grid Evaluator::sum_into_bins(ReduceNode node, NodeId bin) {
  Grid result{domain_ending_in(node.id(), bin), {}};
  Domain domain = result.domain;
  const std::size_t bins = std::exchange(domain.back(), dimension(node.axis())).extent;
  const std::size_t extent = domain.back().extent;
  const BinnedTerm term = terms_of(node)[0];
  const Spread index(grid(term.index), domain);
  const Spread value(grid(term.value), domain);
  const auto add = [](Bits& sum, Bits x) {
    sum = aasm::evaluate(Op::Add, DType::F64, DType::F64, sum, x);
  };
  const std::function<Tuple(std::size_t, std::size_t)> sums_of = [&](std::size_t begin,
                                                                     std::size_t count) {
    if (node.order() != Order::Sequential && count > kChunk) {
      const std::size_t split = std::bit_floor(count - 1);
      Tuple left = sums_of(begin, split);
      const Tuple right = sums_of(begin + split, count - split);
      for (std::size_t k = 0; k < bins; ++k) add(left[k], right[k]);
      return left;
    }
    Tuple sums(bins);
    each_point(count, [&](std::size_t k) {
      if (index[begin + k] >= bins) return;  // as is a negative one, read as unsigned
      add(sums[index[begin + k]],
          aasm::evaluate(Op::Cast, DType::F64, graph_->type(term.value), value[begin + k]));
    });
    count_work(count + bins);
    return sums;
  };
  for (std::size_t r = 0; result.elements.size() < point_count(result.domain); ++r)
    std::ranges::copy(sums_of(r * extent, extent), std::back_inserter(result.elements));
  return result;
}

Evaluator::Grids Evaluator::reduce(ReduceNode node) {
  if (const auto bin = bin_axis(*graph_, node.id()); bin && terms_of(node).size() == 1)
    return single(sum_into_bins(node, *bin));
  const NodeSpan elements = node.elements();
  const Domain domain = domain_ending_in(node.id(), node.axis());
  const Domain rows(domain.begin(), domain.end() - 1);
  const std::size_t extent = domain.back().extent;
  const std::vector<Spread> in = spread(elements, domain);

  std::vector<DType> types;
  for (const NodeId element : elements) types.push_back(graph_->type(element));
  const Reducer& reducer = node.reducer();
  Reduction reduction(reducer, types);

  const bool scans = node.is_scan();
  Grids results(reducer.state.size(), Grid{scans ? domain : rows, {}});
  const auto append = [&](const Tuple& state) {
    for (std::size_t k = 0; k < state.size(); ++k) results[k].elements.push_back(state[k]);
  };
  Tuple element(in.size());
  for (std::size_t r = 0, count = point_count(rows); r < count; ++r) {
    const Reduction::Row row = [&](std::size_t index) -> const Tuple& {
      count_work(1);
      for (std::size_t k = 0; k < in.size(); ++k) element[k] = in[k][r * extent + index];
      return element;
    };
    if (!scans) {
      append(reduction.reduce(row, extent, node.order()));
      continue;
    }
    Tuple state = reduction.start_from_zeros();
    for (std::size_t index = 0; index < extent; ++index) {
      reduction.step(state, row(index));
      append(state);
    }
  }
  operations_ += reduction.operations();
  return results;
}

Evaluator::Grids Evaluator::loop(LoopNode node) {
  const NodeId id = node.id();
  const NodeId step = node.step();
  Nodes carried;
  Nodes next;
  for (const LoopCarry carry : node.carries()) {
    carried.push_back(carry.carried);
    next.push_back(carry.next);
    const Domain domain = domain_of(carry.carried);
    const Spread init(grid(carry.init), domain);
    keep(carry.carried, single(tabulate(domain, [&](std::size_t point) { return init[point]; })));
  }
  if (!bodies_.contains(id)) bodies_.emplace(id, agenda_for(*graph_, next, step));
  const Agenda& body = bodies_.at(id);

  const auto count = static_cast<std::int64_t>(scalar(node.count()));
  const auto any_goes = [&] {
    return std::ranges::any_of(grid(carried[0]).elements, [](Bits go) { return go != 0; });
  };
  for (std::int64_t number = 0; number < count && any_goes(); ++number) {
    keep(step, single_scalar(static_cast<Bits>(number)));
    for (const AgendaItem& item : body) run(item);
    // All are found before any is replaced, since one's next value may be another carried value.
    Grids after;
    for (std::size_t k = 0; k < carried.size(); ++k) {
      const Grid& before = grid(carried[k]);
      const Spread go(grid(carried[0]), before.domain);
      const Spread stepped(grid(next[k]), before.domain);
      after.push_back(tabulate(before.domain, [&](std::size_t point) {
        return go[point] != 0 ? stepped[point] : before.elements[point];
      }));
      count_work(before.elements.size(), kWorkPerNode);
    }
    for (std::size_t k = 0; k < carried.size(); ++k) keep(carried[k], single(std::move(after[k])));
  }

  Grids last;
  for (const NodeId value : carried) last.push_back(grid(value));
  for (const NodeId value : carried) keep(value, {});
  for (const AgendaItem& item : body) keep(item.node, {});
  return last;
}

}  // namespace catenc::aasm::interpreter
