#include "runtime/generator/state_file.h"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <charconv>
#include <sstream>

#include "aasm/random/streams.h"
#include "runtime/system/files.h"

namespace catenc {
namespace runtime {
namespace {

constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kMaxBytes = 64000;
constexpr std::string_view kTitle = "catenc-generator";

std::string fields_text(const Generator& generator) {
  return fmt::format("{} {}\ncipher {}\nseed {}\ncounter {}\n", kTitle, kVersion,
                     aasm::info(generator.cipher()).name, generator.seed(), generator.counter());
}

// Without it, a changed digit would silently repeat draws.
std::string checksum(const std::string& text) {
  return fmt::format("{:016x}", XXH64(text.data(), text.size(), 0));
}

// Reads words, so line ends and spacing do not matter.
class Fields {
 public:
  Fields(std::string_view text, std::string name)
      : words_(std::string(text)), name_(std::move(name)) {}

  [[nodiscard]] Error damaged(const std::string& reason) const {
    return Error(fmt::format("the state file {} is damaged: {}", name_, reason));
  }
  std::string word() {
    std::string word;
    words_ >> word;
    return word;
  }
  std::string value_of(std::string_view key) {
    if (word() != key) throw damaged(fmt::format("its '{}' line is missing", key));
    return word();
  }
  [[nodiscard]] std::uint64_t number(const std::string& text, std::string_view what) const {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) {
      throw damaged(fmt::format("its {} is not a whole number below 2^64", what));
    }
    return value;
  }

 private:
  std::istringstream words_;
  std::string name_;
};

}  // namespace

std::string state_text(const Generator& generator) {
  const std::string fields = fields_text(Generator(generator));  // a copy is of one moment
  return fmt::format("{}checksum {}\n", fields, checksum(fields));
}

Generator parse_state(std::string_view text, const std::string& name) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Fields fields(text, name);
  if (fields.word() != kTitle) {
    throw Error(
        fmt::format("{} is not a state file: those are UTF-8 text that begins '{}'", name, kTitle));
  }
  const std::uint64_t version = fields.number(fields.word(), "version");
  if (version > kVersion) {
    throw Error(
        fmt::format("the state file {} is of version {}, and this catenc reads up to version {}; "
                    "upgrade catenc",
                    name, version, kVersion));
  }
  if (version == 0) throw fields.damaged("there is no version 0");
  const std::optional<Cipher> cipher = aasm::cipher_named(fields.value_of("cipher"));
  if (!cipher) {
    std::string known;
    for (const aasm::CipherInfo& row : aasm::ciphers())
      known.append(known.empty() ? "" : " or ").append(row.name);
    throw fields.damaged("its cipher is not " + known);
  }
  Generator generator(fields.number(fields.value_of("seed"), "seed"), *cipher);
  generator.set_counter(fields.number(fields.value_of("counter"), "counter"));
  if (fields.value_of("checksum") != checksum(fields_text(generator))) {
    throw fields.damaged("its checksum does not match its other lines");
  }
  if (!fields.word().empty()) throw fields.damaged("there is text after its checksum");
  return generator;
}

void write_state(const Generator& generator, const std::string& path) {
  NewFile file(path);
  file.write(state_text(generator));
  file.commit();
}

}  // namespace runtime

Generator Generator::load(const std::string& path) {
  return runtime::parse_state(runtime::read_file(path, runtime::kMaxBytes), path);
}

void Generator::save(const std::string& path) const {
  const runtime::FileLock lock(path);
  runtime::write_state(*this, path);
}

}  // namespace catenc
