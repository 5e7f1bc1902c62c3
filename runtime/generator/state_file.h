// The text of a saved generator. docs/cli.md gives the format.
#pragma once

#include <catenc/generator.h>

#include <string>
#include <string_view>

namespace catenc::runtime {

std::string state_text(const Generator& generator);

// Throws if the text is damaged, or of a newer version. `name` is for the error.
Generator parse_state(std::string_view text, const std::string& name);

// Generator::save, for one who holds the file's lock already.
void write_state(const Generator& generator, const std::string& path);

}  // namespace catenc::runtime
