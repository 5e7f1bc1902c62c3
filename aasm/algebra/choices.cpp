#include "aasm/algebra/choices.h"

#include <algorithm>

#include "aasm/algebra/cases.h"
#include "aasm/algebra/comparisons.h"
#include "aasm/algebra/division.h"
#include "aasm/algebra/inequalities.h"
#include "aasm/algebra/lattice.h"

namespace catenc::aasm::algebra {
namespace {

constexpr int kLongestFormula = 3;

// What all the sums have: the terms with one coefficient in each, and likewise the constant.
Sum common_part(const std::vector<Sum>& sums) {
  Sum common = sums[0];
  for (const Sum& sum : sums) {
    if (sum.constant != common.constant) common.constant = 0;
    std::erase_if(common.terms, [&](const Summand& term) {
      return sum.coefficient(term.atom) != term.coefficient;
    });
  }
  return common;
}

// The greatest factor of all their numbers, which is negative if every term is.
Int common_factor(const std::vector<Sum>& sums) {
  Int factor = 0;
  bool is_negative = true;
  for (const Sum& sum : sums) {
    factor = gcd(factor, gcd(sum.content(), sum.constant));
    for (const Summand& term : sum.terms) is_negative &= term.coefficient < 0;
  }
  return factor == 0 || std::ranges::all_of(sums, &Sum::is_constant) ? 1
         : is_negative                                               ? -factor
                                                                     : factor;
}

class Resynthesis {
 public:
  Resynthesis(SumWriter& writer, const Nodes& window)
      : writer_(writer),
        graph_(writer.graph()),
        forms_(writer.forms()),
        window_(window),
        type_(graph_.type(window[0])),
        analysis_(graph_, forms_, window),
        cases_(analysis_.split(window[0])) {}

  Written run() {
    if (cases_.empty()) return std::nullopt;
    std::vector<Sum> wanted;
    for (Case& each : cases_) wanted.push_back(analysis_.form(each, window_[0]).value());
    if (std::ranges::count(wanted, wanted[0]) == std::ssize(wanted))
      return writer_.write(wanted[0], type_);
    for (const NodeId id : window_) {
      if (graph_.op(id) == Op::Select) conditions_.push_back(condition(graph_.operand(id, 0)));
    }
    return type_ == DType::Bool ? of_bools(wanted) : of_numbers(wanted);
  }

 private:
  [[nodiscard]] CaseSet all() const { return static_cast<CaseSet>((1ULL << cases_.size()) - 1); }

  template <class Test>
  CaseSet where(Test test) {
    CaseSet found = 0;
    for (std::size_t k = 0; k < cases_.size(); ++k) found |= static_cast<CaseSet>(test(k)) << k;
    return found;
  }

  Condition condition(NodeId id) {
    Condition found{{&graph_, id}};
    for (std::size_t k = 0; k < cases_.size(); ++k) {
      if (const std::optional<Sum> own = analysis_.form(cases_[k], id))
        (*own == 1 ? found.holds : found.fails) |= CaseSet{1} << k;
    }
    return found;
  }

  Written formula(const std::vector<Ingredient>& ingredients) {
    const auto choices =
        std::ranges::count_if(window_, [&](NodeId id) { return is_choice(graph_, id); });
    return find_formula(writer_, type_, all(), ingredients, conditions_,
                        std::min(static_cast<int>(choices), kLongestFormula));
  }

  // The nodes under the root that have its type, and the operands of those in the window.
  [[nodiscard]] Nodes nodes_below() const {
    Nodes found;
    for (const NodeId id : window_) {
      for (const NodeId operand : graph_.operands(id)) {
        if (graph_.type(operand) == type_ && std::ranges::count(found, operand) == 0)
          found.push_back(operand);
      }
    }
    return found;
  }

  Written of_bools(const std::vector<Sum>& wanted) {
    const CaseSet ones = where([&](std::size_t k) { return wanted[k] == 1; });
    const CaseSet zeros = all() & ~ones;
    std::vector<Ingredient> ingredients;
    const auto add = [&](CaseSet holds, CaseSet fails, std::function<Written()> write) {
      ingredients.push_back({{holds | zeros, fails | ones}, std::move(write)});
    };
    const auto add_if_new = [&](CaseSet holds, CaseSet fails, std::function<Written()> write) {
      const Order order{holds | zeros, fails | ones};
      if (holds != 0 && fails != 0 &&
          std::ranges::count(ingredients, order, &Ingredient::order) == 0)
        add(holds, fails, std::move(write));
    };

    std::vector<Condition> nodes;
    for (const NodeId id : nodes_below()) nodes.push_back(condition(id));
    for (const Condition& each : nodes) add(each.holds, each.fails, [=] { return each.value; });
    for (const Sum& test : analysis_.tests()) add_comparisons(test, add_if_new);
    for (const Condition& a : nodes) {
      add_if_new(a.fails, a.holds, [=] { return ~a.value; });
      for (const Condition& b : nodes) {
        const CaseSet differ = (a.holds & b.fails) | (a.fails & b.holds);
        const CaseSet agree = (a.holds & b.holds) | (a.fails & b.fails);
        if (differ == ones && agree == zeros) add(differ, agree, [=] { return a.value ^ b.value; });
      }
    }
    return formula(ingredients);
  }

  // The test, its opposite, and the equations for the values on each side of its edge.
  void add_comparisons(const Sum& test, const auto& add) {
    const Atoms& atoms = forms_.atoms();
    const DType type = atoms[test.terms.at(0).atom].type;
    if (!is_integer(type)) return;
    const auto proved = [&](const Sum& goal) {
      return where([&](std::size_t k) { return proves(atoms, goal, cases_[k].assumed); });
    };
    const CaseSet holds = proved(test);
    const CaseSet fails = proved(opposite(test));
    for (const bool is_opposite : {false, true}) {
      const Sum side = is_opposite ? opposite(test) : test;
      const CaseSet inside = is_opposite ? fails : holds;
      const CaseSet outside = is_opposite ? holds : fails;
      add(inside, outside, [=, this] { return write_at_least_zero(writer_, side, type); });
      const CaseSet equal = inside & proved(-side);
      if (equal == 0) continue;
      const CaseSet unequal = outside | proved(side - 1);
      add(equal, unequal, [=, this] { return write_equation(writer_, Op::Eq, side, type); });
      add(unequal, equal, [=, this] { return write_equation(writer_, Op::Ne, side, type); });
    }
  }

  // Tries the values as they are, and with what they have in common taken out of the choice.
  Written of_numbers(const std::vector<Sum>& wanted) {
    Written best = choice_of(wanted, true);
    if (is_float(type_)) return best;
    const Sum offset = common_part(wanted);
    std::vector<Sum> rests;
    for (const Sum& each : wanted) rests.push_back(each - offset);
    const Int factor = common_factor(rests);
    if (offset == 0 && factor == 1) return best;
    for (Sum& rest : rests) rest = parts_by(factor < 0 ? -rest : rest, magnitude(factor)).whole;
    const Written inner = choice_of(rests, false);
    if (inner) writer_.prefer(best, writer_.write_around(offset, factor, *inner));
    return best;
  }

  // Where a value is at least the wanted one, and at most.
  Order order_of(const std::vector<Sum>& wanted, const auto& value_in) {
    Order order;
    for (std::size_t k = 0; k < cases_.size(); ++k) {
      const std::optional<Sum> own = value_in(k);
      if (!own) continue;
      const auto holds = [&](const Sum& goal) {
        return static_cast<CaseSet>(proves(forms_.atoms(), goal, cases_[k].assumed)) << k;
      };
      const Sum excess = forms_.rise(wanted[k], *own, type_);
      const Sum in_low_bits = *own - wanted[k];
      const bool may_wrap = excess != in_low_bits;
      const CaseSet equal = may_wrap && holds(in_low_bits) != 0 ? holds(-in_low_bits) : 0;
      order.at_least |= equal | holds(excess);
      order.at_most |= equal | holds(-excess);
    }
    return order;
  }

  Written choice_of(const std::vector<Sum>& wanted, bool is_root) {
    std::vector<Sum> values;
    std::vector<Ingredient> ingredients;
    for (const Sum& value : wanted) {
      if (std::ranges::count(values, value) != 0) continue;
      values.push_back(value);
      ingredients.push_back({order_of(wanted, [&](std::size_t) { return std::optional(value); }),
                             [=, this] { return writer_.write(value, type_); }});
    }
    Written best = of_quotients(values, ingredients);
    for (const NodeId id : is_root ? nodes_below() : Nodes()) {
      if (!is_choice(graph_, id) || std::ranges::count(window_, id) == 0) continue;
      const auto value_in = [&](std::size_t k) { return analysis_.form(cases_[k], id); };
      ingredients.push_back({order_of(wanted, value_in), [=, this] { return Value{&graph_, id}; }});
    }
    writer_.prefer(best, formula(ingredients));
    return best;
  }

  // Division keeps the order, so a choice among quotients is one among their numerators.
  Written of_quotients(std::vector<Sum> values, std::vector<Ingredient> ingredients) {
    Int divisor = 0;
    for (Sum& value : values) {
      value = forms_.exact(value, type_);
      if (value.is_constant()) continue;
      const std::optional<Fraction> fraction = as_fraction(forms_.atoms(), value);
      if (!fraction || (divisor != 0 && divisor != fraction->divisor)) return std::nullopt;
      divisor = fraction->divisor;
    }
    if (divisor == 0) return std::nullopt;
    for (std::size_t k = 0; k < values.size(); ++k) {
      const std::optional<Fraction> fraction = as_fraction(forms_.atoms(), values[k]);
      const Sum numerator = fraction ? fraction->numerator : values[k] * divisor;
      ingredients[k].write = [=, this] { return writer_.write_exact(numerator, type_); };
    }
    return writer_.divided(formula(ingredients), divisor);
  }

  SumWriter& writer_;
  Graph& graph_;
  NormalForms& forms_;
  const Nodes& window_;
  DType type_;
  CaseAnalysis analysis_;
  std::vector<Case> cases_;
  std::vector<Condition> conditions_;
};

}  // namespace

Written rewrite_by_cases(SumWriter& writer, const Nodes& window) {
  return Resynthesis(writer, window).run();
}

}  // namespace catenc::aasm::algebra
