#include "front/caten/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace catenc::front::caten {
namespace {

class Resolver {
 public:
  explicit Resolver(std::shared_ptr<const aasm::Source> source) : source_(std::move(source)) {}

  std::vector<FreeName> run(const Block& kernel) {
    known_[std::string(kCounter)] = Role::Array;
    resolve(kernel, {});
    return free_;
  }

 private:
  enum class Role : std::uint8_t { Array, Number, LoopVariable, Ended };

  [[noreturn]] void fail(const Identifier& name, std::size_t offset, std::string_view what) const {
    throw aasm::error_at({source_, offset}, fmt::format("{} {}", name.spelling, what));
  }

  // Says whether the name is new.
  bool mention(const Identifier& name, std::size_t offset, Role role) {
    const auto [entry, added] = known_.try_emplace(name.key, role);
    if ((entry->second == Role::Array) != (role == Role::Array)) {
      fail(name, offset,
           role == Role::Array ? "is a number, so it takes no index"
                               : "is an array, so it needs an index");
    }
    return added;
  }

  void resolve(const Expression& expression) {
    for (const Item& item : expression) {
      const bool is_array = item.kind == Item::Kind::Load;
      if (!is_array && item.kind != Item::Kind::Name) continue;
      if (mention(item.name, item.offset, is_array ? Role::Array : Role::Number)) {
        free_.push_back({item.name, is_array, item.offset});
      } else if (known_.at(item.name.key) == Role::Ended) {
        fail(item.name, item.offset, "ended with the loop that set it; set it before that loop");
      }
    }
  }

  void resolve(const Block& block, std::vector<std::string> locals) {
    for (const Statement& statement : block) {
      resolve(statement.value);
      resolve(statement.index);
      const Identifier& name = statement.name;
      const bool is_store = statement.kind == Statement::Kind::Store;
      mention(name, statement.offset, is_store ? Role::Array : Role::Ended);
      Role& role = known_.at(name.key);
      if (statement.kind == Statement::Kind::For) {
        if (role != Role::Ended)
          fail(name, statement.offset, "is in use, so it cannot count a loop");
        role = Role::LoopVariable;
        resolve(statement.body, {name.key});
      } else if (role == Role::LoopVariable) {
        fail(name, statement.offset, "counts a loop, so it cannot be assigned");
      } else if (role == Role::Ended) {
        role = Role::Number;
        locals.push_back(name.key);
      }
    }
    for (const std::string& key : locals) known_.at(key) = Role::Ended;
  }

  std::shared_ptr<const aasm::Source> source_;
  std::map<std::string, Role> known_;
  std::vector<FreeName> free_;
};

void add_uses(const Statement& statement, LoopUses& uses) {
  if (statement.kind == Statement::Kind::Store && statement.name.key != kCounter) {
    uses.stores.push_back(&statement);
  } else {
    uses.assigned.insert(statement.name.key);
  }
  for (const Expression* expression : {&statement.value, &statement.index}) {
    for (const Item& item : *expression) {
      if (item.kind == Item::Kind::Load) uses.loaded.insert(item.name.key);
    }
  }
  for (const Statement& inner : statement.body) add_uses(inner, uses);
}

}  // namespace

std::vector<FreeName> free_names(const Block& kernel,
                                 const std::shared_ptr<const aasm::Source>& source) {
  return Resolver(source).run(kernel);
}

bool LoopUses::is_invariant(const Expression& expression) const {
  return std::ranges::none_of(expression, [&](const Item& item) {
    return item.kind == Item::Kind::Load ||
           (item.kind == Item::Kind::Name && assigned.contains(item.name.key));
  });
}

LoopUses uses_of(const Statement& loop) {
  LoopUses uses;
  add_uses(loop, uses);
  return uses;
}

}  // namespace catenc::front::caten
