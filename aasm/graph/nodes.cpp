#include "aasm/graph/nodes.h"

#include <fmt/format.h>

#include <stdexcept>

namespace catenc::aasm {

void refuse_view(Op found, Op wanted) {
  throw std::logic_error(fmt::format("{} was read as {}", name(found), name(wanted)));
}

std::optional<Op> ScatterNode::combiner() const {
  switch (mode()) {
    case ScatterMode::Set: break;
    case ScatterMode::Add: return Op::Add;
    case ScatterMode::Mul: return Op::Mul;
    case ScatterMode::Min: return Op::Min;
    case ScatterMode::Max: return Op::Max;
  }
  return std::nullopt;
}

}  // namespace catenc::aasm
