// Writes a random expression of a given type and shape, in the language's text.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "choices.h"
#include "forms.h"
#include "shapes.h"

namespace catenc::fuzz {

struct Variable {
  std::string name;
  DType type;
  Shape shape;
};

// The program so far.
struct Draft {
  std::string text;
  std::string indent = "    ";
  Shape parameters;                 // the sizes among them
  std::vector<Variable> variables;  // those in scope
  std::int64_t usual_size = 400;    // that few tensors exceed
  std::int64_t repeats = 1;         // how often a line of the current `block` runs
  int names = 0;
  bool is_released = true;         // it keeps to Vocabulary::Released
  bool is_python = false;          // it imports NumPy
  bool is_in_loop = false;         // so it may `break`
  std::optional<Variable> result;  // of the inner function that is being written
  std::optional<Variable> list;    // that may grow here, with the type and shape of its items

  void line(const std::string& statement) { text += indent + statement + "\n"; }
  std::string define(DType type, const Shape& shape, const std::string& value);
  // The header, and below it what `body` writes, which runs up to `steps` times.
  void block(const std::string& header, std::int64_t steps, const std::function<void()>& body);
};

class ExpressionWriter {
 public:
  ExpressionWriter(Choices& choices, Draft& draft) : choices_(choices), draft_(draft) {}

  DType type();
  Shape shape();

  // It may add lines to the draft, which the caller's statement must follow.
  std::string expression(DType type, const Shape& shape, int depth);
  std::string broadcasting(DType type, const Shape& shape, int depth);

  // Indices of this shape into an axis of that extent; rarely, some are out of range.
  std::string indices(const Shape& shape, const Extent& extent);

 private:
  Extent extent_beside(const Shape& others);
  std::string leaf(DType type, const Shape& shape);
  std::string fill(std::span<const Form> forms, DType type, const Shape& shape, int depth);
  std::string view(DType type, const Shape& shape, int depth);
  std::string reduction(DType type, const Shape& shape, int depth);
  std::string along_axis(DType type, const Shape& shape, int depth);

  Choices& choices_;
  Draft& draft_;
};

}  // namespace catenc::fuzz
