// One instruction of PTX, with the meaning that NVIDIA's "Parallel Thread Execution ISA" gives it.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "memory.h"

namespace catenc::simulator {

using Register = std::uint32_t;

struct Type {
  char kind = 'b';  // b, u, s or f
  int width = 64;

  [[nodiscard]] Bits cut(Bits x) const { return x << (64 - width) >> (64 - width); }
  [[nodiscard]] std::int64_t as_signed(Bits x) const {
    return static_cast<std::int64_t>(x << (64 - width)) >> (64 - width);
  }
  [[nodiscard]] Bits extend(Bits x) const {
    return kind == 's' ? static_cast<Bits>(as_signed(x)) : cut(x);
  }
};

struct Instruction {
  enum class Kind : std::uint8_t {
    Compute,
    Load,
    Store,
    AtomicAdd,
    Pack,
    Unpack,
    Branch,
    Barrier,
    Return
  };
  using Operands = std::array<Bits, 4>;

  Kind kind = Kind::Compute;
  Type type;    // of the result
  Type source;  // of the operands
  Space space = Space::Generic;
  unsigned mode = 0;  // the outcomes that a comparison accepts, or the rounding of a conversion
  Bits (*compute)(const Instruction&, const Operands&) = nullptr;

  std::optional<Register> guard;
  bool guard_is_negated = false;
  std::vector<Register> operands;  // in the order of the text, with vectors spelt out
  std::int64_t offset = 0;         // of an address
};

// Without its operands. Throws for what is unknown, and for arithmetic whose result the manual
// leaves open: an approximation, a flush to zero, or a float operation that the driver may fuse
// with another.
Instruction decode(const std::string& opcode);

}  // namespace catenc::simulator
