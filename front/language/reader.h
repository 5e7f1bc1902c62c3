// Reads a text in catenc's own language, which docs/language.md describes.
#pragma once

#include <memory>

#include "front/module.h"

namespace catenc::front {

// Throws a positioned Error if the text is malformed.
std::unique_ptr<Module> read_language(std::shared_ptr<const aasm::Source> source);

}  // namespace catenc::front
