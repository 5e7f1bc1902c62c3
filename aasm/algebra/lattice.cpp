#include "aasm/algebra/lattice.h"

#include <map>

namespace catenc::aasm::algebra {
namespace {

constexpr std::size_t kMostGoals = 200;

bool covers(CaseSet known, CaseSet wanted) { return (wanted & ~known) == 0; }

// Only the formula that wins is made into nodes.
struct Formula {
  int operations = 0;      // those of its ingredients too
  Value value;             // an ingredient, or a select's condition
  std::optional<Op> op{};  // which joins the next two, or the first of them and `value`
  const Formula* first = nullptr;
  const Formula* second = nullptr;

  [[nodiscard]] Value written() const {
    if (!op) return value;
    const Value own = first->written();
    return second != nullptr ? select(value, own, second->written()) : apply(*op, {own, value});
  }
};

class FormulaSearch {
 public:
  FormulaSearch(SumWriter& writer, DType type, std::span<const Ingredient> ingredients,
                std::span<const Condition> conditions)
      : writer_(writer), type_(type), ingredients_(ingredients), conditions_(conditions) {}

  // Null if there is none.
  const Formula* solve(Order goal, int operations) {
    const auto [entry, is_new] = solved_.try_emplace({goal, operations});
    std::optional<Formula>& best = entry->second;
    if (!is_new) return best ? &*best : nullptr;
    writer_.forms().atoms().budget().spend(4);
    for (const Ingredient& each : ingredients_) {
      if (covers(each.order.at_least, goal.at_least) && covers(each.order.at_most, goal.at_most))
        keep_shorter(best, alone(each));
    }
    if (operations > 0 && solved_.size() < kMostGoals) {
      if (!is_float(type_)) add_extrema(best, goal, operations - 1);
      add_selects(best, goal, operations - 1);
    }
    return best ? &*best : nullptr;
  }

 private:
  static void keep_shorter(std::optional<Formula>& best, const std::optional<Formula>& other) {
    if (other && (!best || other->operations < best->operations)) best = other;
  }

  const std::optional<Formula>& alone(const Ingredient& ingredient) {
    const auto [entry, is_new] = written_.try_emplace(&ingredient);
    if (const Written value = is_new ? ingredient.write() : std::nullopt)
      entry->second = Formula{writer_.operations(*value), *value};
    return entry->second;
  }

  void add_extrema(std::optional<Formula>& best, Order goal, int operations) {
    const bool is_logic = type_ == DType::Bool;
    for (const Ingredient& each : ingredients_) {
      const auto add = [&](Op op, Order rest) {
        if (rest == goal || rest.at_least == 0 || rest.at_most == 0) return;
        const Formula* other = solve(rest, operations);
        if (const auto own = other != nullptr ? alone(each) : std::nullopt)
          keep_shorter(best,
                       Formula{1 + own->operations + other->operations, own->value, op, other});
      };
      if (covers(each.order.at_least, goal.at_least))
        add(is_logic ? Op::And : Op::Min, {goal.at_least, goal.at_most & ~each.order.at_most});
      if (covers(each.order.at_most, goal.at_most))
        add(is_logic ? Op::Or : Op::Max, {goal.at_least & ~each.order.at_least, goal.at_most});
    }
  }

  void add_selects(std::optional<Formula>& best, Order goal, int operations) {
    for (const auto& [condition, holds, fails] : conditions_) {
      const Order if_true{goal.at_least & ~fails, goal.at_most & ~fails};
      const Order if_false{goal.at_least & ~holds, goal.at_most & ~holds};
      if (if_true == goal || if_false == goal) continue;
      const Formula* first = solve(if_true, operations);
      const Formula* second = first != nullptr ? solve(if_false, operations) : nullptr;
      if (second == nullptr) continue;
      const int all = 1 + writer_.operations(condition) + first->operations + second->operations;
      keep_shorter(best, Formula{all, condition, Op::Select, first, second});
    }
  }

  SumWriter& writer_;
  DType type_;
  std::span<const Ingredient> ingredients_;
  std::span<const Condition> conditions_;
  std::map<std::pair<Order, int>, std::optional<Formula>> solved_;
  std::map<const Ingredient*, std::optional<Formula>> written_;
};

}  // namespace

Written find_formula(SumWriter& writer, DType type, CaseSet all,
                     std::span<const Ingredient> ingredients, std::span<const Condition> conditions,
                     int operations) {
  FormulaSearch search(writer, type, ingredients, conditions);
  const Formula* best = search.solve({all, all}, operations);
  return best != nullptr ? Written(best->written()) : std::nullopt;
}

}  // namespace catenc::aasm::algebra
