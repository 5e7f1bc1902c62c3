#include "programs.h"

#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "compounds.h"
#include "expressions.h"
#include "histories.h"
#include "idioms.h"
#include "library_calls.h"
#include "slice_writes.h"

namespace catenc::fuzz {
namespace {

constexpr int kDepth = 3;
constexpr int kMaxNesting = 2;

// In a text that imports NumPy, these names would be Python's own.
std::string with_numpys_names(std::string text) {
  for (const std::string_view name : {"sum(", "min(", "max(", "round(", "any(", "all("}) {
    for (auto at = text.find(name); at != text.npos; at = text.find(name, at + 4)) {
      const char before = text[at - 1];
      if (std::isalnum(before) == 0 && before != '_' && before != '.') text.insert(at, "np.");
    }
  }
  return text.insert(text.find("def main"), "import numpy as np\nimport scipy\n");
}

class ProgramWriter {
 public:
  explicit ProgramWriter(Choices& choices) : choices_(choices), write_(choices, draft_) {}

  std::string run(Size size, Vocabulary vocabulary) && {
    draft_.is_released = vocabulary == Vocabulary::Released;
    draft_.is_python = is_added(3);
    signature(size);
    choices_.part([&] { return choices_.one_in(2) ? set_piece() : new_variable(); });
    statements(0);
    std::string results = draft_.variables.back().name;
    for (const std::string& name : shown_) {
      if (name != draft_.variables.back().name) results += ", " + name;
    }
    while (choices_.one_in(2)) results += ", " + choices_.pick(draft_.variables).name;
    draft_.line("return " + results);
    return draft_.is_python ? with_numpys_names(draft_.text) : draft_.text;
  }

 private:
  // Whether to write something that the release lacks.
  bool is_added(std::size_t odds) { return !draft_.is_released && choices_.one_in(odds); }

  std::pair<int, int> sizes(Size size) {
    if (size == Size::Scalable) return {kScalableN, kScalableM};
    if (size == Size::Large && choices_.one_in(2)) {
      return choices_.pick<std::pair<int, int>>(
          {{5003, 20}, {12'001, 20}, {4099, 50}, {2051, 150}, {1031, 300}});
    }
    const int n = size == Size::Large
                      ? choices_.pick({5003, 8192, 12'001, 70'001})
                      : choices_.pick({2, 1, 3, 5, 8, 9, 17, 32, 33, 65, 130, 257, 0});
    return {n, choices_.pick({2, 1, 3, 4, 7, 12})};
  }

  void signature(Size size) {
    if (size == Size::Large) draft_.usual_size = 150'000;
    if (size == Size::Scalable) draft_.usual_size = 40'000;
    const auto [n, m] = sizes(size);
    const int i = choices_.pick({0, 1, 2, 3, -1, 7, 100});
    const char* a = choices_.pick({"0.5", "0.0", "-0.0", "-3.25", "0.1", "1e30"});
    draft_.parameters = {{n, "n"}, {m, "m"}};
    const char* array = size != Size::Scalable && choices_.one_in(4) ? array_parameter() : "";
    draft_.text += fmt::format("def main({}n={}, m={}, i={}, a={}):\n", array, n, m, i, a);
  }

  const char* array_parameter() {
    const DType type = choices_.pick({DType::F64, DType::I64});
    const int rows = choices_.pick({1, 2, 5});
    const int columns = choices_.pick({2, 1, 7, 19});
    draft_.text = "# w=[";
    for (int k = 0; k < rows * columns; ++k) {
      draft_.text +=
          fmt::format("{}{}{}", k % columns == 0 ? "[" : "", awkward_literal(type, choices_),
                      (k + 1) % columns == 0 ? "]," : ",");
    }
    draft_.text += "]\n";
    const Shape shape{{rows, rows == 1 ? "" : "w.shape[0]"},
                      {columns, columns == 1 ? "" : "w.shape[1]"}};
    draft_.variables.push_back({"w", type, shape});
    return "w, ";
  }

  void statements(int nesting) {
    while (choices_.part([&] { return statement(nesting); })) {
    }
  }

  // Returns false, having written nothing, to end the block.
  bool statement(int nesting) {
    const std::size_t kind = choices_.below(16);
    if (kind < 4 + 2 * static_cast<std::size_t>(nesting)) return false;
    if (nesting == 0 && is_added(4)) return set_piece();
    if (nesting > 0 && is_added(3) && write_exit_or_append(choices_, draft_)) return true;
    if (kind == 8 && nesting == 0) return set_piece();
    if (kind < 9) return new_variable();
    if (kind < 10) return assignment();
    if (kind < 13) return mutation();
    if (nesting == kMaxNesting) return assignment();
    return control(nesting);
  }

  // Several lines that belong together.
  bool set_piece() {
    const auto body = [&] { statements(1); };
    const auto names = is_added(4)          ? write_function(choices_, draft_, body)
                       : is_added(4)        ? write_list_loop(choices_, draft_, body)
                       : is_added(4)        ? write_histories(choices_, draft_)
                       : is_added(2)        ? write_library_calls(choices_, draft_)
                       : choices_.one_in(3) ? write_slices_in_loop(choices_, draft_)
                                            : write_idiom(choices_, draft_);
    shown_.insert(shown_.end(), names.begin(), names.end());
    return true;
  }

  bool new_variable() {
    const DType type = write_.type();
    const Shape shape = write_.shape();
    draft_.define(type, shape, write_.expression(type, shape, kDepth));
    return true;
  }

  // A variable of its own memory, since not every view can be written to.
  Variable writable() {
    Variable variable = choices_.pick(draft_.variables);
    if (!variable.name.starts_with('w')) {
      const std::string copy = fmt::format("w{}", draft_.names++);
      draft_.line(fmt::format("{} = array({})", copy, std::exchange(variable.name, copy)));
      draft_.variables.push_back(variable);
    }
    return variable;
  }

  bool assignment() {
    const auto [name, type, shape] = choices_.pick(draft_.variables);
    const std::string value = write_.expression(type, shape, kDepth - 1);
    const char* symbol = type == DType::Bool ? "^" : choices_.pick({"+", "*", "-"});
    draft_.line(choices_.one_in(3) && !name.starts_with('w')
                    ? fmt::format("{} = {}", name, value)
                    : fmt::format("{0} = {0} {1} {2}", name, symbol, value));
    return true;
  }

  bool mutation() {
    auto [target, type, shape] = writable();
    if (!shape.empty() && is_added(3)) {
      write_masked(choices_, draft_, {target, type, shape});
      return true;
    }
    bool is_view = true;
    if (!shape.empty()) {
      const std::size_t axis = choices_.below(shape.size());
      const std::size_t kind = choices_.below(6);
      if (kind == 1) {
        target += ".T";
        shape = {shape.rbegin(), shape.rend()};
      } else if (kind == 2) {
        target += subscript(axis, "1::2");
        shape[axis] = halved(shape[axis]);
      } else if (kind == 3) {
        target += subscript(axis, "::-1");
      } else if (kind == 4) {
        target += subscript(
            axis, fmt::format("{} % {}", steps_.empty() ? "i" : steps_.back(), shape[axis].text()));
        shape = without_axis(shape, axis);
        is_view = !shape.empty();
      } else if (kind == 5) {
        const Extent count{choices_.pick({2, 1, 9})};
        target += subscript(axis, write_.indices({count}, shape[axis]));
        shape[axis] = count;
        is_view = false;
      }
    }
    write_to(target.ends_with(']') ? target : target + "[...]", type, shape, is_view);
    return true;
  }

  void write_to(const std::string& target, DType type, const Shape& shape, bool is_view) {
    const std::size_t kind = choices_.below(is_view ? 4 : 3);
    if (kind == 3) {
      const char* fill =
          aasm::is_float(type)
              ? choices_.pick({"rand_()", "normal_(1, 2)", "uniform_(-1, 1)", "random_(-2, 2)"})
              : choices_.pick({"random_(0, 2)", "bernoulli_(0.3)"});
      draft_.line(fmt::format("{}.{}", target, fill));
    } else {
      const char* symbol = kind < 2 ? "=" : type == DType::Bool ? "|=" : "+=";
      draft_.line(
          fmt::format("{} {} {}", target, symbol, write_.broadcasting(type, shape, kDepth - 1)));
    }
  }

  std::string condition() {
    if (choices_.one_in(2)) return write_.expression(DType::Bool, {}, 2);
    return fmt::format("{} {}", steps_.empty() ? "i" : steps_.back(),
                       choices_.pick({"> 0", "% 2 == 0", "< m"}));
  }

  // A body may hold the largest tensors, so it takes few steps.
  const char* range() {
    if (draft_.parameters[1].value > 12) return choices_.pick({"2", "m % 3", "1, m, m // 2"});
    return choices_.pick({"2", "m", "3", "0", "1", "1, m, 2", "m, 0, -3"});
  }

  bool control(int nesting) {
    const std::string step = fmt::format("t{}", draft_.names++);
    switch (choices_.below(7)) {
      case 0:
      case 1:
      case 2:
        draft_.line(is_added(3) ? loop_over_items(choices_, step)
                                : fmt::format("for {} in range({}):", step, range()));
        loop_body(step, nesting);
        break;
      case 3: {
        const Variable watched = choices_.pick(draft_.variables);
        draft_.line(step + " = 0");
        draft_.line(
            fmt::format("while {} < 3 and {}:", step,
                        choices_.pick<std::string>(
                            {"True", "rand() < 0.8", fmt::format("any({} != 1)", watched.name)})));
        draft_.line(fmt::format("    {} += 1", step));
        const auto list = std::exchange(draft_.list, {});  // its length would have no bound
        loop_body(step, nesting);
        draft_.list = list;
        break;
      }
      case 4:
      case 5:
        draft_.line(fmt::format("if {}:", condition()));
        block(nesting);
        if (choices_.one_in(2)) {
          draft_.line("else:");
          block(nesting);
        }
        break;
      default: draft_.line(fmt::format("assert {} or m > 1", condition()));
    }
    return true;
  }

  void loop_body(const std::string& step, int nesting) {
    steps_.push_back(step);
    const bool was_in_loop = std::exchange(draft_.is_in_loop, true);
    block(nesting);
    draft_.is_in_loop = was_in_loop;
    steps_.pop_back();
    if (is_added(5)) {
      draft_.line("else:");
      block(nesting);
    }
  }

  void block(int nesting) {
    const std::size_t outer = draft_.variables.size();
    draft_.indent += "    ";
    if (!steps_.empty() && choices_.one_in(2)) {
      draft_.define(DType::I32, {}, fmt::format("i32({})", steps_.back()));
    }
    statements(nesting + 1);
    // The block's own variables end with it, so something must outlast it.
    const std::vector<Variable> inner = draft_.variables;
    const auto [name, type, shape] = inner[choices_.below(outer)];
    const std::string value = write_.expression(type, shape, kDepth - 1);
    draft_.line(fmt::format("{0} = {0} {1} {2}", name, type == DType::Bool ? "^" : "+", value));
    draft_.indent.resize(draft_.indent.size() - 4);
    draft_.variables.resize(outer);
  }

  Choices& choices_;
  Draft draft_;
  ExpressionWriter write_;
  std::vector<std::string> steps_;  // of the loops around the statement
  std::vector<std::string> shown_;  // variables that must be among the results
};

}  // namespace

std::string random_program(Choices& choices, Size size, Vocabulary vocabulary) {
  return ProgramWriter(choices).run(size, vocabulary);
}

}  // namespace catenc::fuzz
