#include "codegen/cpu/batch.h"

#include <algorithm>

namespace catenc::codegen {

// Two pipes of four-cycle multiply-adds take eight chains to fill. That is faster than four even
// with 16 registers, where it spills.
constexpr int kLockstep = 8;

void Batch::add(int pieces, bool gives_mask, Write write) {
  if (pieces != pieces_) flush();
  pieces_ = pieces;
  entries_.push_back({gives_mask, std::move(write)});
}

void Batch::flush() {
  for (int first = 0; first < pieces_; first += kLockstep) {
    for (std::size_t begin = 0; begin < entries_.size();) {
      // Masks have few registers, so a comparison stays next to the operation that follows it.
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
