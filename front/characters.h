// Which characters beyond ASCII a name may hold, and what to say of those that a text may not.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace catenc::front {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  // 0 if the text does not begin with valid UTF-8
};

Character first_character(std::string_view text);

bool is_letter(char32_t code);

// How many bytes of a text are its byte-order mark, which is optional.
inline std::size_t byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

// Names the character that `text` begins with, and says what to type in its place.
std::string describe_stray_character(std::string_view text);

}  // namespace catenc::front
