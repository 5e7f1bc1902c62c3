// Shapes as a random program writes them, with the values that their extents will have.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace catenc::fuzz {

struct Extent {
  std::int64_t value;
  std::string formula;  // over the parameters; empty for a literal

  [[nodiscard]] std::string text() const;
  bool operator==(const Extent&) const = default;
};

using Shape = std::vector<Extent>;

Extent operator+(const Extent& a, const Extent& b);
Extent operator-(const Extent& a, const Extent& b);
Extent operator*(const Extent& a, const Extent& b);
Extent halved(const Extent& extent);

Extent size(const Shape& shape);
std::int64_t bulk(const Shape& shape);  // empty axes count as 1, so that the others stay small
std::string text(const Shape& shape);

Shape with_extent(Shape shape, std::size_t axis, const Extent& extent);
Shape with_axis(Shape shape, std::size_t axis, const Extent& extent);
Shape without_axis(Shape shape, std::size_t axis);

// "[:, :, index]", for axis 2.
std::string subscript(std::size_t axis, const std::string& index);

}  // namespace catenc::fuzz
