#include "codegen/plan.h"

namespace catenc::codegen {

std::vector<Store> stores_of(const SerialLoop& loop) {
  std::vector<Store> stores;
  for (const SerialLoop::Part& part : loop.body) {
    const auto* nest = std::get_if<Nest>(&part.action);
    const std::vector<Store> own =
        nest != nullptr ? nest->stores : stores_of(std::get<SerialLoop>(part.action));
    stores.insert(stores.end(), own.begin(), own.end());
  }
  return stores;
}

std::vector<Store> stores_of(const Kernel& kernel) {
  std::vector<Store> stores = kernel.loop ? stores_of(*kernel.loop) : kernel.nest.stores;
  stores.insert(stores.end(), kernel.finish.begin(), kernel.finish.end());
  return stores;
}

Nodes values_of(const std::vector<Store>& stores) {
  Nodes values;
  values.reserve(stores.size());
  for (const Store& store : stores) values.push_back(store.value);
  return values;
}

}  // namespace catenc::codegen
