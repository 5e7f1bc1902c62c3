#include "codegen/rewrite/parallel_scans.h"

#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "codegen/analysis/positions.h"
#include "codegen/rewrite/counted_loop.h"
#include "codegen/rewrite/each_node.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

constexpr std::int64_t kScannedRun = 64;

// One thread scans a row of so many elements in about the time that the passes take to launch. So
// many rows keep a GPU busy with a thread each.
constexpr double kLongestSerialScan = 4096;
constexpr double kMostDividedRows = 4096;

Value scanned_in_runs(Graph& graph, ReduceNode whole, const Nodes& rows) {
  const Value along{&graph, whole.axis()};
  const Value last = max(Value{&graph, AxisNode(along).extent()} - 1, 0);
  const Value last_run = last / kScannedRun;
  const Value run = axis(kRunPosition, last_run + 1);
  const Value place = axis(kInRunPosition, like(last, kScannedRun));
  // The last run repeats the last element, and nothing reads what it makes of those.
  const Value element =
      at({&graph, whole.elements()[0]}, {{{along, min(run * kScannedRun + place, last)}}});
  const Value within = scan(place, {element}, whole.reducer())[0];

  // Joins `own` to the total of an earlier run, if there is such a run.
  const auto after = [&](Value totals, Value earlier, Value own) {
    const Value before = at(totals, {{{run, max(earlier, 0)}}});
    return select(earlier >= 0, whole.reducer().merge({before}, {own})[0], own);
  };
  const auto double_up = [&](Value pass, const Values& state) {
    return Values{after(state[0], run - (like(run, 1) << pass), state[0])};
  };
  Values axes = values(graph, rows);
  axes.push_back(run);
  const Value ends = at(within, {{{place, like(place, kScannedRun - 1)}}});
  const Value totals = counted_loop(significant_bits(last_run), {ends}, {axes}, double_up)[0];
  const Value own_run = along / kScannedRun;
  return after(totals, own_run - 1, at(within, {{{run, own_run}, {place, along % kScannedRun}}}));
}

}  // namespace

Program scan_in_parallel(const Program& program, SizeHints& sizes) {
  Graph& graph = *program.graph;
  const auto change = [&](NodeId id) {
    const auto result = match<ResultNode>(graph, id);
    if (!result || graph.op(result->tuple()) != Op::Scan) return id;
    const ReduceNode whole(graph, result->tuple());
    if (whole.reducer().kind != ReducerKind::Operator || !whole.reducer().any_order) return id;
    Nodes rows = graph.axes(id);
    std::erase(rows, whole.axis());
    if (!sizes.exceeds(whole.axis(), kLongestSerialScan) || sizes.exceeds(rows, kMostDividedRows))
      return id;
    return scanned_in_runs(graph, whole, rows).id;
  };
  return verified("scanning in parallel", with_each_node(program, change));
}

}  // namespace catenc::codegen
