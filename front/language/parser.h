// From the text of a program to its syntax tree.
#pragma once

#include "front/language/syntax.h"

namespace catenc::front::language {

// Throws a positioned Error if the text is malformed, or is Python that the language lacks.
Tree parse(std::shared_ptr<const aasm::Source> source);

}  // namespace catenc::front::language
