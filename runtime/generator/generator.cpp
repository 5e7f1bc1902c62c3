// Defines catenc::Generator, but for its files, which are in state_file.cpp.
#include <catenc/error.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>

#include "aasm/random/streams.h"
#include "runtime/generator/generator_state.h"

namespace catenc {
namespace {

std::atomic<bool> seeded_by_user = false;

// By the system call, since glibc has getentropy only from 2.25 on.
bool fill_with_entropy(std::uint64_t& seed) {
  return syscall(SYS_getrandom, &seed, sizeof seed, 0) == sizeof seed;
}

void reseed_in_child() {
  std::uint64_t seed = 0;
  if (seeded_by_user || !fill_with_entropy(seed)) return;
  Generator::State& state = Generator::State::of(default_generator());
  state.seed = seed;
  state.counter = 0;
}

}  // namespace

Generator::Generator(std::uint64_t seed, Cipher cipher) : state_(new State{{}, cipher, seed, 0}) {}

Generator::Generator(const Generator& other) : Generator(0) { *this = other; }

// Holding both generators' locks at once could deadlock with an assignment the other way.
Generator& Generator::operator=(const Generator& other) {
  if (this == &other) return *this;
  std::unique_lock reading(other.state_->turn);
  const State taken{{}, other.cipher(), other.seed(), other.counter()};
  reading.unlock();
  const std::lock_guard writing(state_->turn);
  state_->cipher = taken.cipher.load();
  state_->seed = taken.seed.load();
  state_->counter = taken.counter.load();
  return *this;
}

Generator::~Generator() = default;

Generator Generator::from_entropy(Cipher cipher) {
  std::uint64_t seed = 0;
  if (!fill_with_entropy(seed)) {
    throw Error("the operating system gave no random seed; give one yourself");
  }
  return Generator(seed, cipher);
}

Cipher Generator::cipher() const { return state_->cipher; }
std::uint64_t Generator::seed() const { return state_->seed; }
std::uint64_t Generator::counter() const { return state_->counter; }

void Generator::set_counter(std::uint64_t counter) {
  const std::lock_guard turn(state_->turn);
  state_->counter = counter;
}

Generator Generator::split(std::uint64_t index) const {
  return Generator(aasm::split_seed(cipher(), seed(), index), cipher());
}

Generator& default_generator() {
  // Never destroyed: other threads, and the destructors of statics, may draw during exit.
  static Generator* const generator = new Generator(Generator::from_entropy());
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, reseed_in_child);
  return *generator;
}

void seed(std::uint64_t value) {
  seeded_by_user = true;
  default_generator() = Generator(value);
}

}  // namespace catenc
