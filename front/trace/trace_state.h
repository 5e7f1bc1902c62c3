// What a trace remembers, and the regions in which a branch or a loop body is traced.
#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "aasm/fold/facts.h"
#include "front/trace/checks.h"
#include "front/trace/storage.h"

namespace catenc::front {

struct Change {
  StoragePtr storage;
  Contents contents;
};

// The whole program, one side of a branch, or one trace of a loop's body.
struct Frame {
  Value taken;                   // a scalar bool: every enclosing branch leads here
  Value reached;                 // that, and every enclosing loop runs a step
  Value counter;                 // on entry
  Value blocks;                  // drawn since
  std::size_t first_serial = 0;  // of the storages made since
  std::vector<Change> before;    // older storages that have changed, as they were
  std::vector<PendingCheck> checks;
  std::set<aasm::Nodes> checked;
  Values carried_extents;  // of what enclosing loops carry
};

struct Bounds {
  Value low;
  Value high;
};

struct TraceState {
  std::shared_ptr<aasm::Graph> graph = std::make_shared<aasm::Graph>();
  aasm::Facts facts{*graph};
  std::vector<aasm::Input> inputs;
  TraceOptions options;
  Tensors arguments;
  aasm::Position position;
  bool guards_draw_order = false;

  std::vector<Frame> frames;
  std::shared_ptr<bool> alive = std::make_shared<bool>(true);  // given to new views
  std::size_t clock = 1;   // ticks whenever a storage is made or assigned to
  bool has_lists = false;  // whether any tensor has digits
  std::vector<std::string> remarks;

  aasm::Nodes simplest;  // for each node, what `settled` gives
  std::unordered_set<aasm::NodeId> extents;
  std::unordered_map<aasm::NodeId, Bounds> bounds;
};

inline TraceState& trace_state() { return Trace::current().state(); }

// What the code in a region did.
struct Effects {
  std::vector<Change> changes;  // older storages, as the region left them
  std::vector<PendingCheck> checks;
  Value blocks;
};

// Holds back the draws, checks and writes of the code that is traced while it is open.
class Region {
 public:
  // `taken` and `runs` narrow the enclosing frame's conditions.
  Region(Value taken, Value runs, Value blocks_before);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  // Undoes the effects and hands them over.
  Effects close();

 private:
  TraceState* state_;
  aasm::Position position_;
  bool open_ = true;
};

// The tensors that are made while it lives can no longer be used afterwards.
class Lifetime {
 public:
  Lifetime();
  Lifetime(const Lifetime&) = delete;
  Lifetime& operator=(const Lifetime&) = delete;
  ~Lifetime();

 private:
  TraceState* state_;
  std::shared_ptr<bool> outer_;
};

}  // namespace catenc::front
