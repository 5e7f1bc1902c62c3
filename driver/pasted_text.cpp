#include "driver/pasted_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "aasm/graph/cancellation.h"
#include "driver/pasted_lines.h"
#include "front/characters.h"
#include "front/limits.h"

namespace catenc::driver {
namespace pasted {
namespace {

using Kind = Opening::Kind;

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

// One pass over a text, for the program of one syntax.
class Search {
 public:
  Search(std::shared_ptr<const aasm::Source> source, Syntax syntax)
      : source_(std::move(source)), syntax_(syntax), text_(source_->text) {
    for (at_ = front::byte_order_mark(text_); at_ < text_.size() && !is_cut_; next_line()) {
      end_ = line_end(at_);
      while (const std::optional<Opening> opening = opening_here()) take(*opening);
      if (!is_cut_) pass_line();
    }
    end_section();
  }

  [[nodiscard]] std::optional<std::size_t> start() const { return start_; }
  [[nodiscard]] bool saw_code() const { return saw_code_; }

  // Whether the program is in triple quotes, in a text that shows no sign of having been pasted.
  [[nodiscard]] bool is_in_string() const { return is_in_string_; }

  ProgramText program() && {
    return {std::make_shared<aasm::Source>(aasm::Source{source_->name, std::move(kept_)}), syntax_};
  }

 private:
  // What lies between the last part of the program and the present place.
  struct Gap {
    bool has_text = false;
    bool has_header = false;    // of Caten's log
    bool has_boundary = false;  // a fence or a prompt
  };

  [[nodiscard]] std::string_view span(std::size_t begin, std::size_t end) const {
    return std::string_view(text_).substr(begin, end - begin);
  }
  [[nodiscard]] std::string_view line() const { return span(at_, end_); }
  [[nodiscard]] std::size_t line_end(std::size_t begin) const {
    return std::min(text_.find_first_of("\r\n", begin), text_.size());
  }
  [[nodiscard]] std::string_view noun() const {
    return syntax_ == Syntax::Caten ? "kernel" : "module";
  }

  void next_line() {
    aasm::stop_if_cancelled();
    at_ = std::min(end_ + (text_.compare(end_, 2, "\r\n") == 0 ? 2 : 1), text_.size());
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
    if (syntax_ == Syntax::Caten) {
      const bool may_open = line().find('{') != std::string_view::npos;
      return may_open ? caten_opening(line(), next_code()) : std::nullopt;
    }
    const std::optional<Opening> opening = stablehlo_opening(line());
    return opening && (start_ || opening->kind != Kind::Resources) ? opening : std::nullopt;
  }

  // Keeps the next bytes, and a blank for each character that was passed over before them.
  void keep(std::size_t length) {
    for (const char c : span(copied_, at_)) {
      if (c == '\n' || c == '\r' || c == '\t') {
        kept_ += c;
      } else if ((c & 0xC0) != 0x80) {
        kept_ += ' ';
      }
    }
    kept_ += span(at_, at_ + length);
    copied_ = at_ += length;
  }

  void take(const Opening& opening) {
    const std::string_view before = line().substr(0, opening.column);
    pass(before);
    at_ += before.size();
    join(opening.kind);
    if (before.ends_with('\'') || before.ends_with('"')) unescape(text_, at_, end_);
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

  // Refuses a part that is not of one program with those before it.
  void join(Kind kind) {
    const bool follows_on = !gap_.has_text || (gap_.has_header && !gap_.has_boundary);
    const bool belongs =
        kind == Kind::Resources || (kind != Kind::Module && kind == last_kind_ && follows_on);
    if (!start_) {
      start_ = at_;
      is_in_string_ = in_triple_quotes_ && !gap_.has_boundary;
    } else if (!belongs) {
      const int first = aasm::error_at({source_, *start_}, "").line();
      fail(at_, fmt::format("a second {} begins here, apart from the one on line {}; keep only "
                            "the one to run",
                            noun(), first));
    }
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
    saw_code_ |= is_code && (!is_caten || text.find("(int ") != std::string_view::npos);
    // A lost or added brace leaves some of a program outside. Only a module would miss that part.
    const bool is_loose = (start_ && !gap_.has_text && text.starts_with('}')) ||
                          (is_caten && (is_code || text == "{" || text.starts_with("{ ")));
    if (is_loose && !loose_) loose_ = at_ + line().find_first_not_of(" \t");
    pass(text);
    if (is_caten && is_caten_header(text)) {
      gap_.has_header = true;
      keep(line().size());  // it may say that a kernel is missing
    }
  }

  void pass(std::string_view text) {
    text = trimmed(text);
    const bool is_attribute = text.starts_with("#loc") || text.starts_with("loc(");
    const bool is_margin = text.size() == margin_.width_in(text);
    gap_.has_text |= !is_margin && !text.starts_with("//") && !is_attribute;
    gap_.has_boundary |= is_fence(text) || is_prompt(text);
    for (const std::string_view quotes : {"\"\"\"", "'''"}) {
      for (std::size_t k = text.find(quotes); k < text.size(); k = text.find(quotes, k + 3)) {
        in_triple_quotes_ = !in_triple_quotes_;
      }
    }
  }

  // Fences part a text into sections. One without the program may quote it freely.
  void end_section() {
    if (section_has_program_ && loose_) {
      fail(*loose_, fmt::format("this is outside the {0}; remove it, or restore the brace that "
                                "puts it inside",
                                noun()));
    }
    section_has_program_ = false;
    loose_.reset();
  }

  [[noreturn]] void fail(std::size_t offset, const std::string& message) const {
    throw aasm::error_at({source_, offset}, message);
  }

  std::shared_ptr<const aasm::Source> source_;
  Syntax syntax_;
  std::string text_;  // the source's, until a string literal in it is unescaped
  std::size_t at_ = 0;
  std::size_t end_ = 0;  // of the line

  std::string kept_;
  std::size_t copied_ = 0;  // how much of the text that stands for
  std::optional<std::size_t> start_;
  Kind last_kind_ = Kind::Module;
  Margin margin_{"", ""};
  Gap gap_;
  std::optional<std::size_t> loose_;
  bool section_has_program_ = false;
  bool is_cut_ = false;
  bool saw_code_ = false;
  bool in_triple_quotes_ = false;
  bool is_in_string_ = false;
};

Error with_advice(const Error& error, std::string_view advice) {
  std::string message = error.what();
  message.insert(std::min(message.find('\n'), message.size()), fmt::format("; {}", advice));
  return Error(message, error.line(), error.column());
}

std::string_view how_to_name(Syntax syntax) {
  return syntax == Syntax::Caten
             ? "to read this text as a Caten kernel, end its file's name in .blueprint, or pass "
               "syntax=\"caten\" (Syntax::Caten in C++)"
             : "to read this text as StableHLO, end its file's name in .mlir, or pass "
               "syntax=\"stablehlo\" (Syntax::StableHlo in C++)";
}

}  // namespace
}  // namespace pasted

ProgramText find_pasted_program(const ProgramText& whole, const Error& error) {
  using pasted::how_to_name;
  using pasted::with_advice;
  const std::string_view text = whole.source->text;
  if (text.size() > front::kMaxStableHloBytes) throw Error(error);
  if (text.starts_with("ML\xEFR")) return {whole.source, Syntax::StableHlo};  // bytecode
  const auto plain = std::make_shared<const aasm::Source>(
      aasm::Source{whole.source->name, pasted::without_colours(text)});

  const bool is_named = whole.syntax != Syntax::Language;
  const Syntax likelier = is_named ? whole.syntax : Syntax::StableHlo;
  const Syntax other = likelier == Syntax::Caten ? Syntax::StableHlo : Syntax::Caten;
  pasted::Search first(plain, likelier);
  if (first.start() && is_named) return std::move(first).program();
  pasted::Search second(plain, other);
  if (first.start() && second.start()) {
    throw aasm::error_at({plain, second.start().value_or(0)},
                         fmt::format("this text holds both a module and a kernel; {}; {}",
                                     how_to_name(likelier), how_to_name(other)));
  }
  const bool is_other = !first.start() && (second.start() || second.saw_code());
  pasted::Search& found = is_other ? second : first;
  if (found.start() && (is_named || !found.is_in_string())) return std::move(found).program();
  if (!is_named && (found.start() || found.saw_code())) {
    throw with_advice(error, how_to_name(is_other ? other : likelier));
  }
  if (text.find("HloModule ") != std::string_view::npos) {
    throw with_advice(error, "this is XLA's HLO, not StableHLO; in JAX, use lower(...).as_text()");
  }
  throw Error(error);
}

}  // namespace catenc::driver
