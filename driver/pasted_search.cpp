#include "driver/pasted_search.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "aasm/graph/cancellation.h"
#include "driver/pasted_lines.h"
#include "front/characters.h"

namespace catenc::driver::pasted {
namespace {

using Kind = Opening::Kind;

// How the lines begin that may stand between the functions or the kernels of a plain text.
constexpr std::array<std::string_view, 5> kPassedByReaders{"//", "#loc", "loc(", "*", "=="};

// Follows brackets from line to line, to the end of what stands at a program's top level.
class Brackets {
 public:
  explicit Brackets(std::string_view opening) : is_generic_(opening.starts_with('"')) {}

  // How much of the line is taken, if the end is in it.
  std::optional<std::size_t> end_in(std::string_view line) {
    bool in_string = false;
    for (std::size_t k = 0; k < line.size(); ++k) {
      const std::string_view rest = line.substr(k);
      if (in_string && line[k] == '\\') {
        ++k;
      } else if (line[k] == '"' || in_string) {
        in_string ^= line[k] == '"';
      } else if (rest.starts_with("//")) {
        break;
      } else if (depth_ == 0 && is_generic_ && rest.starts_with("-> ()")) {
        return k + 5;
      } else if (line[k] == '(' || line[k] == '{') {
        if (depth_++ == 0) in_attributes_ = trimmed(line.substr(0, k)).ends_with(" attributes");
      } else if (line[k] == ')' || line[k] == '}') {
        if (--depth_ == 0 && line[k] == '}' && !is_generic_ && !in_attributes_) return k + 1;
      }
    }
    return std::nullopt;
  }

 private:
  bool is_generic_;  // "builtin.module"() ({ ... }) : () -> ()
  bool in_attributes_ = false;
  std::ptrdiff_t depth_ = 0;
};

class Search {
 public:
  Search(std::string text, Syntax syntax) : text_(std::move(text)), syntax_(syntax) {}

  Findings run() && {
    for (at_ = front::byte_order_mark(text_); at_ < text_.size() && !is_cut_; next_line()) {
      end_ = line_end(at_);
      while (const std::optional<Opening> opening = opening_here()) take(*opening);
      if (!is_cut_) pass_line();
    }
    end_section();
    return std::move(found_);
  }

 private:
  // What lies between the last part of the program and the present place.
  struct Gap {
    bool has_text = false;
    bool has_heading = false;   // of Caten's log
    bool has_boundary = false;  // a fence or a prompt
  };

  [[nodiscard]] std::string_view span(std::size_t begin, std::size_t end) const {
    return std::string_view(text_).substr(begin, end - begin);
  }
  [[nodiscard]] std::string_view line() const { return span(at_, end_); }
  [[nodiscard]] std::size_t line_end(std::size_t begin) const {
    while (begin < text_.size() && text_[begin] != '\n' && text_[begin] != '\r') ++begin;
    return begin;
  }

  void next_line() {
    aasm::stop_if_cancelled();
    at_ = std::min(text_.find_first_not_of("\r\n", end_), text_.size());
  }

  [[nodiscard]] std::string_view next_code() const {
    for (std::size_t begin = end_ + 1; begin < text_.size(); begin = line_end(begin) + 1) {
      const std::string_view next = span(begin, line_end(begin));
      if (!trimmed(next).empty() && !trimmed(next).starts_with("//")) return next;
    }
    return {};
  }

  [[nodiscard]] std::optional<Opening> opening_here() const {
    if (is_cut_) return std::nullopt;
    if (syntax_ == Syntax::Caten) return caten_opening(line(), [this] { return next_code(); });
    const std::optional<Opening> opening = stablehlo_opening(line());
    return opening && (found_.start || opening->kind != Kind::Resources) ? opening : std::nullopt;
  }

  // Keeps the next bytes, and a blank for each character that was passed over before them.
  void keep(std::size_t length) {
    for (const char c : span(found_.end, at_)) {
      if (c == '\n' || c == '\r' || c == '\t') {
        found_.program += c;
      } else if ((c & 0xC0) != 0x80) {
        found_.program += ' ';
      }
    }
    found_.program += span(at_, at_ + length);
    found_.end = at_ += length;
  }

  void take(const Opening& opening) {
    const std::string_view before = line().substr(0, opening.column);
    pass(before);
    at_ += before.size();
    join(opening.kind);
    if (const std::optional<char> quote = open_quote(before)) unescape(text_, at_, end_, *quote);
    Brackets brackets(line());
    std::optional<std::size_t> length = brackets.end_in(line());
    if (!length) margin_ = Margin(before, next_code());
    while (!length) {
      keep(line().size());
      next_line();
      end_ = line_end(at_);
      const std::optional<std::size_t> width = margin_.width_in(line());
      is_cut_ = at_ == text_.size() || !width || is_fence(line());
      if (is_cut_) return;
      at_ += *width;
      length = brackets.end_in(line());
    }
    keep(*length);
  }

  // Notes a part that is not of one program with those before it.
  void join(Kind kind) {
    const bool is_in_log = (gap_.has_heading || is_optimising_) && !gap_.has_boundary;
    const bool follows_on = !gap_.has_text || is_in_log;
    const bool belongs =
        kind == Kind::Resources || (kind != Kind::Module && kind == last_kind_ && follows_on);
    if (!found_.start) {
      found_.start = at_;
      found_.is_in_string = in_triple_quotes_ && !gap_.has_boundary;
    } else if (!belongs && !found_.second) {
      found_.second = at_;
    }
    found_.is_parted |= found_.second && gap_.has_boundary;
    last_kind_ = kind;
    section_has_program_ = true;
    gap_ = {};
  }

  // The rest of a line that is outside the program.
  void pass_line() {
    at_ += margin_.width_in(line()).value_or(0);
    const std::string_view text = trimmed(line());
    if (is_fence(text)) end_section();
    const bool is_caten = syntax_ == Syntax::Caten;
    const bool is_code = is_caten ? is_caten_statement(text) : is_stablehlo_operation(text);
    found_.has_fragment |= is_code && (!is_caten || text.find("(int ") != std::string_view::npos);
    // A lost or added brace leaves some of a program outside. A module's reader would miss that
    // part, but a kernel could run without it.
    const bool is_loose = (found_.start && !gap_.has_text && text.starts_with('}')) ||
                          (is_caten && (is_code || may_open_kernel(text)));
    if (is_loose && !loose_) loose_ = at_ + line().find_first_not_of(" \t");
    const LogLine logged = is_caten ? caten_log_line(text) : LogLine::None;
    if (logged == LogLine::None) return pass(text);
    if (logged != LogLine::Notice) {
      gap_.has_heading = true;
      is_optimising_ = logged == LogLine::Optimising;
    }
    keep(line().size());  // it may say that a kernel is missing, or is printed twice
  }

  void pass(std::string_view text) {
    text = trimmed(text);
    const auto begins = [&](std::string_view part) { return text.starts_with(part); };
    const bool is_margin = text.size() == margin_.width_in(text);
    gap_.has_text |= !is_margin && std::ranges::none_of(kPassedByReaders, begins);
    gap_.has_boundary |= is_fence(text) || is_prompt(text);
    for (const std::string_view quotes : {"\"\"\"", "'''"}) {
      for (std::size_t k = text.find(quotes); k < text.size(); k = text.find(quotes, k + 3)) {
        in_triple_quotes_ = !in_triple_quotes_;
      }
    }
  }

  // Fences part a text into sections. One without the program may quote it freely.
  void end_section() {
    if (section_has_program_ && !found_.loose) found_.loose = loose_;
    section_has_program_ = false;
    loose_.reset();
  }

  std::string text_;  // a string literal in it is unescaped in place
  Syntax syntax_;
  Findings found_;
  std::size_t at_ = 0;
  std::size_t end_ = 0;  // of the line
  Kind last_kind_ = Kind::Module;
  Margin margin_{"", ""};
  Gap gap_;
  std::optional<std::size_t> loose_;
  bool section_has_program_ = false;
  bool is_cut_ = false;
  bool is_optimising_ = false;  // Caten then prints code of other kinds
  bool in_triple_quotes_ = false;
};

}  // namespace

Findings search(std::string text, Syntax syntax) { return Search(std::move(text), syntax).run(); }

}  // namespace catenc::driver::pasted
