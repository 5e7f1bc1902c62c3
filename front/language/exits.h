// Turns a loop's `break`, `continue`, `return` and `else` into variables and `if`s, so that every
// step runs to its end:
//
//   for i in range(n):            stop = False
//       if a: break               for i in range(n), until stop:
//       x += 1                        if a: stop = True
//   else: y = 0                       else: x += 1
//                                 if not stop: y = 0
//
// A `return` also keeps its value, which a statement after the loop returns.
#pragma once

#include "front/language/syntax.h"

namespace catenc::front::language {

// Adds to the block what stands for the loop and its `else`. Any loops inside have been through
// this already.
void add_loop(Tree& tree, Offset offset, syntax::Loop loop, Block otherwise, Block& block);

}  // namespace catenc::front::language
