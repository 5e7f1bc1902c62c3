// A whole computation: its inputs, and the roots in a graph that give its effects.
#pragma once

#include <catenc/cipher.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "aasm/graph/graph.h"
#include "aasm/graph/source.h"

namespace catenc::aasm {

// Where one axis of a strided array stands among the others, by the size of its stride.
struct AxisOrder {
  std::uint8_t rank = 0;   // from 1, for the least; 0 if the stride is 0 or the extent is 1
  bool continues = false;  // the stride is that of the rank below, times that axis's extent

  bool operator==(const AxisOrder&) const = default;
};

// All that a program is specialised on for one argument.
struct Input {
  std::string name;
  DType type = DType::F64;
  bool is_array = false;      // read by Load; otherwise a Param: a weak bool, i64, u64 or f64
  std::vector<bool> is_unit;  // for each axis, whether its extent is 1
  bool contiguous = true;     // row-major, so Stride is not used
  // Otherwise, a long axis with a stride of 1, counted from the last. It only guides the loop
  // order.
  std::optional<std::size_t> dense_axis;
  std::vector<AxisOrder> order;  // of a strided array: it decides which reshapes are views
  bool is_list = false;  // the f64 digits of a list of floats, which the program sees as f32

  bool operator==(const Input&) const = default;
};

// A new row-major array. `value` varies with no axes but indices(shape).
struct Output {
  std::string name;
  NodeId value;
  Nodes shape;  // i64 extents, each known before launch
};

// A store to every element of an array argument. Every Load sees the array as it was before.
struct Update {
  std::size_t input;
  NodeId value;
  Nodes shape;
  NodeId offset;  // the element's offset, the same node as in the argument's Load
};

// A condition that fails the call. Those known before launch are tested first, in order, before
// anything is written; then the others, in order.
struct Check {
  NodeId failed;        // a scalar bool
  std::string message;  // each "{}" stands for the next of `values`
  Nodes values;         // scalars
  Position position;
  // It is tested late even if folding has made it known before launch, so that folding cannot
  // change which of two failures is reported.
  bool stays_late = false;
};

enum class ResultForm : std::uint8_t { Single, Tuple, Dict };

struct Program {
  std::shared_ptr<Graph> graph;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<Update> updates;
  std::vector<Check> checks;
  NodeId counter;  // the generator's counter after the call
  ResultForm form = ResultForm::Single;
  Cipher cipher = Cipher::Threefry;  // what its draws from the seed and the counter were built with
  std::vector<std::string> remarks;  // what the reader has to tell the user
};

// The roots are the nodes that the program itself names. with_roots replaces them, in that order.
Nodes roots(const Program& program);
Program with_roots(Program program, NodeSpan replacements);

// Whether the check belongs to those that are tested before anything is written.
bool is_early(const Program& program, const Check& check);

// The error of a check that failed with these values.
Error failure(const Graph& graph, const Check& check, std::span<const Bits> values);

}  // namespace catenc::aasm
