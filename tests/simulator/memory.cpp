#include "memory.h"

#include <unordered_map>

namespace catenc::simulator {
namespace {

constexpr int kOffsetBits = 32;
constexpr Bits kFirstAddress = Bits{1} << 62;
constexpr unsigned kSeveralThreads = ~0U;

std::unordered_map<Bits, Region*>& regions() {
  static auto& all = *new std::unordered_map<Bits, Region*>;
  return all;
}

Bits fresh_address() {
  static Bits count = 0;
  return kFirstAddress + (count++ << kOffsetBits);
}

}  // namespace

Region::Region(Space space, std::size_t size)
    : space_(space), address_(fresh_address()), bytes_(size, 0xCD) {
  regions()[address_] = this;
}

Region::~Region() { regions().erase(address_); }

Region& Region::holding(Bits address, std::size_t size, Space space) {
  const auto found = regions().find(address >> kOffsetBits << kOffsetBits);
  if (found == regions().end() || address - found->first + size > found->second->bytes_.size()) {
    throw std::runtime_error("an access outside any allocation");
  }
  if (space != Space::Generic && space != found->second->space_) {
    throw std::runtime_error("an access to the wrong state space");
  }
  return *found->second;
}

void Region::record(Bits address, std::size_t size, Access access, const Accessor& accessor) {
  if (space_ == Space::Local || space_ == Space::Parameter) return;
  if (space_ == Space::Global) history.add(*accessor.work, access != Access::Read);
  if (!accessor.is_watched) return;
  std::vector<Use>& own = uses_.at(static_cast<std::size_t>(access));
  own.resize(bytes_.size());
  const auto in_other_block = [&](const Use& use) {
    return use.phase >= accessor.first_of_launch && use.phase < accessor.first_of_block;
  };
  const auto is_concurrent = [&](const Use& use) {
    return in_other_block(use) || (use.phase == accessor.phase && use.thread != accessor.thread);
  };
  for (Bits k = address - address_; k < address - address_ + size; ++k) {
    for (const std::vector<Use>& uses : uses_) {
      if (!uses.empty() && (&uses != &own || access == Access::Write) && is_concurrent(uses[k]))
        throw std::runtime_error("a data race");
    }
    if (!in_other_block(own[k]))
      own[k] = {accessor.phase, is_concurrent(own[k]) ? kSeveralThreads : accessor.thread};
  }
}

}  // namespace catenc::simulator
