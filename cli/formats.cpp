#include "cli/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/array/array_text.h"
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

void write_elements(TextBatch& out, const Array& array) {
  out << "[";
  const char* separator = "";
  runtime::each_element(array, [&](aasm::Bits bits) {
    out << std::exchange(separator, ",") << json_value(array.dtype(), bits);
  });
  out << "]";
}

// `errors` may be null, and `fields` come before the counter.
void write_line(const Results& results, const Results* errors, std::string_view fields,
                std::uint64_t counter, const Sink& sink) {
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
    write_elements(out << R"(],"data":)", array);
    if (errors != nullptr) write_elements(out << R"(,"error":)", (*errors)[k]);
    out << "}";
  }
  out << "]," << fields << R"("counter":)" << std::to_string(counter) << "}\n";
  out.flush();
}

// The error has two digits, and the mean ends at the same place.
std::string element_text(double mean, double error, std::string_view between) {
  if (std::isnan(mean)) return fmt::format("nan{}nan", between);  // whatever their signs
  if (!std::isfinite(error) || error == 0)
    return fmt::format("{}{}{}", mean, between, std::abs(error));
  const auto place = [](double x) { return static_cast<int>(std::floor(std::log10(std::abs(x)))); };
  const int last = place(error) - 1;
  if (last >= -9 && last <= 6)
    return fmt::format("{0:.{3}f}{1}{2:.{3}f}", mean, between, error, std::max(-last, 0));
  const int first = mean == 0 ? last : place(mean);
  const int digits = std::clamp(first - last, 1, 16);  // after the first
  if (last < 0 && first >= -4 && first <= 6)
    return fmt::format("{:.{}f}{}{:.1e}", mean, digits - first, between, error);
  return fmt::format("{:.{}e}{}{:.1e}", mean, digits, between, error);
}

}  // namespace

void write_json(const Results& results, std::uint64_t counter, const Sink& sink) {
  write_line(results, nullptr, "", counter, sink);
}

void write_json(const Program::Estimate& estimate, std::uint64_t counter, const Sink& sink) {
  write_line(estimate.mean, &estimate.error, fmt::format(R"("calls":{},)", estimate.calls), counter,
             sink);
}

std::string estimate_text(const Array& mean, const Array& error) {
  if (mean.shape().empty()) return element_text(mean.item<double>(), error.item<double>(), " ± ");
  const double* means = mean.data<const double>();
  const double* errors = error.data<const double>();
  return runtime::array_text(
      mean, [&](std::int64_t at) { return element_text(means[at], errors[at], "±"); });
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
