// A folder that lasts as long as the test program. The kernel cache is in it too, so that no test
// touches the user's.
#pragma once

#include <string>

namespace catenc::test {

// A new, empty folder.
std::string scratch_folder();

void write_file(const std::string& path, const std::string& bytes);

}  // namespace catenc::test
