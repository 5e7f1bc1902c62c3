#include "front/language/usage.h"

#include <algorithm>
#include <ranges>

#include "front/builtins/builtins.h"

namespace catenc::front::language {
namespace {

using namespace syntax;

void insert(NameSet& set, const NameSet& more) { set.insert(more.begin(), more.end()); }

void note_read(std::string_view name, Effect& effect) {
  if (!effect.certain.contains(name)) effect.reads.insert(name);
}

void note_assignment(std::string_view name, Effect& effect) {
  effect.certain.insert(name);
  effect.assigned.insert(name);
}

// Adds what follows `effect`, and may not run at all.
void add_optional(const Effect& next, Effect& effect) {
  for (const std::string_view name : next.reads) note_read(name, effect);
  insert(effect.assigned, next.assigned);
  insert(effect.augmented, next.augmented);
  insert(effect.captured, next.captured);
  effect.returns |= next.returns;
}

std::vector<const Block*> blocks_of(const Statement& statement) {
  if (const auto* loop = std::get_if<For>(&statement.form)) return {&loop->body};
  if (const auto* loop = std::get_if<While>(&statement.form)) return {&loop->body};
  std::vector<const Block*> blocks;
  if (const auto* choice = std::get_if<If>(&statement.form)) {
    for (const Arm& arm : choice->arms) blocks.push_back(&arm.body);
  }
  return blocks;
}

}  // namespace

Usage::Usage(const Block& program) {
  const Effect& whole = analyse_body(program);
  NameSet free = whole.reads;
  for (const std::string_view name : whole.captured) {
    if (!whole.assigned.contains(name)) free.insert(name);
  }
  // A set keeps the first view of a name, so the addresses give the order in the text.
  std::ranges::copy_if(values_, std::back_inserter(free_names_),
                       [&](std::string_view name) { return free.contains(name); });
  std::ranges::sort(free_names_, {}, [](std::string_view name) { return name.data(); });
}

void Usage::read(const Expression* expression, Effect& effect) {
  if (!expression) return;
  const auto read_all = [&](const Expressions& items) {
    for (const Expression* item : items) read(item, effect);
  };
  std::visit(
      Overloaded{[&](const Name& name) {
                   values_.insert(name.text);
                   note_read(name.text, effect);
                 },
                 [&](const Sequence& sequence) { read_all(sequence.items); },
                 [&](const Dict& dict) { read_all(dict.keys_and_values); },
                 [&](const Starred& starred) { read(starred.sequence, effect); },
                 [&](const Slice& slice) { read_all({slice.start, slice.stop, slice.step}); },
                 [&](const Unary& unary) { read(unary.operand, effect); },
                 [&](const Conditional& x) { read_all({x.if_true, x.condition, x.if_false}); },
                 [&](const Chain& chain) {
                   read(chain.first, effect);
                   for (const Link& link : chain.links) read(link.operand, effect);
                 },
                 [&](const Postfix& postfix) {
                   const Name* name = std::get_if<Name>(&postfix.base->form);
                   if (name &&
                       (postfix.trailers[0].kind == Trailer::Kind::Call || name->text == "jax")) {
                     note_read(name->text, effect);
                   } else {
                     read(postfix.base, effect);
                   }
                   for (const Trailer& trailer : postfix.trailers) {
                     // x.f() calls the program's own f if there is no built-in of that name.
                     if (trailer.kind == Trailer::Kind::Method && !find_builtin(trailer.name)) {
                       effect.captured.insert(trailer.name);
                     }
                     for (const Argument& argument : trailer.arguments)
                       read(argument.value, effect);
                   }
                 },
                 [](const auto& /*literal*/) {}},
      expression->form);
}

void Usage::assign(const Expression& target, Effect& effect) {
  if (const auto* name = std::get_if<Name>(&target.form)) {
    note_assignment(name->text, effect);
  } else if (const auto* sequence = std::get_if<Sequence>(&target.form)) {
    for (const Expression* item : sequence->items) assign(*item, effect);
  } else {
    read(&target, effect);
  }
}

void Usage::add(const Statement& statement, Effect& effect) {
  std::visit(Overloaded{[&](const Evaluate& evaluate) { read(evaluate.value, effect); },
                        [&](const Assert& assertion) { read(assertion.condition, effect); },
                        [&](const Return& exit) {
                          read(exit.value, effect);
                          effect.returns = true;
                        },
                        [&](const Assign& assignment) {
                          read(assignment.value, effect);
                          for (const Expression* target : assignment.targets)
                            assign(*target, effect);
                        },
                        [&](const Augment& augment) {
                          read(augment.target, effect);
                          read(augment.link.operand, effect);
                          const Name* name = std::get_if<Name>(&augment.target->form);
                          if (name) effect.augmented.insert(name->text);
                        },
                        [&](const Def& def) {
                          for (const Formal& formal : def.formals)
                            read(formal.default_value, effect);
                          const Effect& body = analyse_body(def.body);
                          NameSet outer = body.reads;
                          insert(outer, body.captured);
                          for (const std::string_view name : body.assigned) outer.erase(name);
                          for (const Formal& formal : def.formals) outer.erase(formal.name);
                          insert(effect.captured, outer);
                          note_assignment(def.name, effect);
                        },
                        [&](const auto& /*compound*/) {
                          if (!compounds_.contains(&statement)) {
                            compounds_.emplace(&statement, compound_summary(statement));
                          }
                          add_optional(compounds_.at(&statement), effect);
                          insert(effect.certain, compounds_.at(&statement).certain);
                        }},
             statement.form);
}

Effect Usage::summary(const Block& block) {
  Effect effect;
  for (const Statement& statement : block) add(statement, effect);
  return effect;
}

Effect Usage::compound_summary(const Statement& statement) {
  Effect effect;
  if (const auto* loop = std::get_if<For>(&statement.form)) {
    for (const Expression* bound : loop->range) read(bound, effect);
    note_assignment(loop->variable, effect);
    add_optional(summary(loop->body), effect);
    effect.certain.clear();
  } else if (const auto* repeat = std::get_if<While>(&statement.form)) {
    read(repeat->condition, effect);
    add_optional(summary(repeat->body), effect);
  } else {
    const std::vector<Arm>& arms = std::get<If>(statement.form).arms;
    NameSet everywhere;
    for (const Arm& arm : arms) {
      read(arm.condition, effect);
      const Effect body = summary(arm.body);
      add_optional(body, effect);
      if (&arm == &arms.front()) everywhere = body.certain;
      std::erase_if(everywhere,
                    [&](std::string_view name) { return !body.certain.contains(name); });
    }
    if (!arms.back().condition) effect.certain = everywhere;
  }
  return effect;
}

const Effect& Usage::analyse_body(const Block& body) {
  if (!bodies_.contains(&body)) {
    bodies_.emplace(&body, summary(body));
    find_outliving(body, {}, effect(body).captured);
  }
  return effect(body);
}

// Liveness, from the end of the block to its start. Inside a statement only the names that it
// changes are asked about, so only those are handed down.
void Usage::find_outliving(const Block& block, NameSet live, const NameSet& captured) {
  for (const Statement& statement : std::views::reverse(block)) {
    Effect own;
    add(statement, own);
    const std::vector<const Block*> blocks = blocks_of(statement);
    if (!blocks.empty()) {
      const bool repeats = !std::holds_alternative<If>(statement.form);
      NameSet& outliving = outliving_[&statement] = own.assigned;
      insert(outliving, own.augmented);
      std::erase_if(outliving, [&](std::string_view name) {
        return !live.contains(name) && !captured.contains(name) &&
               !(repeats && own.reads.contains(name));
      });
      for (const Block* inner : blocks) find_outliving(*inner, outliving, captured);
    }
    for (const std::string_view name : own.certain) live.erase(name);
    insert(live, own.reads);
  }
}

}  // namespace catenc::front::language
