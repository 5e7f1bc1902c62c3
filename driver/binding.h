// Argument binding: matches a call's arguments to a module's parameters, and finds its *signature*,
// which is all that the compiled code is specialised on.
#pragma once

#include <catenc/program.h>

#include <memory_resource>

#include "aasm/graph/call.h"
#include "front/module.h"

namespace catenc::driver {

// It refers to the parameters and the arguments, and takes no heap memory for a few of them.
class Binding {
 public:
  Binding(std::span<const front::Parameter> parameters, std::span<const Argument> arguments);
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

  // The argument for a list of floats, from a row-major f64 array. The program sees an f32 tensor
  // that keeps these digits. Its parameter must take them.
  static Argument float_list(Array digits);

  // Equal for two calls of a module exactly when their `inputs` are.
  [[nodiscard]] std::span<const std::uint64_t> signature() const { return signature_; }

  // These two correspond. A parameter with no argument and no plain default is in neither.
  [[nodiscard]] std::vector<aasm::Input> inputs() const;
  [[nodiscard]] std::span<const aasm::Argument> values() const { return values_; }

  // The argument for one of those inputs, which is an array.
  [[nodiscard]] const Array& array(std::size_t input) const { return *slots_[input].array; }

  // The GPU that holds any of the arrays or of `outs`. Throws if there are two.
  [[nodiscard]] std::optional<int> gpu(std::span<const Array> outs) const;

  // Throws unless each updated input, and each of `outs`, is writable and shares no memory with
  // itself, another argument or another of `outs`.
  void check_writes(std::span<const std::size_t> updated, std::span<const Array> outs) const;

 private:
  struct Slot {
    const front::Parameter* parameter;
    const Array* array;
    DType type;
    bool is_list = false;
  };

  void add(const front::Parameter& parameter, const Argument* argument);

  std::array<std::byte, 2048> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size(),
                                              std::pmr::new_delete_resource()};
  std::pmr::vector<Slot> slots_{&memory_};
  std::pmr::vector<aasm::Argument> values_{&memory_};
  std::pmr::vector<std::uint64_t> signature_{&memory_};
};

}  // namespace catenc::driver
