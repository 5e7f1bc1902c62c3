#include "shapes.h"

#include <algorithm>

namespace catenc::fuzz {
namespace {

Extent combined(std::int64_t value, const Extent& a, const char* symbol, const Extent& b) {
  if (a.formula.empty() && b.formula.empty()) return {value};
  return {value, "(" + a.text() + symbol + b.text() + ")"};
}

}  // namespace

std::string Extent::text() const { return formula.empty() ? std::to_string(value) : formula; }

Extent operator+(const Extent& a, const Extent& b) {
  return combined(a.value + b.value, a, " + ", b);
}
Extent operator-(const Extent& a, const Extent& b) {
  return combined(a.value - b.value, a, " - ", b);
}
Extent operator*(const Extent& a, const Extent& b) {
  return combined(a.value * b.value, a, " * ", b);
}
Extent halved(const Extent& extent) { return combined(extent.value / 2, extent, " // ", {2}); }

Extent size(const Shape& shape) {
  Extent product = shape.empty() ? Extent{1} : shape[0];
  for (std::size_t axis = 1; axis < shape.size(); ++axis) product = product * shape[axis];
  return product;
}

std::int64_t bulk(const Shape& shape) {
  std::int64_t product = 1;
  for (const Extent& extent : shape) product *= std::max<std::int64_t>(extent.value, 1);
  return product;
}

std::string text(const Shape& shape) {
  std::string items;
  for (const Extent& extent : shape) items += (items.empty() ? "" : ", ") + extent.text();
  return "(" + items + (shape.size() == 1 ? ",)" : ")");
}

Shape with_extent(Shape shape, std::size_t axis, const Extent& extent) {
  shape[axis] = extent;
  return shape;
}

Shape with_axis(Shape shape, std::size_t axis, const Extent& extent) {
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), extent);
  return shape;
}

Shape without_axis(Shape shape, std::size_t axis) {
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  return shape;
}

std::string subscript(std::size_t axis, const std::string& index) {
  std::string result = "[";
  for (std::size_t k = 0; k < axis; ++k) result += ":, ";
  return result + index + "]";
}

}  // namespace catenc::fuzz
