// Writes StableHLO operations as text, and names their results.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "aasm/graph/graph.h"

namespace catenc::codegen::stablehlo {

using Integers = std::vector<std::int64_t>;

struct TensorType {
  DType element;
  Integers shape;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::int64_t size() const;
};

// A value in the text, which is in static single assignment form: its name, such as %3, and type.
struct Ssa {
  std::string name;
  TensorType type;
};
using Ssas = std::vector<Ssa>;
using Types = std::vector<TensorType>;

// Each is a list with commas.
std::string list(const Integers& numbers);
std::string list(const Types& types);
std::string names(const Ssas& values);
Types types_of(const Ssas& values);

class Writer {
 public:
  // A region is the body of an operation such as `while` or `reduce`. `write` writes its
  // operations, given its arguments, and says what it returns.
  struct Region {
    Types arguments;
    std::function<Ssas(const Ssas& arguments)> write;
  };

  [[nodiscard]] const std::string& text() const { return text_; }

  // Any operation, in the generic form. `name` has no dialect prefix.
  Ssas generic(std::string_view name, const Ssas& operands, const std::string& attributes,
               const Types& results, const std::vector<Region>& regions = {});

  // An operation whose operands and result have one type.
  Ssa same(std::string_view name, const Ssas& operands);

  Ssa constant(const TensorType& type, aasm::Bits bits);
  Ssa constant_like(const Ssa& model, std::int64_t number);
  Ssa table(const aasm::ConstantTable& table);
  Ssa iota(const Integers& shape, std::size_t dimension);
  Ssa convert(const Ssa& x, DType to);
  Ssa bitcast(const Ssa& x, DType to);
  Ssa compare(std::string_view direction, const Ssa& x, const Ssa& y);
  Ssa select(const Ssa& condition, const Ssa& x, const Ssa& y);
  Ssa broadcast(const Ssa& x, const Integers& dimensions, const Integers& shape);
  Ssa reshape(const Ssa& x, const Integers& shape);

  // The elements of `x` at row-major offsets.
  Ssa take(const Ssa& x, const Ssa& offsets);

 private:
  Ssa define(const std::string& operation, const TensorType& type);
  Ssa pretty(std::string_view name, const Ssa& x, const std::string& attribute,
             const TensorType& result);
  void line(const std::string& text);
  void write_region(const Region& region);
  std::string new_name() { return "%" + std::to_string(names_++); }

  std::string text_;
  std::size_t names_ = 0;
  std::size_t indent_ = 4;
};

}  // namespace catenc::codegen::stablehlo
