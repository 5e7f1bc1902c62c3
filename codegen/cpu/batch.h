// Instruction scheduling for vector operations, since LLVM's schedulers are turned off.
//
// An operation is written once for each piece of its vector (codegen/cpu/vectors.h), and pieces do
// not depend on each other. So up to eight go through the operations in lockstep: while one waits
// for a result, the processor works on the others. Further pieces follow afterwards, eight at a
// time, which bounds the registers in use. For b = f(a); c = g(b), with 16 pieces:
//
//   b0 b1 ... b7    c0 c1 ... c7    b8 b9 ... b15    c8 c9 ... c15
#pragma once

#include <functional>
#include <vector>

namespace catenc::codegen {

class Batch {
 public:
  // Queues an operation. Only those with equally many pieces go together, so this may flush first.
  // `gives_mask` says that its result is a vector of bools.
  using Write = std::function<void(int piece)>;
  void add(int pieces, bool gives_mask, Write write);

  // Writes all that is queued. Call it before a loop, or before any code that reads the results.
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
