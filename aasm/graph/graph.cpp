#include "aasm/graph/graph.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <memory_resource>
#include <set>
#include <utility>

#include "aasm/graph/cancellation.h"
#include "aasm/graph/nodes.h"

namespace catenc::aasm {
namespace {

// The longest loop that the host evaluates itself.
constexpr Bits kHostSteps = 4096;

std::size_t hash_of(Op op, DType type, NodeSpan operands, std::uint64_t imm) {
  const auto mix = [](std::uint64_t hash, std::uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
  };
  std::uint64_t hash = mix(mix(static_cast<int>(op) * 16 + static_cast<int>(type), 0), imm);
  for (const NodeId operand : operands) hash = mix(hash, index(operand));
  return mix(hash, 0);
}

}  // namespace

struct Graph::Pools {
  std::pmr::monotonic_buffer_resource operands;
  std::set<Nodes> sets;
  std::deque<ConstantTable> tables;
  std::map<std::pair<DType, std::string_view>, std::uint64_t> table_numbers;
  std::deque<Reducer> reducers;
  std::vector<const MathsFunction*> functions;
};

Graph::Graph() : slots_(256), pools_(std::make_unique<Pools>()) {}
Graph::~Graph() = default;

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  for (const ConstantTable& table : pools_->tables) copy->add_table(table);
  copy->pools_->reducers = pools_->reducers;
  copy->pools_->functions = pools_->functions;
  copy->identities_ = identities_;
  for (const Node& node : nodes_) copy->make(node.op, node.type, node.operands, node.imm);
  return copy;
}

NodeId Graph::make(Op op, DType type, NodeSpan operands, std::uint64_t imm) {
  stop_if_cancelled();
  std::array<NodeId, 2> swapped{};
  if (info(op).commutative) {
    const auto rank = [&](NodeId id) { return std::pair(this->op(id) == Op::Const, id); };
    if (rank(operands[1]) < rank(operands[0])) {
      swapped = {operands[1], operands[0]};
      operands = swapped;
    }
  }
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash_of(op, type, operands, imm) & mask;
  for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
    const Node& node = nodes_[slots_[slot] - 1];
    if (node.op == op && node.type == type && node.imm == imm &&
        std::ranges::equal(node.operands, operands)) {
      return NodeId{slots_[slot] - 1};
    }
  }
  auto* kept = static_cast<NodeId*>(
      pools_->operands.allocate(std::max<std::size_t>(operands.size_bytes(), 1), alignof(NodeId)));
  std::ranges::copy(operands, kept);
  const NodeId id{static_cast<std::uint32_t>(nodes_.size())};
  nodes_.push_back({.op = op, .type = type, .imm = imm, .operands = {kept, operands.size()}});
  nodes_.back().free = find_free(id);
  nodes_.back().needs_kernel = find_needs_kernel(id);
  if (!nodes_.back().needs_kernel) nodes_.back().carriers = find_carriers(id);
  slots_[slot] = static_cast<std::uint32_t>(nodes_.size());
  if (nodes_.size() * 2 > slots_.size()) grow_slots();
  return id;
}

void Graph::grow_slots() {
  slots_.assign(slots_.size() * 2, 0);
  const std::size_t mask = slots_.size() - 1;
  std::uint32_t number = 0;
  for (const Node& node : nodes_) {
    std::size_t slot = hash_of(node.op, node.type, node.operands, node.imm) & mask;
    while (slots_[slot] != 0) slot = (slot + 1) & mask;
    slots_[slot] = ++number;
  }
}

NodeSpan Graph::find_free(NodeId id) {
  const NodeSpan in = operands(id);
  if (info(op(id)).group != Group::Structure) {
    // Nearly always, one operand's set is the answer.
    NodeSpan widest;
    for (const NodeId operand : in) {
      if (free(operand).size() > widest.size()) widest = free(operand);
    }
    const auto covered = [&](NodeId operand) {
      return std::ranges::includes(widest, free(operand));
    };
    if (std::ranges::all_of(in, covered)) return widest;
  }

  Nodes found;
  const auto add = [&](NodeId from) {
    found.insert(found.end(), free(from).begin(), free(from).end());
  };
  const auto loop =
      op(id) == Op::Result ? match<LoopNode>(*this, ResultNode(*this, id).tuple()) : std::nullopt;
  if (const auto view = match<AtNode>(*this, id)) {
    add(view->value());
    for (const AxisBinding binding : view->bindings()) std::erase(found, binding.axis);
    for (const AxisBinding binding : view->bindings()) add(binding.index);
  } else if (loop) {
    // A loop's result has the axes of its own carried value, whatever the others have.
    add(loop->id());
    std::erase_if(found, [&](NodeId variable) { return op(variable) == Op::Axis; });
    const LoopCarry carry = loop->carries()[ResultNode(*this, id).member()];
    for (const NodeId axis : CarriedNode(*this, carry.carried).axes()) add(axis);
  } else if (const auto scatter = match<ScatterNode>(*this, id)) {
    for (const NodeId operand : in) add(operand);
    std::erase(found, scatter->source_axis());
    add(scatter->target_axis());
  } else {
    for (const NodeId operand : in) add(operand);
    if (op(id) == Op::Axis || op(id) == Op::Step) found.push_back(id);
    if (op(id) == Op::Reduce) std::erase(found, ReduceNode(*this, id).axis());
    if (op(id) == Op::Loop) std::erase(found, LoopNode(*this, id).step());
  }
  return intern_set(std::move(found));
}

bool Graph::find_needs_kernel(NodeId id) const {
  const auto needs_kernel = [&](NodeId operand) { return nodes_[index(operand)].needs_kernel; };
  if (std::ranges::any_of(operands(id), needs_kernel)) return true;
  if (const auto loop = match<LoopNode>(*this, id)) {
    return op(loop->step()) != Op::Step ||
           constant_value(loop->count()).value_or(kHostSteps + 1) > kHostSteps;
  }
  constexpr std::array kOnHost{Op::Call,  Op::Const, Op::Param,  Op::Extent, Op::Stride,
                               Op::Table, Op::Step,  Op::Result, Op::Carried};
  return !is_elementwise(op(id)) && std::ranges::find(kOnHost, op(id)) == kOnHost.end();
}

NodeSpan Graph::find_carriers(NodeId id) {
  Nodes found;
  for (const NodeId operand : operands(id)) {
    const NodeSpan carriers = nodes_[index(operand)].carriers;
    found.insert(found.end(), carriers.begin(), carriers.end());
  }
  if (const auto carried = match<CarriedNode>(*this, id)) found.push_back(carried->step());
  if (const auto loop = match<LoopNode>(*this, id)) std::erase(found, loop->step());
  return intern_set(std::move(found));
}

NodeSpan Graph::intern_set(Nodes members) {
  if (members.empty()) return {};
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return *pools_->sets.insert(std::move(members)).first;
}

bool Graph::varies_with(NodeId id, NodeId variable) const {
  return std::ranges::binary_search(free(id), variable);
}

Nodes Graph::axes(NodeId id) const {
  Nodes found;
  for (const NodeId variable : free(id)) {
    if (op(variable) == Op::Axis) found.push_back(variable);
  }
  std::ranges::sort(found, [&](NodeId a, NodeId b) {
    return AxisNode(*this, a).position() > AxisNode(*this, b).position();
  });
  return found;
}

std::uint64_t Graph::add_table(ConstantTable table) {
  const ConstantTable& kept = pools_->tables.emplace_back(std::move(table));
  const std::string_view bytes(reinterpret_cast<const char*>(kept.bytes.data()), kept.bytes.size());
  const auto [entry, added] =
      pools_->table_numbers.try_emplace({kept.type, bytes}, pools_->tables.size() - 1);
  if (!added) pools_->tables.pop_back();
  return entry->second;
}

std::uint64_t Graph::add_reducer(const Reducer& reducer) {
  std::deque<Reducer>& known = pools_->reducers;
  const auto found = std::ranges::find(known, reducer.name, &Reducer::name);
  if (found != known.end()) return static_cast<std::uint64_t>(found - known.begin());
  known.push_back(reducer);
  return known.size() - 1;
}

std::uint64_t Graph::add_function(const MathsFunction& function) {
  std::vector<const MathsFunction*>& known = pools_->functions;
  const auto found = std::ranges::find(known, &function);
  if (found != known.end()) return static_cast<std::uint64_t>(found - known.begin());
  known.push_back(&function);
  return known.size() - 1;
}

const ConstantTable& Graph::table(std::uint64_t number) const { return pools_->tables[number]; }
const Reducer& Graph::reducer(std::uint64_t number) const { return pools_->reducers[number]; }

const MathsFunction& Graph::function(std::uint64_t number) const {
  return *pools_->functions[number];
}

bool Graph::has_calls() const { return !pools_->functions.empty(); }

}  // namespace catenc::aasm
