// The state that programs draw from: a cipher, a seed, and a counter of the blocks used so far.
#pragma once

#include <catenc/cipher.h>

#include <cstdint>
#include <memory>
#include <string>

namespace catenc {

// Threads may share one: their calls take turns, and get disjoint draws. A copy repeats the
// stream of its original; `split` gives an independent one.
class Generator {
 public:
  explicit Generator(std::uint64_t seed, Cipher cipher = Cipher::Threefry);
  Generator(const Generator& other);
  Generator& operator=(const Generator& other);
  ~Generator();

  // With a seed from the operating system.
  static Generator from_entropy(Cipher cipher = Cipher::Threefry);

  [[nodiscard]] Cipher cipher() const;
  [[nodiscard]] std::uint64_t seed() const;
  [[nodiscard]] std::uint64_t counter() const;

  // Moves to any block of the stream, at once.
  void set_counter(std::uint64_t counter);

  // The generator of worker `index`. It depends on the cipher, the seed and the index alone.
  [[nodiscard]] Generator split(std::uint64_t index) const;

  // The file of `catenc --state`. `save` replaces it whole, and returns once it is on the disk.
  static Generator load(const std::string& path);
  void save(const std::string& path) const;

  struct State;  // opaque

 private:
  std::unique_ptr<State> state_;
};

// What a call draws from if it is given no generator. The operating system seeds it, and does so
// again in a forked child, unless `seed` has been called.
Generator& default_generator();
void seed(std::uint64_t value);

}  // namespace catenc
