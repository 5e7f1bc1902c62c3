// A scatter has one axis, so it sees a tensor of several flattened, in row-major order.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::codegen {

aasm::Values shape_of(aasm::Graph& graph, const aasm::Nodes& axes);

// The tensor that a view reads, or the node itself if it is no view.
aasm::NodeId under_view(const aasm::Graph& graph, aasm::NodeId id);

// The tensor over these axes, read along the one axis `flat`.
aasm::Value flattened(aasm::Value tensor, const aasm::Nodes& axes, aasm::Value flat);

// The way back.
aasm::Value unflattened(aasm::Value row, aasm::Value flat, const aasm::Nodes& axes);

}  // namespace catenc::codegen
