#include "grid.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <span>

namespace catenc::simulator {
namespace {

using Kind = Instruction::Kind;

constexpr std::size_t kSharedBytes = 48 << 10;
constexpr std::size_t kEnded = ~std::size_t{0};

void transfer(const Instruction& in, std::span<Bits> registers, const Accessor& accessor) {
  const bool writes = in.kind == Kind::Store;
  const std::size_t count = in.operands.size() - 1;
  const auto each = static_cast<std::size_t>(in.type.width / 8);
  const Bits address = registers[in.operands[writes ? 0 : count]] + static_cast<Bits>(in.offset);
  if (address % (count * each) != 0) throw std::runtime_error("a misaligned access");
  Region& region = Region::holding(address, count * each, in.space);
  region.record(address, count * each, writes ? Access::Write : Access::Read, accessor);
  for (std::size_t k = 0; k < count; ++k) {
    unsigned char* element = region.bytes_at(address + k * each);
    Bits& value = registers[in.operands[writes ? k + 1 : k]];
    if (writes) {
      std::memcpy(element, &value, each);
    } else {
      std::memcpy(&value, element, each);
      value = in.type.extend(value);
    }
  }
}

void add_atomically(const Instruction& in, std::span<Bits> registers, const Accessor& accessor) {
  const auto size = static_cast<std::size_t>(in.type.width / 8);
  const Bits address = registers[in.operands[1]] + static_cast<Bits>(in.offset);
  if (address % size != 0) throw std::runtime_error("a misaligned access");
  Region& region = Region::holding(address, size, in.space);
  region.record(address, size, Access::AtomicAdd, accessor);
  Bits before = 0;
  std::memcpy(&before, region.bytes_at(address), size);
  const Bits after = before + registers[in.operands[2]];
  std::memcpy(region.bytes_at(address), &after, size);
  registers[in.operands[0]] = before;
}

// A move between one register and several narrower ones.
void regroup(const Instruction& in, std::span<Bits> registers) {
  const std::size_t count = in.operands.size() - 1;
  const Type part{'b', in.type.width / static_cast<int>(count)};
  const auto width = static_cast<std::size_t>(part.width);
  Bits whole = in.kind == Kind::Pack ? 0 : registers[in.operands[count]];
  for (std::size_t k = 0; k < count; ++k) {
    if (in.kind == Kind::Pack) whole |= part.cut(registers[in.operands[k + 1]]) << (k * width);
    if (in.kind == Kind::Unpack) registers[in.operands[k]] = part.cut(whole >> (k * width));
  }
  if (in.kind == Kind::Pack) registers[in.operands[0]] = whole;
}

// Returns where the thread goes on after the barrier, and counts its instructions.
std::size_t run_phase(const Function& function, std::size_t next, std::span<Bits> registers,
                      const Accessor& accessor, Bits& instructions) {
  for (instructions = 1;; ++instructions) {
    const Instruction& in = function.code.at(next++);
    if (in.guard && ((registers[*in.guard] & 1) == 0) != in.guard_is_negated) continue;
    switch (in.kind) {
      case Kind::Compute: {
        Instruction::Operands values{};
        for (std::size_t k = 1; k < in.operands.size(); ++k)
          values[k - 1] = registers[in.operands[k]];
        registers[in.operands[0]] = in.type.extend(in.compute(in, values));
        break;
      }
      case Kind::Load:
      case Kind::Store: transfer(in, registers, accessor); break;
      case Kind::AtomicAdd: add_atomically(in, registers, accessor); break;
      case Kind::Pack:
      case Kind::Unpack: regroup(in, registers); break;
      case Kind::Branch: next = registers[in.operands[0]]; break;
      case Kind::Barrier: return next;
      case Kind::Return: return kEnded;
    }
  }
}

class Launch {
 public:
  Launch(const Function& function, const Grid& grid, void* const* parameters, const Work& work)
      : function_(function),
        work_(work),
        is_watched_(!grid.is_sampled),
        registers_(grid.threads, std::vector<Bits>(function.registers.size())) {
    const unsigned threads = grid.threads;
    for (const auto& [own, value] : function.constants) set_all(own, value);
    for (const auto& [variable, own] : function.variables) {
      if (variable->global) set_all(own, variable->global->address());
    }
    for (std::size_t k = 0; k < function.parameters.size(); ++k) {
      Region& region = parameters_.emplace_back(Space::Parameter, sizeof(Bits));
      std::memcpy(region.bytes_at(region.address()), parameters[k], sizeof(Bits));
      const auto used = function.variables.find(function.parameters[k]);
      if (used != function.variables.end()) set_all(used->second, region.address());
    }
    if (function.registers.contains("%ntid.x")) set_all(function.registers.at("%ntid.x"), threads);
    if (function.registers.contains("%tid.x")) {
      for (unsigned k = 0; k < threads; ++k) registers_[k][function.registers.at("%tid.x")] = k;
    }
  }

  // Returns its critical path.
  Bits run_block(unsigned block) {
    const std::deque<Region> memory = make_memory();
    if (function_.registers.contains("%ctaid.x"))
      set_all(function_.registers.at("%ctaid.x"), block);
    const Bits first_of_block = phases + 1;
    Bits path = 0;
    for (std::size_t start = 0; start != kEnded;) {
      Accessor accessor{++phases, first_of_block, first_of_launch_, 0, &work_, is_watched_};
      Bits longest = 0;
      const std::size_t end = run_phase(function_, start, registers_[0], accessor, longest);
      while (++accessor.thread < registers_.size()) {
        Bits own = 0;
        if (run_phase(function_, start, registers_[accessor.thread], accessor, own) != end) {
          throw std::runtime_error("threads that do not meet at one barrier");
        }
        longest = std::max(longest, own);
      }
      path += longest;
      start = end;
    }
    return path;
  }

 private:
  void set_all(Register own, Bits value) {
    for (std::vector<Bits>& thread : registers_) thread[own] = value;
  }

  std::deque<Region> make_memory() {
    std::deque<Region> memory;
    std::size_t shared = 0;
    for (const auto& [variable, own] : function_.variables) {
      if (variable->space == Space::Shared) {
        shared += variable->size;
        set_all(own, memory.emplace_back(Space::Shared, variable->size).address());
      } else if (variable->space == Space::Local) {
        for (std::vector<Bits>& thread : registers_)
          thread[own] = memory.emplace_back(Space::Local, variable->size).address();
      }
    }
    if (shared > kSharedBytes) throw std::runtime_error("too much shared memory");
    return memory;
  }

  static inline Bits phases = 0;

  const Function& function_;
  const Work& work_;
  bool is_watched_;
  std::vector<std::vector<Bits>> registers_;
  std::deque<Region> parameters_;
  Bits first_of_launch_ = phases + 1;
};

}  // namespace

Bits run_grid(const Function& function, const Grid& grid, void* const* parameters,
              const Work& work) {
  if (grid.blocks == 0 || grid.threads == 0 || grid.threads > function.most_threads) {
    throw std::runtime_error("a grid that the function cannot run on");
  }
  Launch launch(function, grid, parameters, work);
  Bits path = 0;
  for (unsigned block = 0; block < (grid.is_sampled ? 1 : grid.blocks); ++block)
    path = std::max(path, launch.run_block(block));
  return path;
}

}  // namespace catenc::simulator
