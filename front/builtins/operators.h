// Python's operators and subscripts on objects.
#pragma once

#include <string_view>

#include "front/builtins/object.h"

namespace catenc::front {

// The symbol is one of - + ~.
Object apply_operator(std::string_view symbol, const Object& x);

// An arithmetic, bitwise or comparison symbol. Tuples join with + and, like types, strings and
// None, compare with == and !=. The comparisons include "is", "is not", "in" and "not in".
Object apply_operator(std::string_view symbol, const Object& a, const Object& b);

// What `target` is after `target symbol= value`. A tensor with axes is written in place.
Object apply_in_place(std::string_view symbol, const Object& target, const Object& value);

// What stands between square brackets, as a tensor takes it.
std::vector<Index> tensor_index(const Object& index);

// x[index] and x[index] = value. Several indices come as a tuple.
Object subscript(const Object& x, const Object& index);
void assign_subscript(const Object& x, const Object& index, const Object& value);

// Python's a == b for two items of lists: one bool.
Tensor equal(const Object& a, const Object& b);

// The items of a tuple, the keys of a dict, or the rows of a tensor whose first extent is a
// constant. Given how many there must be, it takes any tensor, and checks.
Objects unpack(const Object& x, std::optional<std::size_t> expected = {});

}  // namespace catenc::front
