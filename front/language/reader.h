// Reads a text in catenc's own language, which docs/language.md describes.
#pragma once

#include <memory>
#include <string>

#include "front/module.h"

namespace catenc::front {

// Throws a positioned Error if the text is malformed. `paths` is the parameter that the option
// sobol names. It must be a run-time number, and so is one even if its default is a power such as
// 2**14.
std::unique_ptr<Module> read_language(std::shared_ptr<const aasm::Source> source,
                                      std::string paths = {});

}  // namespace catenc::front
