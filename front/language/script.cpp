#include "front/language/script.h"

#include <map>

#include "front/builtins/builtins.h"
#include "front/language/evaluator.h"
#include "front/language/parser.h"
#include "front/trace/attempt.h"

namespace catenc::front {

struct Script::Entry {
  std::shared_ptr<const aasm::Source> source;
  std::string name = "a Python function";
  std::map<std::string, Object, std::less<>> globals;
  std::map<std::string, Object, std::less<>> defaults;
  // These two last for one run.
  std::unique_ptr<language::Unit> unit;
  std::optional<Function> function;
};

Script::Script() = default;
Script::~Script() = default;

Function Script::add_function(std::shared_ptr<const aasm::Source> source) {
  Entry& entry = *entries_.emplace_back(std::make_unique<Entry>(Entry{std::move(source)}));
  return {entry.name, [this, &entry](const Actuals& given) { return loaded(entry).call(given); }};
}

void Script::bind(std::size_t function, std::string name, Object value, bool is_default) {
  Entry& entry = *entries_.at(function);
  (is_default ? entry.defaults : entry.globals).insert_or_assign(std::move(name), std::move(value));
}

const Function& Script::loaded(Entry& entry) {
  using namespace language;
  if (entry.function) return *entry.function;
  entry.unit = std::make_unique<Unit>(parse(entry.source), true);
  const Statement& only = entry.unit->tree.body.at(0);
  const auto* lone = std::get_if<syntax::Evaluate>(&only.form);
  const syntax::Def& def =
      lone ? *std::get<syntax::Lambda>(lone->value->form).def : std::get<syntax::Def>(only.form);

  // The function's own name means what Python says it does, so the `def` itself is not run.
  Scope& home = evaluator_->add_top_level(*entry.unit);
  for (const auto& [name, value] : entry.globals) home.bind(name, value);
  Objects defaults;
  for (const syntax::Formal& formal : def.formals) {
    const auto found = entry.defaults.find(formal.name);
    defaults.push_back(found == entry.defaults.end() ? Object(None{}) : found->second);
  }
  return entry.function.emplace(evaluator_->function_of(def, home, std::move(defaults)));
}

Object Script::run(const Object& function, const Actuals& actuals) {
  struct Unloading {
    Script& script;
    ~Unloading() {
      for (const auto& entry : script.entries_) {
        entry->function.reset();
        entry->unit.reset();
      }
    }
  };
  for (language::Paths paths = language::Paths::JoinedIfAlike;; paths = language::Paths::Joined) {
    const Unloading unloading{*this};
    language::Evaluator evaluator({}, paths);
    const Setting running(evaluator_, &evaluator);

    try {
      Object result;
      all_or_nothing([&] { result = call(function, actuals); });
      return result;
    } catch (const Error&) {
      if (!evaluator.should_join_paths()) throw;
    }
  }
}

}  // namespace catenc::front
