#include "runtime/array/strided.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <span>

#include "runtime/system/float_mode.h"

namespace catenc::runtime {
namespace {

using std::int64_t;

// Calls visit(offset in first, offset in second) for each index of their common shape.
template <class Visit>
void each_offset(const Array& first, const Array& second, Visit visit) {
  const Array::Extents& shape = first.shape();
  const Array::Extents& first_strides = first.strides();
  const Array::Extents& second_strides = second.strides();
  Array::Extents index(shape.size(), 0);
  int64_t a = 0;
  int64_t b = 0;
  for (int64_t left = first.size(); left > 0; --left) {
    visit(a, b);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      const int64_t steps = index[axis] + 1 < shape[axis] ? 1 : -index[axis];
      index[axis] += steps;
      a += steps * first_strides[axis];
      b += steps * second_strides[axis];
      if (steps == 1) break;
    }
  }
}

template <std::size_t kSize>
void move_elements(const Array& from, const Array& to) {
  each_offset(from, to, [source = from.bytes(), target = to.bytes()](int64_t a, int64_t b) {
    std::memcpy(target + b * int64_t{kSize}, source + a * int64_t{kSize}, kSize);
  });
}

// Overlap is a bounded linear Diophantine equation, as in NumPy's `shares_memory`: can multiples of
// the strides add up to a given distance? This is one of its terms: step * k bytes, for any k from
// 0 to `last`.
struct StrideTerm {
  int64_t step;
  int64_t last;
};

// Whether one distance from each term can add up to `sum`. The greatest step comes first, so that
// for strides which nest, as nearly all do, there is at most a choice of two at each level.
bool reaches(std::span<const StrideTerm> terms, int64_t sum, int& budget) {
  if (terms.empty() || sum < 0) return sum == 0;
  const StrideTerm term = terms.front();
  int64_t rest = 0;
  int64_t divisor = term.step;
  for (const StrideTerm& other : terms.subspan(1)) {
    rest += other.step * other.last;
    divisor = std::gcd(divisor, other.step);
  }
  if (sum % divisor != 0) return false;
  for (int64_t k = std::min(term.last, sum / term.step); k >= 0 && sum - k * term.step <= rest;
       --k) {
    if (--budget < 0 || reaches(terms.subspan(1), sum - k * term.step, budget)) return true;
  }
  return false;
}

bool reaches(std::vector<StrideTerm> terms, int64_t sum) {
  std::ranges::sort(terms, std::greater{}, &StrideTerm::step);
  std::vector<StrideTerm> merged;
  for (const StrideTerm& term : terms) {
    if (term.step == 0 || term.last == 0) continue;
    if (merged.empty() || merged.back().step != term.step) merged.push_back({term.step, 0});
    merged.back().last += term.last;
  }
  int budget = 1'000'000;
  return reaches(merged, sum, budget);
}

int64_t element_size(const Array& array) {
  return static_cast<int64_t>(aasm::size_of(array.dtype()));
}

void add_terms(const Array& array, std::vector<StrideTerm>& terms) {
  for (std::size_t axis = 0; axis < array.shape().size(); ++axis) {
    if (array.shape()[axis] == 1) continue;
    terms.push_back(
        {std::abs(array.strides()[axis]) * element_size(array), array.shape()[axis] - 1});
  }
}

}  // namespace

std::pair<int64_t, int64_t> address_range(const Array& array) {
  int64_t low = reinterpret_cast<std::intptr_t>(array.bytes());
  int64_t high = low + element_size(array) - 1;
  for (std::size_t axis = 0; axis < array.shape().size(); ++axis) {
    const int64_t reach = array.strides()[axis] * (array.shape()[axis] - 1) * element_size(array);
    (reach < 0 ? low : high) += reach;
  }
  return {low, high};
}

void each_element(const Array& array, const std::function<void(aasm::Bits)>& visit) {
  each_offset(array, array, [&, type = array.dtype(), data = array.bytes()](int64_t at, int64_t) {
    visit(aasm::read_element(type, data, at));
  });
}

void copy_elements(const Array& from, const Array& to) {
  if (from.size() == 0) return;
  if (from.dtype() != to.dtype() || from.dtype() == DType::Bool) {
    const DefaultFloatMode mode;
    each_offset(from, to, [&](int64_t a, int64_t b) {
      const aasm::Bits bits = aasm::read_element(from.dtype(), from.bytes(), a);
      aasm::write_element(to.dtype(), to.bytes(), b, aasm::convert(to.dtype(), from.dtype(), bits));
    });
  } else if (from.is_contiguous() && to.is_contiguous()) {
    std::memcpy(to.bytes(), from.bytes(), static_cast<std::size_t>(from.size() * element_size(to)));
  } else {
    switch (element_size(from)) {
      case 1: return move_elements<1>(from, to);
      case 2: return move_elements<2>(from, to);
      case 4: return move_elements<4>(from, to);
      default: return move_elements<8>(from, to);
    }
  }
}

// Two indices name one element if the differences along their axes, times the strides, add up to 0.
// Each axis in turn is tried as the last along which they differ. There the difference is from 1 to
// `last`, and along earlier axes from -`last` to `last`; `centre` shifts those to start at 0.
bool overlaps_itself(const Array& array) {
  if (array.is_contiguous()) return false;
  std::vector<StrideTerm> axes;
  add_terms(array, axes);
  std::vector<StrideTerm> terms;
  int64_t centre = 0;
  for (const StrideTerm& axis : axes) {
    terms.push_back({axis.step, axis.last - 1});
    if (reaches(terms, centre - axis.step)) return true;
    terms.back().last = 2 * axis.last;
    centre += axis.step * axis.last;
  }
  return false;
}

// They share a byte if first_low + (an offset in the first) = second_high - (one in the second). So
// the two offsets must add up to the distance between those ends.
bool overlap(const Array& first, const Array& second) {
  if (first.size() == 0 || second.size() == 0) return false;
  const auto [first_low, first_high] = address_range(first);
  const auto [second_low, second_high] = address_range(second);
  if (first_high < second_low || second_high < first_low) return false;
  std::vector<StrideTerm> terms;
  add_terms(first, terms);
  add_terms(second, terms);
  // Elements are aligned to their size, so the wider is a whole number of the narrower.
  const auto [narrow, wide] = std::minmax({element_size(first), element_size(second)});
  terms.push_back({narrow, wide / narrow - 1});
  return reaches(terms, second_high - (narrow - 1) - first_low);
}

}  // namespace catenc::runtime
