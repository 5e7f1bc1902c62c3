#include "front/caten/tracer.h"

#include <algorithm>
#include <utility>

#include "aasm/graph/structure.h"
#include "front/caten/names.h"
#include "front/caten/ranges.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

// Of the independent loops around one statement; their offsets have to fit an i64.
constexpr double kMaxIterations = 0x1p62;

// Of an i64 that is never negative.
Value greatest_along(Value axis, Value x) {
  const auto greater = [](const Values& a, const Values& b) { return Values{max(a[0], b[0])}; };
  const Reducer reducer{.name = "caten_greatest_i64",
                        .state = {DType::I64},
                        .any_order = true,
                        .start = [](const Values& first) { return first; },
                        .step = greater,
                        .merge = greater};
  return reduce(axis, {x}, reducer, Order::Strided)[0];
}

using Variables = std::map<std::string, Value>;

class Tracer {
 public:
  Tracer(Evaluator& state, Program& program)
      : state_(state), memory_(state.memory), program_(program) {}

  void run(const Block& block) {
    for (const Statement& statement : block) {
      switch (statement.kind) {
        case Statement::Kind::Assign:
          state_.variables[statement.target.name.key] = state_.evaluate(statement.value);
          break;
        case Statement::Kind::Store: state_.store(statement); break;
        case Statement::Kind::For: run_loop(statement); break;
        case Statement::Kind::If: run_branch(statement); break;
      }
    }
  }

 private:
  struct Loop {
    const Statement& statement;
    const Uses& uses;
    const Range& range;
    std::vector<std::string> variables = {};  // that it carries
    std::vector<Access> elements = {};        // that it holds
    std::vector<std::string> arrays = {};     // that it carries whole, if it is ordered
  };

  struct Saved {
    Variables variables;
    Memory::Saved memory;
    Value mask;
    Value fault;
  };

  // Those that it assigns, and that outlive it.
  [[nodiscard]] Variables variables_of(const Uses& uses) const {
    Variables found;
    for (const std::string& key : uses.assigned) {
      if (const auto own = state_.variables.find(key); own != state_.variables.end())
        found.insert(*own);
    }
    return found;
  }

  void set_variables(const Uses& uses, const Variables& variables) {
    for (const std::string& key : uses.assigned) state_.variables.erase(key);
    state_.variables.insert(variables.begin(), variables.end());
  }

  Saved save(const Uses& uses) {
    std::set<std::string> arrays = uses.loaded;
    arrays.insert(uses.stored.begin(), uses.stored.end());
    return {variables_of(uses), memory_.save(arrays), state_.mask, state_.fault};
  }

  void restore(const Uses& uses, const Saved& saved) {
    set_variables(uses, saved.variables);
    memory_.restore(saved.memory);
    state_.mask = saved.mask;
    state_.fault = saved.fault;
  }

  // Runs the block where the condition holds. Its own variables end with it.
  void run_if(Value condition, const Block& block, const Uses& uses, Variables outer) {
    const Value mask = std::exchange(state_.mask, both(state_.mask, condition));
    run(block);
    state_.mask = mask;
    for (auto& [key, before] : outer) {
      const Value after = state_.variables.at(key);
      if (condition.constant_value() == Bits{1} || after.id == before.id) {
        before = after;
        continue;
      }
      const DType type =
          after.type() == before.type() ? after.type() : common_type(after.type(), before.type());
      before = select(condition, cast(after, type), cast(before, type));
    }
    set_variables(uses, outer);
  }

  void run_branch(const Statement& branch) {
    const Uses uses = uses_of(branch);
    const Value condition = truth(state_.evaluate(branch.value));
    run_if(condition, branch.body, uses, variables_of(uses));
    run_if(~condition, branch.otherwise, uses, variables_of(uses));
  }

  void run_body(const Loop& loop, Value index) {
    Variables outer = variables_of(loop.uses);
    state_.variables[loop.statement.target.name.key] = loop.range.variable(index);
    run_if(loop.range.has(index), loop.statement.body, loop.uses, std::move(outer));
  }

  void run_loop(const Statement& statement) {
    const Uses uses = uses_of(statement);
    const Range range(statement, uses, state_, program_);
    Loop loop{statement, uses, range};
    if (range.is_once()) return run_body(loop, like(state_.fault, 0));
    for (const auto& [key, value] : variables_of(uses)) loop.variables.push_back(key);
    if (!memory_.levels().empty()) return run_unordered(loop);
    const Saved saved = save(uses);
    try {
      run_unordered(loop);
    } catch (const Dependence&) {
      restore(uses, saved);
      run_ordered(loop);
    }
  }

  // The elements such as sum[i] that every store of the loop to their array names.
  std::vector<Access> elements_to_hold(const Uses& uses) {
    std::map<std::string, const Expression*> targets;
    for (const Expression* target : uses.stores) targets.emplace(target->name.key, target);
    for (const Expression* target : uses.stores) {
      const std::string& key = target->name.key;
      const Memory::Buffer& buffer = memory_[key];
      const bool is_read = uses.loaded.contains(key) && (buffer.array || buffer.pending);
      const auto stays = [&](const Expression& index) { return uses.is_invariant(index); };
      if (!(is_read || buffer.held) || !std::ranges::all_of(target->operands, stays))
        targets.erase(key);
    }
    std::vector<Access> elements;
    for (const auto& [key, target] : targets) elements.push_back(state_.access(*target));
    return elements;
  }

  void run_unordered(Loop loop) {
    loop.elements = elements_to_hold(loop.uses);
    const bool stores = loop.elements.size() < loop.uses.stored.size();
    if (!loop.range.level() && stores) throw Dependence();
    if (loop.range.level() && loop.variables.empty() && loop.elements.empty())
      return run_along_axis(loop);

    std::vector<std::optional<Memory::Held>> outer;
    for (const Access& element : loop.elements) {
      memory_.make_room(element);
      const Memory::Held held{element.offset, memory_.load(element), memory_.levels().size() + 1};
      outer.push_back(std::exchange(memory_[element.array.key].held, held));
    }
    const Saved before = stores ? save(loop.uses) : Saved{};
    const Values history = run_in_steps(loop, stores);
    const Values last = values_in(cells(loop));
    if (stores) {
      memory_.restore(before.memory);
      put(cells(loop), history);
      run_along_axis(loop);
      put(cells(loop), last);
    } else {
      memory_.leave();
    }
    for (std::size_t k = 0; k < outer.size(); ++k) {
      std::optional<Memory::Held>& held = memory_[loop.elements[k].array.key].held;
      memory_.store(loop.elements[k], std::exchange(held, outer[k]).value().value, state_.mask);
    }
  }

  void run_along_axis(const Loop& loop) {
    const Level level = loop.range.level().value();
    memory_.enter(level);
    Value iterations = constant(*program_.graph, DType::F64, 1);
    for (const Level& open : memory_.levels()) {
      if (!open.step) iterations = iterations * cast(open.extent, DType::F64);
    }
    program_.checks.push_back({(iterations > kMaxIterations).id,
                               "these loops have too many iterations: {}",
                               {iterations.id},
                               state_.place(loop.statement.offset)});

    const Value before = std::exchange(state_.fault, like(level.extent, 0));
    run_body(loop, level.index);
    memory_.leave();
    state_.fault = first_fault(before, greatest_along(level.index, state_.fault));
  }

  // Where each value that the loop carries is kept: the fault, the variables, and then the rest.
  std::vector<Value*> cells(const Loop& loop) {
    std::vector<Value*> all{&state_.fault};
    for (const std::string& key : loop.variables) all.push_back(&state_.variables.at(key));
    for (const Access& element : loop.elements)
      all.push_back(&memory_[element.array.key].held.value().value);
    for (const std::string& key : loop.arrays) all.push_back(&memory_[key].array.value().elements);
    return all;
  }

  static Values values_in(const std::vector<Value*>& cells) {
    Values all;
    for (const Value* cell : cells) all.push_back(*cell);
    return all;
  }

  static void put(const std::vector<Value*>& cells, const Values& values) {
    for (std::size_t k = 0; k < cells.size(); ++k) *cells[k] = values[k];
  }

  [[nodiscard]] Values open_axes() const {
    Values axes;
    for (const Level& level : memory_.levels()) {
      if (!level.step) axes.push_back(level.index);
    }
    return axes;
  }

  // With a new step. If nothing bounds the count before launch, it is the greatest that runs.
  [[nodiscard]] Level stepping_level(const Range& range) const {
    if (std::optional<Level> level = range.level()) {
      level->step = new_step(level->extent);
      return *level;
    }
    Value count = fault_if(state_.mask, max(range.count(), 0));
    for (const NodeId axis : count.graph->axes(count.id))
      count = greatest_along({count.graph, axis}, count);
    const Value step = new_step(count);
    return {step, count, count, range.count(), step};
  }

  // Traces one step, which leaves its level open. The carries begin with `go`, then follow `cells`.
  std::vector<Carry> trace_step(const Loop& loop, const Level& level, bool is_ordered) {
    const Value step = level.current();
    const Value go = like(state_.mask, 1);
    std::vector<Carry> all{{carried(step, 0, DType::Bool, {}), go, go}};
    const std::vector<Value*> own = cells(loop);
    const std::size_t scalars = own.size() - loop.arrays.size();
    for (std::size_t k = 0; k < own.size(); ++k) {
      const Values axes = k < scalars
                              ? open_axes()
                              : indices(memory_[loop.arrays[k - scalars]].array.value().shape);
      all.push_back({carried(step, all.size(), own[k]->type(), axes), *own[k], *own[k]});
      *own[k] = all.back().carried;
    }
    if (is_ordered) {
      memory_.ordered.push_back(level);
    } else {
      memory_.enter(level);
    }
    run_body(loop, step);
    if (is_ordered) memory_.ordered.pop_back();
    const Values next = values_in(cells(loop));
    for (std::size_t k = 0; k < next.size(); ++k) all[k + 1].next = next[k];
    return all;
  }

  // The same, once each variable starts with a type that holds what the loop makes of it: Caten
  // prints `sum = 0` for a sum of any integer type.
  std::vector<Carry> settled_step(const Loop& loop, const Level& level, bool is_ordered) {
    for (Saved start = save(loop.uses);; restore(loop.uses, start)) {
      std::vector<Carry> all = trace_step(loop, level, is_ordered);
      bool widened = false;
      for (std::size_t k = 0; k < loop.variables.size(); ++k) {
        Carry& carry = all[k + 2];
        if (carry.next.type() == carry.init.type()) continue;
        const DType type = common_type(carry.next.type(), carry.init.type());
        widened |= type != carry.init.type();
        carry.next = cast(carry.next, type);
        start.variables.at(loop.variables[k]) = cast(carry.init, type);
      }
      if (!widened) return all;
    }
  }

  // Leaves the last values in the cells, and the level open. If it is to keep a history, it returns
  // what each cell held at the start of each step, along the level's axis.
  Values run_in_steps(const Loop& loop, bool keeps_history) {
    const Level level = stepping_level(loop.range);
    const Value step = level.current();
    Values axes = open_axes();
    axes.push_back(level.index);
    std::vector<Carry> all = settled_step(loop, level, false);
    const std::size_t count = all.size();
    for (std::size_t k = 1; k < count && keeps_history; ++k) {
      const Value now = all[k].carried;
      const Value kept = carried(step, all.size(), now.type(), axes);
      all.push_back({kept, like(now, 0), select(level.index == step, now, kept)});
    }
    const Values last = close_loop(step, all);
    put(cells(loop), {last.begin() + 1, last.end()});
    return {last.begin() + static_cast<std::ptrdiff_t>(count), last.end()};
  }

  void run_ordered(Loop loop) {
    const Saved before = save(loop.uses);
    const auto keeps_size = [&](const std::string& key) { return memory_[key].keeps_size; };
    if (!std::ranges::all_of(loop.uses.stored, keeps_size)) size_arrays(loop, before);

    std::vector<Values> shapes;
    for (const std::string& key : loop.uses.stored) {
      Memory::Buffer& buffer = memory_[key];
      const Array array = buffer.array.value();
      shapes.push_back(std::exchange(buffer.filled_shape, std::nullopt).value_or(array.shape));
      buffer.array = array.reshaped({array.size()});
      buffer.keeps_size = true;
      loop.arrays.push_back(key);
    }
    const Level level = stepping_level(loop.range);
    const Values last = close_loop(level.current(), settled_step(loop, level, true));
    put(cells(loop), {last.begin() + 1, last.end()});
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      Memory::Buffer& buffer = memory_[loop.arrays[k]];
      buffer.keeps_size = before.memory.buffers.at(loop.arrays[k]).keeps_size;
      if (memory_.ordered.empty()) {
        buffer.array = buffer.array.value().reshaped(shapes[k]);
      } else if (shapes[k].size() > 1) {
        buffer.filled_shape = shapes[k];
      }
    }
  }

  // A carried array cannot grow, so a trial step finds how long each will be, and of which type.
  void size_arrays(const Loop& loop, const Saved& before) {
    settled_step(loop, stepping_level(loop.range), true);
    const Memory::Saved after = memory_.save(loop.uses.stored);
    restore(loop.uses, before);
    for (const auto& [key, found] : after.buffers) {
      Memory::Buffer& buffer = memory_[key];
      const Array& sized = found.array.value();
      if (!buffer.array) {
        buffer.array = {sized.shape, like(sized.elements, 0)};
        buffer.filled_shape = found.filled_shape;
      } else if (sized.size().id != buffer.array->size().id) {
        buffer.array = buffer.array->grown(sized.size());
        buffer.filled_shape.reset();
      }
    }
  }

  Evaluator& state_;
  Memory& memory_;
  Program& program_;
};

}  // namespace

void trace_statements(const Block& block, Evaluator& state, Program& program) {
  Tracer(state, program).run(block);
}

}  // namespace catenc::front::caten
