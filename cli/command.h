// The `catenc` command as a function, for its own `main` and for the Python package's.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace catenc::cli {

// Takes the arguments after the command's name, and returns its exit status. It acts as the whole
// process: it writes to descriptors 1 and 2, and sets what Ctrl-C and a closed pipe do.
int run_command(const std::vector<std::string>& arguments);

// Does the work and returns 0, or reports what it throws and returns the exit status for that.
int exit_status_of(const std::string& command, const std::function<void()>& work);

}  // namespace catenc::cli
