// A function's parameters, and Python's rules for matching a call's arguments with them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "front/builtins/object.h"

namespace catenc::front {

struct Signature {
  struct Parameter {
    std::string_view name;
    std::string_view default_text;  // empty if it has no default
  };

  std::string_view name;
  std::vector<Parameter> parameters;
  std::size_t positional = 0;  // how many may be given without their names
  bool variadic = false;       // the last of those takes all the rest, as `*size` does
};

// Reads "uniform(lo=0, hi=1, size=None, *, dtype=f32)". The result views the text.
Signature read_signature(std::string_view text);

// An argument for each parameter, or nothing where its default is to be used. A variadic parameter
// gets a tuple, whether it is called as f(2, 3) or as f((2, 3)). `advice` ends the errors.
std::vector<std::optional<Object>> match(const Signature& signature, const Actuals& actuals,
                                         std::string_view advice = {});

}  // namespace catenc::front
