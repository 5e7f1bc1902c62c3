#include "driver/binding.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/array/strided.h"

namespace catenc::driver {
namespace {

using Parameters = std::span<const front::Parameter>;

std::string listing(Parameters parameters) {
  std::string names;
  for (const auto& parameter : parameters) {
    if (parameter.is_listed) names += (names.empty() ? "" : ", ") + parameter.name;
  }
  return names.empty() ? "it has no parameters" : "its parameters are: " + names;
}

std::size_t position_of(Parameters parameters, const std::string& name) {
  const auto found = std::ranges::find(parameters, name, &front::Parameter::name);
  if (found == parameters.end()) {
    throw Error(fmt::format("the program has no parameter '{}'; {}", name, listing(parameters)));
  }
  return static_cast<std::size_t>(found - parameters.begin());
}

// The axis of a strided array that has a stride of 1, counted from the last, if it is long. A short
// one would leave most of a vector idle.
std::optional<std::size_t> dense_axis_of(const Array& array) {
  constexpr std::int64_t kLong = 64;
  const std::size_t rank = array.is_contiguous() ? 0 : array.shape().size();
  for (std::size_t k = rank; k-- > 0;) {
    if (array.strides()[k] == 1 && array.shape()[k] >= kLong) return rank - 1 - k;
  }
  return std::nullopt;
}

// Of an array that is not contiguous.
aasm::AxisOrder order_of(const Array& array, std::size_t axis) {
  const auto& shape = array.shape();
  const auto& strides = array.strides();
  const auto moves = [&](std::size_t k) { return shape[k] != 1 && strides[k] != 0; };
  const auto key = [&](std::size_t k) { return std::pair(std::abs(strides[k]), shape.size() - k); };
  if (!moves(axis)) return {};
  aasm::AxisOrder order{1};
  std::optional<std::size_t> below;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    if (!moves(k) || key(k) >= key(axis)) continue;
    ++order.rank;
    if (!below || key(k) > key(*below)) below = k;
  }
  std::int64_t span = 0;
  order.continues = below && !__builtin_mul_overflow(strides[*below], shape[*below], &span) &&
                    span == strides[axis];
  return order;
}

// Never 0, which stands for no argument.
std::uint64_t signature_of(DType type, const Array* array, bool is_list) {
  const std::uint64_t code = is_list ? 0xFF : static_cast<std::uint64_t>(type) + 1;
  if (array == nullptr) return code;
  static_assert(runtime::kMaxRank < 48);
  std::uint64_t units = 1;  // the leading 1 tells the rank
  for (const std::int64_t extent : array->shape()) units = 2 * units + (extent == 1 ? 1 : 0);
  const std::uint64_t layout = array->is_contiguous() ? 0xFF : dense_axis_of(*array).value_or(0xFE);
  return units << 16 | layout << 8 | code;
}

}  // namespace

Binding::Binding(Parameters parameters, std::span<const Argument> arguments) {
  std::pmr::vector<const Argument*> given(parameters.size(), &memory_);
  std::size_t next = 0;
  for (const Argument& argument : arguments) {
    const std::size_t at =
        argument.name_.empty() ? next++ : position_of(parameters, argument.name_);
    if (at >= parameters.size() || (argument.name_.empty() && !parameters[at].is_listed)) {
      throw Error(fmt::format("too many arguments: the program was given {}, and {}",
                              arguments.size(), listing(parameters)));
    }
    if (given[at] != nullptr) {
      throw Error(fmt::format("the parameter '{}' is given twice", parameters[at].name));
    }
    given[at] = &argument;
  }
  slots_.reserve(parameters.size());
  values_.reserve(parameters.size());
  signature_.reserve(parameters.size());
  for (std::size_t k = 0; k < parameters.size(); ++k) add(parameters[k], given[k]);
}

// An array's Argument has no use for `type_`, which is left at f64. So f32 there marks a list.
Argument Binding::float_list(Array digits) {
  Argument list(std::move(digits));
  list.type_ = DType::F32;
  return list;
}

void Binding::add(const front::Parameter& parameter, const Argument* argument) {
  if (argument != nullptr && argument->array_) {
    const Array& array = *argument->array_;
    slots_.push_back({&parameter, &array, array.dtype(), argument->type_ == DType::F32});
    values_.push_back({0, array.bytes(), array.shape(), array.strides(), array.gpu().has_value()});
  } else if (argument != nullptr) {
    slots_.emplace_back(&parameter, nullptr, argument->type_);
    values_.emplace_back(argument->bits_);
  } else if (parameter.default_value) {
    slots_.emplace_back(&parameter, nullptr, parameter.default_value->type);
    values_.emplace_back(parameter.default_value->bits);
  } else {
    return signature_.push_back(0);
  }
  const Slot& slot = slots_.back();
  signature_.push_back(signature_of(slot.type, slot.array, slot.is_list));
  if (slot.array == nullptr || slot.array->is_contiguous()) return;
  for (std::size_t k = 0; k < slot.array->shape().size(); ++k) {
    const aasm::AxisOrder order = order_of(*slot.array, k);
    signature_.push_back(2 * order.rank + (order.continues ? 1 : 0));
  }
}

std::vector<aasm::Input> Binding::inputs() const {
  std::vector<aasm::Input> inputs;
  for (const Slot& slot : slots_) {
    aasm::Input& input = inputs.emplace_back(aasm::Input{slot.parameter->name, slot.type});
    if (slot.array == nullptr) continue;
    input.is_array = true;
    input.contiguous = slot.array->is_contiguous();
    input.dense_axis = dense_axis_of(*slot.array);
    input.is_list = slot.is_list;
    for (const std::int64_t extent : slot.array->shape()) {
      if (!input.contiguous) input.order.push_back(order_of(*slot.array, input.is_unit.size()));
      input.is_unit.push_back(extent == 1);
    }
  }
  return inputs;
}

std::optional<int> Binding::gpu(std::span<const Array> outs) const {
  std::optional<int> found;
  const auto add = [&](const Array& array) {
    const std::optional<int> own = array.gpu();
    if (found && own && found != own) {
      throw Error(fmt::format("a call runs on one GPU, but its arrays are on GPUs {} and {}",
                              *found, *own));
    }
    if (own) found = own;
  };
  for (const Slot& slot : slots_) {
    if (slot.array != nullptr) add(*slot.array);
  }
  for (const Array& out : outs) add(out);
  return found;
}

void Binding::check_writes(std::span<const std::size_t> updated,
                           std::span<const Array> outs) const {
  // The arguments, and then the outs, are numbered together.
  const auto array = [&](std::size_t k) {
    return k < slots_.size() ? slots_[k].array : &outs[k - slots_.size()];
  };
  const auto name = [&](std::size_t k) {
    return k < slots_.size() ? fmt::format("the argument '{}'", slots_[k].parameter->name)
                             : fmt::format("the array for result {}", k - slots_.size());
  };
  const std::size_t count = slots_.size() + outs.size();
  const auto check = [&](std::size_t k) {
    const auto refusal = [&](const std::string& reason) {
      return Error(fmt::format("cannot write to {}: {}", name(k), reason));
    };
    if (!array(k)->is_writable()) throw refusal("it is read-only");
    if (runtime::overlaps_itself(*array(k))) {
      throw refusal("it overlaps itself, so two of its elements are the same memory; pass a copy");
    }
    for (std::size_t other = 0; other < count; ++other) {
      if (other != k && array(other) != nullptr && runtime::overlap(*array(k), *array(other))) {
        throw refusal(fmt::format("it overlaps {}; pass a copy of one of them", name(other)));
      }
    }
  };
  for (const std::size_t k : updated) check(k);
  for (std::size_t k = slots_.size(); k < count; ++k) check(k);
}

}  // namespace catenc::driver
