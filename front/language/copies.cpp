#include "front/language/copies.h"

#include <utility>

#include "front/builtins/sequences.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"
#include "front/trace/twins.h"

namespace catenc::front::language {
namespace {

// Of an array or a List. A row of a larger array has none, since it is taken not to change again.
StoragePtr own_storage(const Object& x) {
  const Tensor* array = x.get<List>() ? &x.get<List>()->rows : x.get<Tensor>();
  if (!array || array->ndim() == 0) return nullptr;
  const View& view = view_of(*array);
  return view.inverse && is_true(view.inverse->covered) ? view.storage : nullptr;
}

}  // namespace

void Copies::note(const Object& item) {
  if (const std::optional<Identity> identity = identity_of(item)) lists_.insert(*identity);
  for (const Object& child : children(item)) note(child);
  const StoragePtr own = own_storage(item);
  for (const Twin& twin : own ? identities(own) : std::vector<Twin>()) {
    const StoragePtr storage = twin.storage.lock();
    if (!std::exchange(storage->is_in_a_list, true)) arrays_.push_back(storage);
  }
}

void Copies::outdate(const Object& item) {
  note(item);
  if (const std::optional<Identity> identity = identity_of(item)) {
    outdated_lists_.insert(*identity);
  } else if (const StoragePtr own = own_storage(item)) {
    outdated_arrays_.insert(own);
  }
}

bool Copies::is_outdated(const Object& x) const {
  if (const std::optional<Identity> identity = identity_of(x))
    return outdated_lists_.contains(*identity);
  return !outdated_arrays_.empty() && outdated_arrays_.contains(own_storage(x));
}

void Copies::revert_to(const Copies& earlier) {
  for (std::size_t k = earlier.arrays_.size(); k < arrays_.size(); ++k)
    arrays_[k]->is_in_a_list = false;
  *this = earlier;
}

}  // namespace catenc::front::language
