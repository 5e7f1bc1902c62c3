// Where the tests find the project's files.
#pragma once

#include <string>

namespace catenc::test {

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);
std::string read_file(const std::string& path);

}  // namespace catenc::test
