#include "runtime/system/control_groups.h"

#include <charconv>
#include <fstream>
#include <optional>
#include <sstream>

namespace catenc::runtime {
namespace {

bool lists(const std::string& controllers, std::string_view controller) {
  return ("," + controllers + ",").find("," + std::string(controller) + ",") != std::string::npos;
}

std::string with_final_slash(const std::string& path) {
  return path.ends_with('/') ? path : path + '/';
}

// mountinfo writes a space as \040, and likewise a tab, a newline and a backslash.
std::string unescaped(std::string path) {
  for (auto at = path.find('\\'); at != std::string::npos && at + 3 < path.size();
       at = path.find('\\', at + 1)) {
    int code = 0;
    std::from_chars(&path[at + 1], &path[at + 4], code, 8);
    path.replace(at, 4, 1, static_cast<char>(code));
  }
  return path;
}

struct Membership {
  std::string group;
  int version;
};

// The lines are "4:cpu,cpuacct:/a/b" in version 1. Version 2, "0::/a/b", has the controllers that
// none of those has.
std::optional<Membership> membership(const std::string& root, std::string_view controller) {
  std::ifstream file(root + "/proc/self/cgroup");
  std::optional<Membership> unified;
  for (std::string number, controllers, group; std::getline(file, number, ':') &&
                                               std::getline(file, controllers, ':') &&
                                               std::getline(file, group);) {
    if (lists(controllers, controller)) return Membership{with_final_slash(group), 1};
    if (controllers.empty()) unified = {with_final_slash(group), 2};
  }
  return unified;
}

}  // namespace

// A line is "ID PARENT DEVICE TOP FOLDER ... - TYPE SOURCE OPTIONS".
ControlGroups::ControlGroups(std::string root) : root_(std::move(root)) {
  std::ifstream file(root_ + "/proc/self/mountinfo");
  for (std::string line; std::getline(file, line);) {
    const bool is_unified = line.find(" - cgroup2 ") != std::string::npos;
    if (!is_unified && line.find(" - cgroup ") == std::string::npos) continue;
    std::string skipped;
    std::string top;
    std::string folder;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> folder;
    mounts_.push_back({with_final_slash(unescaped(top)), with_final_slash(unescaped(folder)),
                       is_unified ? "" : line.substr(line.rfind(' ') + 1)});
  }
}

std::vector<ControlGroup> ControlGroups::of(std::string_view controller) const {
  const std::optional<Membership> own = membership(root_, controller);
  if (!own) return {};
  const Mount* widest = nullptr;
  for (const Mount& mount : mounts_) {
    const bool serves =
        own->version == 2 ? mount.controllers.empty() : lists(mount.controllers, controller);
    // A group outside the process's cgroup namespace is named "/../a".
    const bool shows =
        own->group.starts_with(mount.top) && !own->group.starts_with(mount.top + "../");
    if (serves && shows && (!widest || mount.top.size() <= widest->top.size())) widest = &mount;
  }
  if (!widest) return {};

  std::vector<ControlGroup> groups;
  std::string below = own->group.substr(widest->top.size());
  while (true) {
    groups.push_back({root_ + widest->folder + below, own->version});
    if (below.empty()) return groups;
    below.pop_back();
    below.erase(below.rfind('/') + 1);
  }
}

}  // namespace catenc::runtime
