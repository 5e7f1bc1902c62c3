// Prints arrays as NumPy 2's `str` does with its default options.
#include "runtime/array/array_text.h"

#include <catenc/array.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ostream>

#include "aasm/graph/types.h"
#include "runtime/system/float_mode.h"

namespace catenc {
namespace {

using aasm::Bits;
using Words = std::vector<std::string>;

constexpr std::size_t kLineWidth = 75;
constexpr std::int64_t kAbridgeAbove = 1000;
constexpr std::int64_t kEdge = 3;
constexpr std::size_t kPrecision = 8;
constexpr std::int64_t kGap = -1;

// A float as text, in the parts that are lined up.
struct Digits {
  std::string whole;  // with the sign
  std::string fraction;
  int exponent = 0;
};

Digits split(const std::string& text) {
  const std::size_t e = std::min(text.find('e'), text.size());
  const std::size_t point = std::min(text.find('.'), e);
  Digits digits{text.substr(0, point), point < e ? text.substr(point + 1, e - point - 1) : ""};
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  if (e < text.size()) digits.exponent = std::stoi(text.substr(e + 1));
  return digits;
}

// Unlike strtod, this ignores the host's locale.
double parse(const std::string& text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

// The fewest digits that identify the value in its type, but at most `limit` after the point.
Digits shortest(DType type, Bits bits, bool scientific, std::size_t limit) {
  const double value = aasm::to_double(type, bits);
  const double rounded = parse(aasm::to_text(type, bits));
  const auto print = [&](double number, std::size_t places) {
    return scientific ? fmt::format("{:.{}e}", number, places)
                      : fmt::format("{:.{}f}", number, places);
  };
  for (std::size_t places = 0; places <= limit; ++places) {
    const std::string text = print(rounded, places);
    if (parse(text) == rounded) return split(text);
  }
  return split(print(value, limit));
}

// From here on, a number is printed with an exponent.
double large(DType type, double for_f64) {
  return type == DType::F64 ? for_f64 : type == DType::F32 ? 1e6 : 1e3;
}

std::string scalar_text(DType type, Bits bits) {
  const double magnitude = std::fabs(aasm::to_double(type, bits));
  if (!aasm::is_float(type) || !std::isfinite(magnitude)) return aasm::to_text(type, bits);
  const bool scientific = magnitude != 0 && (magnitude < 1e-4 || magnitude >= large(type, 1e16));
  const Digits digits = shortest(type, bits, scientific, 24);
  if (!scientific) return digits.whole + "." + (digits.fraction.empty() ? "0" : digits.fraction);
  return fmt::format("{}{}{}e{:+03}", digits.whole, digits.fraction.empty() ? "" : ".",
                     digits.fraction, digits.exponent);
}

bool needs_exponents(DType type, const std::vector<Bits>& elements) {
  double least = INFINITY;
  double most = 0;
  for (const Bits bits : elements) {
    const double magnitude = std::fabs(aasm::to_double(type, bits));
    if (magnitude == 0 || !std::isfinite(magnitude)) continue;
    least = std::min(least, magnitude);
    most = std::max(most, magnitude);
  }
  const auto in_type = [&](double x) { return aasm::to_double(type, aasm::from_double(type, x)); };
  return most >= large(type, 1e8) || least < in_type(1e-4) || in_type(most / least) > 1000;
}

Words float_words(DType type, const std::vector<Bits>& elements) {
  const bool scientific = needs_exponents(type, elements);
  std::vector<Digits> all;
  std::size_t places = 0;
  std::size_t exponent_width = 3;
  for (const Bits bits : elements) {
    const bool finite = std::isfinite(aasm::to_double(type, bits));
    all.push_back(finite ? shortest(type, bits, scientific, kPrecision) : Digits{});
    places = std::max(places, all.back().fraction.size());
    if (std::abs(all.back().exponent) >= 100) exponent_width = 4;
  }
  Words words;
  for (std::size_t k = 0; k < all.size(); ++k) {
    Digits digits = all[k];
    if (digits.whole.empty()) {
      words.push_back(aasm::to_text(type, elements[k]));
    } else if (scientific) {
      if (digits.fraction.size() < places) {
        digits = split(fmt::format("{:.{}e}", aasm::to_double(type, elements[k]), places));
      }
      words.push_back(fmt::format("{}.{:0<{}}e{:+0{}}", digits.whole, digits.fraction, places,
                                  digits.exponent, exponent_width));
    } else {
      words.push_back(fmt::format("{}.{:<{}}", digits.whole, digits.fraction, places));
    }
  }
  return words;
}

using Offsets = std::vector<std::int64_t>;

Words own_words(const Array& array, const Offsets& offsets) {
  std::vector<Bits> elements;
  for (const std::int64_t offset : offsets)
    elements.push_back(aasm::read_element(array.dtype(), array.bytes(), offset));
  if (aasm::is_float(array.dtype())) return float_words(array.dtype(), elements);
  Words words;
  for (const Bits bits : elements) words.push_back(aasm::to_text(array.dtype(), bits));
  return words;
}

class ArrayPrinter {
 public:
  ArrayPrinter(const Array& array,
               const std::function<Words(const Array&, const Offsets&)>& words_at)
      : array_(array), rank_(array.shape().size()) {
    Offsets offsets;
    collect(0, 0, offsets);
    words_ = words_at(array, offsets);
    std::size_t width = array.dtype() == DType::Bool ? 5 : 0;
    for (const std::string& word : words_) width = std::max(width, word.size());
    for (std::string& word : words_) word.insert(0, width - word.size(), ' ');
  }

  std::string print(std::size_t axis) {
    if (axis + 1 == rank_) return row();
    const std::string separator = std::string(rank_ - axis - 1, '\n') + std::string(axis + 1, ' ');
    std::string text;
    for (const std::int64_t index : shown(axis)) {
      text += text.empty() ? "[" : separator;
      text += index == kGap ? "..." : print(axis + 1);
    }
    return text + "]";
  }

 private:
  [[nodiscard]] std::vector<std::int64_t> shown(std::size_t axis) const {
    const std::int64_t extent = array_.shape()[axis];
    const bool abridged = array_.size() > kAbridgeAbove && extent > 2 * kEdge;
    std::vector<std::int64_t> indices;
    for (std::int64_t index = 0; index < extent; ++index) {
      if (abridged && index == kEdge) {
        indices.push_back(kGap);
        index = extent - kEdge;
      }
      indices.push_back(index);
    }
    return indices;
  }

  void collect(std::size_t axis, std::int64_t offset, Offsets& offsets) const {
    if (axis == rank_) return offsets.push_back(offset);
    for (const std::int64_t index : shown(axis)) {
      if (index != kGap) collect(axis + 1, offset + index * array_.strides()[axis], offsets);
    }
  }

  // Every line leaves room for all the opening and closing brackets.
  std::string row() {
    std::string text = "[";
    std::size_t column = rank_;
    for (const std::int64_t index : shown(rank_ - 1)) {
      const std::string word = index == kGap ? "..." : words_[next_++];
      if (column > rank_ && column + 1 + word.size() + rank_ > kLineWidth) {
        text.erase(text.find_last_not_of(' ') + 1).append("\n").append(rank_, ' ');
        column = rank_;
      } else if (column > rank_) {
        text += ' ';
        ++column;
      }
      text += word;
      column += word.size();
    }
    return text + "]";
  }

  const Array& array_;
  std::size_t rank_;
  Words words_;
  std::size_t next_ = 0;
};

}  // namespace

std::string to_string(const Array& array) {
  const runtime::DefaultFloatMode mode;
  if (array.size() == 0) return "[]";
  if (array.gpu()) return to_string(array.copy());
  if (!array.shape().empty()) return ArrayPrinter(array, own_words).print(0);
  return scalar_text(array.dtype(), aasm::read_element(array.dtype(), array.bytes(), 0));
}

std::string runtime::array_text(const Array& array,
                                const std::function<std::string(std::int64_t)>& word) {
  if (array.size() == 0) return "[]";
  const auto words_at = [&](const Array&, const Offsets& offsets) {
    Words words;
    for (const std::int64_t offset : offsets) words.push_back(word(offset));
    return words;
  };
  return ArrayPrinter(array, words_at).print(0);
}

std::ostream& operator<<(std::ostream& stream, const Array& array) {
  return stream << to_string(array);
}

}  // namespace catenc
