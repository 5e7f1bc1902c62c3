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
  std::size_t number = 0;  // among the inputs or outputs
  bool is_read = false;    // so it needs memory behind index 0 even when it is empty

  // Whether a kernel is handed the value itself, and not its address.
  [[nodiscard]] bool is_in_frame() const { return role == Role::Cell || role == Role::Counter; }
};

// Why a value is stored, in words for the user.
struct Reason {
  std::string_view text;   // follows "because"
  std::string_view cause;  // if that text blames a host loop, the loop's own Repeat::reason
};

// buffer[offset] = value
struct Store {
  BufferId buffer;
  NodeId offset;
  NodeId value;
  Reason reason;  // of a kernel's store
};

// A loop nest: stores that are made at every point of a domain. A Sort or a Scatter is alone in its
// nest.
struct Nest {
  Nodes domain;  // Axis nodes, outermost first
  std::vector<Store> stores;
  std::vector<BufferId>
      scratch;                   // where a Sort keeps its keys, and the indices that they came from
  std::optional<NodeId> prefix;  // if set, only so many of a Sort's first places are ever read
};

struct Kernel {
  Nest nest;
  std::vector<Store> finish;  // scalars, stored in order once the whole nest has run
};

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
// Exchanges two buffers, so that what one step of a host loop wrote is what the next reads.
struct Swap {
  BufferId first;
  BufferId second;
};
// A host loop: runs the body while step < count and go, which are cells.
struct Repeat {
  BufferId step;
  BufferId count;
  BufferId go;
  std::string_view reason;  // why the loop is not inside a kernel
  std::vector<HostStep> body;
};

struct HostStep {
  std::variant<Compute, Test, Allocate, Release, Launch, Swap, Repeat> action;
};

struct Plan {
  aasm::Program program;  // for its graph, its names and its checks' messages
  std::vector<Buffer> buffers;
  std::vector<Kernel> kernels;
  std::vector<std::vector<Store>> host_scalars;  // cells that the host computes itself
  std::map<NodeId, BufferId> step_cells;         // for each host loop's Step node, its Repeat::step
  // For each cell that counts the subtrees of a reduction that threads share, the reduced extent.
  std::map<BufferId, NodeId> subtree_counts;
  std::vector<HostStep> steps;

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
