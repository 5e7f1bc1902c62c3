#include "aasm/interpreter/interpreter.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <new>
#include <stdexcept>

#include "aasm/graph/nodes.h"
#include "aasm/interpreter/evaluator.h"

namespace catenc::aasm {
namespace {

using interpreter::Domain;
using interpreter::Evaluator;
using interpreter::Spread;

using Shape = std::vector<std::int64_t>;

Nodes roots_of(const Check& check) {
  Nodes nodes = check.values;
  nodes.push_back(check.failed);
  return nodes;
}

void enforce(const Graph& graph, const Evaluator& evaluator, const Check& check) {
  if (evaluator.scalar(check.failed) == 0) return;
  std::vector<Bits> values;
  for (const NodeId id : check.values) values.push_back(evaluator.scalar(id));
  throw failure(graph, check, values);
}

// All are evaluated at once, since each may build on those before it.
void enforce_early_checks(const Program& program, Evaluator& evaluator) {
  Nodes wanted;
  for (const Check& check : program.checks) {
    if (is_early(program, check)) std::ranges::copy(roots_of(check), std::back_inserter(wanted));
  }
  evaluator.evaluate(wanted);
  for (const Check& check : program.checks) {
    if (is_early(program, check)) enforce(*program.graph, evaluator, check);
  }
}

Nodes extents_of_stores(const Program& program) {
  Nodes all;
  for (const Output& output : program.outputs)
    std::ranges::copy(output.shape, std::back_inserter(all));
  for (const Update& update : program.updates)
    std::ranges::copy(update.shape, std::back_inserter(all));
  return all;
}

Shape shape_of(const Evaluator& evaluator, const Nodes& extents) {
  Shape shape;
  for (const NodeId id : extents) shape.push_back(static_cast<std::int64_t>(evaluator.scalar(id)));
  return shape;
}

// An array that the call writes: element k goes to `offset` at k, or without that, to k.
struct Store {
  std::byte* data;
  Shape shape;
  NodeId value;
  std::optional<NodeId> offset;

  [[nodiscard]] bool empty() const { return std::ranges::find(shape, 0) != shape.end(); }
};

// The store's shape, with the axes that its nodes have at each position.
Domain domain_of(const Graph& graph, const Store& store) {
  constexpr NodeId kNoAxis{std::numeric_limits<std::uint32_t>::max()};
  Domain domain;
  for (const std::int64_t extent : store.shape) {
    domain.push_back({kNoAxis, static_cast<std::size_t>(extent)});
  }
  for (const NodeId id : {store.value, store.offset.value_or(store.value)}) {
    for (const NodeId axis : graph.axes(id)) {
      domain.at(domain.size() - 1 - AxisNode(graph, axis).position()).axis = axis;
    }
  }
  return domain;
}

void write(const Graph& graph, const Evaluator& evaluator, const Store& store) {
  const Domain domain = domain_of(graph, store);
  const Spread value(evaluator.grid(store.value), domain);
  std::optional<Spread> offset;
  if (store.offset) offset.emplace(evaluator.grid(*store.offset), domain);
  for (std::size_t point = 0, count = point_count(domain); point < count; ++point) {
    const auto place = static_cast<std::int64_t>(offset ? (*offset)[point] : point);
    write_element(graph.type(store.value), store.data, place, value[point]);
  }
}

struct Outcome {
  std::uint64_t counter;
  std::uint64_t operations;
};

Outcome run(const Program& program, const Call& call) {
  const Graph& graph = *program.graph;
  Evaluator evaluator(graph, call);
  enforce_early_checks(program, evaluator);

  evaluator.evaluate(extents_of_stores(program));
  std::vector<Store> stores;
  for (const Output& output : program.outputs) {
    const Shape shape = shape_of(evaluator, output.shape);
    stores.push_back({call.allocate(stores.size(), shape), shape, output.value, std::nullopt});
  }
  for (const Update& update : program.updates) {
    stores.push_back({call.arguments[update.input].data, shape_of(evaluator, update.shape),
                      update.value, update.offset});
  }
  std::erase_if(stores, [](const Store& store) { return store.empty(); });

  Nodes wanted{program.counter};
  for (const Check& check : program.checks)
    std::ranges::copy(roots_of(check), std::back_inserter(wanted));
  for (const Store& store : stores) {
    wanted.insert(wanted.end(), {store.value, store.offset.value_or(store.value)});
  }

  evaluator.evaluate(wanted, /*report=*/true);
  for (const Check& check : program.checks) enforce(graph, evaluator, check);
  Outcome outcome{evaluator.scalar(program.counter), evaluator.operations()};
  for (const Store& store : stores) {
    write(graph, evaluator, store);
    outcome.operations += point_count(domain_of(graph, store));
  }
  return outcome;
}

Outcome run_within_memory(const Program& program, const Call& call) {
  try {
    return run(program, call);
  } catch (const std::bad_alloc&) {
    interpreter::out_of_memory();
  } catch (const std::length_error&) {
    interpreter::out_of_memory();
  }
}

}  // namespace

std::uint64_t interpret(const Program& program, const Call& call) {
  return run_within_memory(program, call).counter;
}

std::uint64_t count_operations(const Program& program, const Call& call) {
  return run_within_memory(program, call).operations;
}

}  // namespace catenc::aasm
