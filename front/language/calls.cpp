// The evaluator's part for what follows a value, as in x.name, x[i] and x(...), and for functions.
#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/composites.h"
#include "front/builtins/digits.h"
#include "front/builtins/libraries.h"
#include "front/builtins/marked_objects.h"
#include "front/builtins/operators.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/language/evaluator.h"
#include "front/trace/derivatives.h"
#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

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
  // The keys of methods and properties are as front/builtins/dicts.h says. An attribute of the
  // object itself comes after its class's, and hides it.
  const std::string method = fmt::format("{}()", name);
  const std::string property = fmt::format("{}(self)", name);
  const auto last = std::find_if(keys.rbegin(), keys.rend(), [&](const Object& key) {
    const auto& text = std::get<std::string>(key);
    return text == name || text == method || text == property;
  });
  const auto found = last == keys.rend() ? keys.end() : last.base() - 1;
  if (found == keys.end()) {
    fail(fmt::format("catenc cannot read '{}' of {}; pass in its numbers and arrays instead", name,
                     describe(x)));
  }
  const Object& value = object->values.items().begin()[found - keys.begin()];
  if (std::get<std::string>(*found) == name)
    return value.get<Library>() ? resolved(*value.get<Library>()) : value;
  if (std::get<std::string>(*found) == property) return call(value, {{x}});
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

// The elements of a vmap stack Python's floats as the default type, which should be NumPy's.
Object with_numpys_floats(const Object& x) {
  const Tensor* number = x.get<Tensor>();
  if (!number) return each_part(x, with_numpys_floats);
  const NumpyFloats floats;
  return convert(*number, {concrete(type_of(*number))});
}

bool is_builtin(const Object& callee) {
  const Function* function = callee.get<Function>();
  const Builtin* row = function ? find_builtin(function->name) : nullptr;
  return !function || (row && row->name().data() == function->name.data());
}

}  // namespace

Object Evaluator::postfix(const Expression& base, std::span<const Trailer> trailers) {
  const auto* name = std::get_if<syntax::Name>(&base.form);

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
    if (unit().is_python && is_run_time_index(index) && object.get<Tuple>() &&
        holds_sequences(object))
      return copied_item(object, *index.get<Tensor>());
    return noting_copy(subscript(object, index), {&object, 1});
  }
  if (trailer.kind == Trailer::Kind::Call) return call_with(object, trailer);
  point_at(trailer.offset);
  const bool is_called = trailer.kind == Trailer::Kind::Method;
  if (std::optional<Object> found = member(object, trailer.name))
    return is_called ? call_with(*found, trailer) : std::move(*found);
  if (is_called && changes(object, trailer.name)) {
    const Actuals given = actuals(trailer);
    point_at(trailer.offset);
    return edit(object, trailer.name, given);
  }
  if (!is_called && (trailer.name == "real" || trailer.name == "imag"))
    return call_builtin(fmt::format("np.{}", trailer.name), {object});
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

  if (name == "python.zip" &&
      std::ranges::count(trailer.arguments, "", &syntax::Argument::keyword) == 1) {
    const auto* starred = std::get_if<syntax::Starred>(&trailer.arguments[0].value->form);
    const Object rows = starred ? evaluate(*starred->sequence) : None{};
    if (rows.get<List>() || rows.get<Tensor>()) return columns_of(as_list(rows));
    if (starred) return call(callee, {{Tuple(unpack(rows))}});
  }

  Actuals given = actuals(trailer, std::move(first));
  point_at(trailer.offset);
  if (const Dict* type = callee.get<Dict>(); type && !type->class_name.empty())
    return instance_of(*type, std::move(given));
  if (const DType* type = callee.get<DType>(); type && *type == DType::Bool && unit().is_python &&
                                               given.positional.size() == 1 &&
                                               is_sequence(given.positional[0]))
    return truth_of(given.positional[0]);
  if (is_own) return call(callee, given);
  for (Objects* objects : {&given.positional, &given.named}) {
    for (Object& object : *objects) object = certain(std::move(object));
  }
  if (name == "python.dict" && given.positional.empty())
    return Dict{Tuple(Objects(given.keywords.begin(), given.keywords.end())), Tuple(given.named)};
  if (name.ends_with("shuffle") && !given.positional.empty() && is_sequence(given.positional[0]))
    return shuffle_list(callee, std::move(given));
  return noting_copy(call(callee, given), given.positional);
}

// A dict or an object that the run has chosen from a list is a copy, and would not show a change.
Object Evaluator::noting_copy(Object chosen, std::span<const Object> sources) {
  if (!chosen.get<Dict>() || identity_of(chosen) != kBorrowed) return chosen;
  for (const Object& item : sources.size() == 1 ? children(sources[0]) : sources) {
    if (item.get<Dict>()) copies_.note(item);
  }
  return chosen;
}

// A class is an object too, which holds what its instances start with.
Object Evaluator::instance_of(const Dict& type, Actuals given) {
  constexpr std::string_view kClass = "class ";
  if (!type.class_name.starts_with(kClass)) return call(*member(type, "__call__"), given);
  const Object instance =
      Dict{type.keys, Tuple(type.values.items()), type.class_name.substr(kClass.size())};
  call(*member(instance, "__init__"), given);
  return heap_.current(instance);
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
    const bool is_variable = &def == main_ && awaits_variable(formal.name);
    if (is_variable) defaults.back() = with_decimal_points(defaults.back());
    if (const auto array = &def == passing_ ? as_passed(defaults.back()) : std::nullopt) {
      defaults.back() = *array;
      has_passed_a_list_ = true;
    }
    if (!is_variable) continue;
    point_at(formal.offset);
    defaults.back() = differentiate_by(formal.name, defaults.back());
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
  const Setting living(live_scopes_, with(live_scopes_, &scope));
  const Setting current(scope_, &scope);
  const Setting wrapping(trace_state().wraps_hashes, !unit().is_python);

  const auto run_body = [&] {
    return heap_.current(run(def.body, nullptr).result(None{}, merging()));
  };
  const std::optional<TracedElement>& element = trace_state().bodies.back().element;
  if (!element || element->first_serial == vmap_serial_) return run_body();

  const Setting in_vmap(vmap_serial_, element->first_serial);
  const Setting shared(first_identity_, new_identity());
  const Setting<LoopVariables*> outside_loops(loop_, nullptr);
  const Object result = run_body();
  return unit().is_python ? with_numpys_floats(result) : result;
}

}  // namespace catenc::front::language
