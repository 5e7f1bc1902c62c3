#include "front/caten/chains.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "front/limits.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

bool is_bool(const Operand& x) { return x.value.type() == DType::Bool; }

// The link with its casts applied, from the last back to this one.
Operand cast_from(const Link& link, std::size_t first) {
  Operand x = link.operand;
  for (std::size_t k = link.casts.size(); k-- > first;) x = c_cast(x, link.casts[k]);
  return x;
}

// Each number of leading casts that, if they belong to the whole choice, leave a bool to choose by.
std::vector<std::size_t> ways_to_bool(const Link& link) {
  std::vector<std::size_t> ways;
  for (std::size_t k = 0; k < link.casts.size(); ++k) {
    if (link.casts[k] == DType::Bool) ways.push_back(k);
  }
  if (is_bool(link.operand)) ways.push_back(link.casts.size());
  return ways;
}

bool caten_accepts(const Infix& infix, const Operand& a, const Operand& b) {
  if (is_bool(a) != is_bool(b)) return false;
  if (is_bool(a)) return infix.precedence <= Precedence::Equality;
  const DType type = common_type(a.value.type(), b.value.type());
  return accepts(infix.op, type) && !(infix.op == Op::Div && is_float(type));
}

// Joint k lies between links k and k + 1. A range of links includes its last.
class ChainReader {
 public:
  ChainReader(const Expression& chain, const std::vector<Link>& links, bool is_printed,
              std::shared_ptr<const Source> source)
      : chain_(chain), links_(links), is_printed_(is_printed), source_(std::move(source)) {
    for (std::size_t k = 0; k < chain.joints.size(); ++k) {
      if (infix(k).precedence == Precedence::Choice) {
        choices_.push_back(k++);
      } else {
        operators_.push_back(k);
      }
    }
  }

  Reading read() {
    if (choices_.empty()) return {by_precedence(0, links_.size() - 1), remark_on_ratio()};
    const auto odd = std::ranges::find_if(choices_, [&](std::size_t k) { return is_odd_in_c(k); });
    const bool is_odd = odd != choices_.end();
    const bool can_be_printed =
        operators_.empty() || (operators_.size() == 1 && (chain_.is_bracketed || is_odd));
    const std::optional<Operand> printed = can_be_printed ? as_printed() : std::nullopt;
    const bool differs = printed && (regrouped_ || !operators_.empty());
    if (printed && is_printed_ && is_odd) return {*printed};
    if (printed && (is_printed_ || is_odd))
      return {*printed, differs ? remark("Caten prints it", "C") : std::nullopt};
    if (is_odd) refuse(*odd, "its condition may be the comparison before it, or the whole sum");
    if (!is_printed_ || operators_.size() != 1)
      return {as_c(), differs ? remark("C does", "Caten") : std::nullopt};

    // Caten may have printed it for an array of bools that is given here as numbers.
    const auto numeric = std::ranges::find_if(choices_, [&](std::size_t k) {
      const Expression::Kind kind = chain_.operands[k].kind;
      return (kind == Expression::Kind::Load || kind == Expression::Kind::Name) &&
             !is_bool(links_[k].operand);
    });
    if (numeric == choices_.end()) return {as_c()};
    if (*numeric != operators_[0] + 1) return {as_c(), remark("C does", "Caten, given a bool,")};
    const Op op = infix(operators_[0]).op;
    if (op == Op::Add || op == Op::Mul)
      refuse(*numeric,
             "its condition is no bool, so it may be the whole sum or only its last term");
    return {as_c()};
  }

 private:
  [[nodiscard]] const Infix& infix(std::size_t joint) const { return *chain_.joints[joint].infix; }
  [[nodiscard]] Position place(std::size_t joint) const {
    return {source_, chain_.joints[joint].offset};
  }
  [[nodiscard]] Operand whole(std::size_t link) const { return cast_from(links_[link], 0); }

  [[noreturn]] void refuse(std::size_t joint, std::string_view why) const {
    throw error_at(
        place(joint),
        fmt::format("this ?: could mean two things: {}; put it in brackets, as (c ? a : b)", why));
  }

  [[nodiscard]] std::optional<std::string> remark(std::string_view taken,
                                                  std::string_view other) const {
    return remark_at(place(choices_[0]),
                     fmt::format("this ?: is grouped as {}, and {} would group it otherwise; "
                                 "brackets, as in (c ? a : b), leave no doubt",
                                 taken, other));
  }

  // Whether C would do arithmetic on a number and a bool to get the condition, as in 10 + c ? a :
  // b.
  [[nodiscard]] bool is_odd_in_c(std::size_t choice) const {
    return choice > 0 && infix(choice - 1).precedence >= Precedence::Order &&
           !ways_to_bool(links_[choice]).empty() && !is_bool(whole(choice - 1));
  }

  // As in x+1/2, which Lisp's users may take for a ratio.
  [[nodiscard]] std::optional<std::string> remark_on_ratio() const {
    const auto is_real = [](const Link& link) {
      return is_float(link.operand.value.type()) ||
             std::ranges::any_of(link.casts, [](DType type) { return is_float(type); });
    };
    const auto is_whole = [&](std::size_t k) {
      const Expression& x = chain_.operands[k];
      const Expression& bare = x.kind == Expression::Kind::Call ? x.operands[0] : x;
      return bare.kind == Expression::Kind::Number && !is_real(links_[k]);
    };
    const auto ratio = std::ranges::find_if(operators_, [&](std::size_t k) {
      const bool is_first = k == 0 || infix(k - 1).precedence != Precedence::Product;
      return infix(k).op == Op::Div && is_first && is_whole(k) && is_whole(k + 1);
    });
    if (ratio == operators_.end() || std::ranges::none_of(links_, is_real)) return std::nullopt;
    return remark_at(place(*ratio), "this divides integers, as in C; write a float for a ratio");
  }

  [[nodiscard]] Operand combine(std::size_t joint, const Operand& a, const Operand& b) const {
    const Infix& own = infix(joint);
    return c_binary(own.op, own.swapped ? b : a, own.swapped ? a : b, place(joint));
  }

  // Of a range without ?:, by the shunting-yard algorithm.
  [[nodiscard]] Operand by_precedence(std::size_t first, std::size_t last) const {
    std::vector<Operand> operands{whole(first)};
    std::vector<std::size_t> waiting;
    for (std::size_t k = first; k <= last; ++k) {
      const Precedence next = k < last ? infix(k).precedence : Precedence::Choice;
      for (; !waiting.empty() && infix(waiting.back()).precedence >= next; waiting.pop_back()) {
        const Operand b = operands.back();
        operands.pop_back();
        operands.back() = combine(waiting.back(), operands.back(), b);
        require_graph_size(*b.value.graph, place(waiting.back()));
      }
      if (k == last) break;
      waiting.push_back(k);
      operands.push_back(whole(k + 1));
    }
    return operands[0];
  }

  [[nodiscard]] Operand as_c() const {
    Operand result = by_precedence(choices_.back() + 2, links_.size() - 1);
    for (std::size_t k = choices_.size(); k-- > 0;) {
      const std::size_t first = k == 0 ? 0 : choices_[k - 1] + 2;
      result = c_choice(by_precedence(first, choices_[k]), whole(choices_[k] + 1), result);
    }
    return result;
  }

  // Nothing if its types do not fit.
  std::optional<Operand> as_printed() {
    if (operators_.empty()) return printed_choices(0, links_.size() - 1);
    const std::size_t joint = operators_[0];
    const std::optional<Operand> a = printed_choices(0, joint);
    const std::optional<Operand> b = printed_choices(joint + 1, links_.size() - 1);
    if (!a || !b || !caten_accepts(infix(joint), *a, *b)) return std::nullopt;
    return combine(joint, *a, *b);
  }

  // Of a range with no other operator than ?:, where c ? x : y may itself be the next condition.
  std::optional<Operand> printed_choices(std::size_t first, std::size_t last) {
    struct Arm {
      Link condition;  // with the casts of the whole choice
      Operand yes;
    };
    std::vector<Arm> arms;
    for (std::size_t k = first; k < last; k += 2) {
      const std::vector<std::size_t> ways = ways_to_bool(links_[k]);
      if (ways.empty()) return std::nullopt;
      const Operand yes = whole(k + 1);
      const bool follows_bool = !arms.empty() && is_bool(arms.back().yes);
      if (ways.size() > 1 || (follows_bool && is_bool(yes))) {
        if (!is_printed_) return std::nullopt;
        refuse(k, ways.size() > 1 ? "the cast may be of its condition, or of its result"
                                  : "it may be an arm of the ?: before it, or take that as its "
                                    "condition");
      }
      Link condition{links_[k].casts, cast_from(links_[k], ways[0])};
      condition.casts.resize(ways[0]);
      regrouped_ |= ways[0] > 0 || follows_bool;
      if (!follows_bool) {
        arms.push_back({condition, yes});
        continue;
      }
      if (ways[0] > 0) return std::nullopt;
      Arm& before = arms.back();
      before.condition.operand = c_choice(before.condition.operand, before.yes, condition.operand);
      before.yes = yes;
    }
    Operand result = whole(last);
    for (; !arms.empty(); arms.pop_back()) {
      const auto& [condition, yes] = arms.back();
      if (is_bool(yes) != is_bool(result)) return std::nullopt;
      result = cast_from({condition.casts, c_choice(condition.operand, yes, result)}, 0);
    }
    return result;
  }

  const Expression& chain_;
  const std::vector<Link>& links_;
  bool is_printed_;
  std::shared_ptr<const Source> source_;
  std::vector<std::size_t> choices_;    // the joints that are a ?
  std::vector<std::size_t> operators_;  // those that are neither that nor its :
  bool regrouped_ = false;              // by printed_choices, from how C would have it
};

}  // namespace

Reading read_chain(const Expression& chain, const std::vector<Link>& links, bool is_printed,
                   const std::shared_ptr<const Source>& source) {
  Reading reading = ChainReader(chain, links, is_printed, source).read();
  reading.result.fraction.reset();
  return reading;
}

}  // namespace catenc::front::caten
