// The simulated GPU's memory, which refuses an access that a real one would get wrong.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

namespace catenc::simulator {

using Bits = std::uint64_t;

enum class Space : std::uint8_t { Generic, Global, Shared, Local, Parameter };

// Phases are numbered in the order that they run, through all launches.
struct Accessor {
  Bits phase;
  Bits first_of_block;
  Bits first_of_launch;
  unsigned thread;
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

  // Throws if another thread may use the same bytes at the same time, and either of the two writes.
  void record(Bits address, std::size_t size, bool writes, const Accessor& accessor);

 private:
  struct Use {
    Bits phase = 0;
    unsigned thread = 0;
  };

  Space space_;
  Bits address_;
  std::vector<unsigned char> bytes_;
  std::vector<Use> reads_;  // of each byte
  std::vector<Use> writes_;
};

}  // namespace catenc::simulator
