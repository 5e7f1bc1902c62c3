#include "codegen/rewrite/selection.h"

#include <algorithm>
#include <array>
#include <map>

#include "aasm/fold/fold.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/sort_key.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"
#include "codegen/analysis/positions.h"
#include "codegen/rewrite/order_statistics.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A sort is faster than selection if it is read at more places than these allow.
constexpr std::size_t kMostReads = 6;
constexpr double kMostBisections = 96;   // passes over a row
constexpr double kMostRadixRanks = 128;  // in one read

constexpr double kLongestBisected = 1 << 14;  // of a single row
constexpr double kLongestNarrowCount = 1 << 30;

// The places where a program reads sort(x), if that is all that it does with the sort.
struct Statistics {
  NodeId sort;
  NodeId sorted;
  Nodes reads;  // At nodes
};

// x, given the node that reads it in a sort's order.
std::optional<Value> unsorted(Graph& graph, NodeId sorted, SortNode sort) {
  if (info(graph.op(sorted)).group == Group::Memory) {
    return Value{
        &graph, graph.make(graph.op(sorted), graph.type(sorted), {sort.axis()}, graph.imm(sorted))};
  }
  const auto view = match<AtNode>(graph, sorted);
  if (!view || view->bindings().size() != 1 || view->index_of(sort.axis()) != sort.id())
    return std::nullopt;
  return Value{&graph, view->value()};
}

bool is_key_of(NodeId key, Value x) {
  const NodeId own = sort_key(x).id;
  FoldLog log;
  return own == key || fold(*x.graph, {&own, 1}, FloatShifts::Exact, log)[0] == key;
}

// What an index was before it was clamped to its axis.
NodeId unclamped(const Graph& graph, NodeId index) {
  if (graph.op(index) != Op::Cast || graph.op(graph.operand(index, 0)) != Op::Min) return index;
  const NodeSpan sides = graph.operands(graph.operand(index, 0));
  const auto is_bound = [&](NodeId side) {
    return graph.op(side) == Op::Const ||
           (graph.op(side) == Op::Cast && graph.op(graph.operand(side, 0)) == Op::Max);
  };
  const NodeId own = sides[is_bound(sides[0]) ? 1 : 0];
  return graph.op(own) == Op::Cast ? graph.operand(own, 0) : index;
}

// A quantile reads two neighbours, to interpolate between them, and the last place, for a NaN.
std::vector<RankHint> hints_for(Graph& graph, const Nodes& ranks, NodeId extent) {
  const auto clamped = [&](NodeId index) {
    const Value last = cast(max(Value{&graph, extent} + -1, 0), DType::U64);
    const NodeId own = cast(min(cast(Value{&graph, index}, DType::U64), last), DType::I64).id;
    FoldLog log;
    return fold(graph, {&own, 1}, FloatShifts::Exact, log)[0];
  };
  std::vector<RankHint> hints(ranks.size());
  for (std::size_t k = 0; k < ranks.size(); ++k)
    hints[k].is_last = ranks[k] == clamped((Value{&graph, extent} + -1).id);
  std::vector<bool> is_followed(ranks.size());
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    for (std::size_t j = 0; j < ranks.size() && !hints[k].is_last && !is_followed[k]; ++j) {
      const Value before{&graph, unclamped(graph, ranks[j])};
      if (j == k || hints[j].follows || ranks[j] != clamped(before.id) ||
          ranks[k] != clamped((before + 1).id))
        continue;
      hints[k].follows = j;
      is_followed[j] = true;
    }
  }
  return hints;
}

class Selector {
 public:
  Selector(const Program& program, SizeHints& sizes, const Machine& machine)
      : program_(program),
        graph_(*program.graph),
        sizes_(sizes),
        machine_(machine),
        rewrite_(graph_) {}

  Program run() {
    const Nodes old_roots = roots(program_);
    const Nodes nodes = reachable(graph_, old_roots);
    if (std::ranges::none_of(nodes, [&](NodeId id) { return graph_.op(id) == Op::Sort; }))
      return program_;
    for (const NodeId id : nodes) {
      for (const NodeId operand : graph_.operands(id)) users_[operand].push_back(id);
    }
    for (const NodeId root : old_roots) users_[root].push_back(root);
    for (const NodeId id : nodes) {
      if (const std::optional<Statistics> found = statistics_of(id)) {
        for (const NodeId read : found->reads) selected_.emplace(read, *found);
      }
    }
    for (const NodeId id : nodes) rewrite_node(id);
    return verified("selecting", with_roots(program_, rewrite_(old_roots)));
  }

 private:
  // One selection serves all the reads, so the first of them needs the others' ranks.
  void rewrite_node(NodeId id) {
    if (rewrite_.has(id)) return;
    const auto selected = selected_.find(id);
    if (selected == selected_.end()) return rewrite_.set(id, rewrite_.rebuilt(id).id);
    Nodes needed;
    for (const NodeId read : selected->second.reads)
      std::ranges::copy(graph_.operands(read), std::back_inserter(needed));
    const auto is_new = [&](NodeId own) { return !rewrite_.has(own); };
    for (const NodeId earlier : reachable_while(graph_, needed, is_new)) rewrite_node(earlier);
    select(selected->second);
  }

  [[nodiscard]] bool is_single_long_row(SortNode sort) const {
    return graph_.axes(sort.id()).size() == 1 &&
           sizes_.exceeds_now(Nodes{sort.axis()}, kLongestBisected);
  }

  // Whether a read takes a few places, the same in every row and at every step of a loop.
  [[nodiscard]] bool takes_few(NodeId read, const Statistics& of) const {
    const SortNode sort(graph_, of.sort);
    const auto view = match<AtNode>(graph_, read);
    const std::optional<NodeId> rank =
        view && view->value() == of.sorted ? view->index_of(sort.axis()) : std::nullopt;
    // The first places of a row are left to a partial sort.
    if (!rank || graph_.op(*rank) == Op::Axis) return false;
    const auto is_foreign_step = [&](NodeId variable) {
      return graph_.op(variable) == Op::Step && !graph_.varies_with(of.sort, variable);
    };
    const auto is_sort = [&](NodeId id) { return graph_.op(id) == Op::Sort; };
    const NodeSpan indices = graph_.operands(read).subspan(1);
    return std::ranges::none_of(graph_.free(*rank), is_foreign_step) &&
           std::ranges::none_of(reachable(graph_, indices), is_sort) &&
           !sizes_.exceeds(graph_.axes(*rank), kMostRadixRanks);
  }

  [[nodiscard]] bool bisects_quickly(const Statistics& statistics) const {
    const SortNode sort(graph_, statistics.sort);
    Nodes ranks;
    for (const NodeId read : statistics.reads)
      ranks.push_back(AtNode(graph_, read).index_of(sort.axis()).value());
    const std::vector<RankHint> hints =
        hints_for(graph_, ranks, AxisNode(graph_, sort.axis()).extent());
    const auto bisected = std::ranges::count_if(
        hints, [](const RankHint& hint) { return !hint.is_last && !hint.follows; });
    const auto passes = static_cast<double>(bisected * width(graph_.type(sort.key())));
    return sizes_.is_long(sort.axis()) && passes <= kMostBisections &&
           std::ranges::none_of(ranks, [&](NodeId rank) {
             return passes > 0 && sizes_.exceeds(graph_.axes(rank), kMostBisections / passes);
           });
  }

  std::optional<Statistics> statistics_of(NodeId id) {
    const auto sort = match<SortNode>(graph_, id);
    if (!sort || users_[id].size() != 1) return std::nullopt;
    const NodeId sorted = users_[id][0];
    const Statistics found{id, sorted, users_[sorted]};
    const std::optional<Value> x = unsorted(graph_, sorted, *sort);
    const bool suits =
        x && x->type() != DType::Bool && graph_.axes(x->id) == graph_.axes(id) &&
        found.reads.size() <= kMostReads &&
        std::ranges::all_of(found.reads, [&](NodeId read) { return takes_few(read, found); }) &&
        (is_single_long_row(*sort) || bisects_quickly(found)) && is_key_of(sort->key(), *x);
    return suits ? std::optional(found) : std::nullopt;
  }

  Values by_radix(Value x, Value along, const Values& ranks) {
    const auto bytes = static_cast<std::int64_t>(size_of(x.type()));
    const std::int64_t most = machine_.key_bytes / bytes;
    const bool is_stored =
        lies_in_loop(graph_, x.id) || !sizes_.exceeds(along.id, static_cast<double>(most));
    // Threads join their bins after each batch, so those are as large as memory allows.
    return select_by_radix(
        x, along, ranks,
        {is_stored ? most : machine_.batch_bytes / bytes, is_stored, machine_.is_gpu});
  }

  Value moved(NodeId old, std::size_t position) {
    return axis(position, {&graph_, AxisNode(graph_, old).extent()});
  }

  // The row's axis is made the last, and each rank gets axes of its own. A read then gives them
  // all their old meanings back.
  void select(const Statistics& statistics) {
    const SortNode sort(graph_, rewrite_(statistics.sort));
    std::vector<Binding> forth;
    for (const NodeId old : graph_.axes(sort.id())) {
      forth.push_back({{&graph_, old},
                       moved(old, old == sort.axis() ? 0 : AxisNode(graph_, old).position() + 1)});
    }
    const bool is_last = graph_.axes(sort.id()).back() == sort.axis();
    if (is_last) {
      for (Binding& binding : forth) binding.index = binding.axis;
    }
    const Value x = at(unsorted(graph_, rewrite_(statistics.sorted), sort).value(), forth);
    const Value along = at({&graph_, sort.axis()}, forth);

    Values ranks;
    Nodes given;
    std::vector<std::vector<Binding>> backs;
    for (const NodeId old : statistics.reads) {
      const AtNode read(rewrite_.rebuilt(old));
      std::vector<Binding>& back = backs.emplace_back();
      for (const auto [row, renamed] : forth)
        back.push_back({renamed, {&graph_, read.index_of(row.id).value_or(row.id)}});
      const NodeId rank = read.index_of(sort.axis()).value();
      given.push_back(rank);
      std::vector<Binding> own;
      for (const NodeId axis : graph_.axes(rank)) {
        own.push_back(
            {{&graph_, axis}, moved(axis, kFirstRankPosition + AxisNode(graph_, axis).position())});
        back.push_back({own.back().index, own.back().axis});
      }
      ranks.push_back(at({&graph_, rank}, own));
    }
    const std::vector<RankHint> hints = hints_for(graph_, given, AxisNode(along).extent());
    const Values found =
        is_single_long_row(sort)
            ? by_radix(x, along, ranks)
            : select_by_bisection(
                  x, along, ranks, hints,
                  sizes_.is_surely_within(along.id, kLongestNarrowCount) ? DType::I32 : DType::I64);
    for (std::size_t k = 0; k < found.size(); ++k)
      rewrite_.set(statistics.reads[k], at(found[k], backs[k]).id);
  }

  const Program& program_;
  Graph& graph_;
  SizeHints& sizes_;
  const Machine& machine_;
  Rewrite rewrite_;
  std::map<NodeId, Nodes> users_;
  std::map<NodeId, Statistics> selected_;  // by read
};

}  // namespace

Program select_statistics(const Program& program, SizeHints& sizes, const Machine& machine) {
  return Selector(program, sizes, machine).run();
}

}  // namespace catenc::codegen
