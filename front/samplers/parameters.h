// The checks on samplers' parameters and types. Each is made over the parameter's own shape, so it
// costs nothing for each element of a larger draw. `name` is as in "gamma's shape".
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "front/trace/trace.h"

namespace catenc::samplers {

using aasm::Value;

// The float type that was asked for, or else the parameters' own, or else the default.
DType real_type(std::string_view sampler, std::optional<DType> asked,
                const Tensors& parameters = {});

// For a draw of f64, replaces the parameters that are lists by their digits.
void widen_for(DType type, std::initializer_list<std::reference_wrapper<Tensor>> parameters);

// The same for a parameter that every draw takes as a whole number.
void widen_whole(Tensor& x);

// "NAME must be RULE, but is X" unless the condition, over the shape of x, holds.
void require_that(const Tensor& x, Value condition, std::string_view name, std::string_view rule);

// A check on several parameters at once, which the condition is given as f64. The message has a
// "{}" for each.
void require_together(const Tensors& parameters, const std::string& message,
                      const std::function<Value(const aasm::Values&)>& condition);

// Each holds once the parameter is rounded to `type`.
void require_finite(const Tensor& x, DType type, std::string_view name);
void require_not_negative(const Tensor& x, DType type, std::string_view name);  // and finite
void require_positive(const Tensor& x, DType type, std::string_view name);      // and finite

void require_probability(const Tensor& p, std::string_view name);

// For a Poisson count. It first gives a list its digits.
void require_rate(Tensor& rate, std::string_view name);

// Every element is an integer or a whole float, from -2^63 and below 2^64.
void require_whole(const Tensor& x, std::string_view name);

// Such a number, which neither i64 nor u64 holds alone.
struct Whole {
  Value bits;  // u64, in two's complement
  Value negative;
};

Whole whole(Value x);
Value operator<(const Whole& a, const Whole& b);

// The least and the greatest of the consecutive integers that a type holds.
Whole least_whole(DType type);
Whole greatest_whole(DType type);

// Every element is a whole number from 0 to 2^63 - 1.
void require_count(const Tensor& x, std::string_view name);

// Refuses a scalar, and with `only_one` anything but a vector.
void require_axis(const Tensor& x, std::string_view name, bool only_one);

// The gap between 1 and the next value of a float type, and f64's for any other type. It says how
// far rounding may have moved a parameter.
double epsilon(DType type);

}  // namespace catenc::samplers
