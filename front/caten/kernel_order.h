// Caten prints a log's kernels before it has sorted them, so one may come before the kernel that
// makes its input. Each array that Caten names itself, val_N, is made once, which tells the order.
#pragma once

#include <memory>
#include <vector>

#include "front/caten/syntax.h"

namespace catenc::front::caten {

// In the order of the text, but for those that have to wait for a later one.
std::vector<Block> in_running_order(std::vector<Block> kernels,
                                    const std::shared_ptr<const aasm::Source>& source);

}  // namespace catenc::front::caten
