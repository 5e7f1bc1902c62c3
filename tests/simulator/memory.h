// The simulated GPU's memory, which refuses an access that a real one would get wrong.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include "streams.h"

namespace catenc::simulator {

using Bits = std::uint64_t;

enum class Space : std::uint8_t { Generic, Global, Shared, Local, Parameter };

enum class Access : std::uint8_t { Read, Write, AtomicAdd };

// Phases are numbered in the order that they run, through all launches.
struct Accessor {
  Bits phase;
  Bits first_of_block;
  Bits first_of_launch;
  unsigned thread;
  const Work* work;
  bool is_watched;  // for races with other threads
};

// Its address is no address in main memory, and it starts full of rubbish.
class Region {
 public:
  Region(Space space, std::size_t size);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  // Throws unless the bytes lie within one region of that space.
  static Region& holding(Bits address, std::size_t size, Space space);

  [[nodiscard]] Bits address() const { return address_; }
  unsigned char* bytes_at(Bits address) { return &bytes_[address - address_]; }

  // Of global memory: the work that has read it and written it.
  History history;

  // Throws if another thread may use the same bytes at the same time, unless both only read
  // or both only add.
  void record(Bits address, std::size_t size, Access access, const Accessor& accessor);

 private:
  struct Use {
    Bits phase = 0;
    unsigned thread = 0;
  };

  Space space_;
  Bits address_;
  std::vector<unsigned char> bytes_;
  std::array<std::vector<Use>, 3> uses_;  // by Access, of each byte; empty until there is one
};

}  // namespace catenc::simulator
