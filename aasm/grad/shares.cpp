#include "aasm/grad/shares.h"

#include "aasm/grad/axes.h"
#include "aasm/graph/operator_reducer.h"

namespace catenc::aasm {
namespace {

bool is_zero(Value x) { return x.constant_value() == Bits{0}; }

// One of the node's own values, at the elements that the share adds to.
Value read(Value x, const Share& share) { return at(x, share.index); }

void bind(Share& share, Value along, Value index) {
  std::erase_if(share.index, [&](const Binding& old) { return old.axis.id == along.id; });
  if (along.id != index.id) share.index.push_back({along, index});
}

// The domain gains the axis, or one like it if its position is taken.
void extend(Share& share, Value along) {
  const Graph& graph = *along.graph;
  const Value own = takes_position(graph, share.domain, along.id)
                        ? axis(position_before(graph, share.domain), extent_of(along))
                        : along;
  share.domain.push_back(own.id);
  bind(share, along, own);
}

void transpose(const Scale& scale, Share& share) {
  share.value = scaled(share.value, {read(scale.factor, share), scale.is_plain});
}

void transpose(const Keep& keep, Share& share) {
  share.value = kept(share.value, {read(keep.condition, share), keep.wanted});
}

void transpose(const Gather& gather, Share& share) {
  const Share outer = share;
  for (const auto& [along, index] : gather.bindings) bind(share, along, read(index, outer));
}

void transpose(const Total& total, Share& share) {
  extend(share, total.axis);
  if (!total.factor) return;
  transpose(Scale{total.mean ? *total.factor - *total.mean : *total.factor}, share);
}

// The same recurrence, from the other end.
void transpose(const Recurrence& recurrence, Share& share) {
  const Value along = recurrence.axis;
  const Value last = max(extent_of(along) - 1, 0);
  const auto reversed = [&](Value x) { return at(x, {{{along, last - along}}}); };
  // An axis of extent 1 is bound as soon as it is scanned, and so may be in no domain yet.
  if (!contains(share.domain, along.id)) share.domain.push_back(along.id);
  std::optional<Value> decay = recurrence.decay;
  if (decay) decay = at(*decay, {{{along, min(last - along + 1, last)}}});
  share.value = reversed(recurred(reversed(share.value), {along, decay}));
}

void transpose(const Spread& spread, Share& share) {
  const Value extent = extent_of(spread.target);
  std::erase(share.domain, spread.target.id);
  extend(share, spread.source);
  const Value index = read(spread.index, share);
  const Value found = at(share.value, {{{spread.target, kept_below(index, extent)}}});
  share.value = select(lies_below(index, extent), found, 0);
}

Value index_of(const Share& share, Value along) {
  const auto found = std::ranges::find(share.index, along.id, [](Binding b) { return b.axis.id; });
  return found == share.index.end() ? along : found->index;
}

bool chooses_element(const Share& share, NodeId node, NodeId along) {
  Graph& graph = *share.value.graph;
  return std::ranges::any_of(values(graph, graph.axes(node)), [&](Value own) {
    return graph.varies_with(index_of(share, own).id, along);
  });
}

// If the value is 0 but where the axis equals an index, as after a write to a slice, that index.
std::optional<Value> only_index(Value value, Value along) {
  if (value.op() != Op::Select || !is_zero(value.operand(2))) return std::nullopt;
  for (Values tests{value.operand(0)}; !tests.empty();) {
    const Value test = tests.back();
    tests.pop_back();
    if (test.op() == Op::And) tests.insert(tests.end(), {test.operand(0), test.operand(1)});
    for (std::size_t k = 0; test.op() == Op::Eq && k < 2; ++k) {
      const Value other = test.operand(1 - k);
      if (test.operand(k).id == along.id && !value.graph->varies_with(other.id, along.id))
        return other;
    }
  }
  return std::nullopt;
}

// Drops the axes of the domain along which a sum would have just one term.
void drop_single_terms(Share& share, NodeId node) {
  const Value masked = share.value;
  for (const Value along : values(*masked.graph, share.domain)) {
    const std::optional<Value> index = only_index(masked, along);
    if (!index || chooses_element(share, node, along.id)) continue;
    const auto is_in_domain = [&](NodeId id) { return contains(share.domain, id); };
    if (!std::ranges::all_of(masked.graph->axes(index->id), is_in_domain)) continue;
    const Value extent = extent_of(along);
    const Value term = at(share.value, {{{along, kept_below(*index, extent)}}});
    share.value = select(lies_below(*index, extent), term, 0);
    std::erase(share.domain, along.id);
  }
}

// The two factors, if `scaled` could have made the value.
std::optional<std::pair<Value, Value>> as_product(Value value) {
  const Value product = value.op() == Op::Select ? value.operand(2) : value;
  if (product.op() != Op::Mul) return std::nullopt;
  const Value a = product.operand(0);
  const Value b = product.operand(1);
  if (value.id != product.id && value.id != scaled(a, {b}).id) return std::nullopt;
  return std::pair(a, b);
}

bool has_same_target(const Share& a, const Share& b) {
  return a.domain == b.domain &&
         std::ranges::equal(a.index, b.index, [](const Binding& x, const Binding& y) {
           return x.axis.id == y.axis.id && x.index.id == y.index.id;
         });
}

}  // namespace

Share dense_share(Nodes axes, Value value) {
  std::ranges::sort(axes);
  return {std::move(axes), {}, value};
}

Value accumulated(Value total, Value part) {
  if (part.op() == Op::Select && is_zero(part.operand(2)))
    return select(part.operand(0), total + cast(part.operand(1), total.type()), total);
  return total + cast(part, total.type());
}

void add_share(Shares& shares, Share share) {
  const auto same =
      std::ranges::find_if(shares, [&](const Share& old) { return has_same_target(old, share); });
  if (same == shares.end()) {
    shares.push_back(std::move(share));
  } else {
    same->value = accumulated(same->value, share.value);
  }
}

bool needs_settled_share(const Term& term) {
  return std::ranges::any_of(term.maps, [](const LinearMap& map) {
    return std::holds_alternative<Recurrence>(map) || std::holds_alternative<Spread>(map);
  });
}

Share transposed(const Term& term, Share share) {
  for (auto map = term.maps.rbegin(); map != term.maps.rend(); ++map)
    std::visit([&](const auto& own) { transpose(own, share); }, *map);
  const Graph& graph = *share.value.graph;
  std::erase_if(share.index,
                [&](const Binding& b) { return !graph.varies_with(term.operand, b.axis.id); });
  std::ranges::sort(share.index, {}, [](const Binding& b) { return b.axis.id; });
  std::ranges::sort(share.domain);
  drop_single_terms(share, term.operand);
  share.value = cast(share.value, derivative_type(graph.type(term.operand)));
  return share;
}

void Nesting::note(NodeId axis) {
  depths_.emplace(AxisNode(*graph_, axis).extent(), depths_.size());
}

Nodes Nesting::outermost_first(Nodes axes) const {
  axes = first_axis_first(*graph_, std::move(axes));
  std::ranges::stable_sort(axes, {}, [&](NodeId id) {
    const auto found = depths_.find(AxisNode(*graph_, id).extent());
    return found == depths_.end() ? depths_.size() : found->second;
  });
  return axes;
}

Factored factored(Value value, const std::function<bool(Value)>& is_wanted) {
  constexpr std::size_t kLongestChain = 8;
  Factored found{value};
  Values others;
  for (std::size_t k = 0; k < kLongestChain; ++k) {
    const auto product = as_product(found.rest);
    if (!product) break;
    // The chain goes on in b.
    auto [a, b] = *product;
    if (is_wanted(b) || (!is_wanted(a) && as_product(a) && !as_product(b))) std::swap(a, b);
    if (is_wanted(a)) {
      found.factor = found.applied_to(a);
    } else {
      others.push_back(a);
    }
    found.rest = b;
  }
  if (!found.factor) return {value};
  for (auto other = others.rbegin(); other != others.rend(); ++other)
    found.rest = scaled(found.rest, {*other});
  return found;
}

Value sum_along(Value along, Value value, const Nesting& nesting) {
  const Graph& graph = *value.graph;
  if (!graph.varies_with(value.id, along.id)) {
    const Value count = cast(extent_of(along), DType::F64);
    return select(count == 0, 0, cast(value, DType::F64) * count);
  }
  // The transpose of a matrix product is one too, with no test for zeros. It is blocked unless it
  // sums over the paths.
  const auto is_matrix = [&](Value factor) {
    return graph.varies_with(factor.id, along.id) &&
           graph.axes(factor.id).size() < graph.axes(value.id).size();
  };
  const auto product = as_product(value);
  if (product && is_matrix(product->first) && is_matrix(product->second)) {
    const auto [a, b] = *product;
    const Reducer dot = dot_reducer(value.type(), value.type());
    if (nesting.outermost_first(graph.axes(value.id))[0] != along.id)
      return reduce(along, {a, b}, dot, Order::Sequential)[0];
    value = a * b;
  }
  const bool is_last = graph.axes(value.id).back() == along.id;
  return reduce(along, {value}, operator_reducer(Op::Add, value.type(), DType::F64),
                is_last ? Order::Strided : Order::InOrder)[0];
}

Share contracted(Share share, NodeId node, NodeSpan pending, const Nesting& nesting) {
  Graph& graph = *share.value.graph;
  const Nodes axes = nesting.outermost_first(share.domain);
  for (auto along = axes.rbegin(); along != axes.rend(); ++along) {
    if (contains(pending, *along) || chooses_element(share, node, *along)) continue;
    share.value = sum_along({&graph, *along}, share.value, nesting);
    std::erase(share.domain, *along);
  }
  share.value = cast(share.value, derivative_type(graph.type(node)));
  return share;
}

}  // namespace catenc::aasm
