#include "codegen/cpu/small_tables.h"

namespace catenc::codegen {

SmallTable::SmallTable(IrWriter& out, const std::string& base, DType type, const Ir& count,
                       std::int64_t most)
    : out_(&out), type_(type), planes_(aasm::size_of(type) / 4) {
  const int words = static_cast<int>(planes_.size());
  const Ir end = out.splat(out.convert("trunc", count, DType::I32), kTableLanes);
  for (std::int64_t first = 0; first < most || planes_[0].size() % 2 == 1; first += kTableLanes) {
    const Ir places = ir_constants(DType::I32, kTableLanes, [&](int lane) { return first + lane; });
    const Ir exists = out.compare("slt", places, end);
    const Ir part = out.regroup(
        out.masked_load(out.address(base, type, ir_index(first)), type, exists), DType::U32);
    int word = 0;
    for (Pieces& plane : planes_) {
      plane.push_back(
          out.shuffle(part, part, kTableLanes, [&](int lane) { return lane * words + word; }));
      ++word;
    }
  }
}

Ir SmallTable::at(const Ir& indices) const {
  IrWriter& out = *out_;
  const Ir place = out.convert("trunc", indices, DType::U32);
  const auto among = [&](const Ir& a, const Ir& b) {
    return out.call("llvm.x86.avx512.vpermi2var.d.512", {a, place, b});
  };
  const auto look_in = [&](const Pieces& plane) {
    Ir early = among(plane[0], plane[1]);
    if (plane.size() == 2) return early;
    const Ir is_early = out.compare(
        "ult", place, ir_constant(DType::U32, aasm::Bits{2} * kTableLanes, kTableLanes));
    return out.select(is_early, early, among(plane[2], plane[3]));
  };
  const Ir low = look_in(planes_[0]);
  if (planes_.size() == 1) return out.regroup(low, type_);
  const auto in_turn = [](int place) { return place % 2 * kTableLanes + place / 2; };
  return out.regroup(out.shuffle(low, look_in(planes_[1]), 2 * kTableLanes, in_turn), type_);
}

}  // namespace catenc::codegen
