#include "front/caten/names.h"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <utility>

namespace catenc::front::caten {
namespace {

// Those that a statement evaluates itself, apart from its target's indices.
std::vector<const Expression*> values_of(const Statement& statement) {
  std::vector<const Expression*> all{&statement.value};
  for (const Limit& limit : statement.limits) all.push_back(&limit.bound);
  all.push_back(&statement.stride);
  return all;
}

// Whether the operand stands where a bool would make no sense.
bool needs_number(const Expression& whole, std::size_t operand) {
  const auto is_arithmetic = [&](std::size_t joint) {
    if (joint >= whole.joints.size()) return false;
    const Infix& infix = *whole.joints[joint].infix;
    return !infix.is_printed || infix.precedence >= Precedence::Order;
  };
  const bool is_arm = operand > 0 && whole.joints.size() == 2 &&
                      whole.joints[0].infix->precedence == Precedence::Choice;
  return (is_arm && whole.operands[3 - operand].kind == Expression::Kind::Number) ||
         whole.kind == Expression::Kind::Load ||
         (whole.kind == Expression::Kind::Call && whole.function != Function::Not) ||
         is_arithmetic(operand - 1) || is_arithmetic(operand);
}

class Resolver {
 public:
  explicit Resolver(std::shared_ptr<const aasm::Source> source) : source_(std::move(source)) {}

  Names run(const Block& kernel) {
    known_[std::string(kCounter)] = Role::Array;
    stored_.emplace(kCounter);
    resolve(kernel, {});
    for (const auto& [copy, original] : std::views::reverse(copies_)) {
      if (numbers_.contains(copy)) numbers_.insert(original);
    }
    for (FreeName& free : names_.free) {
      const bool is_lisp = free.name.key == "t" || free.name.key == "nil";
      if (is_lisp && free.kind == FreeName::Kind::Number && !numbers_.contains(free.name.key))
        free.kind = FreeName::Kind::Truth;
    }
    return names_;
  }

 private:
  enum class Role : std::uint8_t { Array, Number, LoopVariable, Ended };

  [[noreturn]] void fail(const Expression& place, std::string_view what) const {
    throw aasm::error_at({source_, place.offset}, fmt::format("{} {}", place.name.spelling, what));
  }

  // Says whether the name is new.
  bool mention(const Expression& place, Role role) {
    const auto [entry, added] = known_.try_emplace(place.name.key, role);
    if ((entry->second == Role::Array) != (role == Role::Array)) {
      fail(place, role == Role::Array ? "is a number, so it takes no index"
                                      : "is an array, so it needs an index");
    }
    return added;
  }

  void resolve_operands(const Expression& x, bool is_number) {
    const bool only_brackets = x.kind == Expression::Kind::Chain && x.joints.empty();
    for (std::size_t k = 0; k < x.operands.size(); ++k)
      resolve(x.operands[k], only_brackets ? is_number : needs_number(x, k));
  }

  void resolve(const Expression& x, bool is_number) {
    resolve_operands(x, is_number);
    const bool is_array = x.kind == Expression::Kind::Load;
    if (!is_array && x.kind != Expression::Kind::Name) return;
    if (is_number) numbers_.insert(x.name.key);
    if (mention(x, is_array ? Role::Array : Role::Number)) {
      names_.free.push_back(
          {x.name, is_array ? FreeName::Kind::Array : FreeName::Kind::Number, x.offset});
    } else if (known_.at(x.name.key) == Role::Ended) {
      fail(x, "ended with the loop that set it, or the if; set it before that");
    }
  }

  void resolve_store(const Expression& target) {
    resolve_operands(target, true);
    if (mention(target, Role::Array))
      names_.free.push_back({target.name, FreeName::Kind::Result, target.offset});
    if (stored_.insert(target.name.key).second) names_.written.push_back(target.name);
  }

  void resolve(const Block& block, std::vector<std::string> locals, bool is_inner = false) {
    for (const Statement& statement : block) {
      for (const Expression* value : values_of(statement))
        resolve(*value, statement.kind == Statement::Kind::For);
      const Expression& target = statement.target;
      if (statement.kind == Statement::Kind::If) {
        resolve(statement.body, {}, true);
        resolve(statement.otherwise, {}, true);
        continue;
      }
      if (statement.kind == Statement::Kind::Store) {
        resolve_store(target);
        continue;
      }
      if (statement.value.kind == Expression::Kind::Name)
        copies_.emplace_back(target.name.key, statement.value.name.key);
      mention(target, Role::Ended);
      Role& role = known_.at(target.name.key);
      if (statement.kind == Statement::Kind::For) {
        if (role != Role::Ended) fail(target, "is in use, so it cannot count a loop");
        role = Role::LoopVariable;
        resolve(statement.body, {target.name.key}, true);
      } else if (role == Role::LoopVariable) {
        fail(target, "counts a loop, so it cannot be assigned");
      } else if (role == Role::Ended) {
        role = Role::Number;
        locals.push_back(target.name.key);
      } else if (statement.declares && is_inner) {
        fail(target, "is in use, so it cannot be declared again; give this one another name");
      }
    }
    for (const std::string& key : locals) known_.at(key) = Role::Ended;
  }

  std::shared_ptr<const aasm::Source> source_;
  std::map<std::string, Role> known_;
  std::set<std::string> numbers_;
  std::vector<std::pair<std::string, std::string>> copies_;  // for each a = b;
  std::set<std::string> stored_;
  Names names_;
};

void add_uses(const Statement& statement, Uses& uses) {
  const std::string& key = statement.target.name.key;
  if (statement.kind == Statement::Kind::Store && key != kCounter) {
    uses.stored.insert(key);
    uses.stores.push_back(&statement.target);
  } else if (statement.kind != Statement::Kind::If) {
    uses.assigned.insert(key);
  }
  const auto add_load = [&](const Expression& part) {
    if (part.kind == Expression::Kind::Load) uses.loaded.insert(part.name.key);
  };
  for (const Expression* value : values_of(statement)) each_part(*value, add_load);
  for (const Expression& index : statement.target.operands) each_part(index, add_load);
  for (const Statement& inner : statement.body) add_uses(inner, uses);
  for (const Statement& inner : statement.otherwise) add_uses(inner, uses);
}

}  // namespace

Names resolve_names(const Block& kernel, const std::shared_ptr<const aasm::Source>& source) {
  return Resolver(source).run(kernel);
}

bool Uses::is_invariant(const Expression& expression) const {
  bool changes = false;
  each_part(expression, [&](const Expression& part) {
    changes |= assigned.contains(part.name.key) || stored.contains(part.name.key);
  });
  return !changes;
}

Uses uses_of(const Statement& statement) {
  Uses uses;
  add_uses(statement, uses);
  return uses;
}

}  // namespace catenc::front::caten
