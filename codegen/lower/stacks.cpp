#include "codegen/lower/stacks.h"

#include <map>
#include <utility>

#include "aasm/graph/nodes.h"
#include "codegen/analysis/stacks.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

class StackWriter {
 public:
  StackWriter(Inliner& inliner, const Store& store, Stack stack)
      : inliner_(&inliner),
        store_(store),
        stack_(std::move(stack)),
        result_(inliner.graph(), store.value),
        loop_(inliner.graph(), result_.tuple()),
        is_full_(fills_every_row(inliner.graph(), loop_, stack_)) {}

  [[nodiscard]] ResultNode result() const { return result_; }

  void write_init(const Bindings& bindings) const {
    if (is_full_) return;
    inliner_->builder().serial(inliner_->extent(stack_.axis, bindings), [&](Value row) {
      const NodeId init = loop_.carries()[result_.member()].init;
      write(row, inliner_->value(init, bind(bindings, stack_.axis, row)), bindings);
    });
  }

  void write_row(const Bindings& in_step) const {
    const Value row = inliner_->value(stack_.row, in_step);
    const Value value = inliner_->value(stack_.value, in_step);
    if (is_full_) return write(row, value, in_step);
    Value happens =
        cast(row, DType::U64) < cast(inliner_->extent(stack_.axis, in_step), DType::U64);
    for (const Value condition : inliner_->values(stack_.conditions, in_step))
      happens = happens & condition;
    inliner_->builder().when(happens, [&] { write(row, value, in_step); });
  }

 private:
  void write(Value row, Value value, const Bindings& bindings) const {
    const Value offset = inliner_->value(store_.offset, bind(bindings, stack_.axis, row));
    inliner_->builder().write({false, store_.buffer}, offset, value);
  }

  Inliner* inliner_;
  Store store_;
  Stack stack_;
  ResultNode result_;
  LoopNode loop_;
  bool is_full_;
};

}  // namespace

std::vector<Store> lower_stacks(Inliner& inliner, const Nest& nest, const Bindings& bindings) {
  std::vector<Store> others;
  std::map<NodeId, std::vector<StackWriter>> by_loop;
  for (const Store& store : nest.stores) {
    if (const auto stack = stack_stored_as(inliner.graph(), store.value, nest.domain)) {
      const StackWriter writer(inliner, store, *stack);
      by_loop[writer.result().tuple()].push_back(writer);
    } else {
      others.push_back(store);
    }
  }
  for (const auto& entry : by_loop) {
    const std::vector<StackWriter>& writers = entry.second;
    for (const StackWriter& writer : writers) writer.write_init(bindings);
    inliner.run_loop(writers[0].result(), bindings, [&](const Bindings& in_step) {
      for (const StackWriter& writer : writers) writer.write_row(in_step);
    });
  }
  return others;
}

}  // namespace catenc::codegen
