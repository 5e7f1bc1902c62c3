#include "front/trace/strides.h"

#include <algorithm>
#include <span>

#include "front/trace/checks.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

// A product in a form that does not depend on how it was bracketed or ordered.
struct Monomial {
  aasm::Bits coefficient = 1;
  aasm::Nodes factors;

  bool operator==(const Monomial&) const = default;
};

// Past this a product is not taken apart, since squaring again and again makes it exponentially
// long.
constexpr std::size_t kMostFactors = 256;

Monomial monomial(std::span<const Value> factors) {
  Monomial product;
  Values waiting(factors.begin(), factors.end());
  for (std::size_t seen = 0; !waiting.empty(); ++seen) {
    const Value factor = simplified(waiting.back());
    waiting.pop_back();
    if (const std::optional<aasm::Bits> bits = factor.constant_value()) {
      product.coefficient *= *bits;
    } else if (factor.op() == aasm::Op::Mul && seen < kMostFactors) {
      waiting.insert(waiting.end(), {factor.operand(0), factor.operand(1)});
    } else if (!at_most_one(factor)) {  // if it is 0 there are no elements to place
      product.factors.push_back(factor.id);
    }
  }
  if (product.coefficient == 0) product.factors.clear();
  std::ranges::sort(product.factors);
  return product;
}

}  // namespace

bool continues(Value outer, Value inner, Value extent) {
  return monomial(Values{outer}) == monomial(Values{inner, extent});
}

bool cuts_alike(const Values& a, std::size_t a_axis, const Values& b, std::size_t b_axis) {
  return monomial(std::span(a).first(a_axis)) == monomial(std::span(b).first(b_axis)) ||
         monomial(std::span(a).subspan(a_axis)) == monomial(std::span(b).subspan(b_axis));
}

Value reshapes_in_place(const Values& from, const Values& strides, const Values& to) {
  // The elements in one step along each new axis: where the new shape may change its stride.
  Values cuts{i64(1)};
  for (std::size_t k = to.size(); k-- > 1;) cuts.push_back(simplified(cuts.back() * to[k]));

  Value fits = truth_value(true);
  Value elements = i64(1);
  Value expected = i64(0);
  for (std::size_t k = from.size(); k-- > 0;) {
    const Value is_single = from[k] <= 1;
    Value allowed = is_single | (strides[k] == expected);
    for (const Value cut : cuts) allowed = allowed | (elements == cut);
    fits = simplified(fits & allowed);
    expected = select(is_single, expected, strides[k] * from[k]);
    elements = simplified(elements * from[k]);
  }
  return simplified(fits & (elements > 0));
}

}  // namespace catenc::front
