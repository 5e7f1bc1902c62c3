// Vector loads and stores that touch only the elements of the active lanes, with no second
// copy of the loop's body.
//
// The body always loads or stores a whole vector at one address. If all the lanes are active and
// their elements are adjacent, that address is in the array. Otherwise it is that of a spill area,
// a scratch array of one vector, and the active lanes are copied between the two:
//
//   v = x[i]        from = &x[i]
//                   if any lane is idle:
//                     copy the active lanes of x[i : i+16] to spill;  from = spill
//                   v = from[0 : 16]
//
// A gather or a scatter takes the second way, by whole runs, from registers or lane by lane. In a
// short loop, where lanes are often idle, a processor that has masked loads and stores uses those
// instead.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "codegen/cpu/frame.h"
#include "codegen/cpu/runs.h"
#include "codegen/cpu/vectors.h"

namespace catenc::codegen {

// The index of a load or a store, in each form that is known. The functions write code when they
// are called, so a form that is seldom needed costs nothing in the usual case.
struct LaneIndex {
  std::optional<ContiguousRun> run;  // if the lanes' elements are adjacent, or may turn out to be
  bool is_contiguous = false;        // they always are
  // If they are evenly spaced but may not be adjacent: the index in lane 0, and the stride.
  std::optional<std::pair<Ir, Ir>> spacing;
  std::function<LaneValue()> lanes;  // otherwise: the index of every lane
  std::optional<RunFinder> runs;     // among some of the lanes, if that takes little scalar code
  std::optional<Ir> table_size;      // of the array, if it may turn out to be a SmallTable
};

class VectorMemory {
 public:
  // It must be made at the start of the vector's code.
  VectorMemory(IrWriter& out, CpuFrame& frame, VectorStep& step, bool uses_masks);

  // base[index]. If the array `is_padded`, its idle lanes may be read too.
  PieceWriter load(const std::string& base, DType type, const LaneIndex& index, bool is_padded);

  // The same for one of the row_walks_of() a loop, which is at `step` of `count`, and has no
  // more steps than `most`. The index has a spacing.
  PieceWriter load_along_rows(const std::string& base, DType type, const LaneIndex& index,
                              const Ir& step, const Ir& count, double most);

  // to[lane] = base[index], in the active lanes.
  void gather_to(const std::string& to, const std::string& base, DType type,
                 const LaneIndex& index) {
    transfer(Direction::ToSpill, to, base, type, index);
  }

  // The caller stores the whole vector at `address`, and then calls `complete`.
  struct PendingStore {
    std::string address;
    std::function<void()> complete;
    bool is_masked = false;
  };
  PendingStore begin_store(const std::string& base, DType type, const LaneIndex& index);

  // The same for one of the row_stores_of() a loop, which is at `step` of `count`. The index has a
  // spacing.
  PendingStore begin_row_store(const std::string& base, DType type, const LaneIndex& index,
                               const Ir& step, const Ir& count);

  // All the lanes, idle or not, side by side in memory.
  PieceWriter load_whole(const std::string& address, DType type);
  void store_whole(const std::string& address, const LaneValue& value, int k,
                   bool is_masked = false);

  std::string new_spill_area(DType type);

  // Scalarisation: a loop that runs scalar code for each active lane, through spill areas.
  using ScalarCode = std::function<Ir(const std::vector<Ir>& operands)>;
  PieceWriter scalarise(DType type, const std::vector<LaneValue>& operands, const ScalarCode& code);

 private:
  enum class Direction : std::uint8_t { ToSpill, FromSpill };
  using InLane = std::function<Ir(const Ir& lane)>;
  using ElementAddress = std::function<std::string(const Ir& lane, int offset)>;

  std::optional<Ir> needs_spill(const ContiguousRun& run);
  InLane by_lane(const LaneValue& value);
  void move(Direction direction, const std::string& in_spill, const std::string& in_array,
            DType type, int lanes);
  void transfer(Direction direction, const std::string& spill, const std::string& base, DType type,
                const LaneIndex& index);
  void transfer_runs(Direction direction, const std::string& spill, const std::string& base,
                     DType type, const RunFinder& runs);
  void transfer_lanes(Direction direction, const std::string& spill, DType type,
                      const ElementAddress& element);
  void copy_active(const std::string& to, const std::string& from, DType type);

  IrWriter* out_;
  CpuFrame* frame_;
  VectorStep* step_;
  Pieces masks_;  // of the active lanes, if they are used
};

}  // namespace catenc::codegen
