// The ARS cipher as C, by tables, so that emitted code needs no particular processor.
#pragma once

#include <string>

namespace catenc::codegen {

// The definitions of ars_u32 and ars_u64, which take the operands of Op::Ars.
std::string c_ars_functions();

}  // namespace catenc::codegen
