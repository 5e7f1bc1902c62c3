// Python's tuples, lists, dicts and ranges. None is ever changed: a change gives a new object,
// which the language then keeps in its heap.
//
// A list has two forms. A Tuple has an object for each item, so its length is a constant. A List
// holds its items as the rows of one tensor, so its length can come from a parameter.
#pragma once

#include <optional>

#include "front/builtins/object.h"

namespace catenc::front {

// Whether it is a Tuple, a List or an Iterable.
bool is_sequence(const Object& x);

// Whether the items of a sequence are tuples or lists, and whether it has only numbers and arrays.
bool holds_sequences(const Object& x);
bool holds_only_numbers(const Object& x);

// Of a list, a dict or an object, which are what can change.
std::optional<Identity> identity_of(const Object& x);
Object with_identity(Object x, Identity identity);

// Python's list(x).
Object new_list(const Object& x);

// The items of a range, or of a List whose length is a size.
std::optional<Tensor> rows_of(const Object& x);

// Anything that has rows as a Tensor, or as a Masked if their number depends on data.
Object array_like(const Object& x);

Iterable range_of(const Tensor& start, const Tensor& stop, const Tensor& step);

// What a `for` would run over. A Tuple must then hold numbers, or arrays of one shape.
Iterable iterable_of(const Object& x);

// Whether only the run can tell which item it chooses.
bool is_run_time_index(const Object& index);

// x[index], of a sequence or a dict.
Object item_of(const Object& x, const Object& index);

// What a list or a dict is after x[index] = value.
Object with_item(const Object& x, const Object& index, const Object& value);

Tuple with_tuple_item(const Tuple& tuple, const Object& index, const Object& value);

// An index that may count from the end of a list, as one from its start.
Tensor checked_position(const Object& index, const Tensor& length);

// a + b, and x * times.
Object joined(const Object& a, const Object& b);
Object repeated(const Object& x, const Tensor& times);

}  // namespace catenc::front
