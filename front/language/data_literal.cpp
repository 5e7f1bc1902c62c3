#include "front/language/data_literal.h"

#include <algorithm>
#include <limits>

#include "front/language/cursor.h"
#include "front/language/literals.h"

namespace catenc::front {
namespace {

using language::TokenKind;

class DataReader {
 public:
  explicit DataReader(std::shared_ptr<const aasm::Source> source) : cursor_(std::move(source)) {}

  DataLiteral run() {
    DataLiteral result{item()};
    if (!cursor_.accept(TokenKind::Newline) || !cursor_.at(TokenKind::End)) {
      cursor_.unexpected("one number, like 1_000 or 0.5, or a list in brackets");
    }
    result.type = common_type();
    for (const Scalar& number : numbers_) {
      result.elements.push_back(aasm::convert(result.type, number.type, number.bits));
    }
    return result;
  }

 private:
  // Returns the item's shape.
  std::vector<std::int64_t> item() {
    if (!cursor_.at("[") && !cursor_.at("(")) {
      numbers_.push_back(number());
      return {};
    }
    const std::string_view closing = cursor_.take().text == "[" ? "]" : ")";
    std::vector<std::int64_t> shape;
    std::int64_t count = 0;
    for (; !cursor_.accept(closing); ++count) {
      const std::size_t offset = cursor_.peek().offset;
      const std::vector<std::int64_t> inner = item();
      if (count > 0 && inner != shape) {
        cursor_.fail(offset,
                     "this item's shape differs from the first; a list must be rectangular");
      }
      shape = inner;
      if (!cursor_.at(closing)) cursor_.expect(",");
    }
    shape.insert(shape.begin(), count);
    return shape;
  }

  Scalar number() {
    const std::size_t offset = cursor_.peek().offset;
    if (!cursor_.accept("-")) {
      cursor_.accept("+");
      return magnitude();
    }
    const std::optional<Scalar> value = language::negated(magnitude());
    if (!value) cursor_.fail(offset, "this integer is below -2^63; write it as a float");
    return *value;
  }

  Scalar magnitude() {
    using Limits = std::numeric_limits<double>;
    if (cursor_.accept("True") || cursor_.accept("true")) return {DType::Bool, 1};
    if (cursor_.accept("False") || cursor_.accept("false")) return {DType::Bool, 0};
    if (cursor_.accept("inf"))
      return {DType::F64, aasm::from_double(DType::F64, Limits::infinity())};
    if (cursor_.accept("nan")) return {DType::F64, aasm::quiet_nan(DType::F64)};
    if (!cursor_.at(TokenKind::Number)) cursor_.unexpected("a number or a list");
    const language::Token& token = cursor_.take();
    return language::read_number(token.text, cursor_.position(token.offset));
  }

  [[nodiscard]] DType common_type() const {
    const auto has = [&](DType type) {
      return std::ranges::count(numbers_, type, &Scalar::type) > 0;
    };
    if (numbers_.empty() || has(DType::F64)) return DType::F64;
    if (!has(DType::U64)) return has(DType::I64) ? DType::I64 : DType::Bool;
    const auto is_negative = [](Scalar x) { return aasm::to_double(x.type, x.bits) < 0; };
    if (std::ranges::any_of(numbers_, is_negative)) {
      cursor_.fail(0, "no integer type holds both negative numbers and those above 2^63 - 1");
    }
    return DType::U64;
  }

  language::Cursor cursor_;
  std::vector<Scalar> numbers_;
};

}  // namespace

DataLiteral read_data_literal(std::shared_ptr<const aasm::Source> source) {
  return DataReader(std::move(source)).run();
}

}  // namespace catenc::front
