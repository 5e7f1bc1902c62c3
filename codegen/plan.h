// A scheduled program: which values are stored, the kernels that compute them, and the host's
// steps between the kernels.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "aasm/graph/program.h"

namespace catenc::codegen {

using aasm::NodeId;
using aasm::Nodes;

// Also the immediate of a Load. The program's inputs come first, under their own numbers.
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

  // A kernel's frame holds its value, and not its address.
  [[nodiscard]] bool is_in_frame() const { return role == Role::Cell || role == Role::Counter; }
};

struct Store {
  BufferId buffer;
  NodeId offset;
  NodeId value;
};

// Stores made at every point of a domain. A Sort or Scatter is alone in its nest.
struct Nest {
  Nodes domain;  // Axis nodes, outermost first
  std::vector<Store> stores;
  std::vector<BufferId> scratch;  // a Sort's keys and places, each twice the domain's size
  std::optional<NodeId> prefix;   // if set, only so many of a Sort's first places are ever read
};

struct Kernel {
  Nest nest;
  std::vector<Store> finish;         // scalars, stored in order once the whole nest has run
  std::vector<std::string> reasons;  // why each of its values is stored
};

struct HostStep;

struct Compute {
  std::size_t scalars;  // in Plan::host_scalars
};
struct Test {
  std::size_t check;
  BufferId failed;
  std::vector<BufferId> values;
};
struct Allocate {
  BufferId buffer;
  std::vector<BufferId> extents;
};
struct Release {
  BufferId buffer;
};
struct Launch {
  std::size_t kernel;
};
struct Swap {
  BufferId first;
  BufferId second;
};
// Runs the body while step < count and go.
struct Repeat {
  BufferId step;
  BufferId count;
  BufferId go;
  std::vector<HostStep> body;
};

struct HostStep {
  std::variant<Compute, Test, Allocate, Release, Launch, Swap, Repeat> action;
};

struct Plan {
  aasm::Program program;  // for its graph, its names and its checks' messages
  std::vector<Buffer> buffers;
  std::vector<Kernel> kernels;
  std::vector<std::vector<Store>> host_scalars;         // cells that the host computes itself
  std::vector<std::pair<NodeId, BufferId>> host_steps;  // the cell of each Repeat's Step
  std::vector<HostStep> steps;

  BufferId add_buffer(Role role, DType type, std::size_t number = 0) {
    buffers.push_back({role, type, number});
    return buffers.size() - 1;
  }
};

// For std::visit.
template <class... Cases>
struct Match : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Match(Cases...) -> Match<Cases...>;

}  // namespace catenc::codegen
