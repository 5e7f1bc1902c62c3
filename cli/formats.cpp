#include "cli/formats.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "runtime/array/strided.h"

namespace catenc::cli {
namespace {

// Passes text on in large pieces.
class TextBatch {
 public:
  explicit TextBatch(const Sink& sink) : sink_(sink) {}

  TextBatch& operator<<(std::string_view text) {
    text_ += text;
    if (text_.size() >= 1 << 16) flush();
    return *this;
  }
  void flush() {
    sink_(text_);
    text_.clear();
  }

 private:
  const Sink& sink_;
  std::string text_;
};

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted +=
        static_cast<unsigned char>(c) < 0x20 ? fmt::format("\\u{:04x}", int{c}) : std::string(1, c);
  }
  return quoted + '"';
}

// A whole float keeps its point, or a reader would take it for an integer and lose the sign of 0.
std::string with_point(std::string number) {
  if (number.find_first_not_of("-0123456789") == std::string::npos) number += ".0";
  return number;
}

std::string json_value(DType type, aasm::Bits bits) {
  if (type == DType::Bool) return bits != 0 ? "true" : "false";
  if (!aasm::is_float(type)) return aasm::to_text(type, bits);
  const double value = aasm::to_double(type, bits);
  return std::isfinite(value) ? with_point(fmt::format("{}", value))
                              : json_string(aasm::to_text(type, bits));
}

std::string csv_value(DType type, aasm::Bits bits) {
  if (type == DType::Bool) return std::to_string(bits);
  return aasm::is_float(type) ? with_point(aasm::to_text(type, bits)) : aasm::to_text(type, bits);
}

}  // namespace

void write_json(const Results& results, std::uint64_t counter, const Sink& sink) {
  TextBatch out(sink);
  out << R"({"outputs":[)";
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Array array = results[k];
    out << (k == 0 ? "" : ",") << R"({"name":)" << json_string(results.names()[k]);
    out << R"(,"dtype":")" << aasm::name(array.dtype()) << R"(","shape":[)";
    const char* separator = "";
    for (const std::int64_t extent : array.shape()) {
      out << std::exchange(separator, ",") << std::to_string(extent);
    }
    out << R"(],"data":[)";
    separator = "";
    runtime::each_element(array, [&](aasm::Bits bits) {
      out << std::exchange(separator, ",") << json_value(array.dtype(), bits);
    });
    out << "]}";
  }
  out << R"(],"counter":)" << std::to_string(counter) << "}\n";
  out.flush();
}

void write_csv(const Array& array, const Sink& sink) {
  TextBatch out(sink);
  const std::int64_t columns = array.shape().size() < 2 ? 1 : array.shape().back();
  std::int64_t written = 0;
  runtime::each_element(array, [&](aasm::Bits bits) {
    out << csv_value(array.dtype(), bits) << (++written % columns == 0 ? "\n" : ",");
  });
  out.flush();
}

}  // namespace catenc::cli
