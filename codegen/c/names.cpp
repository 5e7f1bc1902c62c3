#include "codegen/c/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace catenc::codegen {
namespace {

using namespace aasm;

// "arg_paths", or "arg3" for a name that is not a plain identifier.
std::string prefixed(std::string_view prefix, const std::string& name, std::size_t number) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_plain = [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); };
  if (!name.empty() && is_letter(name[0]) && std::ranges::all_of(name, is_plain)) {
    return fmt::format("{}_{}", prefix, name);
  }
  return fmt::format("{}{}", prefix, number);
}

std::string float_constant(DType type, Bits bits) {
  const double value = to_double(type, bits);
  if (!std::isfinite(value)) {
    const char* text = std::isnan(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY";
    return fmt::format("(({}){})", c_type(type), text);
  }
  std::string text = to_text(type, bits);
  int exponent = 0;
  if (text.size() > 8 && std::fabs(std::frexp(value, &exponent)) == 0.5) {
    text = fmt::format("{}0x1p{}", value < 0 ? "-" : "", exponent - 1);
  } else if (text.find_first_of(".e") == std::string::npos) {
    text += ".0";
  }
  if (type == DType::F32) text += 'f';
  return std::signbit(value) ? "(" + text + ")" : text;
}

}  // namespace

std::string c_type(DType type) {
  if (type == DType::F32) return "float";
  if (type == DType::F64) return "double";
  return fmt::format("{}int{}_t", is_signed(type) ? "" : "u", 8 * size_of(type));
}

std::string c_constant(DType type, Bits bits) {
  if (is_float(type) && !is_half(type)) return float_constant(type, bits);
  if (is_signed(type)) {
    if (bits == lowest(type)) return fmt::format("INT{}_MIN", width(type));
    const std::int64_t value = to_int(type, bits);
    return value < 0 ? fmt::format("({})", value) : std::to_string(value);
  }
  const char* suffix = width(type) >= 32 ? "u" : "";
  return bits < 1024 ? fmt::format("{}{}", bits, suffix) : fmt::format("0x{:X}{}", bits, suffix);
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal +=
        is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string c_name(const Plan& plan, BufferId buffer) {
  const std::size_t number = plan.buffers[buffer].number;
  switch (plan.buffers[buffer].role) {
    case Role::Input: return prefixed("arg", plan.program.inputs[number].name, number);
    case Role::Output: return prefixed("out", plan.program.outputs[number].name, number);
    case Role::Temporary: return fmt::format("tmp{}", buffer);
    case Role::Cell: return fmt::format("cell{}", buffer);
    case Role::Counter: break;
  }
  return "_rng_counter";
}

CArgument c_argument(const Plan& plan, NodeId id) {
  const Graph& graph = *plan.program.graph;
  const Op op = graph.op(id);
  if (op == Op::Seed) return {"_rng_seed", "uint64_t ", "_rng_seed"};
  if (op == Op::Counter) return {"_rng_counter[0]", "uint64_t *", "_rng_counter"};
  if (op == Op::Param) {
    const std::string name = c_name(plan, graph.imm(id));
    return {name, c_type(graph.type(id)) + " ", name};
  }
  const std::string name =
      (op == Op::Extent ? "shape_" : "strides_") + c_name(plan, field_input(graph.imm(id)));
  return {fmt::format("{}[{}]", name, field_axis(graph.imm(id))), "const int64_t *", name};
}

std::string c_pointer_type(const Plan& plan, BufferId buffer) {
  const bool is_constant = plan.buffers[buffer].role == Role::Input &&
                           std::ranges::count(plan.program.updates, buffer, &Update::input) == 0;
  return (is_constant ? "const " : "") + c_type(plan.buffers[buffer].type) + " *";
}

}  // namespace catenc::codegen
