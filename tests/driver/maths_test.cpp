#include "driver/pipeline.h"
#include "support/catch.h"
#include "support/maths_program.h"

using namespace catenc;
using namespace catenc::test;

TEST_CASE("compiled maths functions have the interpreter's bits, special values included") {
  for (const DType type : {DType::F32, DType::F64}) {
    std::vector<driver::PipelineOptions> settings{{}, {.fold = false}};
    // These two are slow to compile, so each is given one type.
    if (type == DType::F32) settings.push_back({driver::Backend::C});
#ifdef __x86_64__
    if (type == DType::F64) settings.push_back({.cpu = "x86-64"});
#endif
    const aasm::Program program = maths_program(type);
    const auto [x, y] = argument_pairs(type);
    const std::vector<Data> arguments = as_vectors({x, y});
    const Outcome wanted = run(program, arguments);
    for (std::size_t setting = 0; setting < settings.size(); ++setting) {
      const Outcome found =
          run_with(driver::compile(program, settings[setting]), program, arguments);
      for (std::size_t k = 0; k < wanted.outputs.size(); ++k) {
        INFO(aasm::name(type) << ", setting " << setting << ", output " << k);
        const bool same =
            with_one_nan(type, found.outputs[k].bits) == with_one_nan(type, wanted.outputs[k].bits);
        CHECK(same);
      }
    }
  }
}
