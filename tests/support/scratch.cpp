#include "support/scratch.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace catenc::test {
namespace {

std::string new_folder(const std::filesystem::path& parent) {
  std::string path = parent / "catenc-test-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot make " + path);
  return path;
}

const struct Root {
  std::string path = new_folder(std::filesystem::temp_directory_path());

  Root() {
    setenv("CATENC_CACHE_DIR", (path + "/cache").c_str(), 1);
    unsetenv("CATENC_CACHE");
  }
  ~Root() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
} root;

}  // namespace

std::string scratch_folder() { return new_folder(root.path); }

void write_file(const std::string& path, const std::string& bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

}  // namespace catenc::test
