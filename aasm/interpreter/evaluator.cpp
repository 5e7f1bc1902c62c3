#include "aasm/interpreter/evaluator.h"

#include <catenc/error.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "aasm/graph/structure.h"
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

Grid scalar_grid(Bits bits) { return {{}, {bits}}; }

}  // namespace

void out_of_memory() {
  throw Error("out of memory: the interpreter stores every intermediate tensor whole");
}

void Evaluator::evaluate(NodeSpan roots, bool report) {
  const Scope scope = plan_scope(*graph_, roots, std::nullopt);
  for (std::size_t k = 0; k < scope.size(); ++k) {
    if (report) done_ = static_cast<double>(k) / static_cast<double>(scope.size());
    run(scope[k]);
  }
}

void Evaluator::run(const Task& task) {
  keep(task.node, compute(task.node));
  count_work(kWorkPerNode + grid(task.node).elements.size());
  for (const NodeId id : task.last_uses) keep(id, {});
}

void Evaluator::keep(NodeId id, Grids grids) {
  Grids& slot = values_[id];
  for (const Grid& old : slot) held_ -= old.elements.size();
  slot = std::move(grids);
  for (const Grid& fresh : slot) held_ += fresh.elements.size();
}

void Evaluator::count_work(std::size_t elements) {
  unreported_ += elements;
  if (unreported_ < kWorkPerReport) return;
  unreported_ = 0;
  if (call_->progress) call_->progress(done_);
}

Dimension Evaluator::dimension(NodeId axis) const {
  const auto extent = static_cast<std::int64_t>(scalar(graph_->operand(axis, 0)));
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
  const Op op = graph_->op(id);
  switch (info(op).group) {
    case Group::Leaf: return single(scalar_grid(leaf(id)));
    case Group::Elementwise: return single(elementwise(id));
    case Group::Memory: return single(memory(id));
    case Group::Structure: break;
  }
  switch (op) {
    case Op::Axis: return single(count_along(domain_of(id)[0]));
    case Op::At: return single(at(id));
    case Op::Reduce:
    case Op::Scan: return fold_along(id);
    case Op::Sort: return single(sort(id));
    case Op::Scatter: return single(scatter(id));
    case Op::Loop: return loop(id);
    case Op::Result: return single(values_.at(graph_->operand(id, 0)).at(graph_->imm(id)));
    default: throw std::logic_error(std::string(name(op)) + " has no value outside its loop");
  }
}

Bits Evaluator::leaf(NodeId id) const {
  const std::uint64_t imm = graph_->imm(id);
  const std::span<const Argument> arguments = call_->arguments;
  switch (graph_->op(id)) {
    case Op::Const: return imm;
    case Op::Param: return arguments[imm].value;
    case Op::Extent: return static_cast<Bits>(arguments[field_input(imm)].extents[field_axis(imm)]);
    case Op::Stride: return static_cast<Bits>(arguments[field_input(imm)].strides[field_axis(imm)]);
    case Op::Seed: return call_->seed;
    case Op::Counter: return call_->counter;
    default: throw std::logic_error("a variable has no value outside its blueprint");
  }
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

Grid Evaluator::at(NodeId id) const {
  const NodeSpan operands = graph_->operands(id);
  const Grid& x = grid(operands[0]);
  Grid result = tabulate(domain_of(id), [](std::size_t /*point*/) { return Bits{0}; });
  // An empty axis may be read at index 0, by code whose value is then discarded.
  if (x.elements.empty()) return result;

  // The elements are first the offsets into x.
  for (const Dimension dimension : x.domain) {
    const Grid* given = nullptr;
    for (std::size_t k = 1; k < operands.size() && given == nullptr; k += 2) {
      if (operands[k] == dimension.axis) given = &grid(operands[k + 1]);
    }
    const Grid unbound = given == nullptr ? count_along(dimension) : Grid{};
    const Spread index(given == nullptr ? unbound : *given, result.domain);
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

Grid Evaluator::sort(NodeId id) const {
  const Domain domain = domain_ending_in(id, graph_->operand(id, 0));
  const Spread key(grid(graph_->operand(id, 1)), domain);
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

Grid Evaluator::scatter(NodeId id) const {
  const NodeSpan operands = graph_->operands(id);
  const Domain target = domain_of(operands[0]);
  const Domain source = domain_of(operands[1]);
  const Spread base(grid(operands[2]), target);
  const Spread place(grid(operands[3]), source);
  const Spread value(grid(operands[4]), source);
  const bool adds = static_cast<ScatterMode>(graph_->imm(id)) == ScatterMode::Add;
  const DType type = graph_->type(id);
  Grid result = tabulate(target, [&](std::size_t point) { return base[point]; });
  each_point(source[0].extent, [&](std::size_t k) {
    if (place[k] >= target[0].extent) return;  // as is a negative one, read as unsigned
    Bits& element = result.elements[place[k]];
    element = adds ? aasm::evaluate(Op::Add, type, type, element, value[k]) : value[k];
  });
  return result;
}

Evaluator::Grids Evaluator::fold_along(NodeId id) {
  const NodeSpan elements = graph_->operands(id).subspan(1);
  const Domain domain = domain_ending_in(id, graph_->operand(id, 0));
  const Domain rows(domain.begin(), domain.end() - 1);
  const std::size_t extent = domain.back().extent;
  const std::vector<Spread> in = spread(elements, domain);

  std::vector<DType> types;
  for (const NodeId element : elements) types.push_back(graph_->type(element));
  const Reducer& reducer = reducer_of(*graph_, id);
  Reduction reduction(reducer, types);

  const bool scans = graph_->op(id) == Op::Scan;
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
      append(reduction.reduce(row, extent, order_of(*graph_, id)));
      continue;
    }
    Tuple state = reduction.start_from_zeros();
    for (std::size_t index = 0; index < extent; ++index) {
      reduction.step(state, row(index));
      append(state);
    }
  }
  return results;
}

Evaluator::Grids Evaluator::loop(NodeId id) {
  const NodeSpan operands = graph_->operands(id);
  const NodeId step = operands[0];
  Nodes carried;
  Nodes next;
  for (std::size_t k = 1; k < operands.size(); k += 3) {
    carried.push_back(operands[k]);
    next.push_back(operands[k + 2]);
    const Domain domain = domain_of(operands[k]);
    const Spread init(grid(operands[k + 1]), domain);
    keep(operands[k], single(tabulate(domain, [&](std::size_t point) { return init[point]; })));
  }
  if (!bodies_.contains(id)) bodies_.emplace(id, plan_scope(*graph_, next, step));
  const Scope& body = bodies_.at(id);

  const auto count = static_cast<std::int64_t>(scalar(graph_->operand(step, 0)));
  const auto any_goes = [&] {
    return std::ranges::any_of(grid(carried[0]).elements, [](Bits go) { return go != 0; });
  };
  for (std::int64_t number = 0; number < count && any_goes(); ++number) {
    keep(step, single(scalar_grid(static_cast<Bits>(number))));
    for (const Task& task : body) run(task);
    // All are found before any is replaced, since one's next value may be another carried value.
    Grids after;
    for (std::size_t k = 0; k < carried.size(); ++k) {
      const Grid& before = grid(carried[k]);
      const Spread go(grid(carried[0]), before.domain);
      const Spread stepped(grid(next[k]), before.domain);
      after.push_back(tabulate(before.domain, [&](std::size_t point) {
        return go[point] != 0 ? stepped[point] : before.elements[point];
      }));
      count_work(kWorkPerNode + before.elements.size());
    }
    for (std::size_t k = 0; k < carried.size(); ++k) keep(carried[k], single(std::move(after[k])));
  }

  Grids last;
  for (const NodeId value : carried) last.push_back(grid(value));
  for (const NodeId value : carried) keep(value, {});
  for (const Task& task : body) keep(task.node, {});
  return last;
}

}  // namespace catenc::aasm::interpreter
