// Reads the PTX that LLVM prints.
#pragma once

#include <map>

#include "instruction.h"

namespace catenc::simulator {

struct Variable {
  Space space;
  std::size_t size;
  std::unique_ptr<Region> global;  // the others are made for each launch, block or thread
};

// Every operand is a register. Those for numbers, labels and variables are set before a thread
// starts.
struct Function {
  std::vector<const Variable*> parameters;
  unsigned most_threads = 1024;
  std::vector<Instruction> code;
  std::map<std::string, Register> registers;
  std::map<Register, Bits> constants;
  std::map<const Variable*, Register> variables;
};

struct Module {
  std::map<std::string, Variable> variables;
  std::map<std::string, Function> functions;
  History launches;
};

std::unique_ptr<Module> read_ptx(const std::string& text);

}  // namespace catenc::simulator
