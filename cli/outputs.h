// Keeps a command from replacing a file that it was not asked to. Each check comes before anything
// is written, and throws a UsageError.
#pragma once

#include <string>
#include <vector>

#include "cli/request.h"

namespace catenc::cli {

// Refuses outputs, or a state file and its lock, that are each other, the program or an argument's
// file, under any spelling or symbolic link. Only a run's .npy result may update an argument.
void check_outputs(const Request& request, const std::vector<std::string>& outputs);

// Refuses to replace a C header that catenc did not write.
void check_header(const std::string& path);

}  // namespace catenc::cli
