#include "front/caten/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace catenc::front::caten {
namespace {

using namespace aasm;

[[noreturn]] void refuse(const Access& access) {
  throw error_at(
      access.position,
      fmt::format("this may reach an element of {} that another iteration stores; within "
                  "one loop nest, use one index for it, and nest a reduction innermost",
                  access.array.spelling));
}

bool begins_with(const Levels& levels, const Levels& outer) {
  const auto id = [](const Level& level) { return level.index.id; };
  return std::ranges::mismatch(levels, outer, {}, id, id).in2 == outer.end();
}

}  // namespace

void Memory::add_argument(const std::string& key, const Array& array) {
  buffers_[key] = {array, true};
}

// Whether the access reads exactly what the pending store wrote. It must have the same offset. It
// must also be in the same iteration of the store's loop, or else in a later loop over the same
// levels, provided that no two iterations stored to one element.
bool Memory::is_current(const Pending& pending, const Access& access) const {
  if (pending.element.access.offset.id != access.offset.id) return false;
  return std::ranges::find(open_loops_, pending.loop) != open_loops_.end() ||
         (begins_with(levels_, pending.levels) && dense_order(access.offset, pending.levels));
}

Value Memory::load(const Access& access) {
  Buffer& buffer = buffers_.at(access.array.key);
  if (buffer.held) {
    if (buffer.held->access.offset.id != access.offset.id) refuse(access);
    return buffer.held->value;
  }
  if (buffer.pending && is_current(*buffer.pending, access)) return buffer.pending->element.value;
  if (buffer.pending || !buffer.array) refuse(access);
  if (!levels_.empty()) buffer.loads.push_back(access);
  bound_(access, buffer.array->size());
  return buffer.array->read(access.offset);
}

void Memory::store(const Access& access, Value value) {
  Buffer& buffer = buffers_[access.array.key];
  if (std::ranges::find(written_, access.array.key, &Identifier::key) == written_.end()) {
    written_.push_back(access.array);
  }
  if (buffer.held) {
    if (buffer.held->access.offset.id != access.offset.id) refuse(access);
    buffer.held->value = cast(value, buffer.held->value.type());
    return;
  }
  if (buffer.pending) {
    const Pending& before = *buffer.pending;
    if (!is_current(before, access) || before.levels.size() != levels_.size()) refuse(access);
    value = cast(value, before.element.value.type());
  }
  if (buffer.array) value = cast(value, buffer.array->elements.type());
  for (const Access& load : buffer.loads) {
    if (load.offset.id != access.offset.id || !dense_order(access.offset, levels_)) refuse(load);
  }

  // An array that the kernel makes is as long as its stores reach.
  const bool is_dense = dense_order(access.offset, levels_).has_value();
  if (!buffer.is_argument && (buffer.array || !is_dense)) {
    const std::optional<Value> size = reach(access.offset, levels_);
    if (!size) {
      throw error_at(access.position,
                     fmt::format("the size of {} would depend on the data", access.array.spelling));
    }
    const Array empty{{like(*size, 0)}, like(value, 0)};
    buffer.array = buffer.array.value_or(empty).grown(*size);
  }
  if (buffer.array) bound_(access, buffer.array->size());
  buffer.pending = Pending{{access, value}, levels_, open_loops_.back()};
  if (levels_.empty()) commit(buffer);
}

void Memory::commit(Buffer& buffer) {
  buffer.loads.clear();
  if (!buffer.pending) return;
  const auto& [access, value] = buffer.pending->element;
  const Levels& levels = buffer.pending->levels;
  buffer.array = buffer.array
                     ? buffer.array->stored(access.offset, value, levels)
                     : dense_array(value, dense_order(access.offset, levels).value_or(levels));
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
  for (auto& [key, buffer] : buffers_) commit(buffer);
}

std::optional<Memory::Element> Memory::hold(const std::string& key,
                                            std::optional<Element> element) {
  return std::exchange(buffers_.at(key).held, std::move(element));
}

std::vector<Output> Memory::outputs() const {
  std::vector<Output> outputs;
  for (const Identifier& name : written_) {
    if (const std::optional<Array>& array = buffers_.at(name.key).array) {
      outputs.push_back({name.spelling, array->elements.id, ids(array->shape)});
    }
  }
  return outputs;
}

}  // namespace catenc::front::caten
