// The evaluator's part for what follows a value, as in x.name, x[i] and x(...), and for functions.
#include <fmt/core.h>

#include <algorithm>

#include "front/builtins/digits.h"
#include "front/builtins/libraries.h"
#include "front/builtins/operators.h"
#include "front/builtins/sequences.h"
#include "front/language/evaluator.h"
#include "front/trace/elements.h"

namespace catenc::front::language {
namespace {

using syntax::Trailer;

// x.name, if x is something that holds its own members: a module, a generator or an object.
std::optional<Object> member(const Object& x, std::string_view name) {
  if (const auto* library = x.get<Library>()) return member_of(*library, name);
  if (const auto* function = x.get<Function>()) return find_member(*function, name);
  const auto* object = x.get<Dict>();
  if (!object || object->class_name.empty()) return std::nullopt;
  const Objects& keys = object->keys.items();
  // A method's key is its name and a pair of brackets.
  const std::string method = fmt::format("{}()", name);
  const auto found = std::ranges::find_if(keys, [&](const Object& key) {
    return std::get<std::string>(key) == name || std::get<std::string>(key) == method;
  });
  if (found == keys.end()) {
    fail(fmt::format("catenc cannot read '{}' of {}; pass in its numbers and arrays instead", name,
                     describe(x)));
  }
  const Object& value = object->values.items().begin()[found - keys.begin()];
  if (std::get<std::string>(*found) == name)
    return value.get<Library>() ? resolved(*value.get<Library>()) : value;
  return Function{value.get<Function>()->name, [x, value](Actuals given) {
                    given.positional.insert(given.positional.begin(), x);
                    return call(value, given);
                  }};
}

// Takes out of the arguments those that no formal has, for *args and **kwargs.
void bind_extras(const syntax::Def& def, Actuals& given, Scope& scope) {
  if (!def.more_arguments.empty()) {
    const auto first = given.positional.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                      def.positional, given.positional.size()));
    scope.bind(def.more_arguments, Tuple(Objects(first, given.positional.end())));
    given.positional.erase(first, given.positional.end());
  }
  if (def.more_keywords.empty()) return;
  Actuals own{std::move(given.positional)};
  Objects keys;
  Objects values;
  for (std::size_t k = 0; k < given.keywords.size(); ++k) {
    if (std::ranges::count(def.formals, given.keywords[k], &syntax::Formal::name) > 0) {
      own.keywords.push_back(given.keywords[k]);
      own.named.push_back(given.named[k]);
    } else {
      keys.emplace_back(given.keywords[k]);
      values.push_back(given.named[k]);
    }
  }
  scope.bind(def.more_keywords, Dict{Tuple(std::move(keys)), Tuple(std::move(values))});
  given = std::move(own);
}

bool is_builtin(const Object& callee) {
  const Function* function = callee.get<Function>();
  const Builtin* row = function ? find_builtin(function->name) : nullptr;
  return !function || (row && row->name().data() == function->name.data());
}

}  // namespace

Object Evaluator::postfix(const Expression& base, std::span<const Trailer> trailers) {
  const auto* name = std::get_if<syntax::Name>(&base.form);
  const Trailer& last = trailers.back();
  Object result;
  if (name && name->text == "jax" && !scope_->find("jax") && !trailers[0].name.empty()) {
    point_at(base.offset);
    result = scope_->look_up(fmt::format("jax.{}", trailers[0].name), false);
    if (trailers[0].kind == Trailer::Kind::Method) {
      const Actuals given = actuals(trailers[0]);
      point_at(base.offset);
      result = call(result, given);
    }
    trailers = trailers.subspan(1);
  } else if (last.kind == Trailer::Kind::Method && is_editing_method(last.name)) {
    const Place place = place_of(base, trailers.first(trailers.size() - 1));
    const Object* own = unit().is_python ? nullptr : scope_->find(last.name);
    const bool is_shadowed =
        (own && own->get<Function>()) || (!unit().is_python && last.name == "sort");
    if (!identity_of(place.object) || is_shadowed) return follow(place.object, last);
    const Actuals given = actuals(last);
    point_at(last.offset);
    return edit(place, last.name, given);
  } else {
    result = evaluate(base);
  }
  for (const Trailer& trailer : trailers) {
    const DepthGuard guard(*this, trailer.offset);
    result = follow(certain(std::move(result)), trailer);
  }
  return result;
}

Object Evaluator::follow(const Object& object, const Trailer& trailer) {
  if (trailer.kind == Trailer::Kind::Subscript) {
    const Object index = evaluate(*trailer.arguments[0].value);
    point_at(trailer.offset);
    return subscript(object, index);
  }
  if (trailer.kind == Trailer::Kind::Call) return call_with(object, trailer);
  point_at(trailer.offset);
  const bool is_called = trailer.kind == Trailer::Kind::Method;
  if (std::optional<Object> found = member(object, trailer.name))
    return is_called ? call_with(*found, trailer) : std::move(*found);
  const Object function = scope_->look_up_method(object, trailer.name);
  if (is_called) return call_with(function, trailer, {object});
  if (is_attribute(trailer.name)) return call(function, {{object}});
  fail(fmt::format("'{0}' is not an attribute; call it, as in x.{0}()", trailer.name));
}

Object Evaluator::call_with(const Object& callee, const Trailer& trailer, Objects first) {
  const bool is_own = !is_builtin(callee);
  const std::string_view name =
      is_own || !callee.get<Function>() ? "" : callee.get<Function>()->name;
  // What would be printed is not computed, and so may be anything.
  if (name == "python.print") return call(callee, {});

  Actuals given = actuals(trailer, std::move(first));
  point_at(trailer.offset);
  if (is_own) return call(callee, given);
  for (Objects* objects : {&given.positional, &given.named}) {
    for (Object& object : *objects) object = certain(std::move(object));
  }
  if (name.ends_with("shuffle") && !given.positional.empty() && given.positional[0].get<Tuple>() &&
      !trailer.arguments.empty()) {
    return shuffle_list(callee, *trailer.arguments[0].value, std::move(given));
  }
  return call(callee, given);
}

Actuals Evaluator::actuals(const Trailer& trailer, Objects first) {
  Actuals result{std::move(first)};
  for (const syntax::Argument& argument : trailer.arguments) {
    if (argument.keyword.empty()) {
      append(*argument.value, result.positional);
    } else if (argument.keyword == "**") {
      const Object dict = evaluate(*argument.value);
      if (!dict.get<Dict>()) Given{dict, "what follows '**'"}.refuse("a dict");
      for (const Object& key : dict.get<Dict>()->keys.items())
        result.keywords.push_back(as<std::string>({key, "a key after '**'"}));
      std::ranges::copy(children(dict), std::back_inserter(result.named));
    } else {
      result.keywords.emplace_back(argument.keyword);
      result.named.push_back(evaluate_or_none(*argument.value));
    }
  }
  return result;
}

Function Evaluator::define(const syntax::Def& def) {
  Objects defaults;
  for (const syntax::Formal& formal : def.formals) {
    defaults.push_back(formal.default_value ? evaluate(*formal.default_value) : None{});
    if (&def != passing_) continue;
    if (const std::optional<Tensor> array = as_passed(defaults.back())) {
      defaults.back() = *array;
      has_passed_a_list_ = true;
    }
  }
  return function_of(def, *scope_, std::move(defaults));
}

Function Evaluator::function_of(const syntax::Def& def, const Scope& home, Objects defaults) {
  Signature signature{def.name, {}, def.positional};
  for (const syntax::Formal& formal : def.formals)
    signature.parameters.push_back({formal.name, formal.default_value ? "..." : ""});
  return {def.name, [this, &def, &home, signature, defaults = std::move(defaults)](Actuals given) {
            const NameUses& uses = home.unit->usage.uses(def.body);
            auto scope = std::make_unique<Scope>(Scope{home.unit, &home, &uses});
            bind_extras(def, given, *scope);
            const std::vector<std::optional<Object>> slots = match(signature, given);
            for (std::size_t k = 0; k < slots.size(); ++k)
              scope->bind(def.formals[k].name, slots[k].value_or(defaults[k]));
            Scope& own = *scope;
            if (uses.defines) kept_scopes_.push_back(std::move(scope));
            return inline_call(def, own);
          }};
}

Object Evaluator::inline_call(const syntax::Def& def, Scope& scope) {
  if (std::ranges::count(calls_, &def) > 0) {
    fail(fmt::format("'{}' calls itself, but functions are inlined; write a 'for' or 'while' loop",
                     def.name));
  }
  const auto with = [](auto list, auto item) {
    list.push_back(item);
    return list;
  };
  const Setting calling(calls_, with(calls_, &def));
  const Setting living(call_scopes_, with(call_scopes_, &scope));
  const Setting current(scope_, &scope);
  const Setting<LoopVariables*> outside_loops(loop_, nullptr);
  return run(def.body, nullptr).result(None{}, unit().is_python);
}

}  // namespace catenc::front::language
