#include "driver/pasted_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "driver/pasted_lines.h"
#include "driver/pasted_search.h"

namespace catenc::driver {
namespace {

using pasted::Findings;

// As docs/limits.md states. A longer text is read only as it stands.
constexpr std::size_t kMaxSearchedBytes = 8'000'000;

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

class PastedText {
 public:
  PastedText(std::shared_ptr<const aasm::Source> source, const ReadProgram& read)
      : source_(std::move(source)), read_(&read) {}

  void read_as_language() const try {
    (*read_)({source_, Syntax::Language});
  } catch (const Error& error) {
    if (source_->text.starts_with("ML\xEFR")) return (*read_)({source_, Syntax::StableHlo});
    const Findings module = search(Syntax::StableHlo);
    const Findings kernel = search(Syntax::Caten);
    if (module.start && kernel.start &&
        (kernel.start < module.start || kernel.start > module.end)) {
      throw error_at(*kernel.start,
                     fmt::format("this text holds both a module and a kernel; {}; {}",
                                 how_to_name(Syntax::StableHlo), how_to_name(Syntax::Caten)));
    }
    const bool is_kernel = !module.start && (kernel.start || kernel.has_fragment);
    const Syntax syntax = is_kernel ? Syntax::Caten : Syntax::StableHlo;
    const Findings& found = is_kernel ? kernel : module;
    if (found.start && !found.is_in_string) return read_as(syntax);
    if (found.start || found.has_fragment) throw with_advice(error, how_to_name(syntax));
    refuse_hlo(error);
    throw with_syntax_advice(source_->text, error);
  }

  void read_as(Syntax syntax) const {
    if (syntax == Syntax::Caten) {
      // Its reader passes over the lines of a log, and so would join two programs. After a brace
      // that the search could not place, though, two blocks may be of one kernel.
      const Findings found = search(syntax);
      if (found.is_parted || !found.loose || found.loose > found.second)
        refuse_second(found, syntax);
    }
    try {
      (*read_)({source_, syntax});
    } catch (const Error& error) {
      read_part(syntax, error);
    }
  }

 private:
  // `error` is the reader's, for the whole text.
  void read_part(Syntax syntax, const Error& error) const {
    Findings found = search(syntax);
    if (!found.start) {
      const Syntax other = syntax == Syntax::Caten ? Syntax::StableHlo : Syntax::Caten;
      if (search(other).start) return read_as(other);
      refuse_hlo(error);
      throw Error(error);
    }
    refuse_second(found, syntax);
    if (found.loose) {
      const int last = line_of(std::max(found.end, *found.loose));
      const bool reader_knows_better = error.line() > line_of(*found.start) && error.line() <= last;
      if (reader_knows_better) throw Error(error);
      throw error_at(*found.loose, fmt::format("this is outside the {}; remove it, or restore the "
                                               "brace that puts it inside",
                                               noun(syntax)));
    }
    const aasm::Source part{source_->name, std::move(found.program)};
    (*read_)({std::make_shared<const aasm::Source>(part), syntax});
  }

  void refuse_second(const Findings& found, Syntax syntax) const {
    if (!found.start || !found.second) return;
    throw error_at(*found.second, fmt::format("a second {} begins here, apart from the one on "
                                              "line {}; keep only the one to run",
                                              noun(syntax), line_of(*found.start)));
  }

  void refuse_hlo(const Error& error) const {
    if (source_->text.find("HloModule ") == std::string::npos) return;
    throw with_advice(error, "this is XLA's HLO, not StableHLO; in JAX, use lower(...).as_text()");
  }

  static std::string_view noun(Syntax syntax) {
    return syntax == Syntax::Caten ? "kernel" : "module";
  }

  [[nodiscard]] Findings search(Syntax syntax) const {
    if (source_->text.size() > kMaxSearchedBytes) return {};
    return pasted::search(pasted::without_colours(source_->text), syntax);
  }

  // The offset is one that `search` gave.
  [[nodiscard]] Error error_at(std::size_t offset, const std::string& message) const {
    const aasm::Source plain{source_->name, pasted::without_colours(source_->text)};
    return aasm::error_at({std::make_shared<const aasm::Source>(plain), offset}, message);
  }

  [[nodiscard]] int line_of(std::size_t offset) const { return error_at(offset, "").line(); }

  std::shared_ptr<const aasm::Source> source_;
  const ReadProgram* read_;
};

}  // namespace

void read_whole_or_part(const ProgramText& text, const ReadProgram& read) {
  const PastedText whole(text.source, read);
  return text.syntax == Syntax::Language ? whole.read_as_language() : whole.read_as(text.syntax);
}

Error with_syntax_advice(std::string_view text, const Error& error) {
  const bool has_module = text.find("func.func") != std::string_view::npos;
  return has_module ? with_advice(error, how_to_name(Syntax::StableHlo)) : error;
}

}  // namespace catenc::driver
