#include "front/caten/conditions.h"

#include <algorithm>

namespace catenc::front::caten {
namespace {

const Expression& unbracketed(const Expression& x) {
  return x.kind == Expression::Kind::Chain && x.joints.empty() ? unbracketed(x.operands[0]) : x;
}

bool is_same_text(const Expression& a, const Expression& b) {
  return a.kind == b.kind && a.type == b.type && a.bits == b.bits && a.name.key == b.name.key &&
         a.function == b.function &&
         std::ranges::equal(a.joints, b.joints, {}, &Joint::infix, &Joint::infix) &&
         std::ranges::equal(a.operands, b.operands, is_same_text);
}

// The x of !(x).
const Expression* denied(const Expression& x) {
  const bool is_not = x.kind == Expression::Kind::Call && x.function == Function::Not;
  return is_not ? &unbracketed(x.operands[0]) : nullptr;
}

// The other side of a comparison by this operator, if the variable is its first side, or its last.
std::optional<Expression> other_side(const Expression& x, std::string_view comparison,
                                     const std::string& variable, bool is_first = true) {
  if (x.joints.empty()) return std::nullopt;
  const Expression& own = unbracketed(is_first ? x.operands.front() : x.operands.back());
  const Joint& joint = is_first ? x.joints.front() : x.joints.back();
  if (own.kind != Expression::Kind::Name || own.name.key != variable ||
      joint.infix->text != comparison)
    return std::nullopt;
  Expression other = x;
  other.operands.erase(is_first ? other.operands.begin() : other.operands.end() - 1);
  other.joints.erase(is_first ? other.joints.begin() : other.joints.end() - 1);
  const auto stays_inside = [](const Joint& inner) {
    const Precedence precedence = inner.infix->precedence;
    return precedence >= Precedence::Sum || precedence == Precedence::Choice;
  };
  if (!std::ranges::all_of(other.joints, stays_inside)) return std::nullopt;
  return other;
}

std::optional<Limit> limit_of(const Expression& x, const std::string& variable) {
  if (auto bound = other_side(x, "<", variable)) return Limit{*bound, false};
  if (auto bound = other_side(x, "<=", variable)) return Limit{*bound, true};
  if (const Expression* passed = denied(x)) {
    if (auto bound = other_side(*passed, "<", variable, false)) return Limit{*bound, true};
  }
  if (x.joints.size() != 1 || x.joints[0].infix->op != aasm::Op::Or) return std::nullopt;
  // ((i<n) or !((i!=n)))
  const std::optional<Expression> below = other_side(unbracketed(x.operands[0]), "<", variable);
  const Expression* differs = denied(unbracketed(x.operands[1]));
  const auto equal = differs == nullptr ? std::nullopt : other_side(*differs, "!=", variable);
  if (below && equal && is_same_text(*below, *equal)) return Limit{*below, true};
  return std::nullopt;
}

bool add_limits(const Expression& x, const std::string& variable, std::vector<Limit>& limits) {
  const auto is_and = [](const Joint& joint) { return joint.infix->op == aasm::Op::And; };
  if (!x.joints.empty() && std::ranges::all_of(x.joints, is_and)) {
    return std::ranges::all_of(x.operands, [&](const Expression& part) {
      return add_limits(unbracketed(part), variable, limits);
    });
  }
  const std::optional<Limit> limit = limit_of(x, variable);
  if (limit) limits.push_back(*limit);
  return limit.has_value();
}

}  // namespace

std::optional<std::vector<Limit>> limits_of(const Expression& condition,
                                            const std::string& variable) {
  std::vector<Limit> limits;
  if (!add_limits(unbracketed(condition), variable, limits)) return std::nullopt;
  return limits;
}

}  // namespace catenc::front::caten
