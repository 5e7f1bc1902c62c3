#include "support/paths.h"

#include <fstream>
#include <iterator>
#include <stdexcept>

namespace catenc::test {

std::string source_path(const std::string& relative) { return CATENC_SOURCE_DIR "/" + relative; }
std::string build_path(const std::string& relative) { return CATENC_BINARY_DIR "/" + relative; }

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace catenc::test
