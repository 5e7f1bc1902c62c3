#include "aasm/graph/nodes.h"

#include <fmt/core.h>

#include <stdexcept>

namespace catenc::aasm {

void refuse_view(Op found, Op wanted) {
  throw std::logic_error(fmt::format("{} was read as {}", name(found), name(wanted)));
}

}  // namespace catenc::aasm
