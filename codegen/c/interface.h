// The interface of an emitted C program: its entry function, and the header that declares it.
#pragma once

#include <string>
#include <vector>

#include "codegen/plan.h"

namespace catenc::codegen {

// The entry function's parameters, between the generator's and the results.
struct CParameter {
  enum class Holds : std::uint8_t { Value, Data, Shape, Strides };
  std::string type;
  std::string name;
  std::size_t input;
  Holds holds;
};
std::vector<CParameter> c_parameters(const Plan& plan);

std::string c_signature(const Plan& plan, const std::string& entry);

std::string print_c_header(const Plan& plan, const std::string& entry);

}  // namespace catenc::codegen
