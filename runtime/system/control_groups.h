// Finds the Linux control groups (cgroups) that limit this process, in version 1 or 2.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace catenc::runtime {

struct ControlGroup {
  std::string folder;  // with its final slash
  int version;
};

class ControlGroups {
 public:
  // Reads where the hierarchies are mounted. `root` is put before every path.
  explicit ControlGroups(std::string root);

  // For "memory" or "cpu": the process's own group, then its ancestors as far up as a mount shows
  // them. A process may be moved, so this is read anew each time.
  [[nodiscard]] std::vector<ControlGroup> of(std::string_view controller) const;

 private:
  struct Mount {
    std::string top;  // the group that it shows, which in a container is often not the root
    std::string folder;
    std::string controllers;  // separated by commas; none in version 2
  };

  std::string root_;
  std::vector<Mount> mounts_;
};

}  // namespace catenc::runtime
