// A blueprint is a kernel as loops over scalar expressions. Every back end prints this one form.
//
//   for i < n, as lanes:               For
//     t = x[i] * 2                     Let, Let
//     y[i] = t                         Write
//
// The expressions are nodes of the program's graph. Their leaves are constants, arguments, the
// Step of an enclosing loop and the Var of an earlier statement. A Load reads a buffer that the
// block does not change; memory that it does change is read by Read.
#pragma once

#include <functional>
#include <optional>

#include "codegen/plan.h"

namespace catenc::codegen {

// An array that lasts for one call of a kernel, on its stack or in its workspace. One that is made
// inside a lanes loop (For::lanes) is private to each lane.
struct Local {
  DType type;
  std::int64_t size;
  bool per_lane;
};

// A local array or a buffer.
struct Memory {
  bool is_local;
  std::size_t number;  // in Blueprint::locals, or a BufferId

  auto operator<=>(const Memory&) const = default;
};

struct Statement;
using Block = std::vector<Statement>;

// Computes a node whose operands are all at hand.
struct Let {
  NodeId node;
};

// var = from[index]
struct Read {
  NodeId var;
  Memory from;
  NodeId index;
};

// to[index] = value
struct Write {
  Memory to;
  NodeId index;
  NodeId value;
  // In a plan for a GPU: to[index] += value, for integers, which other lanes and tasks may be
  // adding to as well. A value of 0 touches no memory.
  bool adds = false;
};

// A loop-carried value.
struct Carry {
  NodeId var;  // its Var inside the loop: a phi node
  NodeId init;
  NodeId next;
  NodeId result;  // its Var after the loop
  // Nothing reads the result in a lane whose `go` has become false, so it need not stand still
  // there.
  bool runs_on = false;
};

// A task's part of a lanes loop begins at a multiple of this. No vector has more lanes.
inline constexpr std::int64_t kGrain = 256;

// A loop, which runs the Step node `step` from 0 up to that node's count.
struct For {
  NodeId step;
  bool lanes = false;                 // the steps are independent, and run as the lanes of vectors
  bool has_go = false;                // the first carry is a bool that must be true to go on
  std::optional<std::size_t> shared;  // in Blueprint::shared: each task runs part of the steps
  std::int64_t most_lanes = kGrain;   // a wider vector would often have idle lanes
  std::vector<Carry> carries;
  Block body;
};

struct Statement {
  std::variant<Let, Read, Write, For> action;
};

// A parallel loop. Its steps are cut into ranges, called tasks, which threads take in turn.
struct SharedLoop {
  BufferId count;      // the cell in which `prepare` leaves its count
  std::int64_t grain;  // a task begins at a multiple of this
};

struct Blueprint {
  std::string name;
  std::vector<Local> locals;
  std::vector<SharedLoop> shared;  // outermost first
  double cost = 0;  // roughly, the scalar operations in one step of the innermost shared loop
  Block prepare;    // run first, by the host
  Block body;       // run by every task
  Block finish;     // run once, after every task
};

// A plan, with a blueprint for each of its kernels and a block for each of its Compute steps.
struct LoweredPlan {
  Plan plan;
  std::vector<Blueprint> kernels;
  std::vector<Block> host_scalars;
};

// Visits each statement, a loop before its body.
void each_statement(const Block& block, const std::function<void(const Statement&)>& visit);

// The nodes that the block's statements compute or use.
Nodes nodes_of(const Block& block);

// Replaces those nodes, all at once, by what `pass` makes of them. The block must have no Let yet.
void transform(Block& block, const std::function<Nodes(const Nodes&)>& pass);

// How many Let statements a block has. With `in_a_loop`, only those inside a loop count.
std::size_t count_operations(const Block& block, bool in_a_loop);

// The leaves that the runtime supplies to any block of the plan: Param, Extent, Stride, Seed and
// Counter nodes, in ascending order.
Nodes arguments_of(const LoweredPlan& lowered);

}  // namespace catenc::codegen
