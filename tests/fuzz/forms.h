// The elementwise expressions of random programs, and the values that tend to break things.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "aasm/graph/types.h"
#include "choices.h"

namespace catenc::fuzz {

// An expression of the type T and the shape S, with these holes:
//   $T, $S  the two themselves         $x  any expression of both
//   $v      one variable of both, the same in each place
//   $y      a T that broadcasts to S   $c  a bool that does
//   $o, $O  expressions of the shape S and of one other type
//   $u      one of another type as wide as T
//   $k      an awkward literal         $K  one such literal, the same in each place
//   $s      a shift, the same in each place; $r is the width minus it, and $p is 2 to its power
//   $f      an f32 in (0, 1] that broadcasts to S
struct Form {
  bool (*gives)(DType type);
  std::string_view text;
};

inline bool any(DType /*type*/) { return true; }
inline bool is_bool(DType type) { return type == DType::Bool; }
inline bool is_number(DType type) { return !is_bool(type); }

std::span<const Form> leaf_forms();
std::span<const Form> operation_forms();
std::span<const Form> costly_forms();    // hundreds of operations each
std::span<const Form> foldable_forms();  // shaped like the left sides of the fold rules
std::span<const Form> added_forms();     // outside Vocabulary::Released

// A literal that the type can hold.
std::string awkward_literal(DType type, Choices& choices);

}  // namespace catenc::fuzz
