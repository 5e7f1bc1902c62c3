// One vector of a lanes loop: its values at any repeat, and its traffic with memory.
//
// A vector that is not full goes through a copy on the stack, so the body is compiled once, needs
// no masked instruction, and touches nothing outside its arrays.
#pragma once

#include "codegen/lanes.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

// A scalar if it is uniform, the base of a ramp, or the distinct lanes of a vector.
struct LaneValue {
  Ir ir;
  LaneShape shape;
};

class VectorStep {
 public:
  // Lanes from `first` up to `last` are active; `partial` says whether any is not.
  VectorStep(IrWriter& out, int width, Ir first, Ir last, std::optional<Ir> partial);

  [[nodiscard]] int width() const { return width_; }

  // The value with one lane for every `repeat` of the loop's.
  Ir at_repeat(const LaneValue& value, int repeat);

  Ir active();

  // A select whose condition is a pattern.
  Ir interleave(const LaneShape& condition, const LaneValue& a, const LaneValue& b);

  // Bits 32 to 63 of a 64-bit ramp with a small stride: its base's, plus a carry.
  Ir high_words(const LaneValue& ramp, DType type);

  // Op::Row of a contiguous ramp, with one scalar division.
  Ir rows(const Ir& base, const Ir& length);

  // Runs scalar code in each active lane.
  using Scalar = std::function<std::optional<Ir>(const std::vector<Ir>& operands)>;
  Ir each_lane(DType type, const std::vector<LaneValue>& operands, const Scalar& scalar);

  // With `padded`, a whole vector may be read wherever one lane may.
  Ir load(const std::string& base, DType type, const LaneValue& index, bool padded);
  void store(const std::string& base, const LaneValue& index, const LaneValue& value);

 private:
  struct Run {
    Ir start;
    std::optional<Ir> broken;  // the lanes are not one whole run from there
  };
  std::optional<Run> as_run(const LaneValue& index);
  std::string spill_area(DType type);
  void fill_lanes(const std::vector<LaneValue>& operands, const Scalar& scalar,
                  const std::string& into);
  void copy_active(const std::string& to, const std::string& from, DType type);

  IrWriter* out_;
  int width_;
  Ir first_;
  Ir last_;
  std::optional<Ir> partial_;
};

}  // namespace catenc::codegen
