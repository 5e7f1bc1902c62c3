// The evaluator's part for `for` and `while`.
#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/conversion.h"
#include "front/builtins/masks.h"
#include "front/builtins/operators.h"
#include "front/builtins/sequences.h"
#include "front/language/evaluator.h"
#include "front/trace/attempt.h"
#include "front/trace/elements.h"

namespace catenc::front::language {
namespace {

// A loop over a tuple is unrolled, so that its items may be of any kind, and be sizes. Above this
// many numbers it is a loop over an array of them.
constexpr std::size_t kMostUnrolled = 32;

// In Python's texts, a loop of up to this many steps is unrolled if it cannot be compiled as a
// loop.
constexpr std::uint64_t kMostUnrolledAtNeed = 64;

// An unrolled loop of this many nodes takes seconds to compile.
constexpr std::size_t kSlowToUnroll = 20'000;

bool are_numbers(std::span<const Object> items) {
  return std::ranges::all_of(items, [](const Object& item) {
    return item.get<Tensor>() && is_number(*item.get<Tensor>());
  });
}

bool is_long_list_of_numbers(const Object& x) {
  return x.get<Tuple>() && children(x).size() > kMostUnrolled && are_numbers(children(x));
}

// Whether it is `xs`, `enumerate(xs)` or `zip(xs, ys)`, for names that are not among those.
bool only_names_lists(const Expression& header, const NameSet& assigned) {
  if (const auto* name = std::get_if<syntax::Name>(&header.form))
    return !assigned.contains(name->text);
  const auto* call = std::get_if<syntax::Postfix>(&header.form);
  const auto* callee = call ? std::get_if<syntax::Name>(&call->base->form) : nullptr;
  return callee && (callee->text == "enumerate" || callee->text == "zip") &&
         call->trailers.size() == 1 &&
         std::ranges::all_of(call->trailers[0].arguments, [&](const syntax::Argument& argument) {
           return std::holds_alternative<syntax::Number>(argument.value->form) ||
                  only_names_lists(*argument.value, assigned);
         });
}

// A name, a number, or `len` of a name.
bool is_plain_term(const Expression& term) {
  const auto* call = std::get_if<syntax::Postfix>(&term.form);
  if (!call) {
    return std::holds_alternative<syntax::Name>(term.form) ||
           std::holds_alternative<syntax::Number>(term.form);
  }
  const auto* callee = std::get_if<syntax::Name>(&call->base->form);
  const std::vector<syntax::Argument>& arguments = call->trailers[0].arguments;
  return callee && callee->text == "len" && call->trailers.size() == 1 && arguments.size() == 1 &&
         is_plain_term(*arguments[0].value);
}

}  // namespace

void Evaluator::run_loop(const Statement& statement, const syntax::Loop& loop) {
  if (!loop.target) return trace_loop(statement, loop, std::nullopt);
  const Object sequence = evaluate(*loop.header);
  point_at(loop.header->offset);
  if ((sequence.get<Tuple>() || sequence.get<Dict>()) && !is_long_list_of_numbers(sequence)) {
    const bool has_numbers = sequence.get<Tuple>() && are_numbers(children(sequence));
    return unroll(statement, loop, unpack(sequence),
                  has_numbers ? "to compile it once, loop over np.array([...]) or a range"
                              : "a loop over a range or an array is compiled once");
  }

  const Iterable items = iterable_of(sequence);
  const std::optional<Scalar> count = constant_of(items.count);
  if (!unit().is_python || !count || count->bits > kMostUnrolledAtNeed)
    return trace_loop(statement, loop, items);

  // A loop draws what its unrolling would, so the choice changes no result.
  const NameSet changed = changed_by(unit().usage.uses(statement));
  const Snapshot before = save(*scope_, changed, heap_);
  const Heap heap = heap_;
  const Copies copies = copies_;
  try {
    return all_or_nothing([&] { trace_loop(statement, loop, items); });
  } catch (const Error&) {
    if (has_met_a_limit_) throw;
    restore(*scope_, changed, before);
    heap_ = heap;
    copies_.revert_to(copies);
  }
  unroll(statement, loop, unpack(items),
         "to compile it once, keep its shapes fixed, and append only numbers or arrays");
}

void Evaluator::unroll(const Statement& statement, const syntax::Loop& loop, Objects items,
                       std::string_view advice) {
  const std::size_t nodes_before = Trace::current().graph().size();
  for (std::size_t k = 0; k < items.size(); ++k) {
    const std::size_t version = heap_.version();
    run_guarded(statement, goes_on(loop), [&] {
      assign(*loop.target, items[k]);
      run(loop.body, nullptr);
    });
    // As in Python, the loop sees what its steps do to the list that it runs over.
    const NameSet& assigned = unit().usage.uses(statement).assigned;
    if (heap_.version() == version || !only_names_lists(*loop.header, assigned)) continue;
    const Object now = evaluate(*loop.header);
    if (is_selection(now) || (now.get<Iterable>() && !constant_of(now.get<Iterable>()->count)))
      fail(std::string(kUnboundedList));
    items = unpack(now);
  }
  if (!unit().is_python || items.size() < 3 ||
      Trace::current().graph().size() - nodes_before < kSlowToUnroll)
    return;
  point_at(loop.header->offset);
  remark(fmt::format("each of this loop's {} steps is compiled by itself, which is slow; {}",
                     items.size(), advice));
}

Tensor Evaluator::goes_on(const syntax::Loop& loop) const {
  return loop.stop.empty() ? Tensor(true) : !std::get<Tensor>(*scope_->find(loop.stop));
}

// `while i < n` and `while len(xs) < n` are taken to count up by ones.
StepCount Evaluator::guess_steps(const syntax::Loop& loop) {
  const auto* test = std::get_if<syntax::Chain>(&loop.header->form);
  if (!test || test->links.size() != 1 || !is_plain_term(*test->first)) return {};
  const syntax::Link& link = test->links[0];
  if ((link.symbol != "<" && link.symbol != "<=") || !is_plain_term(*link.operand)) return {};
  const Object start = evaluate(*test->first);
  const Object end = evaluate(*link.operand);
  for (const Object* side : {&start, &end}) {
    const Tensor* x = side->get<Tensor>();
    if (!x || x->ndim() > 0 || !aasm::is_integer(x->dtype())) return {};
  }
  const auto number = [](const Object& x) {
    return cast(value_of(std::get<Tensor>(x)), DType::I64);
  };
  const Value count = max(number(end) - number(start) + (link.symbol == "<=" ? 1 : 0), 0);
  return {make_tensor(simplified(count), {}, true), loop.stop.empty(), true};
}

void Evaluator::trace_loop(const Statement& statement, const syntax::Loop& loop,
                           const std::optional<Iterable>& items) {
  const NameUses& uses = unit().usage.uses(statement);
  const StepCount steps =
      items ? StepCount{items->most.value_or(items->count), loop.stop.empty() && !items->most}
            : guess_steps(loop);
  LoopVariables carried(*scope_, heap_, uses, unit().usage.outliving(statement), steps, loop_);
  const Heap heap = heap_;
  const Setting inside(loop_, &carried);
  const auto run_step = [&] {
    run(loop.body, nullptr);
    point_at(statement.offset);
    return carried.leave();
  };
  const WhileCondition condition = [&](const Tensors& values) {
    carried.enter(values);
    Tensor holds = goes_on(loop);
    if (!items) {
      Tensor test = false;
      const std::size_t version = heap_.version();
      const Identity first_newer = new_identity();
      trace_if(holds, [&] { test = truth_of(*loop.header); }, [] {});
      if (heap_.has_changed(first_newer, version))
        fail(
            "the condition of a 'while' cannot change a list or an object; write 'while True' and "
            "'break'");
      holds = loop.stop.empty() ? test : holds & test;
    }
    point_at(statement.offset);
    return holds;
  };
  const auto while_step = [&](const Tensors& values) {
    carried.enter(values);
    return run_step();
  };
  const bool is_range = items && items->range;
  const Range range = is_range ? Range{(*items->range)[0], (*items->range)[1], (*items->range)[2]}
                               : Range{0, items ? items->count : 0, 1};
  const auto for_step = [&](const Tensor& index, const Tensors& values) {
    const auto number = [](const Tensor& x) { return cast(value_of(x), DType::I64); };
    const Value step =
        simplified(simplified(value_of(index) - number(range.start)) / number(range.step));
    std::optional<CountingIndex> counting;
    if (is_true(number(range.step) == 1))
      counting = {value_of(index), number(range.start), number(items->count)};
    carried.enter(values, make_tensor(step, {}, true), counting);
    // As in Python, the loop sees what its steps do to the list that it runs over.
    const bool reads_again = !is_range && only_names_lists(*loop.header, changed_by(uses));
    const Iterable now = reads_again ? iterable_of(evaluate(*loop.header)) : *items;
    if (value_of(now.count).id != value_of(items->count).id &&
        aasm::known_before_launch(value_of(items->count)))
      fail(std::string(kUnboundedList));
    assign(*loop.target, is_range ? index : now.item(index));
    return run_step();
  };

  for (;;) {
    try {
      point_at(statement.offset);
      const Tensors start = carried.start();
      return carried.finish(items ? trace_for(range, start, for_step, carried.names(),
                                              loop.stop.empty() ? WhileCondition() : condition)
                                  : trace_while(condition, start, while_step, carried.names()));
    } catch (const LoopVariables::Revised& revised) {
      if (revised.loop != &carried) throw;
      heap_.revert_values_to(heap);
    }
  }
}

}  // namespace catenc::front::language
