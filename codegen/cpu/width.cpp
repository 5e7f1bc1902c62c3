#include "codegen/cpu/width.h"

#include <algorithm>
#include <bit>

namespace catenc::codegen {

int choose_width(const BodySummary& body, std::int64_t steps, double entries,
                 const Target& target) {
  constexpr int kLongBody = 24;    // in vector operations, as are the next two
  constexpr int kLargeBody = 200;  // beyond which 16 registers overflow the cache of decoded code
  constexpr int kHugeBody = 2000;
  constexpr int kManyStores = 16;
  constexpr double kFewSteps = 1024;
  constexpr int kFewestLanes = 2 * kMostRepeat;

  const int total = body.operations[1] + body.operations[2] + body.operations[4];
  const int per_register = body.operations[1] + body.operations[2] / 2 + body.operations[4] / 4;
  const int repeat = body.operations[4] >= kLongBody ? 4 : body.operations[2] >= kLongBody ? 2 : 1;
  const bool is_brief = static_cast<double>(steps) * entries <= kFewSteps && !body.has_loop;
  const bool mostly_stores = body.stores >= kManyStores && !body.has_loop;
  int registers = body.has_ars || body.indexed_loads > 0 ? 8 : 2;
  if (total >= kHugeBody || mostly_stores || (body.has_fma && !target.has_fma) || is_brief) {
    registers = repeat;
  } else if (total >= kLongBody || body.has_loop) {
    const bool has_room = target.registers >= 32 && !body.diverges && total < 2 * kLargeBody;
    const bool is_lean = !body.diverges && per_register < kLargeBody;
    registers = std::min(4 * repeat, 8);
    if (has_room && (body.f64_operations < kLongBody || !body.has_loop)) registers = 8;
    if (has_room && is_lean && repeat > 1 && body.f64_operations < kLongBody) registers = 16;
    if (is_lean && total >= kLongBody && body.wide_operations < kLongBody / 2) registers = 16;
  }
  // Sums that spill would double the work of the loop that adds to them.
  while (registers > repeat && body.accumulators * registers > target.registers * 3 / 4)
    registers /= 2;
  const auto widest = std::min(std::int64_t{register_lanes(target)} * registers, kGrain);
  const auto needed = static_cast<std::uint64_t>(std::clamp<std::int64_t>(steps, 1, widest));
  return std::max(static_cast<int>(std::bit_ceil(needed)), kFewestLanes);
}

}  // namespace catenc::codegen
