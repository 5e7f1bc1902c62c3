#include "histories.h"

#include <fmt/format.h>

#include <optional>

namespace catenc::fuzz {
namespace {

class HistoryWriter {
 public:
  HistoryWriter(Choices& choices, Draft& draft)
      : choices_(choices), draft_(draft), write_(choices, draft) {}

  std::vector<std::string> run() && {
    const Extent n = draft_.parameters[0];
    const Extent m = draft_.parameters[1];
    type_ = choices_.pick({DType::F32, DType::F64, DType::I32, DType::F32, DType::U8});
    steps_ = choices_.pick<Extent>({m.value <= 8 ? m : Extent{2}, {3}, {5}});
    row_ = {choices_.pick<Extent>({n, n, {33}, {131}})};
    if (choices_.one_in(3)) row_ = with_axis(row_, choices_.below(2), {3});
    state_ =
        draft_.define(type_, row_, fmt::format("array({})", write_.expression(type_, row_, 1)));
    std::vector<std::string> results{state_};
    std::optional<History> earlier;
    do {
      earlier = loop(earlier);
      if (choices_.one_in(3)) results.push_back(earlier->name);
      const std::size_t axis = choices_.below(earlier->shape.size());
      results.push_back(draft_.define(
          type_, without_axis(earlier->shape, axis),
          fmt::format("{}(sum({}, axis={}))", aasm::name(type_), earlier->name, axis)));
    } while (results.size() < 5 && choices_.one_in(2));
    return results;
  }

 private:
  struct History {
    std::string name;
    Shape shape;
    std::size_t axis;
  };

  History loop(const std::optional<History>& earlier) {
    const bool has_spare_row = choices_.one_in(2);
    const bool is_scalar = choices_.one_in(6);
    const Shape row = is_scalar ? Shape{} : row_;
    const std::size_t axis = choices_.below(row.size() + 1);
    const Shape shape = with_axis(row, axis, has_spare_row ? steps_ + Extent{1} : steps_);
    const std::string name =
        draft_.define(type_, shape, fmt::format("array({})", write_.expression(type_, shape, 0)));
    const Variable hidden = draft_.variables.back();
    draft_.variables.pop_back();  // so that the body does not read it

    const std::string step = fmt::format("t{}", draft_.names++);
    const std::string back = fmt::format("{} - 1 - {}", steps_.text(), step);
    draft_.block(fmt::format("for {} in range({}):", step, steps_.text()), steps_.value, [&] {
      std::string change = write_.broadcasting(type_, row_, 1);
      if (earlier) change += " + " + earlier->name + subscript(earlier->axis, back);
      // To read across the row makes it a host loop.
      if (choices_.one_in(3)) change += " + " + state_ + subscript(row_.size() - 1, "::-1");
      draft_.line(fmt::format("{0} = {0} * 3 + {1}", state_, change));
      const auto index = choices_.pick<std::string>(
          {step, step, back, has_spare_row ? step + " + 1" : step + " // 2"});
      const auto record = [&] {
        const std::string value =
            is_scalar || choices_.one_in(4) ? write_.broadcasting(type_, row, 1) : state_;
        draft_.line(fmt::format("{}{} = {}", name, subscript(axis, index), value));
      };
      choices_.one_in(5) ? draft_.block(fmt::format("if {} % 2 == 0:", step), 1, record) : record();
    });
    draft_.variables.push_back(hidden);
    return {name, shape, axis};
  }

  Choices& choices_;
  Draft& draft_;
  ExpressionWriter write_;
  DType type_{};
  Extent steps_{};
  Shape row_;
  std::string state_;
};

}  // namespace

std::vector<std::string> write_histories(Choices& choices, Draft& draft) {
  return HistoryWriter(choices, draft).run();
}

}  // namespace catenc::fuzz
