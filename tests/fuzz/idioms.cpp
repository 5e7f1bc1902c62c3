#include "idioms.h"

#include <fmt/format.h>

namespace catenc::fuzz {
namespace {

// These keep the interpreter quick.
constexpr std::int64_t kMostInTable = 320'000;
constexpr std::int64_t kMostProducts = 2'100'000;

// Each idiom works on a table of n paths with a few values each, of shape (n, m) or (m, n).
class IdiomWriter {
 public:
  IdiomWriter(Choices& choices, Draft& draft)
      : choices_(choices), draft_(draft), write_(choices, draft) {}

  std::vector<std::string> run() && {
    const Extent n = draft_.parameters[0];
    const Extent m = draft_.parameters[1];
    type_ = choices_.pick({DType::F32, DType::F32, DType::F64});
    paths_ = n.value == 0 ? n + Extent{1} : n;
    few_ = choices_.pick<Extent>({m, m, m, m, {3}, {8}, {20}});
    if (paths_.value * few_.value > kMostInTable) few_ = {3};
    axis_ = choices_.one_in(3) ? 0 : 1;
    table_ = with_axis({paths_}, axis_, few_);
    const auto idiom = choices_.pick(
        {&IdiomWriter::row_statistic, &IdiomWriter::state_loop, &IdiomWriter::state_loop,
         &IdiomWriter::loop_over_scan, &IdiomWriter::quantiles, &IdiomWriter::order_statistic,
         &IdiomWriter::counts, &IdiomWriter::product, &IdiomWriter::rearrangement});
    (this->*idiom)();
    return results_;
  }

 private:
  std::string draw(const Shape& shape) {
    return fmt::format("{}({}, dtype={})", choices_.pick({"rand", "randn"}), text(shape),
                       aasm::name(type_));
  }

  std::string values(const Shape& shape) {
    return choices_.one_in(2) ? write_.expression(type_, shape, 1) : draw(shape);
  }

  // Values whose order is delicate: ties, zeros of both signs, infinities and NaN.
  std::string keys(const Shape& shape) {
    const std::string x = draw(shape);
    const std::string chance = fmt::format("rand({})", text(shape));
    return choices_.pick<std::string>({x, x, fmt::format("round({} * 3)", x),
                                       fmt::format("round({} * 0.4)", x),
                                       fmt::format("({} * 0 * sign({} - 0.5))", x, chance),
                                       fmt::format("where({} < 0.02, nan, {})", chance, x),
                                       fmt::format("where({} < 2 / n, nan, round({}))", chance, x),
                                       fmt::format("where({} < 0.3, inf * sign({}), 1)", chance, x),
                                       fmt::format("{}(arange({}).reshape({}))", aasm::name(type_),
                                                   size(shape).text(), text(shape))});
  }

  // The result may be reduced further, so that nothing but the idiom asks for it to be stored.
  void give(const Shape& shape, const std::string& value) {
    const std::string typed = fmt::format("{}({})", aasm::name(type_), value);
    const std::size_t kind = choices_.below(shape.empty() ? 1 : 4);
    const char* function = choices_.pick({"sum", "mean", "max", "var"});
    if (kind < 2) {
      results_.push_back(draft_.define(type_, shape, typed));
    } else if (kind == 2) {
      results_.push_back(draft_.define(type_, {}, fmt::format("{}({})", function, typed)));
    } else {
      const std::size_t axis = choices_.below(shape.size());
      results_.push_back(draft_.define(type_, without_axis(shape, axis),
                                       fmt::format("{}({}, axis={})", function, typed, axis)));
    }
  }

  std::size_t either_axis() { return choices_.one_in(4) ? 1 - axis_ : axis_; }

  std::string with_statistic(const std::string& x, std::size_t axis) {
    const auto statistic = [&](const char* function) {
      return fmt::format("{}({}, axis={}, keepdims=True)", function, x, axis);
    };
    return choices_.pick<std::string>(
        {fmt::format("({} - {})", x, statistic("mean")),
         fmt::format("(({} - {}) / ({} + 1))", x, statistic("mean"), statistic("std")),
         fmt::format("exp({} - {})", x, statistic("max")),
         fmt::format("({} / {})", x, statistic("sum")),
         fmt::format("softmax({}, axis={})", x, axis),
         fmt::format("where({0} == {1}, 0, {0})", x, statistic("min")),
         fmt::format("({0} - quantile({0}, 0.5, axis={1}, keepdims=True))", x, axis)});
  }

  void row_statistic() {
    std::string x = draft_.define(type_, table_, values(table_));
    if (choices_.one_in(3)) x = draft_.define(type_, table_, with_statistic(x, either_axis()));
    give(table_, with_statistic(x, either_axis()));
  }

  // A matrix that may lie transposed.
  std::string matrix(const Extent& rows, const Extent& columns) {
    const bool is_transposed = choices_.one_in(2);
    const Shape shape = is_transposed ? Shape{columns, rows} : Shape{rows, columns};
    return draft_.define(type_, shape, values(shape)) + (is_transposed ? ".T" : "");
  }

  // Matrices whose product maps a path's values to as many others: one, if that is cheap enough.
  std::vector<std::string> mixing_matrices() {
    if (bulk(table_) * few_.value <= kMostProducts) return {matrix(few_, few_)};
    return {matrix(few_, {2}), matrix({2}, few_)};
  }

  [[nodiscard]] std::string mixed(std::string x, const std::vector<std::string>& matrices) const {
    for (const std::string& matrix : matrices) {
      x = axis_ == 1 ? fmt::format("({} @ {})", x, matrix) : fmt::format("({}.T @ {})", matrix, x);
    }
    return x;
  }

  std::string next_state(const std::string& x, const std::vector<std::string>& matrices) {
    switch (choices_.below(8)) {
      case 0: return fmt::format("{} + {}", x, mixed(draw(table_), matrices));
      case 1: return fmt::format("{} * 0.25 + {}", mixed(x, matrices), draw(table_));
      case 2: return fmt::format("tanh({})", mixed(x, matrices));
      case 3:
      case 4: return fmt::format("{} + {}", with_statistic(x, either_axis()), draw(table_));
      case 5: return fmt::format("sort({} + {}, axis={})", x, draw(table_), axis_);
      case 6: return fmt::format("cumsum({}, axis={}) * 0.5 - {}", x, axis_, draw(table_));
      default: return fmt::format("roll({0}, 1, {1}) + {0} * {2}", x, axis_, draw(table_));
    }
  }

  // Costly work that only some steps do, on the table and on a value for each path.
  void branch(const std::string& x, const std::string& best, const std::string& step,
              const std::vector<std::string>& matrices, bool may_nest) {
    const auto side = [&] {
      draft_.line(fmt::format("{} = {}", x, next_state(x, matrices)));
      if (may_nest && choices_.one_in(4)) branch(x, best, step, matrices, false);
      if (choices_.one_in(2)) {
        draft_.line(fmt::format("{0} = {0} - {1}(quantile({2}, 0.25, axis={3}))", best,
                                aasm::name(type_), x,
                                choices_.one_in(2) ? std::string("None") : std::to_string(axis_)));
      }
    };
    const auto condition = choices_.pick<std::string>(
        {step + " % 2 == 1", step + " % 2 == 1", "rand() < 0.5", fmt::format("mean({}) > 0.1", x)});
    draft_.block(fmt::format("if {}:", condition), 1, side);
    if (choices_.one_in(3)) draft_.block("else:", 1, side);
  }

  void state_loop() {
    const std::vector<std::string> matrices = mixing_matrices();
    const std::string x = draft_.define(type_, table_, values(table_));
    const std::string best = draft_.define(type_, {paths_}, values({paths_}));
    const Extent m = draft_.parameters[1];
    const bool is_small = bulk(table_) * few_.value * m.value <= kMostProducts / 8;
    const auto steps = choices_.pick<Extent>({{2}, {3}, is_small ? m : Extent{2}});
    const std::string step = fmt::format("t{}", draft_.names++);
    draft_.block(fmt::format("for {} in range({}):", step, steps.text()), steps.value, [&] {
      const std::size_t kind = choices_.below(4);
      if (kind != 3) draft_.line(fmt::format("{} = {}", x, next_state(x, matrices)));
      if (kind >= 2) branch(x, best, step, matrices, true);
      if (choices_.one_in(4)) draft_.line(fmt::format("{} = {}", x, next_state(x, matrices)));
      if (choices_.one_in(2)) {
        draft_.line(fmt::format("{0} = {0} + {1}({2}({3}, axis={4}))", best, aasm::name(type_),
                                choices_.pick({"mean", "min", "argmax", "var"}), x, axis_));
      }
    });
    const std::size_t shown = choices_.below(3);
    if (shown != 1) give(table_, x);
    if (shown != 0) give({paths_}, best);
  }

  void loop_over_scan() {
    const std::string increments = values(table_);
    const char* function = choices_.pick({"cumsum", "cumsum", "cumprod", "cummax"});
    const std::string scan =
        draft_.define(type_, table_, fmt::format("{}({}, axis={})", function, increments, axis_));
    const std::string x = draft_.define(type_, {paths_}, values({paths_}));
    const std::string t = fmt::format("t{}", draft_.names++);
    const std::string count = few_.text();
    const auto range = choices_.pick<std::string>({count, "1, " + count, count + " - 1, -1, -1"});
    draft_.block(fmt::format("for {} in range({}):", t, range), few_.value, [&] {
      const std::string now = scan + subscript(axis_, t);
      const auto next = choices_.pick<std::string>(
          {fmt::format("{} * 0.5 + {}", x, now), fmt::format("maximum({}, exp({}))", x, now),
           fmt::format("{} + {} * {}", x, now, scan + subscript(axis_, t + " - 1")),
           fmt::format("where({1} > mean({0}), {1}, {0})", x, now)});
      draft_.line(fmt::format("{} = {}", x, next));
    });
    give({paths_}, x);
  }

  void quantiles() {
    const bool is_flat = choices_.one_in(3);
    const std::string x = keys(is_flat ? Shape{paths_} : table_);
    const bool is_whole = is_flat || choices_.one_in(4);
    const std::size_t axis = choices_.below(2);
    Shape shape = is_whole ? Shape{} : without_axis(table_, axis);
    std::string q = choices_.pick({"0.5", "0.05", "0.99", "0", "1", "1 / (m + 1)", "rand()"});
    if (choices_.one_in(2)) {
      q = choices_.pick({"[0.05, 0.5, 0.95]", "[1.0, 0.0, 0.5]", "[0.3, 0.3, 0.31]", "rand(3)"});
      shape = with_axis(shape, 0, {3});
    }
    give(shape, fmt::format("quantile({}, {}, axis={})", x, q,
                            is_whole ? std::string("None") : std::to_string(axis)));
  }

  void order_statistic() {
    const bool is_flat = choices_.one_in(3);
    const Shape shape = is_flat ? Shape{paths_} : table_;
    const std::size_t axis = choices_.below(shape.size());
    const std::string x = keys(shape);
    const std::string sorted =
        fmt::format("{}({}, axis={})", choices_.pick({"sort", "sort", "argsort"}), x, axis);
    const std::string length = shape[axis].text();
    if (shape[axis].value >= 3 && choices_.one_in(3)) {
      give(with_extent(shape, axis, {3}), sorted + subscript(axis, choices_.pick({":3", "-3:"})));
      return;
    }
    const auto place = choices_.pick<std::string>(
        {"0", "-1", length + " // 2", length + " * 99 // 100", "i % " + length});
    give(without_axis(shape, axis), sorted + subscript(axis, place));
  }

  void counts() {
    const Shape shape = choices_.one_in(2) ? table_ : Shape{paths_};
    const auto bins = choices_.pick<Extent>({{4}, few_, {100}, paths_});
    const std::size_t kind = choices_.below(4);
    if (kind == 0) {
      give({bins}, fmt::format("histogram({}, {}, (-1, 2))[0]", keys(shape), bins.text()));
    } else if (kind == 1) {
      give({bins}, fmt::format("histogram({}, {})[0]", draw(shape), bins.text()));
    } else {
      const std::string x = fmt::format("randint(0, {}, {})", bins.text(), size(shape).text());
      const std::string weights = kind == 2 ? "None" : values({size(shape)});
      give({bins}, fmt::format("bincount({}, {}, minlength={})", x, weights, bins.text()));
    }
  }

  void product() {
    const Extent other = bulk(table_) * few_.value <= kMostProducts ? few_ : Extent{2};
    // The rows, the inner extent and the columns.
    const auto extents =
        choices_.pick<Shape>({{paths_, few_, other}, {other, few_, paths_}, {few_, paths_, other}});
    const std::string left = matrix(extents[0], extents[1]);
    const std::size_t kind = choices_.below(4);
    if (kind == 3) {
      give({extents[0]}, fmt::format("{} @ {}", left, values({extents[1]})));
    } else if (kind == 2 && extents[0] == extents[2]) {
      give({extents[0], extents[0]}, fmt::format("{0} @ {0}.T", left));
    } else {
      give({extents[0], extents[2]}, fmt::format("{} @ {}", left, matrix(extents[1], extents[2])));
    }
  }

  void rearrangement() {
    const std::string x = keys(table_);
    if (choices_.one_in(2)) {
      const char* function = choices_.pick({"sort", "argsort"});
      give({size(table_)},
           fmt::format("{}({}{}, axis=None)", function, x, choices_.one_in(2) ? ".T" : ""));
      return;
    }
    const char* shifts = choices_.pick({"(1, -1)", "(i, 2)", "(70, m)", "1"});
    give(table_, fmt::format("roll({}, {}, {})", x, shifts, choices_.pick({"(0, 1)", "(1, 0)"})));
  }

  Choices& choices_;
  Draft& draft_;
  ExpressionWriter write_;
  DType type_{};
  Extent paths_{};
  Extent few_{};
  std::size_t axis_ = 0;  // of the table, along which a path's values lie
  Shape table_;
  std::vector<std::string> results_;
};

}  // namespace

std::vector<std::string> write_idiom(Choices& choices, Draft& draft) {
  return IdiomWriter(choices, draft).run();
}

}  // namespace catenc::fuzz
