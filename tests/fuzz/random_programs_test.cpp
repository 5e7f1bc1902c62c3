// scripts/random-programs makes the runs longer, through the variables that `campaign` reads.
#include <fmt/format.h>

#include "comparison.h"
#include "programs.h"
#include "settings.h"
#include "support/catch.h"
#include "support/processors.h"

namespace catenc::fuzz {
namespace {

using driver::Backend;

struct Trial {
  driver::PipelineOptions way;
  Size size = Size::Small;
  Vocabulary vocabulary = Vocabulary::Released;
  front::TraceOptions tracing = {};

  [[nodiscard]] std::string program(Choices& choices) const {
    return random_program(choices, size, vocabulary);
  }
};

constexpr int kMaxFailures = 5;

std::string shrunk_report(const Choices& failing, const Trial& trial) {
  Choices smallest(shrink(failing, [&](Choices& choices) {
    return compare(trial.program(choices), trial.way, trial.tracing).kind == Verdict::Differed;
  }));
  const std::string text = trial.program(smallest);
  return compare(text, trial.way, trial.tracing).detail + "\n" + text;
}

// Takes seeds in turn until enough programs have run to the end and agreed.
void campaign(std::uint64_t usual_count,
              const std::function<Trial(std::uint64_t seed)>& trial_for) {
  const std::uint64_t first = setting("CATENC_FUZZ_SEED", 0);
  const std::uint64_t count = setting("CATENC_FUZZ_COUNT", usual_count);
  std::array<std::uint64_t, 4> tally{};
  for (std::uint64_t seed = first; tally[Verdict::Agreed] < count; ++seed) {
    Choices choices(seed);
    Trial trial = trial_for(seed);
    // The periods share no factor with those of the other choices.
    trial.tracing.cipher = seed % 11 < 5    ? Cipher::Ars
                           : seed % 11 < 10 ? Cipher::Threefry
                                            : Cipher::Philox;
    if (seed % 13 % 3 != 0) trial.vocabulary = Vocabulary::Whole;
    if (seed % 13 == 1) trial.tracing.real = DType::F64;
    const Verdict verdict = compare(trial.program(choices), trial.way, trial.tracing);
    ++tally.at(verdict.kind);
    if (verdict.kind == Verdict::Differed) {
      fmt::print("seed {}, {}\n", seed, shrunk_report(choices, trial));
      std::fflush(stdout);
    }
    if (verdict.kind != Verdict::Agreed && setting("CATENC_FUZZ_REPORT", 0) != 0)
      fmt::print("seed {}: {}\n", seed, verdict.detail);
    // Programs that are refused or fail test little, so they must stay few.
    if (tally[Verdict::Differed] == kMaxFailures || seed - first > 2 * count + 10) break;
  }
  fmt::print("{} programs agreed, {} failed alike, {} were refused and {} differed\n", tally[0],
             tally[1], tally[2], tally[3]);
  CHECK(tally[Verdict::Differed] == 0);
  CHECK(tally[Verdict::Agreed] == count);
}

// Half of the programs meet the host's instruction set, and the rest older ones that it can run.
std::string processor(std::uint64_t seed) {
  const std::vector<std::string> names = test::runnable_processors();
  return seed % 2 == 0 ? "" : names[seed / 2 % names.size()];
}

std::optional<codegen::Machine> machine(std::uint64_t seed) {
  return seed % 3 == 0 ? std::nullopt : std::optional(kCramped);
}

TEST_CASE("folding changes no bit of a random program", "[folder]") {
  campaign(150,
           [](std::uint64_t) { return Trial{{.backend = Backend::Interpreter, .threads = 1}}; });
}

TEST_CASE("the JIT gives a random program the interpreter's bits", "[llvm]") {
  campaign(20, [](std::uint64_t seed) {
    const bool is_large = seed % 7 == 0;
    const int threads = is_large ? 2 + static_cast<int>(seed % 3) : 1;
    return Trial{{.fold = seed % 5 != 1,
                  .threads = threads,
                  .cpu = processor(seed),
                  .machine = machine(seed)},
                 is_large ? Size::Large : Size::Small};
  });
}

TEST_CASE("the printed C gives a random program the interpreter's bits", "[c]") {
  campaign(6, [](std::uint64_t seed) {
    return Trial{
        {.backend = Backend::C, .fold = seed % 5 != 3, .threads = 1, .machine = machine(seed)}};
  });
}

TEST_CASE("the simulated GPU gives a random program the interpreter's bits", "[cuda]") {
  campaign(12, [](std::uint64_t seed) {
    return Trial{
        {.backend = Backend::Cuda, .fold = seed % 5 != 2, .threads = 1, .machine = machine(seed)},
        seed % 7 == 3 ? Size::Large : Size::Small};
  });
}

TEST_CASE("a failing program shrinks to its cause") {
  const auto has_cause = [](Choices& choices) {
    return random_program(choices).find("tanh(") != std::string::npos;
  };
  int shrunk = 0;
  for (std::uint64_t seed = 0; shrunk < 3; ++seed) {
    Choices choices(seed);
    if (!has_cause(choices) || choices.record().size() < 200) continue;
    Choices smallest(shrink(choices, has_cause));
    CHECK(has_cause(smallest));
    CHECK(smallest.record().size() < choices.record().size() / 3);
    ++shrunk;
  }
}

}  // namespace
}  // namespace catenc::fuzz
