// What a trace remembers, and how the effects of a branch or of a loop's body are kept apart from
// those of the code around it. The effects are draws, checks and writes.
#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "aasm/facts/facts.h"
#include "aasm/random/element_stream.h"
#include "front/simplifier.h"
#include "front/trace/checks.h"
#include "front/trace/dimensions.h"
#include "front/trace/own_stream.h"
#include "front/trace/storage.h"

namespace catenc::front {

struct Derivatives;

// What makes two checks the same one.
struct CheckKey {
  aasm::NodeId failed;
  aasm::Nodes shape;

  auto operator<=>(const CheckKey&) const = default;
};

// A storage, and the contents that it has at some other point of the program.
struct Change {
  StoragePtr storage;
  Contents contents;
};

// An element of a vmap over the paths, whose draws take Sobol points.
struct TracedPath {
  Value index;
  aasm::ElementStream keys;  // a block for each dimension, the same for all the elements
};

// One element of a vmap. Inside it, the counter and the blocks count the words of its stream.
struct TracedElement {
  aasm::ElementStream stream;
  std::size_t first_serial;  // a storage with a lower serial is shared by all the elements
  std::optional<TracedPath> path;
};

inline constexpr std::string_view kSharedWrite =
    "the elements of a vmap share this array, so they cannot write to it; write to a copy, as in "
    "x = x.copy(), or return the values";

// A body that is being traced: the whole program, one side of a branch, or that of a loop or a
// vmap.
struct TracedBody {
  Value taken;                   // a scalar bool: every enclosing branch leads here
  Value reached;                 // that, and every enclosing loop runs a step
  Value counter;                 // the generator's, on entry
  Value blocks;                  // of the cipher, drawn since entry
  std::size_t first_serial = 0;  // a storage with a lower serial was made before entry
  std::vector<Change> before;    // those of them that have changed, as they were on entry
  std::vector<PendingCheck> checks;
  std::set<CheckKey> checked;            // one for each of `checks`
  Values carried_extents;                // of the tensors that enclosing loops carry
  std::optional<TracedElement> element;  // of the innermost vmap around it
  Dimensions dimensions_before;          // of Sobol points, taken before entry
  Dimensions dimensions;                 // and since
};

// low <= x < high: see front/trace/bounds.h.
struct IndexBounds {
  Value low;
  Value high;
};

struct TraceState {
  std::shared_ptr<aasm::Graph> graph = std::make_shared<aasm::Graph>();
  aasm::Facts facts{*graph};
  Simplifier simplifier{*graph};
  std::vector<aasm::Input> inputs;
  TraceOptions options;
  DType default_float = DType::F32;  // see front/trace/promotion.h
  Tensors arguments;
  aasm::Position position;
  std::shared_ptr<Derivatives> derivatives;  // null unless the program will be differentiated
  bool guards_draw_order = false;

  std::vector<TracedBody> bodies;                              // the innermost last
  std::shared_ptr<bool> alive = std::make_shared<bool>(true);  // given to new views
  std::size_t clock = 1;   // ticks whenever a storage is made or assigned to
  bool has_lists = false;  // whether any tensor has digits
  std::vector<std::string> remarks;
  OwnStream own_stream;
  bool wraps_hashes = true;  // see front/trace/overflow.h

  std::unordered_set<aasm::NodeId> extents;  // nodes that are known to be valid extents
  std::unordered_map<aasm::NodeId, IndexBounds> bounds;
};

inline TraceState& trace_state() { return Trace::current().state(); }

inline bool is_in_vmap() { return trace_state().bodies.back().element.has_value(); }

// What a body did.
struct Effects {
  std::vector<Change> changes;  // older storages, as the body left them
  std::vector<PendingCheck> checks;
  Value blocks;
  Dimensions dimensions;
};

// Opens a TracedBody, and records its effects. The caller then decides how they apply: under a
// condition, at every step of a loop, or not at all.
class EffectRecorder {
 public:
  // `taken` is the condition of a branch, and `runs` says whether a loop takes a step.
  // `blocks_before` were drawn by that loop's earlier steps.
  EffectRecorder(Value taken, Value runs, Value blocks_before);
  EffectRecorder(const EffectRecorder&) = delete;
  EffectRecorder& operator=(const EffectRecorder&) = delete;
  ~EffectRecorder();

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
