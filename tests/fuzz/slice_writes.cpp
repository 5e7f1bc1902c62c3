#include "slice_writes.h"

#include <fmt/format.h>

namespace catenc::fuzz {
namespace {

// The interpreter makes the whole tensor anew for each write, so steps times elements stay below
// this.
constexpr std::int64_t kMostRewritten = 2'000'000;

class SliceWriter {
 public:
  SliceWriter(Choices& choices, Draft& draft)
      : choices_(choices), draft_(draft), write_(choices, draft) {}

  std::vector<std::string> run() && {
    choose_shape();
    tensors_.push_back(new_tensor());
    if (choices_.one_in(4)) tensors_.push_back(new_tensor());
    total_ =
        draft_.define(type_, row_, fmt::format("zeros({}, {})", text(row_), aasm::name(type_)));
    step_ = fmt::format("t{}", draft_.names++);
    if (choices_.one_in(10)) {
      draft_.block("if i > 0:", 1, [&] { loop(); });
    } else if (choices_.one_in(10)) {
      draft_.block(fmt::format("for t{} in range(2):", draft_.names++), 2, [&] { loop(); });
    } else {
      loop();
    }
    std::vector<std::string> results = tensors_;
    if (choices_.one_in(3)) {
      write_to_copies();
      results.insert(results.end(), tensors_.begin(), tensors_.end());
    }
    results.push_back(total_);
    return results;
  }

 private:
  struct Part {
    std::string text;
    Shape shape;
    bool is_view;
  };

  void choose_shape() {
    const Extent n = draft_.parameters[0];
    const Extent m = draft_.parameters[1];
    type_ = choices_.pick({DType::F32, DType::I32, DType::F64, DType::F32, DType::U8});
    steps_ = choices_.pick<Extent>({m, m, {3}, {5}, n.value <= 65 ? n : m});
    window_ = choices_.pick<Extent>({{1}, {1}, {2}, {3}, m.value <= 12 ? m : Extent{4}});
    length_ = window_.value == 1 && window_.formula.empty() ? steps_ : steps_ * window_;
    if (choices_.one_in(2) || length_.value == 0) length_ = length_ + Extent{1};
    for (int rank = choices_.pick({1, 0, 1, 1, 2}); rank > 0; --rank) {
      const Extent extent = choices_.pick<Extent>({{2}, n, n, m, {3}, {33}});
      const std::int64_t rewritten = steps_.value * length_.value * bulk(row_) * extent.value;
      row_.push_back(extent.value > 0 && rewritten <= kMostRewritten ? extent : Extent{2});
    }
    axis_ = choices_.below(row_.size() + 1);
  }

  std::string new_tensor() {
    const Shape shape = with_axis(row_, axis_, length_);
    return named(choices_.one_in(2) ? fmt::format("array({})", write_.expression(type_, shape, 1))
                                    : fmt::format("zeros({}, {})", text(shape), aasm::name(type_)));
  }

  std::string named(const std::string& start) {
    draft_.variables.push_back(
        {fmt::format("w{}", draft_.names++), type_, with_axis(row_, axis_, length_)});
    draft_.line(fmt::format("{} = {}", draft_.variables.back().name, start));
    return draft_.variables.back().name;
  }

  // The originals are results too, so the copies may not take over their memory.
  void write_to_copies() {
    for (std::string& tensor : tensors_) tensor = named(fmt::format("copy({})", tensor));
    step_ = fmt::format("t{}", draft_.names++);
    loop();
  }

  void loop() {
    const std::string count = steps_.text();
    const auto body = [&] {
      actions(true);
      write();
      actions(true);
    };
    is_while_ = choices_.one_in(8);
    if (is_while_) {
      draft_.line(step_ + " = 0");
      draft_.block(fmt::format("while {} < {} and rand() < 0.95:", step_, count), steps_.value,
                   [&] {
                     body();
                     draft_.line(step_ + " += 1");
                   });
      return;
    }
    const auto range =
        choices_.pick<std::string>({count, count, "1, " + count, count + " - 1, -1, -1"});
    draft_.block(fmt::format("for {} in range({}):", step_, range), steps_.value, body);
  }

  void actions(bool may_nest) {
    while (choices_.part([&] { return action(may_nest); })) {
    }
  }

  // Returns false, having written nothing, to end the block.
  bool action(bool may_nest) {
    const std::size_t kind = choices_.below(may_nest ? 14 : 11);
    if (kind < 7) return false;
    if (kind < 9) {
      write();
    } else if (kind < 11) {
      read();
    } else if (kind < 13) {
      branch();
    } else {
      inner_loop();
    }
    return true;
  }

  // An index along the axis that the loop walks.
  std::string index() {
    const std::string length = length_.text();
    return choices_.pick<std::string>(
        {step_, step_, step_, step_ + " - 1", fmt::format("({} + 1) % {}", step_, length), "0",
         fmt::format("-1 - {}", step_), fmt::format("{} * 3 % {}", step_, length),
         fmt::format("randint({})", length)});
  }

  Part row_of(const std::string& tensor) {
    return {tensor + subscript(axis_, index()), row_, !row_.empty()};
  }

  Part part_of(const std::string& tensor) {
    const std::size_t kind = choices_.below(12);
    if (kind == 4 || kind == 5) {
      if (is_while_) return row_of(tensor);  // a carried value cannot bound a slice
      const std::string window = fmt::format("{0} * {1}:({0} + 1) * {1}", step_, window_.text());
      return {tensor + subscript(axis_, window), with_axis(row_, axis_, window_), true};
    }
    if (kind == 6) {
      const std::string pair = fmt::format("({} + arange(2)) % {}", step_, length_.text());
      return {tensor + subscript(axis_, pair), with_axis(row_, axis_, {2}), false};
    }
    if (kind == 7) {
      const std::string any = write_.indices({{3}}, length_);
      return {tensor + subscript(axis_, any), with_axis(row_, axis_, {3}), false};
    }
    if (kind == 8) {
      return {tensor + subscript(axis_, "::-1") + subscript(axis_, index()), row_, !row_.empty()};
    }
    if (kind < 4 || row_.empty()) return row_of(tensor);
    if (kind == 9)
      return {element(tensor, choices_.pick({"0", "-1"})), without_axis(row_, 0), false};
    if (kind == 10) {
      return {element(tensor, "1::2"), with_extent(row_, 0, halved(row_[0])), true};
    }
    if (row_.size() > 1) return row_of(tensor);
    // Each column has a row of its own.
    const std::string rows = write_.indices(row_, length_);
    return {pair_subscript(tensor, rows, fmt::format("arange({})", row_[0].text())), row_, false};
  }

  // A row of the tensor, with this subscript along the row's first axis.
  std::string element(const std::string& tensor, const std::string& column) {
    return pair_subscript(tensor, index(), column);
  }

  [[nodiscard]] std::string pair_subscript(const std::string& tensor, const std::string& row,
                                           const std::string& column) const {
    if (axis_ == 0) return fmt::format("{}[{}, {}]", tensor, row, column);
    return fmt::format("{}[{}, {}{}]", tensor, column, axis_ == 2 ? ":, " : "", row);
  }

  void write() {
    const Part target = part_of(choices_.pick(tensors_));
    if (target.is_view && choices_.one_in(8)) {
      draft_.line(target.text + ".random_(0, 9)");
      return;
    }
    std::string value = write_.broadcasting(type_, target.shape, 1);
    if (target.shape == row_ && choices_.one_in(2)) {
      value += " + " + (choices_.one_in(4) ? total_ : row_of(choices_.pick(tensors_)).text);
    }
    draft_.line(fmt::format("{} {} {}", target.text, choices_.pick({"=", "=", "+="}), value));
  }

  void read() {
    const std::string tensor = choices_.pick(tensors_);
    const std::size_t kind = choices_.below(5);
    if (kind == 0) {
      draft_.line(fmt::format("{0} = {0} * 3 + {1}", total_, row_of(tensor).text));
    } else if (kind == 1) {
      const std::string part = choices_.one_in(3) ? tensor : part_of(tensor).text;
      draft_.line(fmt::format("{0} = {0} + {1}(sum({2}))", total_, aasm::name(type_), part));
    } else {
      // A view shows the write that comes before its use, and a copy does not.
      const std::string row = row_of(tensor).text;
      const std::string held = draft_.define(type_, row_, kind == 2 ? row : row + " * 2");
      write();
      draft_.line(fmt::format("{0} = {0} - {1}", total_, held));
    }
  }

  void branch() {
    const std::string row = row_of(tensors_[0]).text;
    const auto condition =
        choices_.pick<std::string>({step_ + " % 2 == 0", step_ + " > 0", "rand() < 0.5", "i > 1",
                                    fmt::format("sum({}) > 1", row)});
    const auto side = [&] {
      write();
      actions(false);
    };
    draft_.block(fmt::format("if {}:", condition), 1, side);
    if (choices_.one_in(2)) draft_.block("else:", 1, side);
  }

  void inner_loop() {
    if (row_.empty() ||
        steps_.value * length_.value * bulk(row_) * row_[0].value > kMostRewritten / 8) {
      return write();
    }
    const std::string column = fmt::format("t{}", draft_.names++);
    const std::string count =
        choices_.one_in(4) ? fmt::format("minimum({}, {})", step_, row_[0].text()) : row_[0].text();
    draft_.block(fmt::format("for {} in range({}):", column, count), row_[0].value, [&] {
      const std::string tensor = choices_.pick(tensors_);
      std::string value = write_.expression(type_, without_axis(row_, 0), 1);
      while (choices_.one_in(2)) {
        value += " + " + element(tensor, choices_.one_in(2) ? column + " - 1" : column);
      }
      draft_.line(fmt::format("{} = {}", element(tensor, column), value));
    });
  }

  Choices& choices_;
  Draft& draft_;
  ExpressionWriter write_;

  // Each tensor is `length_` rows, stacked along `axis_`, with room for a window at each step.
  DType type_{};
  Shape row_;
  std::size_t axis_ = 0;
  Extent steps_{};
  Extent window_{};
  Extent length_{};
  std::vector<std::string> tensors_;
  std::string total_;  // a row, in which the loop's reads show
  std::string step_;
  bool is_while_ = false;
};

}  // namespace

std::vector<std::string> write_slices_in_loop(Choices& choices, Draft& draft) {
  return SliceWriter(choices, draft).run();
}

}  // namespace catenc::fuzz
