#include "driver/real_shifts.h"

#include <cmath>
#include <map>

#include "aasm/fold/fold.h"
#include "aasm/graph/rewrite.h"

namespace catenc::driver {
namespace {

// The node T(U(word) * scale).
struct ScaledWord {
  aasm::Value node;
  aasm::Value word;
  aasm::Value scale;
  int count = 0;  // if the scale is 2^-count

  [[nodiscard]] aasm::Value shift(aasm::Value x) const { return cast(x >> count, node.type()); }
};

std::vector<ScaledWord> scaled_words(const aasm::Values& nodes) {
  std::vector<ScaledWord> found;
  for (const aasm::Value node : nodes) {
    if (node.op() != aasm::Op::Cast || !aasm::is_integer(node.type())) continue;
    const aasm::Value product = node.operand(0);
    if (product.op() != aasm::Op::Mul || !aasm::is_float(product.type())) continue;
    for (std::size_t k = 0; k < 2; ++k) {
      const aasm::Value factor = product.operand(k);
      if (factor.op() == aasm::Op::Cast && aasm::is_integer(factor.operand(0).type()))
        found.push_back({node, factor.operand(0), product.operand(1 - k)});
    }
  }
  return found;
}

// The folder decides: one is a shift if it folds to the same node as that shift does.
std::map<aasm::NodeId, ScaledWord> shifts_among(aasm::Graph& graph, std::vector<ScaledWord> all) {
  aasm::FoldLog log;
  aasm::Nodes scales;
  for (const ScaledWord& scaled : all) scales.push_back(scaled.scale.id);
  scales = fold(graph, scales, aasm::FloatShifts::Intent, log);
  aasm::Nodes pairs;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const aasm::Bits bits = graph.constant_value(scales[k]).value_or(0);
    std::frexp(aasm::to_double(graph.type(scales[k]), bits), &all[k].count);
    all[k].count = 1 - all[k].count;
    pairs.insert(pairs.end(), {all[k].node.id, all[k].shift(all[k].word).id});
  }
  pairs = fold(graph, pairs, aasm::FloatShifts::Intent, log);
  std::map<aasm::NodeId, ScaledWord> shifts;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (pairs[2 * k] == pairs[2 * k + 1]) shifts.emplace(all[k].node.id, all[k]);
  }
  return shifts;
}

bool has_float_shift(const aasm::Program& program, aasm::FoldLog& log) {
  fold(program, aasm::FloatShifts::Intent, log);
  return log.fired.contains("float-shift-intent");
}

}  // namespace

aasm::Program with_real_shifts(const aasm::Program& program, std::vector<std::string>& remarks) {
  aasm::FoldLog before;
  if (!has_float_shift(program, before)) return program;
  remarks = before.remarks;

  aasm::Graph& graph = *program.graph;
  const aasm::Nodes old_roots = roots(program);
  const aasm::Nodes all = reachable(graph, old_roots);
  const auto shifts = shifts_among(graph, scaled_words(values(graph, all)));
  aasm::Rewrite rewrite(graph);
  for (const aasm::NodeId id : all) {
    const auto found = shifts.find(id);
    rewrite.set(id, found == shifts.end()
                        ? rewrite.rebuilt(id).id
                        : found->second.shift({&graph, rewrite(found->second.word.id)}).id);
  }
  aasm::Program result = with_roots(program, rewrite(old_roots));
  if (aasm::FoldLog after; has_float_shift(result, after)) {
    remarks.emplace_back(
        "--no-fold changes the results: only folding finds one of the float shifts, so that one "
        "stays as written. With --float-shifts exact the results are the same either way");
  }
  return result;
}

}  // namespace catenc::driver
