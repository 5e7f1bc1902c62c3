// A plan is a scheduled program: its buffers, the kernels that fill them, and the steps that the
// host takes to run those kernels. The host is the thread that calls the program.
//
// A plan's expressions are still tensor nodes of the program's graph, in which a stored value has
// become a Load of its buffer. `catenc emit plan` prints one.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "aasm/graph/program.h"

namespace catenc::codegen {

using aasm::NodeId;
using aasm::Nodes;

// A place in Plan::buffers, and the immediate of a Load. The program's inputs come first, under
// their own numbers, and then its outputs.
using BufferId = std::size_t;

enum class Role : std::uint8_t {
  Input,
  Output,
  Temporary,
  Cell,     // one scalar, which the host can read and write too
  Counter,  // the generator's counter, which Op::Counter reads; only the last kernel writes it
};

struct Buffer {
  Role role;
  DType type;
  std::size_t number = 0;     // among the inputs or outputs
  bool is_read = false;       // so it needs memory behind index 0 even when it is empty
  std::int64_t elements = 0;  // of a temporary, if that is a constant

  // Whether a kernel is handed the value itself, and not its address.
  [[nodiscard]] bool is_in_frame() const { return role == Role::Cell || role == Role::Counter; }
};

// Why a value is stored, in words for the user.
struct Reason {
  std::string_view text;  // follows "because"
};

// buffer[offset] = value
struct Store {
  BufferId buffer;
  NodeId offset;
  NodeId value;
  Reason reason;  // of a kernel's store
};

// How well an axis fills vectors: a Short one fits a register, and a Long one fills many.
enum class Length : std::uint8_t { Short, Medium, Long };
inline constexpr std::int64_t kLongestShort = 16;
inline constexpr std::int64_t kLongestMedium = 128;

// How a nest goes through its domain. Its loops are in the domain's order, so the axes after that
// of the lanes are loops inside them.
struct Traversal {
  std::optional<NodeId> lanes;    // if absent, a reduction or a sort has lanes of its own
  Length length = Length::Long;   // of the lanes' axis
  bool flattens = false;          // all axes become one loop, even if indices must then be divided
  bool is_periodic = false;       // and the last is no longer than kLongestMedium
  bool is_innermost = false;      // the lanes are, whatever the domain's order
  std::optional<NodeId> blocked;  // in a matrix product, the axis whose rows are taken in blocks
  // This many steps of the last axis are taken at once inside the lanes, since they share a block
  // of a cipher. It divides that axis's extent.
  std::int64_t jammed = 1;

  auto operator<=>(const Traversal&) const = default;
};

// If lanes run along the paths, a tile has a multiple of this many.
inline constexpr std::int64_t kTileGrain = 128;
// The longest row that such a tile can hold for each of its lanes.
inline constexpr double kLongestTileRow = 2048;

// The part of one axis that a nest covers in one step of a loop over tiles.
struct Window {
  // Part `number` of those that are `span` long.
  struct Part {
    NodeId number;
    NodeId span;
  };

  NodeId axis;
  std::vector<Part> parts;  // each lies within the one before
  NodeId length;
};

// A loop nest: stores that are made at every point of a domain. A Sort, a Scatter or a blocked
// product is alone in its nest.
struct Nest {
  Nodes domain;  // Axis nodes, outermost first
  std::vector<Store> stores;
  Traversal traversal;
  std::optional<Window> window;

  // Of a Sort: where it keeps its keys and the indices that they came from, and which row of those.
  std::vector<BufferId> scratch;
  NodeId scratch_row{};
  std::optional<NodeId> prefix;  // if set, only so many of its first places are ever read
  std::optional<NodeId> part;    // if set, the axis of the domain that picks a range of its keys
};

// Exchanges two buffers, so that what one step of a loop wrote is what the next reads.
struct Swap {
  BufferId first;
  BufferId second;
};

// A loop like the host's, which one thread runs inside a kernel because its steps are too brief to
// launch. It runs while its Step is below the cell `count`, and the cell `go` is true.
struct SerialLoop {
  struct Part;

  NodeId step;
  BufferId count;
  BufferId go;
  std::string_view reason;  // why its elements cannot each run it alone
  std::vector<Part> body;
  std::vector<Swap> swaps;  // of cells, after each step
};
struct SerialLoop::Part {
  std::variant<Nest, SerialLoop> action;
};

struct Kernel {
  Nest nest;
  std::optional<SerialLoop> loop;  // instead of a nest
  std::vector<Store> finish;       // scalars, stored in order once the whole nest has run
};

// Every store, in order.
std::vector<Store> stores_of(const SerialLoop& loop);
std::vector<Store> stores_of(const Kernel& kernel);

Nodes values_of(const std::vector<Store>& stores);

struct HostStep;

// Fills some cells without a kernel.
struct Compute {
  std::size_t scalars;  // in Plan::host_scalars
};
// Fails the call if the cell `failed` is true.
struct Test {
  std::size_t check;  // in Program::checks
  BufferId failed;
  std::vector<BufferId> values;  // cells, for the message
};
struct Allocate {
  BufferId buffer;
  std::vector<BufferId> extents;  // cells
};
struct Release {
  BufferId buffer;
};
struct Launch {
  std::size_t kernel;
};
// A host loop: runs the body while step < count and go, which are cells.
struct Repeat {
  BufferId step;
  BufferId count;
  BufferId go;
  std::string_view reason;  // why the loop is not inside a kernel
  std::vector<HostStep> body;
  // Its steps are tiles, which threads may take at once, each with cells and temporaries of its
  // own. There is at least one, and all leave the same values in the cells that are read later.
  bool is_parallel = false;
  std::optional<NodeId> paths;  // if its steps are tiles or batches, the extent that they divide
};

struct HostStep {
  std::variant<Compute, Test, Allocate, Release, Launch, Swap, Repeat> action;
};

// For some extents, the greatest value that they have in any call that a plan is run for.
using SizeBounds = std::map<NodeId, std::int64_t>;

struct Plan {
  aasm::Program program;  // for its graph, its names and its checks' messages
  std::vector<Buffer> buffers;
  std::vector<Kernel> kernels;
  std::vector<std::vector<Store>> host_scalars;  // cells that the host computes itself
  std::map<NodeId, BufferId> step_cells;         // for each host loop's Step node, its Repeat::step
  // For each cell that counts the subtrees of a reduction that threads share, the reduced extent.
  std::map<BufferId, NodeId> subtree_counts;
  // For the length of each tile or batch, which of the two it is.
  std::map<NodeId, std::string_view> part_lengths;
  SizeBounds bounds;
  std::int64_t threads = 1;  // that it was made for
  bool is_for_gpu = false;
  std::vector<HostStep> steps;
  std::vector<std::string> remarks;  // on what will be slow

  BufferId add_buffer(Role role, DType type, std::size_t number = 0) {
    buffers.push_back({role, type, number});
    return buffers.size() - 1;
  }
};

// Joins lambdas into one visitor, for std::visit.
template <class... Cases>
struct Match : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Match(Cases...) -> Match<Cases...>;

}  // namespace catenc::codegen
