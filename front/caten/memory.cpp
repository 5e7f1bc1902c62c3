#include "front/caten/memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "aasm/graph/structure.h"
#include "front/caten/bounds.h"
#include "front/caten/folded.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

bool begins_with(const Levels& levels, const Levels& outer) {
  const auto id = [](const Level& level) { return level.index.id; };
  return std::ranges::mismatch(levels, outer, {}, id, id).in2 == outer.end();
}

bool is_always(Value mask) { return mask.constant_value() == Bits{1}; }

// The levels in the order in which they give a new array its shape. The masked end of a last tile
// must not make it longer.
std::optional<Levels> filled_order(Value offset, const Levels& levels) {
  std::optional<Levels> order = dense_order(over_indices(offset, levels), levels);
  const auto is_whole = [](const Level& level) { return !level.end; };
  if (!order || std::ranges::all_of(*order, is_whole)) return order;
  Value size = like(offset, 1);
  for (const Level& level : *order) size = size * level.count;
  const std::optional<Value> last = upper_bound(offset, levels);
  return last && is_same_offset(folded(*last + 1), folded(size)) ? order : std::nullopt;
}

void require_independent(bool is_independent) {
  if (!is_independent) throw Dependence();
}

}  // namespace

Memory::Saved Memory::save(const std::set<std::string>& keys) {
  Saved saved{{}, levels_, open_loops_};
  for (const std::string& key : keys) saved.buffers[key] = buffers_[key];
  return saved;
}

void Memory::restore(const Saved& saved) {
  for (const auto& [key, buffer] : saved.buffers) buffers_[key] = buffer;
  levels_ = saved.levels;
  open_loops_ = saved.open_loops;
}

Levels Memory::all_loops() const {
  Levels all = ordered;
  all.insert(all.end(), levels_.begin(), levels_.end());
  return all;
}

// Whether the offset is exactly where the pending store wrote. It must be in the same iteration of
// the store's loop, or else in a later loop over the same levels, provided that no two iterations
// stored to one element.
bool Memory::is_current(const Pending& pending, Value offset) const {
  if (!is_same_offset(pending.store.offset, offset)) return false;
  return std::ranges::find(open_loops_, pending.loop) != open_loops_.end() ||
         (begins_with(levels_, pending.levels) && is_one_to_one(offset, pending.levels));
}

// A part of a pending store, at the step that each level has come to.
Value Memory::here(Value pending) const {
  std::vector<Binding> steps;
  for (const Level& level : levels_) steps.push_back({level.index, level.current()});
  return at(pending, steps);
}

Value Memory::load(const Access& access) {
  Buffer& buffer = buffers_[access.array.key];
  if (buffer.held) {
    require_independent(is_same_offset(buffer.held->offset, access.offset));
    return buffer.held->value;
  }
  const Value offset = over_indices(access.offset, levels_);
  if (buffer.pending) {
    require_independent(is_current(*buffer.pending, offset));
    const Store& store = buffer.pending->store;
    if (is_always(store.mask)) return here(store.value);
    require_independent(is_one_to_one(offset, buffer.pending->levels));
    const Value before = buffer.array ? buffer.array->read(access.offset) : like(store.value, 0);
    return select(here(store.mask), here(store.value), before);
  }
  if (!levels_.empty()) {
    buffer.loads.push_back(offset);
    touched_.insert(access.array.key);
  }
  return buffer.array.value().read(access.offset);
}

void Memory::store(const Access& access, Value value, Value mask) {
  Buffer& buffer = buffers_[access.array.key];
  const auto over = [&](Value before) {
    value = cast(value, before.type());
    return is_always(mask) ? value : select(mask, value, before);
  };
  if (buffer.held) {
    require_independent(is_same_offset(buffer.held->offset, access.offset) &&
                        buffer.held->depth == levels_.size());
    buffer.held->value = over(buffer.held->value);
    return;
  }
  const Value offset = over_indices(access.offset, levels_);
  for (const Value load : buffer.loads)
    require_independent(is_same_offset(load, offset) && is_one_to_one(offset, levels_));
  if (buffer.pending) {
    const Pending& before = *buffer.pending;
    require_independent(is_current(before, offset) && before.levels.size() == levels_.size());
    value = over(here(before.store.value));
    if (!is_always(mask))
      mask = is_always(before.store.mask) ? before.store.mask : mask | here(before.store.mask);
  }
  if (buffer.array) {
    value = cast(value, buffer.array->elements.type());
    make_room(access);
  } else if (!ordered.empty() || !filled_order(access.offset, levels_)) {
    create(access, value.type());
  }
  buffer.pending = Pending{{offset, value, mask}, levels_, open_loops_.back()};
  if (levels_.empty()) return commit(buffer);
  touched_.insert(access.array.key);
}

void Memory::create(const Access& access, DType type) {
  const Levels loops = all_loops();
  const std::optional<Value> size = reach(access.offset, loops);
  if (!size) {
    throw error_at(access.position,
                   fmt::format("the size of {0} would depend on the data; pass the array to store "
                               "into, as {0}=FILE.npy",
                               access.array.spelling));
  }
  Buffer& buffer = buffers_[access.array.key];
  const Value zero = constant(*size->graph, type, 0);
  buffer.array = Array{{*size}, zero};
  if (const std::optional<Levels> order = filled_order(access.offset, loops))
    buffer.filled_shape = dense_array(zero, *order).shape;
}

void Memory::make_room(const Access& access) {
  Buffer& buffer = buffers_[access.array.key];
  if (!buffer.array || buffer.keeps_size || buffer.held) return;
  const Levels loops = all_loops();
  const std::optional<Value> size = reach(access.offset, loops);
  if (!size) return;
  if (size->id != buffer.array->size().id) buffer.filled_shape.reset();
  if (buffer.array->shape.size() > 1 || size->id != buffer.array->size().id)
    buffer.array = buffer.array->grown(*size);
}

void Memory::commit(Buffer& buffer) const {
  buffer.loads.clear();
  if (!buffer.pending) return;
  const auto& [store, levels, loop] = *buffer.pending;
  if (!buffer.array) {
    const Value value = is_always(store.mask) ? store.value : select(store.mask, store.value, 0);
    buffer.array = dense_array(value, dense_order(store.offset, levels).value_or(levels));
  } else if (levels.empty() && !ordered.empty() && buffer.array->shape.size() == 1) {
    buffer.array = buffer.array->patched(store);
  } else {
    buffer.array = buffer.array->stored(store, levels);
  }
  buffer.pending.reset();
}

void Memory::enter(const Level& level) {
  levels_.push_back(level);
  open_loops_.push_back(++entered_);
}

void Memory::leave() {
  levels_.pop_back();
  open_loops_.pop_back();
  if (!levels_.empty()) return;
  for (const std::string& key : touched_) commit(buffers_[key]);
  touched_.clear();
}

}  // namespace catenc::front::caten
