// Lists whose items are the rows of one tensor: the type List. Such a list holds copies, where
// Python's holds references. So an array that has been put in one can no longer be written to.
#pragma once

#include <optional>
#include <utility>

#include "front/builtins/object.h"

namespace catenc::front {

// A tensor's rows, which the list then owns.
List list_of(const Tensor& rows);

// The items of any sequence.
List as_list(const Object& x);

// The form of a list that holds items of both.
ItemForm common_form(const ItemForm& a, const ItemForm& b);

// In a loop that runs only if the data say so, the step is no size, and so nor is the length of a
// list that grows with it. Anything else is left as it is.
Object as_read(Object x);

// A new list of the same items. Those that are rows cannot be changed through it.
Object shallow_copy(const Object& x);

// The item in that row, which shares its elements with the list.
Object row_of(const List& list, const Tensor& index);

// list[index], and the list after list[index] = value. That has the same rows, which have been
// written to, unless they are of too narrow a type or are not numbers.
Object list_item(const List& list, const Object& index);
List with_list_item(List list, const Object& index, const Object& value);

// x[index], for a tuple of tuples or lists and a run-time index. The item cannot be changed.
Object copied_item(const Object& x, const Tensor& index);

// Two lists of numbers with one number of rows, of one type, so that a branch can choose either.
// Nothing if one holds anything else.
std::optional<std::pair<List, List>> padded_alike(const Object& a, const Object& b);

// What zip(*x) gives.
Tuple columns_of(const List& x);

}  // namespace catenc::front
