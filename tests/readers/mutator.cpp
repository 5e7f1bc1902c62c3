// Half of libFuzzer's changes to a program's text replace a whole word or number, in one place or
// in all. Changed bytes seldom get past a parser, and a size that changes in one type alone never
// gets past the type checks.
#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t limit);

namespace {

constexpr std::array kNumbers{"0",
                              "1",
                              "2",
                              "3",
                              "4",
                              "5",
                              "8",
                              "16",
                              "32",
                              "33",
                              "64",
                              "255",
                              "-1",
                              "-2",
                              "2147483648",
                              "4294967296",
                              "281474976710656",
                              "9223372036854775807",
                              "18446744073709551615"};

enum class Kind : std::uint8_t { Number, Word, Other };

// "2x3xf32" is a number, a word, a number and a word, so that each size can change.
std::vector<std::pair<Kind, std::string>> cut(const std::string& text) {
  std::vector<std::pair<Kind, std::string>> pieces{{Kind::Other, ""}};
  for (const unsigned char c : text) {
    const Kind last = pieces.back().first;
    const bool is_times = c == 'x' && last == Kind::Number;
    const Kind kind = std::isdigit(c) != 0 && last != Kind::Word        ? Kind::Number
                      : (std::isalnum(c) != 0 || c == '_') && !is_times ? Kind::Word
                                                                        : Kind::Other;
    if (kind != last) pieces.emplace_back(kind, "");
    pieces.back().second += static_cast<char>(c);
  }
  return pieces;
}

// From the file that CATENC_FUZZ_WORDS names. There is none for a format that is not a program.
const std::vector<std::string> vocabulary = [] {
  const char* path = std::getenv("CATENC_FUZZ_WORDS");
  std::ifstream file(path == nullptr ? "" : path);
  return std::vector<std::string>(std::istream_iterator<std::string>(file), {});
}();

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t limit, unsigned seed) {
  std::minstd_rand random(seed);
  random.discard(2);
  if (vocabulary.empty() || random() % 2 == 0) return LLVMFuzzerMutate(data, size, limit);
  const auto pieces = cut({data, data + size});
  const auto any = [&](const auto& items) -> const auto& { return items[random() % items.size()]; };
  const auto token = [&] {
    const auto* piece = &any(pieces);
    for (int tries = 0; tries < 4 && piece->first == Kind::Other; ++tries) piece = &any(pieces);
    return piece;
  };
  const auto* old = token();
  const std::string replacement = random() % 4 == 0            ? token()->second
                                  : old->first == Kind::Number ? any(kNumbers)
                                                               : any(vocabulary);
  const bool everywhere = random() % 2 == 0;
  std::string text;
  for (const auto& piece : pieces) {
    text += (everywhere ? piece == *old : &piece == old) ? replacement : piece.second;
  }
  text.resize(std::min(text.size(), limit));
  std::ranges::copy(text, data);
  return text.size();
}
