// What code generation needs to know about a processor.
#pragma once

namespace catenc::codegen {

struct Target {
  int vector_bits = 128;
  int registers = 16;         // vector registers
  bool has_fma = false;       // without it, each lane of an fma is a call
  bool converts_f16 = false;  // between f16 and f32, in one instruction
  bool permutes = false;      // one instruction can pick any lanes of two registers
  bool has_masks = false;     // loads and stores can skip lanes, at no cost
  int aes_bits = 0;           // that one instruction takes through a round of AES; 0 if none does
  bool is_arm = false;
  bool has_vectors = false;  // the printer runs a lanes loop's steps in vectors
};

// A GPU's threads are scalar, so its vectors mean nothing.
inline constexpr Target kGpuTarget{.has_fma = true, .converts_f16 = true};

}  // namespace catenc::codegen
