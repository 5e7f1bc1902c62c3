// Something that can be traced into a program for given kinds of argument: a text in one of the
// languages that catenc reads, or a function in C++ or Python.
#pragma once

#include <catenc/cipher.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aasm/graph/program.h"

namespace catenc::front {

struct TraceOptions {
  Cipher cipher = Cipher::Threefry;
  std::optional<std::uint64_t> const_seed;  // compiled in, instead of Op::Seed
  bool reads_arguments = true;        // whether the caller can look at its arrays after the call
  std::optional<DType> real;          // as in Options
  std::string_view sobol;             // likewise
  std::span<const std::string> grad;  // likewise
};

struct Scalar {
  DType type;  // bool, i64, u64 (above the i64 range only) or f64
  aasm::Bits bits;
};

struct Parameter {
  std::string name;
  // A default that is a plain number. The caller passes it like any argument, so that it is not
  // compiled in.
  std::optional<Scalar> default_value;
  // Set if the module takes only this type, so that a list typed as text can be given it.
  std::optional<DType> type;
  // Whether the module can use the digits of a list of floats, as aasm::Input::is_list gives them.
  bool takes_digits = false;
  // One that is not is given only by name, and is not among those that users are shown. These come
  // last.
  bool is_listed = true;
};

class Module {
 public:
  virtual ~Module() = default;

  // In the order of positional arguments.
  [[nodiscard]] virtual std::vector<Parameter> parameters() const = 0;

  // `inputs` become the program's, and name parameters. A parameter that is left out takes its
  // default, or is an Error if it has none.
  [[nodiscard]] virtual aasm::Program trace(std::span<const aasm::Input> inputs,
                                            const TraceOptions& options) const = 0;
};

}  // namespace catenc::front
