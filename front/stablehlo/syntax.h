// A StableHLO module as a tree of operations in the generic form, with every name resolved.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aasm/graph/types.h"
#include "front/limits.h"

namespace catenc::front::stablehlo {

inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 48;

using Integers = std::vector<std::int64_t>;

struct Type {
  DType element = DType::F32;
  Integers shape;

  bool operator==(const Type&) const = default;
};

// Saturates far above kMaxElements, so that sums of a few such products do not overflow.
std::int64_t product(const Integers& factors);

// As StableHLO spells it: "tensor<2x3xui32>".
std::string to_text(const Type& type);

struct Dense {
  Type type;
  std::vector<aasm::Bits> elements;  // row-major, or one that stands for all
};

// A dense constant, or the numbers and words of any other attribute, with its lists flattened.
struct Attribute {
  std::vector<std::string_view> items;
  std::optional<Dense> dense;
};

// The fields of an attribute such as #stablehlo.gather<...> count as attributes of their own.
using Attributes = std::map<std::string_view, Attribute>;

// The number of a value in its function.
using Slot = std::size_t;

struct Operation;

struct Region {
  Slot first_argument = 0;
  std::vector<Type> arguments;
  std::vector<Operation> operations;  // without the terminator
  std::vector<Slot> returned;
};

struct Operation {
  std::string_view name;
  std::size_t offset = 0;  // in the text
  std::vector<Slot> operands;
  Slot first_result = 0;
  std::vector<Type> results;
  Attributes attributes;
  std::vector<Region> regions;
};

struct Function {
  std::size_t offset = 0;
  Region body;
  std::size_t slots = 0;
};

// By name. The views point into the source text.
using Functions = std::map<std::string_view, Function>;

}  // namespace catenc::front::stablehlo
