#include "codegen/rewrite/merge_sorts.h"

#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "codegen/rewrite/counted_loop.h"
#include "codegen/rewrite/each_node.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// One block sorts so few keys in less time than the passes take to launch.
constexpr double kMostUnmergedKeys = 256;

constexpr double kLongestNarrowRow = 1 << 29;

class RowMerger {
 public:
  // `index` is a signed type that holds four times the row's length.
  RowMerger(Graph& graph, SortNode sort, DType index)
      : along_{&graph, sort.axis()},
        key_{&graph, sort.key()},
        axes_(values(graph, graph.axes(sort.id()))),
        place_(cast(along_, index)),
        size_{&graph, AxisNode(along_).extent()},
        last_(max(size_ - 1, 0)) {}

  [[nodiscard]] Value order() const {
    const auto merge = [&](Value pass, const Values& state) {
      const Value from = source(pass, state[0]);
      return Values{gather(state[0], from), gather(state[1], from)};
    };
    return clamped(counted_loop(significant_bits(last_), {key_, place_}, {axes_, axes_}, merge)[1]);
  }

 private:
  [[nodiscard]] Value clamped(Value index) const {
    return cast(min(cast(cast(index, DType::I64), DType::U64), cast(last_, DType::U64)),
                DType::I64);
  }

  [[nodiscard]] Value gather(Value row, Value index) const {
    return at(row, {{{along_, clamped(index)}}});
  }

  // The search is for `left`, the first key of the left run that no earlier place takes. The right
  // run's is then at `sum - left`. Of equal keys the left one goes first, which makes it stable.
  [[nodiscard]] Value source(Value pass, Value keys) const {
    const Value size = cast(size_, place_.type());
    const Value run = like(place_, 1) << cast(pass, place_.type());
    const Value begin = place_ & (run * -2);
    const Value middle = min(begin + run, size);
    const Value end = min(middle + run, size);
    const Value sum = place_ + middle;
    const Value most = min(place_, middle);
    const auto halve = [&](Value step, const Values& state) {
      const Value guess = state[0] + (run >> cast(step, place_.type()));
      const Value is_taken = gather(keys, guess - 1) <= gather(keys, sum - guess);
      return Values{select((guess <= most) & is_taken, guess, state[0])};
    };
    const Value left = counted_loop(pass + 1, {max(begin, sum - end)}, {axes_}, halve)[0];
    const Value right = sum - left;
    const Value is_left =
        (left < middle) & ((right >= end) | (gather(keys, left) <= gather(keys, right)));
    return select(is_left, left, right);
  }

  Value along_;
  Value key_;
  Values axes_;
  Value place_;
  Value size_;
  Value last_;
};

}  // namespace

Program sort_by_merging(const Program& program, SizeHints& sizes) {
  Graph& graph = *program.graph;
  const auto change = [&](NodeId id) {
    const auto sort = match<SortNode>(graph, id);
    if (!sort || !sizes.exceeds(graph.axes(id), kMostUnmergedKeys)) return id;
    const bool is_narrow = sizes.is_surely_within(sort->axis(), kLongestNarrowRow);
    return RowMerger(graph, *sort, is_narrow ? DType::I32 : DType::I64).order().id;
  };
  return verified("sorting by merging", with_each_node(program, change));
}

}  // namespace catenc::codegen
