#include "front/language/exits.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "front/limits.h"

namespace catenc::front::language {
namespace {

// Whether statements leave the step of the loop that holds them.
enum class Leaves : std::uint8_t { Never, Sometimes, Always };

Leaves how(const Block& block);

Leaves how(const Statement& statement) {
  if (std::holds_alternative<syntax::Jump>(statement.form) ||
      std::holds_alternative<syntax::Return>(statement.form)) {
    return Leaves::Always;
  }
  const auto* choice = std::get_if<syntax::If>(&statement.form);
  if (!choice) return Leaves::Never;
  Leaves least = choice->arms.back().condition ? Leaves::Never : Leaves::Always;
  Leaves most = Leaves::Never;
  for (const syntax::Arm& arm : choice->arms) {
    const Leaves each = how(arm.body);
    least = std::min(least, each);
    most = std::max(most, each);
  }
  return least == most ? least : Leaves::Sometimes;
}

Leaves how(const Block& block) {
  Leaves most = Leaves::Never;
  for (const Statement& statement : block) most = std::max(most, how(statement));
  return most;
}

// The only arm of an `if` that can reach its end, or null if there are several.
Block* way_through(syntax::If& choice) {
  if (choice.arms.back().condition) choice.arms.push_back({});
  const auto goes_on = [](const syntax::Arm& arm) { return how(arm.body) != Leaves::Always; };
  if (std::ranges::count_if(choice.arms, goes_on) != 1) return nullptr;
  return &std::ranges::find_if(choice.arms, goes_on)->body;
}

// The variables of one loop.
class ExitFlags {
 public:
  ExitFlags(Tree& tree, Offset offset)
      : tree_(tree),
        offset_(offset),
        skips_(hidden("continue")),
        stops_(hidden("break")),
        returns_(hidden("returns")),
        result_(hidden("return")) {}

  void add(syntax::Loop loop, Block otherwise, Block& block) {
    lower(loop.body, 0);
    loop.body.insert(loop.body.begin(), set(skips_, false));
    if (has_break_ || has_return_) loop.stop = stops_;
    const auto* constant = std::get_if<syntax::Number>(&loop.header->form);
    const bool must_return = !loop.target && constant && constant->value.bits == 1 && !has_break_;

    block.push_back(set(stops_, false));
    block.push_back(set(returns_, false));
    block.push_back({offset_, std::move(loop)});
    if (has_return_) {
      Block exit{{offset_, syntax::Return{read(result_)}}};
      block.push_back(must_return ? std::move(exit[0]) : guarded(read(returns_), std::move(exit)));
    }
    if (!otherwise.empty()) block.push_back(guarded(negation(stops_), std::move(otherwise)));
  }

 private:
  std::string_view hidden(std::string_view word) {
    return tree_.hidden_names.emplace_back(
        fmt::format("{} {}", word, tree_.hidden_names.size() / 4 + 1));
  }
  const Expression* read(std::string_view name) { return tree_.make(offset_, syntax::Name{name}); }
  const Expression* negation(std::string_view name) {
    return tree_.make(offset_, syntax::Unary{"not", read(name)});
  }
  Statement set(std::string_view name, bool value) {
    const Scalar number{DType::Bool, value ? 1U : 0U};
    return {offset_, syntax::Assign{{read(name)}, tree_.make(offset_, syntax::Number{number})}};
  }
  Statement guarded(const Expression* condition, Block body) const {
    syntax::If choice;
    choice.arms.push_back({condition, std::move(body)});
    return {offset_, std::move(choice)};
  }

  void lower(Block& block, std::size_t depth) {
    const auto exit = std::ranges::find_if(
        block, [](const Statement& statement) { return how(statement) != Leaves::Never; });
    if (exit == block.end()) return;
    if (depth >= kMaxNesting) {
      throw aasm::error_at({tree_.source, exit->offset},
                           fmt::format("a step may pass {} ways out of it; join their conditions "
                                       "with 'or'",
                                       kMaxNesting));
    }
    Block rest(std::make_move_iterator(exit + 1), std::make_move_iterator(block.end()));
    block.erase(exit + 1, block.end());
    if (how(block.back()) == Leaves::Always) rest.clear();

    auto* choice = std::get_if<syntax::If>(&block.back().form);
    if (!choice) return lower_exit(block);
    if (Block* through = rest.empty() ? nullptr : way_through(*choice)) {
      std::ranges::move(std::exchange(rest, {}), std::back_inserter(*through));
    }
    for (syntax::Arm& arm : choice->arms) lower(arm.body, depth + 1);
    lower(rest, depth + 1);
    if (!rest.empty()) block.push_back(guarded(negation(skips_), std::move(rest)));
  }

  // Replaces the block's last statement.
  void lower_exit(Block& block) {
    const Statement exit = std::move(block.back());
    block.back() = set(skips_, true);
    if (const auto* jump = std::get_if<syntax::Jump>(&exit.form)) {
      if (!jump->is_break) return;
      has_break_ = true;
    } else {
      const Expression* value = std::get<syntax::Return>(exit.form).value;
      if (!value) value = tree_.make(exit.offset, syntax::None{});
      block.push_back({exit.offset, syntax::Assign{{read(result_)}, value}});
      block.push_back(set(returns_, true));
      has_return_ = true;
    }
    block.push_back(set(stops_, true));
  }

  Tree& tree_;
  Offset offset_;
  std::string_view skips_;  // the rest of this step is not run
  std::string_view stops_;
  std::string_view returns_;
  std::string_view result_;
  bool has_break_ = false;
  bool has_return_ = false;
};

}  // namespace

void add_loop(Tree& tree, Offset offset, syntax::Loop loop, Block otherwise, Block& block) {
  if (how(loop.body) != Leaves::Never)
    return ExitFlags(tree, offset).add(std::move(loop), std::move(otherwise), block);
  block.push_back({offset, std::move(loop)});
  std::ranges::move(otherwise, std::back_inserter(block));
}

}  // namespace catenc::front::language
