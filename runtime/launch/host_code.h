// A bytecode interpreter for the scalars that the host computes between kernels, such as extents
// and early checks. Its registers are the slots of a call's frame (see runtime/launch/launcher.h).
#pragma once

#include <unordered_map>

#include "codegen/blueprint.h"
#include "runtime/system/futex.h"

namespace catenc::runtime {

// The slots that kernels see, followed by the host's constants and working values.
struct FrameLayout {
  std::vector<aasm::Bits> initial;
  std::unordered_map<aasm::NodeId, std::uint32_t> slots;
};

class HostCode {
 public:
  // The block reads and writes cells only. Adds the slots that it needs to the layout.
  HostCode(const aasm::Graph& graph, const codegen::Block& block, FrameLayout& layout);

  // A long loop runs `poll` now and then.
  void run(aasm::Bits* frame, const Poll& poll) const;

 private:
  enum class Kind : std::uint8_t { Operation, Copy, Table, JumpUnless, Jump };

  struct Instruction {
    Kind kind;
    aasm::Op op = aasm::Op::Const;
    DType result = DType::I64;
    DType operand = DType::I64;
    std::uint32_t to = 0;  // a slot, or where to jump
    std::array<std::uint32_t, 3> from{};
    const aasm::ConstantTable* table = nullptr;
  };

  class Compiler;
  std::vector<Instruction> code_;
};

}  // namespace catenc::runtime
