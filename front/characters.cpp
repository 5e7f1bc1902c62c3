#include "front/characters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace catenc::front {
namespace {

struct Codes {
  char32_t first;
  char32_t last;

  [[nodiscard]] bool holds(char32_t code) const { return code >= first && code <= last; }
};

// Latin, the micro sign, Greek, Cyrillic, kana, CJK ideographs and Hangul.
constexpr auto kLetters = std::to_array<Codes>({{'A', 'Z'},
                                                {'_', '_'},
                                                {'a', 'z'},
                                                {0xB5, 0xB5},
                                                {0xC0, 0xD6},
                                                {0xD8, 0xF6},
                                                {0xF8, 0x24F},
                                                {0x391, 0x3F5},
                                                {0x400, 0x481},
                                                {0x3041, 0x30FF},
                                                {0x4E00, 0x9FFF},
                                                {0xAC00, 0xD7A3}});

struct LookAlike {
  Codes codes;
  std::string_view name;
  std::string_view advice;
};

// What word processors, PDF files and web pages put into pasted code.
constexpr auto kLookAlikes = std::to_array<LookAlike>({
    {{0x2212, 0x2212}, "a Unicode minus sign", "type the ASCII '-'"},
    {{0x2010, 0x2015}, "a Unicode dash", "type the ASCII '-'"},
    {{0x2018, 0x201F}, "a curly quote", "type the straight quote \""},
    {{0xA0, 0xA0}, "a no-break space", "type an ordinary space"},
    {{0x202F, 0x202F}, "a no-break space", "type an ordinary space"},
    {{0x2000, 0x200A}, "a Unicode space", "type an ordinary space"},
    {{0x3000, 0x3000}, "a full-width space", "type an ordinary space"},
    {{0x200B, 0x200F}, "an invisible character", "delete it"},
    {{0x2060, 0x2060}, "an invisible character", "delete it"},
    {{0xAD, 0xAD}, "a soft hyphen", "delete it"},
    {{0xFEFF, 0xFEFF}, "a byte-order mark inside the text", "delete it"},
    {{0x1B, 0x1B}, "a terminal's colour code", "copy the text without colours"},
    {{0xD7, 0xD7}, "a multiplication sign", "type '*'"},
    {{0xB7, 0xB7}, "a middle dot", "type '*'"},
    {{0x2217, 0x2217}, "a Unicode asterisk", "type '*'"},
    {{0xF7, 0xF7}, "a division sign", "type '/'"},
    {{0xB2, 0xB3}, "a superscript", "write a power as x**2"},
    {{0x2264, 0x2264}, "a less-than-or-equal sign", "type '<='"},
    {{0x2265, 0x2265}, "a greater-than-or-equal sign", "type '>='"},
    {{0x2260, 0x2260}, "a not-equal sign", "type '!='"},
    {{0x2026, 0x2026}, "an ellipsis character", "type three dots"},
    {{0xFF01, 0xFF5E}, "a full-width character", "type its ASCII form"},
});

}  // namespace

Character first_character(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return {lead, 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    code = code << 6 | static_cast<char32_t>(byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeast[bytes] || code > 0x10FFFF || Codes{0xD800, 0xDFFF}.holds(code)) return {};
  return {code, bytes};
}

bool is_letter(char32_t code) {
  return std::ranges::any_of(kLetters, [&](Codes letters) { return letters.holds(code); });
}

std::string describe_stray_character(std::string_view text) {
  const auto [code, bytes] = first_character(text);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return "this file is in UTF-16; save it as UTF-8";
  }
  if (bytes == 0) {
    return fmt::format("byte 0x{:02X} is not UTF-8; save the file as UTF-8",
                       static_cast<unsigned char>(text[0]));
  }
  if (code == 0) return "a NUL byte: this file is binary or UTF-16; save it as UTF-8 text";
  const auto number = static_cast<unsigned>(code);
  for (const LookAlike& known : kLookAlikes) {
    if (known.codes.holds(code)) {
      return fmt::format("this is {} (U+{:04X}); {}", known.name, number, known.advice);
    }
  }
  if (code < ' ' || Codes{0x7F, 0x9F}.holds(code)) {
    return fmt::format("unexpected control character U+{:04X}; delete it", number);
  }
  return fmt::format("unexpected character '{}' (U+{:04X})", text.substr(0, bytes), number);
}

}  // namespace catenc::front
