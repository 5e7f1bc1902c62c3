#include "front/trace/places.h"

#include <utility>

namespace catenc::front {

void Places::catch_up() {
  numbers_.resize(graph_->size(), static_cast<std::uint32_t>(places_.size() - 1));
}

void Places::move_to(Place place) {
  catch_up();
  places_.push_back(std::move(place));
}

void Places::note_copy(aasm::NodeId copy, aasm::NodeId original) {
  catch_up();
  if (copy > original) numbers_[index(copy)] = numbers_[index(original)];
}

const Place& Places::of(aasm::NodeId id) const {
  return index(id) < numbers_.size() ? places_[numbers_[index(id)]] : current();
}

}  // namespace catenc::front
