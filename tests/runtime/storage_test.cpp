// What is kept on disk: replaced files, the state file and the cache.
#include <filesystem>

#include "runtime/generator/state_file.h"
#include "runtime/jit/cache.h"
#include "runtime/system/files.h"
#include "support/matchers.h"
#include "support/paths.h"
#include "support/scratch.h"

namespace catenc::runtime {
namespace {

namespace fs = std::filesystem;
using test::has;

std::vector<std::string> files_under(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry.path());
  }
  return files;
}

// The checksum is XXH64 of the four lines before it, from the xxHash library.
const std::string kState =
    "catenc-generator 1\ncipher philox\nseed 18446744073709551615\ncounter 4294967301\n"
    "checksum 5905ac33e0114645\n";

TEST_CASE("a new file replaces the old one only when it is committed") {
  const std::string folder = test::scratch_folder();
  const std::string path = folder + "/data";
  test::write_file(path, "old");
  fs::permissions(path, fs::perms(0640));
  {
    NewFile abandoned(path);
    abandoned.write("half");
    abandoned.prepare();
  }
  CHECK(files_under(folder) == std::vector{path});
  CHECK(test::read_file(path) == "old");

  fs::create_symlink("data", folder + "/link");
  NewFile file(folder + "/link");
  file.write("new");
  file.commit();
  CHECK(test::read_file(path) == "new");
  CHECK(fs::is_symlink(folder + "/link"));
  CHECK(fs::status(path).permissions() == fs::perms(0640));
}

TEST_CASE("a generator is saved in the documented format and loaded back") {
  const std::string path = test::scratch_folder() + "/state";
  Generator generator(~std::uint64_t{0}, Cipher::Philox);
  generator.set_counter((std::uint64_t{1} << 32) + 5);
  generator.save(path);
  CHECK(test::read_file(path) == kState);
  CHECK(state_text(Generator::load(path)) == kState);
}

TEST_CASE("a state file still reads after an editor changed its line ends") {
  std::string edited = "\xEF\xBB\xBF";
  for (const char c : kState) edited += c == '\n' ? std::string(" \r\n") : std::string(1, c);
  CHECK(state_text(parse_state(edited, "s")) == kState);
}

TEST_CASE("every truncation and every flipped bit of a state file is refused") {
  for (std::size_t at = 0; at + 1 < kState.size(); ++at) {
    REQUIRE_THROWS_AS(parse_state(kState.substr(0, at), "s"), Error);
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = kState;
      flipped[at] = static_cast<char>(flipped[at] ^ 1 << bit);
      if (std::isspace(static_cast<unsigned char>(flipped[at])) != 0) continue;
      REQUIRE_THROWS_AS(parse_state(flipped, "s"), Error);
    }
  }
  CHECK_THROWS_WITH(parse_state("catenc-generator 2\nanything", "s"), has("upgrade catenc"));
}

TEST_CASE("the cache gives back what was stored, privately, under that key alone") {
  const Cache cache(test::scratch_folder() + "/a/b");
  CHECK_FALSE(cache.find("key"));
  cache.store("key", "code");
  CHECK(cache.find("key") == "code");
  CHECK_FALSE(cache.find("other key"));
  const std::string entry = files_under(cache.folder()).at(0);
  CHECK(fs::status(entry).permissions() == fs::perms(0600));
  CHECK(fs::status(cache.folder()).permissions() == fs::perms(0700));

  fs::permissions(entry, fs::perms(0666));
  CHECK_FALSE(cache.find("key"));
}

TEST_CASE("a damaged or misplaced cache entry is ignored, and then replaced") {
  const Cache cache(test::scratch_folder());
  const Cache other(test::scratch_folder());
  cache.store("key", "code");
  other.store("other key", "other code");
  const std::string entry = files_under(cache.folder()).at(0);
  const std::string whole = test::read_file(entry);
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() - 1), whole + "x",
                                     test::read_file(files_under(other.folder()).at(0))}) {
    test::write_file(entry, damaged);
    CHECK_FALSE(cache.find("key"));
    cache.store("key", "code");
    CHECK(cache.find("key") == "code");
  }
}

TEST_CASE("the cache stays within its limit, and clearing it spares other files") {
  const Cache cache(test::scratch_folder(), 200'000);
  for (int k = 0; k < 200; ++k) cache.store(std::to_string(k), std::string(4000, 'x'));
  CHECK(cache.usage().bytes <= 200'000);
  CHECK(cache.usage().entries > 30);
  CHECK(cache.find("199"));

  test::write_file(cache.folder() + "/0/notes", "mine");
  cache.clear();
  CHECK(files_under(cache.folder()) == std::vector{cache.folder() + "/0/notes"});
}

TEST_CASE("a cache that cannot be written stores nothing and does not fail") {
  const std::string file = test::scratch_folder() + "/file";
  test::write_file(file, "in the way");
  const Cache cache(file + "/cache");
  cache.store("key", "code");
  CHECK_FALSE(cache.find("key"));
}

}  // namespace
}  // namespace catenc::runtime
