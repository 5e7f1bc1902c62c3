// A text in the language as a Module: which names are its parameters, and what its results are.
#include "front/language/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "front/builtins/builtins.h"
#include "front/language/evaluator.h"
#include "front/language/parser.h"
#include "front/language/released_names.h"
#include "front/trace/derivatives.h"
#include "front/trace/elements.h"

namespace catenc::front {
namespace language {
namespace {

const Statement* find_main(const Block& body) {
  const Statement* found = nullptr;
  for (const Statement& statement : body) {
    const auto* def = std::get_if<syntax::Def>(&statement.form);
    if (def && def->name == "main") found = &statement;
  }
  return found;
}

// The value of an expression such as 2**14 or 1 << 14, if it fits an i64.
std::optional<Scalar> whole_power(const Expression* expression) {
  const auto* chain = expression ? std::get_if<syntax::Chain>(&expression->form) : nullptr;
  if (!chain || chain->links.size() != 1) return std::nullopt;
  const auto whole = [](const Expression* x) {
    const auto* number = std::get_if<syntax::Number>(&x->form);
    const bool is_whole = number && !number->is_imaginary && number->value.type == DType::I64;
    return is_whole ? std::optional(static_cast<std::int64_t>(number->value.bits)) : std::nullopt;
  };
  const syntax::Link& link = chain->links[0];
  const std::optional<std::int64_t> base = whole(chain->first);
  const std::optional<std::int64_t> exponent = whole(link.operand);
  const bool is_shift = link.symbol == "<<";
  if (!base || !exponent || *exponent > 62 || (!is_shift && link.symbol != "**"))
    return std::nullopt;
  std::int64_t value = is_shift ? *base : 1;
  for (std::int64_t k = 0; k < *exponent; ++k) {
    if (__builtin_mul_overflow(value, is_shift ? 2 : *base, &value)) return std::nullopt;
  }
  return Scalar{DType::I64, static_cast<aasm::Bits>(value)};
}

// Text without `def main` is the body of one, which returns its last expression.
Tree as_program(Tree tree) {
  if (tree.body.empty()) {
    throw aasm::error_at({tree.source, 0}, "this program is empty; try rand(3, 3)");
  }
  const auto* last = std::get_if<syntax::Evaluate>(&tree.body.back().form);
  if (last && !find_main(tree.body)) tree.body.back().form = syntax::Return{last->value};
  return tree;
}

aasm::Program finish(Trace& trace, const Object& result) {
  const Dict* dict = result.get<Dict>();
  const Tuple* tuple = dict ? &dict->values : result.get<Tuple>();
  std::vector<NamedResult> results;
  if (tuple) {
    for (const Object& item : tuple->items()) {
      const Object* key = dict ? &dict->keys.items()[results.size()] : nullptr;
      std::string name = !key                      ? std::to_string(results.size())
                         : key->get<std::string>() ? *key->get<std::string>()
                                                   : describe(*key);
      Tensor tensor = as<Tensor>({item, fmt::format("result '{}'", name)});
      results.push_back({std::move(name), std::move(tensor)});
    }
  } else if (!result.get<None>()) {
    results.push_back({"0", as<Tensor>({result, "the result"})});
  }
  using aasm::ResultForm;
  const bool is_single = !tuple && !results.empty();
  return trace.finish(results, dict        ? ResultForm::Dict
                               : is_single ? ResultForm::Single
                                           : ResultForm::Tuple);
}

class LanguageModule final : public Module {
 public:
  LanguageModule(std::shared_ptr<const aasm::Source> source, std::string paths)
      : unit_(as_program(parse(std::move(source))), false),
        main_(find_main(unit_.tree.body)),
        paths_name_(std::move(paths)) {
    if (main_) return;
    // Names that mean something if left alone, such as T and pi, come last, so that they take no
    // positional argument's place.
    for (const bool is_builtin : {false, true}) {
      std::ranges::copy_if(unit_.usage.free_names(), std::back_inserter(bindable_),
                           [&](std::string_view name) {
                             return !aasm::parse_type(name) && name != "__name__" &&
                                    is_first_builtin(name) == is_builtin;
                           });
    }
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> result;
    for (const std::string_view name : bindable_)
      result.push_back({.name = std::string(name), .takes_digits = true});
    if (!main_) return result;
    for (const syntax::Formal& formal : main().formals) {
      const auto* number =
          formal.default_value ? std::get_if<syntax::Number>(&formal.default_value->form) : nullptr;
      result.push_back({.name = std::string(formal.name),
                        .default_value = number && !number->is_imaginary
                                             ? std::optional(number->value)
                                             : std::nullopt,
                        .takes_digits = true});
      if (formal.name == paths_name_ && !number)
        result.back().default_value = whole_power(formal.default_value);
    }
    return result;
  }

  [[nodiscard]] aasm::Program trace(std::span<const aasm::Input> inputs,
                                    const TraceOptions& options) const override {
    try {
      return trace_with_arrays(inputs, options, Paths::JoinedIfAlike);
    } catch (const TooManyPaths&) {
      return trace_with_arrays(inputs, options, Paths::Joined);
    }
  }

 private:
  struct TooManyPaths : std::exception {};

  // A default that is a list is first traced as an array, as if it had been passed. If that fails,
  // as zeros(shape + [1]) does, the program is traced again with Python's lists.
  [[nodiscard]] aasm::Program trace_with_arrays(std::span<const aasm::Input> inputs,
                                                const TraceOptions& options, Paths paths) const {
    Trace trace(inputs, options);
    Evaluator evaluator(bindable_, paths);
    Scope& scope = evaluator.add_top_level(unit_);
    if (main_ && !unit_.is_python) evaluator.pass_defaults(main());
    try {
      return run(trace, evaluator, scope, inputs);
    } catch (const Error& error) {
      if (evaluator.should_join_paths()) throw TooManyPaths();
      if (!evaluator.has_passed_a_list()) throw;
      return trace_with_lists(inputs, options, paths, error, evaluator.steps_left());
    }
  }

  // The second attempt, with the defaults as Python's lists. If it fails too, the attempt that got
  // further gives the error, since the other was probably stopped by the kind of list.
  [[nodiscard]] aasm::Program trace_with_lists(std::span<const aasm::Input> inputs,
                                               const TraceOptions& options, Paths paths,
                                               const Error& with_arrays,
                                               std::size_t steps_left) const {
    Trace trace(inputs, options);
    Evaluator evaluator(bindable_, paths);
    Scope& scope = evaluator.add_top_level(unit_);
    evaluator.point_at(main_->offset);
    remark(
        fmt::format("the default lists here stay Python's lists, which + joins, because line {} "
                    "fails with the arrays that they would be if passed; to say so, write them "
                    "as tuples",
                    with_arrays.line()));
    try {
      return run(trace, evaluator, scope, inputs);
    } catch (const Error&) {
      if (evaluator.should_join_paths()) throw TooManyPaths();
      if (evaluator.steps_left() < steps_left) throw;
      throw with_arrays;
    }
  }

  aasm::Program run(Trace& trace, Evaluator& evaluator, Scope& scope,
                    std::span<const aasm::Input> inputs) const {
    Actuals given;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      given.keywords.push_back(inputs[k].name);
      Tensor argument = differentiate_by(inputs[k].name, trace.arguments()[k]);
      if (unit_.is_python && !trace.options().real) widen(argument);
      given.named.emplace_back(std::move(argument));
    }
    const Object result =
        main_ ? call_main(evaluator, scope, given) : run_body(evaluator, scope, given);

    const Block& body = main_ ? main().body : unit_.tree.body;
    evaluator.point_at(body.empty() ? main_->offset : body.back().offset);
    aasm::Program program = finish(trace, certain(result, kTheResult));
    if (program.outputs.empty() && program.updates.empty()) {
      fail(main_ ? "'main' has no result; end it with 'return' and a value"
                 : "this program has no result; end it with an expression, or define 'main'");
    }
    return program;
  }

  [[nodiscard]] const syntax::Def& main() const { return std::get<syntax::Def>(main_->form); }

  static Object run_body(Evaluator& evaluator, Scope& scope, const Actuals& given) {
    for (std::size_t k = 0; k < given.keywords.size(); ++k) {
      scope.bind(given.keywords[k], given.named[k]);
    }
    return evaluator.run_program();
  }

  Object call_main(Evaluator& evaluator, const Scope& scope, const Actuals& given) const {
    for (const syntax::Formal& formal : main().formals) {
      if (formal.default_value || std::ranges::count(given.keywords, formal.name) > 0) continue;
      evaluator.point_at(formal.offset);
      fail(fmt::format("'{0}' has no default; to pass it in, add {0}=VALUE", formal.name));
    }
    const NameUses& top_level = unit_.usage.uses(unit_.tree.body);
    evaluator.point_at(main_->offset);
    if (top_level.returns) fail("this text has 'def main', so 'return' belongs inside a function");
    refuse_call_of_main(evaluator);
    evaluator.set_main(main());
    evaluator.run_program();
    evaluator.point_at(main_->offset);
    return call(scope.look_up("main", false), given);
  }

  // It would run twice, and the first run would use up draws.
  void refuse_call_of_main(const Evaluator& evaluator) const {
    for (const Statement& statement : unit_.tree.body) {
      const auto* lone = std::get_if<syntax::Evaluate>(&statement.form);
      const auto* chain = lone ? std::get_if<syntax::Postfix>(&lone->value->form) : nullptr;
      const auto* name = chain ? std::get_if<syntax::Name>(&chain->base->form) : nullptr;
      if (!name || name->text != "main") continue;
      evaluator.point_at(statement.offset);
      fail("catenc calls 'main' itself; delete this line, and pass arguments as NAME=VALUE");
    }
  }

  Unit unit_;
  const Statement* main_;
  std::string paths_name_;
  std::vector<std::string_view> bindable_;
};

}  // namespace
}  // namespace language

std::unique_ptr<Module> read_language(std::shared_ptr<const aasm::Source> source,
                                      std::string paths) {
  return std::make_unique<language::LanguageModule>(std::move(source), std::move(paths));
}

}  // namespace catenc::front
