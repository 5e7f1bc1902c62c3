#include "codegen/cpu/batch.h"

#include <algorithm>

namespace catenc::codegen {

// A processor that starts two multiply-adds in a cycle, each taking four cycles, needs eight
// independent ones to stay busy. Eight beat four even with 16 registers, where some are spilled.
constexpr int kLockstep = 8;

void Batch::add(int pieces, bool gives_mask, Write write) {
  if (pieces != pieces_) flush();
  pieces_ = pieces;
  entries_.push_back({gives_mask, std::move(write)});
}

void Batch::flush() {
  for (int first = 0; first < pieces_; first += kLockstep) {
    for (std::size_t begin = 0; begin < entries_.size();) {
      // There are few registers for masks. So a piece goes straight from a comparison to the next
      // operation, which usually consumes the mask.
      std::size_t last = begin;
      while (entries_[last].gives_mask && last + 1 < entries_.size()) ++last;
      for (int piece = first; piece < std::min(first + kLockstep, pieces_); ++piece) {
        for (std::size_t k = begin; k <= last; ++k) entries_[k].write(piece);
      }
      begin = last + 1;
    }
  }
  entries_.clear();
}

}  // namespace catenc::codegen
