// A kernel as loops over scalar expressions: what the C and LLVM printers both print.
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
// inside a lanes loop is private to each lane.
struct Local {
  DType type;
  std::int64_t size;
  bool per_lane;
};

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

struct Read {
  NodeId var;
  Memory from;
  NodeId index;
};

struct Write {
  Memory to;
  NodeId index;
  NodeId value;
};

struct Carry {
  NodeId var;  // inside the loop
  NodeId init;
  NodeId next;
  NodeId result;  // after it
};

// Runs `step` from 0 up to its count.
struct For {
  NodeId step;
  bool lanes = false;                 // the steps are independent, and run as the lanes of vectors
  bool has_go = false;                // the first carry is a bool that must be true to go on
  std::optional<std::size_t> shared;  // in Blueprint::shared: each task runs part of the steps
  std::vector<Carry> carries;
  Block body;
};

struct Statement {
  std::variant<Let, Read, Write, For> action;
};

// A task's part of a lanes loop begins at a multiple of this, which is also the most lanes.
inline constexpr std::int64_t kGrain = 256;

// A loop that threads share.
struct SharedLoop {
  BufferId count;  // the cell in which `prepare` leaves its count
  std::int64_t grain;
};

struct Blueprint {
  std::string name;
  std::vector<Local> locals;
  std::vector<SharedLoop> shared;  // outermost first
  double cost = 0;  // roughly, scalar operations in one step of the innermost of them
  Block prepare;    // run by the host
  Block body;       // run by every task
  Block finish;     // run once, after them
};

struct LoweredPlan {
  Plan plan;
  std::vector<Blueprint> kernels;
  std::vector<Block> host_scalars;
};

// Visits each statement, a loop before its body.
void each_statement(const Block& block, const std::function<void(const Statement&)>& visit);

// Replaces the nodes that the block names, all at once. It must have no Let yet.
void transform(Block& block, const std::function<Nodes(const Nodes&)>& pass);

// The operations that a block computes. In a loop counts those inside loops only.
std::size_t count_operations(const Block& block, bool in_a_loop);

// The leaves that the runtime supplies to any block of the plan: Param, Extent, Stride, Seed and
// Counter nodes, in ascending order.
Nodes arguments_of(const LoweredPlan& lowered);

}  // namespace catenc::codegen
