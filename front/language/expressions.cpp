// The evaluator's part for expressions. Operands are evaluated in Python's order, which is the
// order of the draws.
#include <fmt/core.h>

#include <algorithm>

#include "front/builtins/builtins.h"
#include "front/builtins/operators.h"
#include "front/language/evaluator.h"
#include "front/language/leaves.h"
#include "front/trace/elements.h"

namespace catenc::front::language {
namespace {

using syntax::Trailer;

// What is done with a tuple may take time for each item, so a long one counts as many steps.
constexpr std::size_t kItemsPerStep = 16;

Tensor scalar(const Object& object, std::string_view symbol, std::string_view for_tensors) {
  const auto value = as<Tensor>({object, "a condition"});
  if (value.ndim() > 0) {
    fail(fmt::format("{} takes scalars, but this is {}; for each element write {}", symbol,
                     describe(object), for_tensors));
  }
  return value;
}

// Traces `then` where the condition holds; nothing if it never does.
std::optional<Object> only_if(const Tensor& condition, const std::function<Object()>& then) {
  std::optional<Object> result;
  trace_if(condition, [&] { result = then(); }, [] {});
  return result;
}

}  // namespace

Object Evaluator::evaluate(const Expression& expression) {
  const DepthGuard guard(*this, expression.offset);
  const auto bound = [&](const Expression* part) -> std::optional<Tensor> {
    return part ? as<std::optional<Tensor>>({evaluate(*part), "a slice's bound"}) : std::nullopt;
  };
  Object result = std::visit<Object>(
      Overloaded{
          [&](const syntax::Name& name) {
            if (const Object* variable = scope_->find(name.text)) return *variable;
            return scope_->look_up(name.text, std::ranges::count(bindable_, name.text) > 0);
          },
          [](const syntax::Number& number) { return make_scalar(number.value); },
          [](const syntax::Text& text) { return text.value; }, [](syntax::None) { return None{}; },
          [](syntax::Ellipsis) { return Ellipsis{}; },
          [&](const syntax::Sequence& sequence) {
            Objects items;
            for (const Expression* item : sequence.items) append(*item, items);
            point_at(expression.offset);
            return Tuple(std::move(items), sequence.is_list);
          },
          [&](const syntax::Dict& items) { return dict(items); },
          [](const syntax::Starred&) -> None {
            fail("'*' unpacks only into a call, a tuple or a list");
          },
          [&](const syntax::Slice& slice) {
            std::optional<Tensor> start = bound(slice.start);
            std::optional<Tensor> stop = bound(slice.stop);
            return Slice{std::move(start), std::move(stop), bound(slice.step)};
          },
          [&](const syntax::Unary& unary) -> Object {
            const Object operand = evaluate(*unary.operand);
            point_at(expression.offset);
            if (unary.symbol == "not") return !scalar(operand, "'not'", "~x");
            return apply_operator(unary.symbol, operand);
          },
          [&](const syntax::Chain& chain) {
            if (chain.kind == syntax::Chain::Kind::Logical) return logical(chain);
            const bool is_chained =
                chain.kind == syntax::Chain::Kind::Comparison && chain.links.size() > 1;
            return is_chained ? comparison(chain) : arithmetic(chain);
          },
          [&](const syntax::Conditional& choice) { return conditional(choice, expression.offset); },
          [&](const syntax::Postfix& chain) { return postfix(*chain.base, chain.trailers); }},
      expression.form);
  if (const auto* tuple = result.get<Tuple>()) spend(tuple->total() / kItemsPerStep);
  return result;
}

Tensor Evaluator::truth_of(const Expression& condition) {
  const Object value = evaluate(condition);
  point_at(condition.offset);
  return scalar_truth(as<Tensor>({value, "a condition"}));
}

void Evaluator::append(const Expression& item, Objects& items) {
  const auto* starred = std::get_if<syntax::Starred>(&item.form);
  if (starred) {
    const Object sequence = evaluate(*starred->sequence);
    point_at(item.offset);
    std::ranges::move(unpack(sequence), std::back_inserter(items));
  } else {
    items.push_back(evaluate(item));
  }
  Tuple::require_room(items.size());
}

Object Evaluator::dict(const syntax::Dict& dict) {
  std::vector<std::string> keys;
  std::set<std::string> seen;
  Objects values;
  for (std::size_t k = 0; k < dict.keys_and_values.size(); k += 2) {
    const Object key = evaluate(*dict.keys_and_values[k]);
    const std::string* text = key.get<std::string>();
    if (!text) Given{key, "a dict's key"}.refuse("a string in quotes");
    if (!seen.insert(*text).second) fail(fmt::format("the key \"{}\" is given twice", *text));
    keys.push_back(*text);
    values.push_back(evaluate(*dict.keys_and_values[k + 1]));
  }
  return Dict{std::move(keys), Tuple(std::move(values))};
}

Object Evaluator::arithmetic(const syntax::Chain& chain) {
  Object result = evaluate(*chain.first);
  for (const syntax::Link& link : chain.links) {
    const Object operand = evaluate(*link.operand);
    point_at(link.offset);
    result = apply_operator(link.symbol, result, operand);
  }
  return result;
}

// a < b < c is a < b and b < c, with b evaluated once.
Object Evaluator::comparison(const syntax::Chain& chain) {
  Object left = evaluate(*chain.first);
  Tensor holds = true;
  for (const syntax::Link& link : chain.links) {
    const std::optional<Object> next = only_if(holds, [&] {
      const Object right = evaluate(*link.operand);
      point_at(link.offset);
      const Object result = apply_operator(link.symbol, std::exchange(left, right), right);
      return scalar(result, "a chain of comparisons", "(a < x) & (x < b), with the brackets");
    });
    if (next) holds = holds & *next->get<Tensor>();
  }
  return holds;
}

Object Evaluator::logical(const syntax::Chain& chain) {
  const bool is_and = chain.links[0].symbol == "and";
  const auto operand = [&](const Expression& expression, Offset offset) {
    const Object value = evaluate(expression);
    point_at(offset);
    return is_and ? scalar(value, "'and'", "(a) & (b)") : scalar(value, "'or'", "(a) | (b)");
  };
  Tensor result = operand(*chain.first, chain.links[0].offset);
  for (const syntax::Link& link : chain.links) {
    const Tensor goes_on = is_and ? scalar_truth(result) : !result;
    const std::optional<Object> next =
        only_if(goes_on, [&] { return operand(*link.operand, link.offset); });
    if (next)
      result = constant_of(goes_on) ? *next->get<Tensor>()
                                    : where(goes_on, *next->get<Tensor>(), result);
  }
  return result;
}

Object Evaluator::conditional(const syntax::Conditional& choice, Offset offset) {
  const Tensor condition = truth_of(*choice.condition);
  std::optional<Object> if_true;
  std::optional<Object> if_false;
  trace_if(
      condition, [&] { if_true = evaluate(*choice.if_true); },
      [&] { if_false = evaluate(*choice.if_false); });
  point_at(offset);
  if (if_true && if_false) return merged(condition, {{"value", *if_true, *if_false}})[0];
  return if_true ? *if_true : if_false.value_or(None{});
}

Object Evaluator::postfix(const Expression& base, std::span<const Trailer> trailers) {
  const auto* name = std::get_if<syntax::Name>(&base.form);
  const bool is_jax = name && name->text == "jax" && !scope_->find("jax") && !trailers.empty() &&
                      !trailers[0].name.empty();
  Object result;
  if (is_jax) {
    const Trailer& member = trailers[0];
    const std::string qualified = fmt::format("jax.{}", member.name);
    point_at(base.offset);
    result = scope_->look_up(qualified, false);
    if (member.kind == Trailer::Kind::Method) {
      const Actuals given = actuals(member);
      point_at(base.offset);
      result = call(result, given);
    }
  } else {
    result = evaluate(base);
  }
  for (const Trailer& trailer : trailers.subspan(is_jax ? 1 : 0)) {
    const DepthGuard guard(*this, trailer.offset);
    result = follow(result, trailer);
  }
  return result;
}

Object Evaluator::follow(const Object& object, const Trailer& trailer) {
  if (trailer.kind == Trailer::Kind::Attribute) {
    const Object function = scope_->look_up_method(trailer.name);
    if (is_attribute(trailer.name)) return call(function, {{object}});
    fail(fmt::format("'{0}' is not an attribute; call it, as in x.{0}()", trailer.name));
  }
  const bool is_method = trailer.kind == Trailer::Kind::Method;
  const Object callee = is_method ? scope_->look_up_method(trailer.name) : object;
  const Actuals given = actuals(trailer, is_method ? Objects{object} : Objects{});
  point_at(trailer.offset);
  return trailer.kind == Trailer::Kind::Subscript ? subscript(object, given.positional[0])
                                                  : call(callee, given);
}

Actuals Evaluator::actuals(const Trailer& trailer, Objects first) {
  Actuals result{std::move(first)};
  for (const syntax::Argument& argument : trailer.arguments) {
    if (argument.keyword.empty()) {
      append(*argument.value, result.positional);
    } else {
      result.keywords.emplace_back(argument.keyword);
      result.named.push_back(evaluate(*argument.value));
    }
  }
  return result;
}

}  // namespace catenc::front::language
