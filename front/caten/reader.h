// Reads a kernel as the Caten compiler prints it.
#pragma once

#include <memory>

#include "front/module.h"

namespace catenc::front {

// Throws a positioned Error if the text is malformed.
std::unique_ptr<Module> read_caten(std::shared_ptr<const aasm::Source> source);

}  // namespace catenc::front
