#include <catenc/generator.h>
#include <nanobind/stl/string.h>

#include "aasm/random/streams.h"
#include "python/core/gil.h"
#include "runtime/generator/generator_state.h"

namespace catenc::python {
namespace {

// Unlike a copy it does not wait for a call to end, so a signal handler can save a generator.
Generator snapshot(const Generator& generator) {
  Generator copy(generator.seed(), generator.cipher());
  copy.set_counter(generator.counter());
  return copy;
}

// A generator's own methods would wait for a long call without hearing Ctrl-C.
void wait_for_turn(const Generator& generator) {
  const std::unique_lock turn = Generator::State::of(generator).turn.hold(poll_signals);
}

void set_counter(Generator& generator, std::uint64_t counter) {
  refuse_in_signal_handler();
  const WithoutGil unlocked;
  wait_for_turn(generator);
  generator.set_counter(counter);
}

void seed_default(std::uint64_t value) {
  refuse_in_signal_handler();
  const WithoutGil unlocked;
  wait_for_turn(default_generator());
  seed(value);
}

void save(const Generator& generator, const nb::bytes& path) {
  const std::string name = path.c_str();
  const WithoutGil unlocked;
  snapshot(generator).save(name);
}

Generator load(const nb::bytes& path) {
  const std::string name = path.c_str();
  const WithoutGil unlocked;
  return Generator::load(name);
}

}  // namespace

void bind_generators(nb::module_& module) {
  nb::enum_<Cipher> ciphers(module, "Cipher");
  for (const aasm::CipherInfo& row : aasm::ciphers())
    ciphers.value(std::string(row.name).c_str(), row.cipher);
  nb::class_<Generator>(module, "Generator")
      .def(nb::init<std::uint64_t, Cipher>())
      .def_prop_ro("cipher", &Generator::cipher)
      .def_prop_ro("seed", &Generator::seed)
      .def_prop_rw("counter", &Generator::counter, set_counter)
      .def("split", &Generator::split)
      .def("save", save);
  module.def("load_generator", load);
  module.def("default_generator", default_generator, nb::rv_policy::reference);
  module.def("seed", seed_default);
}

}  // namespace catenc::python
