#include "codegen/cpu/batch.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <unordered_map>

namespace catenc::codegen {
namespace {

// A stage's operations. Shorter stages spill more, and longer ones overlap less.
constexpr int kShortestStage = 6;
constexpr int kLongestStage = 14;
// Its groups have up to this many pieces, which with their operands fit 16 registers.
constexpr int kLockstep = 6;

// Staggering takes at least so many pieces and operations, and two pieces in every group.
constexpr int kLeastStaggered = 16;
constexpr int kStaggeredGroups = 4;
// A group starts when the one before has done this share of its operations, or at most so many.
constexpr double kStaggerShare = 0.15;
constexpr double kLongestStagger = 20;

// Interleaving takes at most so many pieces. It tries to write kLatency pieces between a result and
// its use, and looks among the next kLookahead operations for them.
constexpr int kMostInterleaved = 4;
constexpr int kLatency = 12;
constexpr std::size_t kLookahead = 100;

}  // namespace

void Batch::add(int pieces, std::optional<aasm::NodeId> node, Write write) {
  entries_.push_back({pieces, node, std::move(write)});
}

void Batch::flush() {
  if (entries_.empty()) return;
  const auto [narrowest, widest] = std::ranges::minmax_element(entries_, {}, &Entry::pieces);
  const bool has_room = target_->registers >= 32;
  if (has_room && size() >= kLeastStaggered && widest->pieces >= kLeastStaggered &&
      narrowest->pieces >= 2 * kStaggeredGroups) {
    write_staggered();
  } else if (has_room && widest->pieces <= kMostInterleaved) {
    write_interleaved();
  } else {
    write_in_stages();
  }
  entries_.clear();
}

bool Batch::gives_mask(int entry) const {
  const std::optional<aasm::NodeId> node = at(entry).node;
  return node && graph_->type(*node) == DType::Bool;
}

// There are few registers for masks. So a piece goes straight from a comparison to the next entry,
// which usually consumes the mask, and the two count as one operation.
std::vector<Batch::Range> Batch::operations(Range entries) const {
  std::vector<Range> found;
  for (int k = entries.begin; k < entries.end; ++k) {
    if (k > entries.begin && gives_mask(k - 1) && at(k - 1).pieces == at(k).pieces) {
      found.back().end = k + 1;
    } else {
      found.push_back({k, k + 1});
    }
  }
  return found;
}

void Batch::write(Range operation, int group, int groups) const {
  const int pieces = at(operation.begin).pieces;
  for (int piece = pieces * group / groups; piece < pieces * (group + 1) / groups; ++piece) {
    for (int k = operation.begin; k < operation.end; ++k) at(k).write(piece);
  }
}

// A group has the same lanes in every operation, however many pieces those take.
void Batch::write_staggered() const {
  struct Turn {
    double time;
    Range operation;
    int group;
  };
  const double delay = std::min(size() * kStaggerShare, kLongestStagger);
  std::vector<Turn> turns;
  for (const Range operation : operations({0, size()})) {
    for (int group = 0; group < kStaggeredGroups; ++group)
      turns.push_back({operation.begin + group * delay, operation, group});
  }
  std::ranges::stable_sort(turns, {}, &Turn::time);
  for (const Turn& turn : turns) write(turn.operation, turn.group, kStaggeredGroups);
}

// For each operation, the earlier ones that it needs. One without a node needs them all.
std::vector<std::vector<int>> Batch::dependences(const std::vector<Range>& all) const {
  std::unordered_map<aasm::NodeId, int> writers;
  std::vector<std::vector<int>> found;
  for (const Range operation : all) {
    const int own = static_cast<int>(found.size());
    std::vector<int>& needs = found.emplace_back();
    const auto need = [&](aasm::NodeId id) {
      const auto writer = writers.find(id);
      if (writer != writers.end() && writer->second != own) needs.push_back(writer->second);
    };
    for (int k = operation.begin; k < operation.end; ++k) {
      const std::optional<aasm::NodeId> node = at(k).node;
      for (int earlier = 0; !node && earlier < own; ++earlier) needs.push_back(earlier);
      if (!node) continue;
      need(*node);
      std::ranges::for_each(graph_->operands(*node), need);
      writers[*node] = own;
    }
  }
  return found;
}

// List scheduling. Time counts the pieces written. The first operation that has waited long enough
// for its operands goes next, or else the first of all.
void Batch::write_interleaved() const {
  constexpr int kNever = std::numeric_limits<int>::max();
  const std::vector<Range> all = operations({0, size()});
  const std::vector<std::vector<int>> needs = dependences(all);
  std::vector<int> ready(all.size(), kNever);  // when its result is
  int time = 0;
  const auto can_start = [&](std::size_t k) {
    return ready[k] == kNever &&
           std::ranges::all_of(needs[k], [&](int other) { return ready[other] <= time; });
  };
  for (std::size_t first = 0; first < all.size();) {
    const std::size_t end = std::min(first + kLookahead, all.size());
    std::size_t next = first;
    while (next < end && !can_start(next)) ++next;
    if (next == end) next = first;
    write(all[next], 0, 1);
    ready[next] = time + kLatency;
    time += at(all[next].begin).pieces;
    while (first < all.size() && ready[first] != kNever) ++first;
  }
}

// Ahead of each entry: how many results of earlier ones it and the later ones still need.
std::vector<int> Batch::live_values() const {
  std::unordered_map<aasm::NodeId, std::size_t> last_uses;
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    if (const std::optional<aasm::NodeId> node = entries_[k].node) {
      for (const aasm::NodeId operand : graph_->operands(*node)) last_uses[operand] = k;
    }
  }
  std::vector<int> changes(entries_.size() + 2);
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    const std::optional<aasm::NodeId> node = entries_[k].node;
    ++changes[k + 1];
    --changes[std::max(node ? last_uses[*node] : 0, k + 1) + 1];
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

// The entries of a stage have equally many pieces.
std::vector<Batch::Range> Batch::stages() const {
  const std::vector<int> live = live_values();
  std::vector<Range> found;
  for (int begin = 0; begin < size(); begin = found.back().end) {
    const int limit = std::min(begin + kLongestStage + kShortestStage / 2, size());
    int end = begin;
    while (end < limit && at(end).pieces == at(begin).pieces) ++end;
    if (end - begin > kLongestStage) {
      const int last = end - kShortestStage / 2;
      end = begin + kShortestStage;
      for (int cut = end; cut <= last; ++cut) {
        if (!gives_mask(cut - 1) && live[cut] <= live[end]) end = cut;
      }
    }
    found.push_back({begin, end});
  }
  return found;
}

void Batch::write_in_stages() const {
  for (const Range stage : stages()) {
    const int pieces = at(stage.begin).pieces;
    const int groups = pieces <= target_->registers / 4 ? 1 : (pieces - 1) / kLockstep + 1;
    for (int group = 0; group < groups; ++group) {
      for (const Range operation : operations(stage)) write(operation, group, groups);
    }
  }
}

}  // namespace catenc::codegen
