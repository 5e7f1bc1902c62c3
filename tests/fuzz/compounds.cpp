#include "compounds.h"

#include <fmt/format.h>

#include <utility>

namespace catenc::fuzz {
namespace {

constexpr std::int64_t kMostSteps = 4;

std::string chancy_condition(Choices& choices, Draft& draft) {
  if (choices.one_in(2)) return ExpressionWriter(choices, draft).expression(DType::Bool, {}, 2);
  return choices.pick({"rand() < 0.3", "rand() < 0.7", "i > 1"});
}

// A value of the model's type and shape.
std::string value_like(Choices& choices, Draft& draft, const Variable& model) {
  return ExpressionWriter(choices, draft).expression(model.type, model.shape, 2);
}

Variable small_model(Choices& choices, Draft& draft, std::string name) {
  const DType type = ExpressionWriter(choices, draft).type();
  const Extent m = draft.parameters[1];
  return {std::move(name), type,
          choices.pick<Shape>({{}, {}, {{3}}, {m.value <= 12 ? m : Extent{2}}, {{2}, {2}}})};
}

void write_loop(Draft& draft, const std::string& header, const Statements& body) {
  const bool was_in_loop = std::exchange(draft.is_in_loop, true);
  draft.block(header, kMostSteps, body);
  draft.is_in_loop = was_in_loop;
}

// The function's parameter is its only variable at first, and has the form of its result.
void write_function_body(Choices& choices, Draft& draft, const Statements& body) {
  const Variable state = *draft.result;
  const std::string step = fmt::format("t{}", draft.names++);
  const bool is_while = choices.one_in(2);
  if (is_while) draft.line(step + " = 0");
  const std::string header = is_while
                                 ? fmt::format("while {} < {} and rand() < 0.8:", step, kMostSteps)
                                 : fmt::format("for {} in range({}):", step,
                                               choices.pick({"3", "randint(0, 5)", "m % 5"}));
  write_loop(draft, header, [&] {
    if (is_while) draft.line(step + " += 1");
    if (choices.one_in(2)) write_exit_or_append(choices, draft);
    body();
    const std::string change = value_like(choices, draft, state);
    draft.line(
        fmt::format("{0} = {0} {1} {2}", state.name, is_bool(state.type) ? "^" : "+", change));
  });
  body();
  draft.line("return " + state.name);
}

}  // namespace

std::vector<std::string> write_function(Choices& choices, Draft& draft, const Statements& body) {
  const std::string function = fmt::format("g{}", draft.names++);
  const Variable state = small_model(choices, draft, fmt::format("p{}", draft.names++));
  const bool is_mapped = !choices.one_in(4);
  const Extent n = draft.parameters[0];
  const Extent count =
      is_mapped ? choices.pick<Extent>({n.value < 6000 ? n : Extent{1031}, {5}, {67}}) : Extent{1};

  std::vector<Variable> outer = std::exchange(draft.variables, {state});
  draft.result = state;
  draft.block(fmt::format("def {}({}):", function, state.name), count.value,
              [&] { write_function_body(choices, draft, body); });
  draft.result.reset();
  draft.variables = std::move(outer);

  const Shape shape = is_mapped ? with_axis(state.shape, 0, count) : state.shape;
  const std::string argument = value_like(choices, draft, {"", state.type, shape});
  const std::string results = draft.define(
      state.type, shape,
      fmt::format("{}({})", is_mapped ? fmt::format("vmap({})", function) : function, argument));
  if (!choices.one_in(3)) return {results};
  return {
      draft.define(state.type, {}, fmt::format("{}(sum({}))", aasm::name(state.type), results))};
}

std::vector<std::string> write_list_loop(Choices& choices, Draft& draft, const Statements& body) {
  const Variable list = small_model(choices, draft, fmt::format("l{}", draft.names++));
  const std::string first = draft.define(list.type, list.shape, value_like(choices, draft, list));
  draft.line(fmt::format("{} = [{}]", list.name, first));
  draft.line(fmt::format("{0}_too = {0}", list.name));
  draft.list = list;
  const std::string step = fmt::format("t{}", draft.names++);
  write_loop(
      draft,
      choices.one_in(3) ? loop_over_items(choices, step)
                        : fmt::format("for {} in range({}):", step, choices.pick({"3", "m % 5"})),
      [&] {
        body();
        if (choices.one_in(2)) write_exit_or_append(choices, draft);
        draft.line(fmt::format("{}.append({})", list.name, value_like(choices, draft, list)));
      });
  draft.list.reset();
  if (choices.one_in(3))
    draft.line(fmt::format("{}[0] = {}", list.name, value_like(choices, draft, list)));
  return {draft.define(DType::I32, {}, fmt::format("i32(len({}_too))", list.name)),
          draft.define(list.type, list.shape,
                       fmt::format("{}[{}]", list.name, choices.pick({"-1", "0"}))),
          draft.define(
              list.type, list.shape,
              fmt::format("{}(sum(array({}_too), axis=0))", aasm::name(list.type), list.name))};
}

bool write_exit_or_append(Choices& choices, Draft& draft) {
  if (!draft.is_in_loop && !draft.result) return false;
  const std::size_t kind = draft.is_in_loop ? choices.below(4) : 3;
  draft.block(fmt::format("if {}:", chancy_condition(choices, draft)), 1, [&] {
    if (kind >= 2 && draft.list) {
      draft.line(
          fmt::format("{}.append({})", draft.list->name, value_like(choices, draft, *draft.list)));
    } else if (kind >= 2 && draft.result) {
      draft.line("return " + value_like(choices, draft, *draft.result));
    } else {
      draft.line(kind % 2 == 0 ? "break" : "continue");
    }
  });
  return true;
}

void write_masked(Choices& choices, Draft& draft, const Variable& target) {
  ExpressionWriter write(choices, draft);
  const std::size_t axis = choices.below(target.shape.size());
  const bool is_whole = choices.one_in(2);
  const Shape covered = is_whole ? target.shape : Shape{target.shape[axis]};
  const std::string mask =
      draft.define(DType::Bool, covered, write.expression(DType::Bool, covered, 2));
  const std::string index = subscript(is_whole ? 0 : axis, mask);
  const std::string value =
      choices.one_in(2) ? write.expression(target.type, {}, 1)
                        : fmt::format("maximum({}{}, {}{})", value_like(choices, draft, target),
                                      index, target.name, index);
  const char* symbol = choices.one_in(2) ? "=" : is_bool(target.type) ? "^=" : "+=";
  draft.line(fmt::format("{}{} {} {}", target.name, index, symbol, value));
}

std::string loop_over_items(Choices& choices, const std::string& step) {
  const std::string_view form = choices.pick<std::string_view>(
      {"for {0} in (1, 2, 4):", "for {0} in arange(m % 4):", "for {0} in reversed(range(m % 4)):",
       "for {0}, {0}_item in enumerate(rand(3)):",
       "for {0}, {0}_item in zip(range(m + 1), (1, 2)):"});
  return fmt::format(fmt::runtime(form), step);
}

}  // namespace catenc::fuzz
