#include <algorithm>
#include <cctype>
#include <filesystem>
#include <list>

#include "cli/actions.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "runtime/system/files.h"

namespace catenc::cli {
namespace {

// "my-model.c" gives my_model_run. With that ending it is no keyword, and no name from libc.
std::string entry_name(const std::filesystem::path& file) {
  std::string name = file.stem().string();
  std::ranges::replace_if(
      name, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; }, '_');
  const bool starts_well = !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0;
  return (starts_well ? "" : "catenc_") + name + "_run";
}

}  // namespace

void emit(const Request& request) {
  std::vector<std::string> paths = request.outputs;
  if (!paths.empty() && request.stage == driver::Stage::C) {
    std::filesystem::path source = paths.front();
    if (source.extension() == ".c") paths.push_back(source.replace_extension(".h"));
  }
  check_outputs(request, paths);
  if (paths.size() > 1) check_header(paths.back());

  const LoadedProgram loaded = load_program(request);
  const Generator generator = new_generator(request);
  if (paths.empty()) return print(loaded.program->emit(request.stage, generator, loaded.arguments));
  std::vector<std::pair<std::string, std::string>> texts;
  for (const std::string& path : paths) {
    const driver::Stage stage = texts.empty() ? request.stage : driver::Stage::Header;
    texts.emplace_back(
        path, loaded.program->emit(stage, generator, loaded.arguments, entry_name(paths[0])));
  }

  const DeferredSignals deferred;
  std::list<runtime::NewFile> files;
  for (const auto& [name, text] : texts) {
    files.emplace_back(name).write(text);
    files.back().prepare();
  }
  for (runtime::NewFile& file : files) file.commit();
}

}  // namespace catenc::cli
