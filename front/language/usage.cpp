#include "front/language/usage.h"

#include <algorithm>
#include <ranges>

#include "front/language/released_names.h"

namespace catenc::front::language {
namespace {

void insert(NameSet& set, const NameSet& more) { set.insert(more.begin(), more.end()); }

void note_read(std::string_view name, NameUses& uses) {
  if (!uses.certain.contains(name)) uses.reads.insert(name);
}

void note_assignment(std::string_view name, NameUses& uses) {
  uses.certain.insert(name);
  uses.assigned.insert(name);
}

// Adds `next`, which comes after the code that `uses` describes, and may not run at all.
void add_optional(const NameUses& next, NameUses& uses) {
  for (const std::string_view name : next.reads) note_read(name, uses);
  insert(uses.assigned, next.assigned);
  insert(uses.augmented, next.augmented);

  insert(uses.captured, next.captured);
  uses.returns |= next.returns;
  uses.defines |= next.defines;
}

std::vector<const Block*> blocks_of(const Statement& statement) {
  if (const auto* loop = std::get_if<syntax::Loop>(&statement.form)) return {&loop->body};
  std::vector<const Block*> blocks;
  if (const auto* choice = std::get_if<syntax::If>(&statement.form)) {
    for (const syntax::Arm& arm : choice->arms) blocks.push_back(&arm.body);
  }
  return blocks;
}

}  // namespace

Usage::Usage(const Block& program, bool is_python) : is_python_(is_python) {
  const NameUses& whole = analyse_body(program);
  NameSet free = whole.reads;
  for (const std::string_view name : whole.captured) {
    if (!whole.assigned.contains(name)) free.insert(name);
  }
  // A set keeps the first view of a name, so the addresses give the order in the text.
  std::ranges::copy_if(values_, std::back_inserter(free_names_),
                       [&](std::string_view name) { return free.contains(name); });
  std::ranges::sort(free_names_, {}, [](std::string_view name) { return name.data(); });
}

void Usage::read(const Expression* expression, NameUses& uses) {
  if (!expression) return;
  const auto read_all = [&](const Expressions& items) {
    for (const Expression* item : items) read(item, uses);
  };
  std::visit(
      Overloaded{
          [&](const syntax::Name& name) {
            values_.insert(name.text);
            note_read(name.text, uses);
          },
          [&](const syntax::Sequence& sequence) { read_all(sequence.items); },
          [&](const syntax::Dict& dict) { read_all(dict.keys_and_values); },
          [&](const syntax::Starred& starred) { read(starred.sequence, uses); },
          [&](const syntax::Slice& slice) { read_all({slice.start, slice.stop, slice.step}); },
          [&](const syntax::Unary& unary) { read(unary.operand, uses); },
          [&](const syntax::Conditional& x) { read_all({x.if_true, x.condition, x.if_false}); },
          [&](const syntax::Chain& chain) {
            read(chain.first, uses);
            for (const syntax::Link& link : chain.links) read(link.operand, uses);
          },
          [&](const syntax::Lambda& lambda) {
            uses.defines |= !lambda.is_called || analyse_body(lambda.def->body).defines;
            for (const std::string_view name : outer_names(*lambda.def, uses)) {
              if (lambda.is_called) {
                note_read(name, uses);
              } else {
                uses.captured.insert(name);
              }
            }
          },
          [&](const syntax::Postfix& postfix) {
            const syntax::Name* name = std::get_if<syntax::Name>(&postfix.base->form);
            if (name &&
                (postfix.trailers[0].kind == syntax::Trailer::Kind::Call || name->text == "jax")) {
              note_read(name->text, uses);
            } else {
              read(postfix.base, uses);
            }
            for (const syntax::Trailer& trailer : postfix.trailers) {
              // x.f() may call the program's own f.
              if (trailer.kind == syntax::Trailer::Kind::Method && !is_python_ &&
                  !is_first_builtin(trailer.name)) {
                uses.captured.insert(trailer.name);
              }
              for (const syntax::Argument& argument : trailer.arguments) read(argument.value, uses);
            }
          },
          [](const auto& /*literal*/) {}},
      expression->form);
}

// The variables from outside that the function's body reads. Its defaults are read at once.
NameSet Usage::outer_names(const syntax::Def& def, NameUses& uses) {
  for (const syntax::Formal& formal : def.formals) read(formal.default_value, uses);
  const NameUses& body = analyse_body(def.body);
  NameSet outer = body.reads;
  insert(outer, body.captured);
  for (const std::string_view name : body.assigned) outer.erase(name);
  for (const syntax::Formal& formal : def.formals) outer.erase(formal.name);
  outer.erase(def.more_arguments);
  outer.erase(def.more_keywords);
  return outer;
}

void Usage::assign(const Expression& target, NameUses& uses) {
  if (const auto* name = std::get_if<syntax::Name>(&target.form)) {
    note_assignment(name->text, uses);
  } else if (const auto* sequence = std::get_if<syntax::Sequence>(&target.form)) {
    for (const Expression* item : sequence->items) assign(*item, uses);
  } else {
    read(&target, uses);
  }
}

void Usage::add(const Statement& statement, NameUses& uses) {
  std::visit(Overloaded{[&](const syntax::Evaluate& evaluate) { read(evaluate.value, uses); },
                        [&](const syntax::Assert& assertion) { read(assertion.condition, uses); },
                        [&](const syntax::Return& exit) {
                          read(exit.value, uses);
                          uses.returns = true;
                        },
                        [&](const syntax::Assign& assignment) {
                          read(assignment.value, uses);
                          for (const Expression* target : assignment.targets) assign(*target, uses);
                        },
                        [&](const syntax::Augment& augment) {
                          read(augment.target, uses);
                          read(augment.link.operand, uses);
                          const syntax::Name* name =
                              std::get_if<syntax::Name>(&augment.target->form);
                          if (name) uses.augmented.insert(name->text);
                        },
                        [&](const syntax::Import& import) { note_assignment(import.name, uses); },
                        [&](const syntax::Def& def) {
                          insert(uses.captured, outer_names(def, uses));
                          uses.defines = true;
                          note_assignment(def.name, uses);
                        },
                        [&](const auto& /*compound*/) {
                          if (!compounds_.contains(&statement)) {
                            compounds_.emplace(&statement, compound_summary(statement));
                          }
                          add_optional(compounds_.at(&statement), uses);
                          insert(uses.certain, compounds_.at(&statement).certain);
                        }},
             statement.form);
}

NameUses Usage::summary(const Block& block) {
  NameUses uses;
  for (const Statement& statement : block) add(statement, uses);
  return uses;
}

NameUses Usage::compound_summary(const Statement& statement) {
  NameUses uses;
  if (const auto* loop = std::get_if<syntax::Loop>(&statement.form)) {
    read(loop->header, uses);
    if (!loop->stop.empty()) note_read(loop->stop, uses);
    if (loop->target) assign(*loop->target, uses);
    add_optional(summary(loop->body), uses);
    uses.certain.clear();
  } else {
    const std::vector<syntax::Arm>& arms = std::get<syntax::If>(statement.form).arms;
    NameSet everywhere;
    for (const syntax::Arm& arm : arms) {
      read(arm.condition, uses);
      const NameUses body = summary(arm.body);
      add_optional(body, uses);
      if (&arm == &arms.front()) everywhere = body.certain;
      std::erase_if(everywhere,
                    [&](std::string_view name) { return !body.certain.contains(name); });
    }
    if (!arms.back().condition) uses.certain = everywhere;
  }
  return uses;
}

const NameUses& Usage::analyse_body(const Block& body) {
  if (!bodies_.contains(&body)) {
    bodies_.emplace(&body, summary(body));
    find_outliving(body, {}, uses(body).captured);
  }
  return uses(body);
}

// Liveness, from the end of the block to its start. Inside a statement only the names that it
// changes are asked about, so only those are handed down.
void Usage::find_outliving(const Block& block, NameSet live, const NameSet& captured) {
  for (const Statement& statement : std::views::reverse(block)) {
    NameUses own;
    add(statement, own);
    const std::vector<const Block*> blocks = blocks_of(statement);
    if (!blocks.empty()) {
      const bool repeats = !std::holds_alternative<syntax::If>(statement.form);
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
