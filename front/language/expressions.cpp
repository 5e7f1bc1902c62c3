// The evaluator's part for expressions. Operands are evaluated in Python's order, which is the
// order of the draws.
#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/operators.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/language/evaluator.h"
#include "front/language/leaves.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front::language {
namespace {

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

}  // namespace

Object Evaluator::evaluate(const Expression& expression) {
  Object value = evaluate_or_none(expression);
  if (!value.get<Maybe>()) return value;
  point_at(expression.offset);
  const auto* name = std::get_if<syntax::Name>(&expression.form);
  return certain(std::move(value), name ? name->text : "");
}

Object Evaluator::evaluate_or_none(const Expression& expression) {
  const DepthGuard guard(*this, expression.offset);
  const auto bound = [&](const Expression* part) -> std::optional<Tensor> {
    return part ? as<std::optional<Tensor>>({evaluate(*part), "a slice's bound"}) : std::nullopt;
  };
  Object result = std::visit<Object>(
      Overloaded{
          [&](const syntax::Name& name) {
            const Object value =
                scope_->look_up(name.text, std::ranges::count(bindable_, name.text) > 0);
            if (copies_.is_outdated(value)) {
              fail(fmt::format(
                  "'{}' is an item of a list that a run-time index has changed, and has not "
                  "changed with it; read it from the list",
                  name.text));
            }
            return as_read(heap_.current(value));
          },
          [](const syntax::Number& number) -> Object {
            const Tensor value = make_scalar(number.value);
            return number.is_imaginary ? make_complex(Tensor(0.0), value * 1.0) : value;
          },
          [](const syntax::Text& text) {
            if (text.is_formatted)
              fail("cannot compute an f-string; to show a value, return it in a dict");
            return text.value;
          },
          [](syntax::None) { return None{}; }, [](syntax::Ellipsis) { return Ellipsis{}; },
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
            const Object operand = evaluate_or_none(*unary.operand);
            point_at(expression.offset);
            if (unary.symbol != "not") return apply_operator(unary.symbol, certain(operand));
            return !(operand.get<Tensor>() ? scalar(operand, "'not'", "~x") : truth_of(operand));
          },
          [&](const syntax::Chain& chain) {
            if (chain.kind == syntax::Chain::Kind::Logical) return logical(chain);
            const bool is_chained =
                chain.kind == syntax::Chain::Kind::Comparison && chain.links.size() > 1;
            return is_chained ? comparison(chain) : arithmetic(chain);
          },
          [&](const syntax::Conditional& choice) { return conditional(choice, expression.offset); },
          [&](const syntax::Lambda& lambda) -> Object {
            const Function function = define(*lambda.def);
            return lambda.is_called ? function.call({}) : function;
          },
          [&](const syntax::Postfix& chain) { return postfix(*chain.base, chain.trailers); }},
      expression.form);
  if (const auto* tuple = result.get<Tuple>()) spend(tuple->total() / kItemsPerStep);
  if (const auto* table = result.get<Dict>(); table && unit().is_python)
    spend(table->keys.total() / kItemsPerStep);
  return result;
}

Tensor Evaluator::truth_of(const Expression& condition) {
  const Object value = evaluate_or_none(condition);
  point_at(condition.offset);
  return truth_of(value);
}

Tensor Evaluator::truth_of(const Object& value) const {
  if (const auto* maybe = value.get<Maybe>())
    return children(value).empty() ? false : maybe->is_held & truth_of(children(value)[0]);
  if (value.get<None>()) return false;
  if (!unit().is_python) return scalar_truth(as<Tensor>({value, "a condition"}));
  if (const auto* text = value.get<std::string>()) return !text->empty();
  if (is_sequence(value) || value.get<Dict>())
    return std::get<Tensor>(call_builtin("len", {value})) > 0;
  if (value.get<Function>() || value.get<Library>()) return true;
  const auto x = as<Tensor>({value, "a condition"});
  return scalar_truth(x.ndim() > 0 && std::ranges::all_of(shape_of(x), is_unit) ? reshape(x, {})
                                                                                : x);
}

void Evaluator::append(const Expression& item, Objects& items) {
  const auto* starred = std::get_if<syntax::Starred>(&item.form);
  if (starred) {
    const Object sequence = evaluate(*starred->sequence);
    point_at(item.offset);
    std::ranges::move(unpack(sequence), std::back_inserter(items));
  } else {
    items.push_back(evaluate_or_none(item));
  }
  Tuple::require_room(items.size());
}

Object Evaluator::dict(const syntax::Dict& dict) {
  Objects keys;
  std::set<std::string> seen;
  Objects values;
  for (std::size_t k = 0; k < dict.keys_and_values.size(); k += 2) {
    const Object key = evaluate(*dict.keys_and_values[k]);
    const Tensor* number = key.get<Tensor>();
    if (!key.get<std::string>() && (!number || !constant_of(*number)))
      Given{key, "a dict's key"}.refuse("a string in quotes, or a constant number");
    const std::string text =
        number ? describe(key) : fmt::format("\"{}\"", *key.get<std::string>());
    if (!seen.insert(text).second) fail(fmt::format("the key {} is given twice", text));
    keys.push_back(key);
    values.push_back(evaluate_or_none(*dict.keys_and_values[k + 1]));
  }
  return Dict{Tuple(std::move(keys)), Tuple(std::move(values))};
}

Object Evaluator::arithmetic(const syntax::Chain& chain) {
  const bool takes_none = chain.links[0].symbol.starts_with("is");
  Object result = takes_none ? evaluate_or_none(*chain.first) : evaluate(*chain.first);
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
  const auto operand = [&](const Expression& expression, Offset offset) -> Object {
    Object value = evaluate_or_none(expression);
    point_at(offset);
    if (!value.get<Tensor>()) return value;
    return is_and ? scalar(value, "'and'", "(a) & (b)") : scalar(value, "'or'", "(a) | (b)");
  };
  Object result = operand(*chain.first, chain.links[0].offset);
  for (const syntax::Link& link : chain.links) {
    const Tensor goes_on = is_and ? truth_of(result) : !truth_of(result);
    const std::optional<Object> next =
        only_if(goes_on, [&] { return operand(*link.operand, link.offset); });
    if (!next) continue;
    // A list that stops the chain stands for its truth.
    const auto number = [&](const Object& x) {
      return x.get<Tensor>() ? *x.get<Tensor>() : truth_of(x);
    };
    if (constant_of(goes_on)) {
      result = *next;
    } else if (result.get<Maybe>() && !is_and) {
      result = merged(goes_on, {{"value", *next, children(result)[0]}}, merging())[0];
    } else {
      result = where(goes_on, number(*next), number(result));
    }
  }
  return result;
}

Object Evaluator::conditional(const syntax::Conditional& choice, Offset offset) {
  const Tensor condition = truth_of(*choice.condition);
  std::optional<Object> if_true;
  std::optional<Object> if_false;
  branch(
      condition, [&] { if_true = evaluate_or_none(*choice.if_true); },
      [&] { if_false = evaluate_or_none(*choice.if_false); });
  point_at(offset);
  if (if_true && if_false) return merged(condition, {{"value", *if_true, *if_false}}, merging())[0];
  return if_true ? *if_true : if_false.value_or(None{});
}

}  // namespace catenc::front::language
