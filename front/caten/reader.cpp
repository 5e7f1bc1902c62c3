// Traces a Caten kernel. A loop that carries a value from one iteration to the next becomes a
// counted loop of the graph, and any other becomes an axis.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "aasm/graph/structure.h"
#include "front/caten/evaluator.h"
#include "front/caten/folded.h"
#include "front/caten/names.h"
#include "front/caten/reader.h"

namespace catenc::front {
namespace caten {
namespace {

using namespace aasm;

// Of the independent loops around one statement; their offsets have to fit an i64.
constexpr double kMaxIterations = 0x1p62;

Value greatest_fault(Value axis, Value fault) {
  const auto greater = [](const Values& a, const Values& b) { return Values{max(a[0], b[0])}; };
  const Reducer reducer{.name = "caten_fault_i64",
                        .state = {DType::I64},
                        .any_order = true,
                        .start = [](const Values& first) { return first; },
                        .step = greater,
                        .merge = greater};
  return reduce(axis, {fault}, reducer, Order::Strided)[0];
}

class Tracer {
 public:
  Tracer(Program& program, const std::shared_ptr<const Source>& source)
      : program_(program), graph_(*program.graph), source_(source), state_(program, source) {}

  void bind(const FreeName& free) {
    const auto is_named = [&](const Input& input) {
      return lower_case(input.name) == free.name.key;
    };
    const auto input = std::ranges::find_if(program_.inputs, is_named);
    if (input == program_.inputs.end() || input->is_array != free.is_array) {
      state_.fail(free.offset, fmt::format("{0} needs {1}; pass one as {0}={2}", free.name.spelling,
                                           free.is_array ? "an array" : "a number",
                                           free.is_array ? "FILE.npy" : "VALUE"));
    }
    const auto number = static_cast<std::size_t>(input - program_.inputs.begin());
    if (free.is_array)
      return state_.memory.add_argument(free.name.key, argument_array(graph_, number, *input));

    // A number has the type of a literal of its kind.
    const Value given{&graph_, graph_.make(Op::Param, input->type, {}, number)};
    const DType type = is_float(input->type) ? DType::F32 : DType::I32;
    state_.variables[free.name.key] = cast(given, type);
    if (!is_integer(input->type)) return;
    const Value fits = is_signed(input->type) ? cast(cast(given, type), input->type) == given
                                              : given <= highest(type);
    program_.checks.push_back({(~fits).id,
                               free.name.spelling + " is {}, which does not fit an int",
                               {given.id},
                               {source_, free.offset}});
  }

  void run(const Block& kernel) {
    const Value counter{&graph_, graph_.make(Op::Counter, DType::U64, {})};
    Value& low_word = state_.variables[std::string(kCounter)] = cast(counter, DType::U32);
    run_block(kernel);
    program_.counter = ((counter & ~all_ones(DType::U32)) | cast(low_word, DType::U64)).id;
    state_.finish_checks();
    program_.outputs = state_.memory.outputs();
    if (program_.outputs.empty())
      state_.fail(0, "the kernel stores to no array, so it has no result");
    program_.form = program_.outputs.size() == 1 ? ResultForm::Single : ResultForm::Dict;
  }

 private:
  // What a loop passes from one iteration to the next.
  struct Carries {
    std::vector<std::string> variables;
    std::vector<Access> elements;
  };

  void run_block(const Block& block) {
    for (const Statement& statement : block) {
      switch (statement.kind) {
        case Statement::Kind::Assign:
          state_.variables[statement.name.key] = state_.evaluate(statement.value);
          break;
        case Statement::Kind::Store: state_.store(statement); break;
        case Statement::Kind::For: run_loop(statement); break;
      }
    }
  }

  void run_loop(const Statement& loop) {
    const LoopUses uses = uses_of(loop);
    const Value start = bound(loop, loop.value, uses);
    const Value span = bound(loop, loop.index, uses) - start + static_cast<int>(loop.inclusive);
    const Value count = loop.stride == 1 ? span : (span + (loop.stride - 1)) / loop.stride;
    const auto run_body = [&](Value index) {
      const Value distance = loop.stride == 1 ? index : index * loop.stride;
      state_.variables[loop.name.key] = cast(start + distance, loop.type);
      run_block(loop.body);
    };

    const Carries carries = carries_of(uses);
    if (carries.variables.empty() && carries.elements.empty()) {
      run_independent(loop, count, run_body);
    } else {
      run_sequential(loop, count, carries, run_body);
    }
    for (const std::string& key : uses.assigned) {
      if (std::ranges::count(carries.variables, key) == 0) state_.variables.erase(key);
    }
  }

  Value bound(const Statement& loop, const Expression& expression, const LoopUses& uses) {
    const Value value = state_.evaluate(expression);
    if (is_float(value.type())) state_.fail(loop.offset, "a loop's bounds must be integers");
    if (!uses.is_invariant(expression) || !known_before_launch(value)) {
      state_.fail(loop.offset, "a loop's bounds must follow from constants and parameters");
    }
    return cast(value, DType::I64);
  }

  Carries carries_of(const LoopUses& uses) {
    Carries carries;
    for (const std::string& key : uses.assigned) {
      if (state_.variables.contains(key)) carries.variables.push_back(key);
    }
    const Statement* spread = nullptr;
    for (const Statement* store : uses.stores) {
      const Identifier& array = store->name;
      const auto is_same = [&](const Access& element) { return element.array.key == array.key; };
      if (!uses.is_invariant(store->index) || !uses.loaded.contains(array.key) ||
          !state_.memory.has(array)) {
        spread = store;
      } else if (std::ranges::none_of(carries.elements, is_same)) {
        carries.elements.push_back(
            state_.access(array, state_.evaluate(store->index), store->offset));
      }
    }
    if (spread != nullptr && !(carries.variables.empty() && carries.elements.empty())) {
      const std::string& carried =
          carries.variables.empty() ? carries.elements[0].array.key : carries.variables[0];
      state_.fail(spread->offset,
                  fmt::format("this store is in a loop that carries {} from one iteration "
                              "to the next; store after that loop",
                              carried));
    }
    return carries;
  }

  void run_independent(const Statement& loop, Value count, const auto& run_body) {
    const Levels& levels = state_.memory.levels();
    const Value extent = folded(max(count, 0));
    if (!graph_.free(extent.id).empty()) {
      state_.fail(loop.offset, "a loop's bounds must follow from constants and parameters");
    }
    const bool once = extent.constant_value() == Bits{1};
    const Value index = once ? like(extent, 0) : axis(levels.size(), extent);
    state_.memory.enter({index, extent.constant_value() ? extent : count, extent});
    Value iterations = constant(graph_, DType::F64, 1);
    for (const Level& level : levels) iterations = iterations * cast(level.extent, DType::F64);
    program_.checks.push_back({(iterations > kMaxIterations).id,
                               "these loops have too many iterations: {}",
                               {iterations.id},
                               {source_, loop.offset}});

    const Value before = std::exchange(state_.fault, like(extent, 0));
    run_body(index);
    state_.memory.leave();
    state_.fault = max(before, once ? state_.fault : greatest_fault(index, state_.fault));
  }

  void run_sequential(const Statement& loop, Value count, const Carries& carries,
                      const auto& run_body) {
    const Value step = new_step(folded(max(count, 0)));
    Values axes;
    for (const Level& level : state_.memory.levels()) axes.push_back(level.index);
    const Value go = constant(graph_, DType::Bool, 1);
    std::vector<Carry> all{{carried(step, 0, DType::Bool, {}), go, go}};
    const auto carry = [&](Value init) {
      all.push_back({carried(step, all.size(), init.type(), axes), init, init});
      return all.back().carried;
    };

    std::vector<std::optional<Memory::Element>> outer;
    for (const Access& element : carries.elements) {
      outer.push_back(
          state_.memory.hold(element.array.key, {{element, carry(state_.memory.load(element))}}));
    }
    std::vector<Value*> scalars{&state_.fault};
    for (const std::string& key : carries.variables) scalars.push_back(&state_.variables.at(key));
    for (Value* scalar : scalars) *scalar = carry(*scalar);

    run_body(step);

    auto next = all.begin() + 1;
    for (std::size_t k = 0; k < outer.size(); ++k, ++next) {
      const auto held = state_.memory.hold(carries.elements[k].array.key, outer[k]);
      if (held) next->next = held->value;
    }
    for (std::size_t k = 0; k < scalars.size(); ++k, ++next) {
      next->next = *scalars[k];
      if (next->next.type() == next->init.type()) continue;
      state_.fail(
          loop.offset,
          fmt::format("{} is {} before this loop and {} in it; cast one to the other",
                      carries.variables[k - 1], name(next->init.type()), name(next->next.type())));
    }
    const Values last = close_loop(step, all);
    for (std::size_t k = 0; k < scalars.size(); ++k) *scalars[k] = last[1 + outer.size() + k];
    for (std::size_t k = 0; k < outer.size(); ++k)
      state_.memory.store(carries.elements[k], last[1 + k]);
  }

  Program& program_;
  Graph& graph_;
  std::shared_ptr<const Source> source_;
  Evaluator state_;
};

class Kernel final : public Module {
 public:
  explicit Kernel(std::shared_ptr<const Source> source)
      : source_(std::move(source)), block_(parse(source_)), free_(free_names(block_, source_)) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> found;
    for (const FreeName& free : free_) found.push_back({free.name.spelling, std::nullopt});
    return found;
  }

  [[nodiscard]] Program trace(std::span<const Input> inputs,
                              const TraceOptions& /*options*/) const override {
    Program program;
    program.graph = std::make_shared<Graph>();
    program.inputs.assign(inputs.begin(), inputs.end());
    Tracer tracer(program, source_);
    for (const FreeName& free : free_) tracer.bind(free);
    tracer.run(block_);
    return program;
  }

 private:
  std::shared_ptr<const Source> source_;
  Block block_;
  std::vector<FreeName> free_;
};

}  // namespace
}  // namespace caten

std::unique_ptr<Module> read_caten(std::shared_ptr<const aasm::Source> source) {
  return std::make_unique<caten::Kernel>(std::move(source));
}

}  // namespace catenc::front
