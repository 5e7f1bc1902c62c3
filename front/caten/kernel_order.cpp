#include "front/caten/kernel_order.h"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "front/caten/names.h"

namespace catenc::front::caten {

std::vector<Block> in_running_order(std::vector<Block> kernels,
                                    const std::shared_ptr<const aasm::Source>& source) {
  std::map<std::string, std::size_t> makers;
  std::vector<std::pair<std::string, std::size_t>> reads;
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    for (const FreeName& free : resolve_names(kernels[k], source).free) {
      if (!free.name.key.starts_with("val_")) continue;
      if (free.kind == FreeName::Kind::Result) makers.emplace(free.name.key, k);
      if (free.kind == FreeName::Kind::Array) reads.emplace_back(free.name.key, k);
    }
  }
  std::vector<std::vector<std::size_t>> readers(kernels.size());
  std::vector<std::size_t> awaited(kernels.size());
  for (const auto& [key, reader] : reads) {
    const auto maker = makers.find(key);
    if (maker == makers.end()) continue;
    readers[maker->second].push_back(reader);
    ++awaited[reader];
  }

  // Kahn's algorithm. Kernels in a cycle come last, and so take what they wait for as a parameter.
  std::set<std::pair<bool, std::size_t>> left;
  for (std::size_t k = 0; k < kernels.size(); ++k) left.emplace(awaited[k] > 0, k);
  std::vector<Block> sorted;
  while (!left.empty()) {
    const std::size_t next = left.extract(left.begin()).value().second;
    sorted.push_back(std::move(kernels[next]));
    for (const std::size_t reader : readers[next]) {
      if (--awaited[reader] == 0 && left.erase({true, reader}) > 0) left.emplace(false, reader);
    }
  }
  return sorted;
}

}  // namespace catenc::front::caten
