#include "front/caten/log.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "front/caten/syntax.h"
#include "front/caten/tokens.h"

namespace catenc::front::caten {
namespace {

// All of these are in lower case.
constexpr std::string_view kLowering = "lowering to blueprint";
constexpr std::string_view kOptimised = "optimized kernel";
constexpr std::array<std::string_view, 4> kSignsOfLog{"====>", "(gmt", "(sec)",
                                                      "optimized kernel:"};
constexpr std::array<std::string_view, 4> kOptimiserHeadings{
    "> lowering to polyhedral", "> auto scheduler", "> running optimizer", kOptimised};

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool mentions_any(std::string_view text, const auto& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return mentions(text, part); });
}

// In lower case, without colours, a comment, or blanks at its ends.
std::string plain_line(std::string_view line) {
  std::string plain;
  for (std::size_t k = 0; k < line.size() && !line.substr(k).starts_with("//");) {
    const std::size_t colour = colour_code_length(line.substr(k));
    if (colour == 0) plain += line[k];
    k += std::max<std::size_t>(colour, 1);
  }
  plain.erase(plain.find_last_not_of(" \t") + 1);
  return lower_case(plain.erase(0, plain.find_first_not_of(" \t")));
}

// Lisp prints tensors and graphs in braces too, as {Tensor[float32] :shape (3) ...
bool opens_block(std::string_view line) {
  return line.starts_with('{') && (mentions(line, ";") || !mentions(line, " :"));
}

bool looks_like_code(std::string_view line) { return mentions(line, ";") || line == "}"; }

}  // namespace

Log::Log(std::shared_ptr<const aasm::Source> source) : source_(std::move(source)) {
  const std::string text = lower_case(source_->text);
  is_log_ = mentions_any(text, kSignsOfLog);
  has_headings_ = mentions(text, kLowering);
  takes_optimised_ = !has_headings_ && text.find(kOptimised) < text.find(';');
}

std::optional<std::size_t> Log::next_kernel(std::size_t from) {
  const std::string_view text = source_->text;
  while (from < text.size()) {
    // Of a long line, the start tells enough. It may hold thousands of kernels.
    constexpr std::size_t kTelling = 400;
    from = std::min(text.find_first_not_of(" \t", from), text.size());
    const std::string_view start = text.substr(from, kTelling);
    if (starts_kernel(plain_line(start.substr(0, start.find_first_of("\r\n"))), from)) {
      beside_kernel_ = true;
      return from;
    }
    from = std::min(text.find_first_of("\r\n", from), text.size()) + 1;
  }
  return std::nullopt;
}

void Log::remark_on(const std::string& line, std::size_t offset) {
  const auto remark = [&](const std::string& text) {
    remarks.push_back(aasm::remark_at({source_, offset}, text));
  };
  if (mentions(line, "(skipped) redirect") && ++skipped_ == 1) {
    remark(
        "Caten did not print this kernel, since it repeats another, so it is not run and its "
        "results are parameters; with NO_SCHEDULE_CACHE=1 Caten prints them all");
  }
  if (mentions(line, "compilation start") && ++compilations_ == 2) {
    remark(
        "a second compilation begins here. Caten numbers its arrays afresh, but here equal names "
        "are one array; keep only the compilation to run");
  }
}

bool Log::starts_kernel(const std::string& line, std::size_t offset) {
  if (line.empty()) return false;
  if (!optimising_ && opens_block(line)) return true;
  remark_on(line, offset);
  if (mentions_any(line, kOptimiserHeadings)) {
    optimising_ = !(takes_optimised_ && mentions(line, kOptimised));
    beside_kernel_ = true;
    return false;
  }
  if (line.starts_with("* (") || mentions(line, kLowering)) optimising_ = false;
  if (optimising_) return false;
  if (line.starts_with('*') || line.starts_with("==")) {
    beside_kernel_ = line.starts_with("==");
    return false;
  }
  const bool is_loop = line.starts_with('@') && mentions(line, " for (");
  return !is_log_ || is_loop || (std::exchange(beside_kernel_, false) && looks_like_code(line));
}

}  // namespace catenc::front::caten
