// What code generation needs to know about a processor.
#pragma once

namespace catenc::codegen {

struct Target {
  int vector_bits = 128;
  int registers = 16;
  int masked_bits = 0;  // the narrowest element with masked loads and stores; 0 if there is none
  bool converts_f16 = false;
};

}  // namespace catenc::codegen
