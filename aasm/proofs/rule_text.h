// The rules of the folder and the transfer functions of its facts, as text.
#pragma once

#include <string>

namespace catenc::aasm {

// For people: every rule with its types and guard, and the widths at which it is proved.
std::string list_rules();

// For Z3: a script that prints a line for each obligation, and then the solver's answer to it.
std::string rules_as_smt();

}  // namespace catenc::aasm
