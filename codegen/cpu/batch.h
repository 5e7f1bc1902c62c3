// Orders the instructions of consecutive vector operations, since LLVM's schedulers are off.
//
// Several pieces go through the operations in lockstep, which hides each one's latency behind the
// others. Then the next ones follow.
#pragma once

#include <functional>
#include <vector>

namespace catenc::codegen {

class Batch {
 public:
  // Queues code that is written once for each piece.
  using Write = std::function<void(int piece)>;
  void add(int pieces, bool gives_mask, Write write);

  // Writes all that is queued.
  void flush();

 private:
  struct Entry {
    bool gives_mask;
    Write write;
  };

  int pieces_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace catenc::codegen
