// Checks against NVIDIA's own assembler and header, where the CUDA toolkit is installed.
#include <fmt/format.h>

#include <filesystem>

#include "support/matchers.h"
#include "support/shell.h"

using namespace catenc::test;

namespace {

bool lacks_toolkit() {
  static const bool missing = Shell()("which ptxas nvcc").status != 0;
  if (missing) WARN("SKIPPED: this needs the CUDA toolkit");
  return missing;
}

void check_assembles(const std::string& program, bool may_spill) {
  const Finished run = Shell()("catenc emit ptx " + program + R"( >k.ptx &&
      ptxas -v -arch sm_80 k.ptx && ptxas -v -arch sm_90 k.ptx)");
  CAPTURE(program, run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.err, has("spill stores") && !has("warning"));
  if (may_spill) return;
  CHECK(occurrences(" 0 bytes spill stores", run.err) == occurrences("spill stores", run.err));
}

}  // namespace

TEST_CASE("every example assembles, and the fills and options spill no register") {
  if (lacks_toolkit()) return;
  check_assembles("-e 'rand(n)' n=1", false);
  check_assembles("-e 'randn(n)' n=1", false);
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples"))) {
    const std::string name = file.path().stem();
    if (file.path().extension() != ".ctn") continue;
    check_assembles(fmt::format("\"$SOURCE/examples/{}.ctn\"", name),
                    name != "european" && name != "asian" && name != "heston");
  }
}

TEST_CASE("the driver's functions and constants are declared as cuda.h declares them") {
  if (lacks_toolkit()) return;
  const Finished run = Shell()(R"(
      nvcc -std=c++17 -x c++ -I "$SOURCE" -c "$SOURCE/tests/cuda/declarations.cu")");
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
}

TEST_CASE("Philox takes both halves of each product from one wide multiplication") {
  const std::string ptx = Shell()("catenc emit ptx -e 'bits(n)' n=9 --generator philox").out;
  CHECK(occurrences("mul.wide.u32", ptx) >= 19);  // of ten rounds, with two each
  CHECK(occurrences("mul.hi", ptx) == 0);
}

TEST_CASE("a remark recommends Philox to a program that draws from ARS on a GPU") {
  const auto remarks = [](const std::string& text, Cipher cipher) {
    std::string said;
    Generator generator(1, cipher);
    compile(text, {.backend = Backend::Cuda, .remark = [&](const std::string& r) { said += r; }})(
        generator);
    return said;
  };
  CHECK_THAT(remarks("rand(9)", Cipher::Ars), has("Philox"));
  CHECK(remarks("rand(9)", Cipher::Threefry).empty());
  CHECK(remarks("arange(9)", Cipher::Ars).empty());
}
