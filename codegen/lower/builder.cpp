#include "codegen/lower/builder.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {

using aasm::Op;

Builder::Builder(aasm::Graph& graph, std::vector<Local>& locals, bool is_for_gpu)
    : graph_(&graph),
      locals_(&locals),
      is_for_gpu_(is_for_gpu),
      current_(&blocks_.emplace_back(OpenBlock{0, false})),
      floor_(current_) {}

Memory Builder::local(DType type, std::int64_t size) {
  locals_->push_back({type, size, in_lanes()});
  return {true, locals_->size() - 1};
}

Value Builder::new_var(DType type) {
  const NodeId var = graph_->make(Op::Var, type, {}, graph_->new_identity());
  homes_[var] = current_;
  return {graph_, var};
}

Value Builder::read(Memory from, DType type, Value index) {
  const Value var = new_var(type);
  current_->block.push_back({Read{var.id, from, index.id}});
  return var;
}

void Builder::write(Memory to, Value index, Value value) {
  current_->block.push_back({Write{to, index.id, value.id}});
}

void Builder::add_atomically(Memory to, Value index, Value value) {
  current_->block.push_back({Write{to, index.id, value.id, true}});
}

void Builder::append(Block block) { std::ranges::move(block, std::back_inserter(current_->block)); }

Values Builder::add_loop(For loop, Value count, const Values& state, const CarryingBody& body) {
  OpenBlock* const outer = current_;
  current_ = &blocks_.emplace_back(OpenBlock{outer->depth + 1, outer->in_lanes || loop.lanes});
  const Value step = aasm::new_step(count);
  homes_[loop.step = step.id] = current_;
  Values vars;
  for (const Value init : state) vars.push_back(new_var(init.type()));
  const Values next = body(step, vars);
  loop.body = std::move(current_->block);

  current_ = outer;
  Values results;
  for (std::size_t k = 0; k < state.size(); ++k) {
    results.push_back(new_var(state[k].type()));
    loop.carries.push_back({vars[k].id, state[k].id, next[k].id, results[k].id});
  }
  current_->block.push_back({std::move(loop)});
  return results;
}

Values Builder::carrying(Value count, const Values& state, bool has_go, const CarryingBody& body) {
  return add_loop({.has_go = has_go}, count, state, body);
}

void Builder::serial(Value count, const Body& body, std::optional<std::size_t> shared) {
  add_loop({.shared = shared}, count, {}, [&](Value step, const Values& none) {
    body(step);
    return none;
  });
}

void Builder::lanes(Value count, const Body& body, std::optional<std::size_t> shared,
                    std::int64_t most_lanes) {
  add_loop({.lanes = !in_lanes(), .shared = shared, .most_lanes = most_lanes}, count, {},
           [&](Value step, const Values& none) {
             body(step);
             return none;
           });
}

Builder::OpenBlock* Builder::home_of(NodeId id) {
  const auto is_new = [&](NodeId own) { return !homes_.contains(own); };
  for (const NodeId fresh : reachable_while(*graph_, {&id, 1}, is_new)) {
    OpenBlock* deepest = &blocks_.front();
    for (const NodeId operand : graph_->operands(fresh)) {
      OpenBlock* const home = homes_.at(operand);
      if (home->depth > deepest->depth) deepest = home;
    }
    homes_[fresh] = deepest;
  }
  return homes_[id];
}

Values Builder::hoisted(const Values& needed, const std::function<Values()>& build) {
  OpenBlock* const inner = current_;
  current_ = floor_;
  for (const Value value : needed) {
    OpenBlock* const home = home_of(value.id);
    if (home->depth > current_->depth) current_ = home;
  }
  Values built = build();
  current_ = inner;
  return built;
}

void Builder::keeping_order(const std::function<void()>& build) {
  OpenBlock* const outer = std::exchange(floor_, current_);
  build();
  floor_ = outer;
}

TupleArray::TupleArray(Builder& builder, std::vector<DType> types, std::int64_t size)
    : builder_(&builder), types_(std::move(types)) {
  for (const DType type : types_) arrays_.push_back(builder.local(type, size));
}

Values TupleArray::read(Value index) const {
  Values tuple;
  for (std::size_t k = 0; k < types_.size(); ++k) {
    tuple.push_back(builder_->read(arrays_[k], types_[k], index));
  }
  return tuple;
}

void TupleArray::write(Value index, const Values& tuple) const {
  for (std::size_t k = 0; k < types_.size(); ++k) builder_->write(arrays_[k], index, tuple[k]);
}

}  // namespace catenc::codegen
