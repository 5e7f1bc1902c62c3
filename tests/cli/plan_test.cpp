// What `catenc emit plan` tells a user.
#include <regex>

#include "support/matchers.h"
#include "support/paths.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

std::string emitted(const std::string& stage, const std::string& program) {
  const Finished run = Shell()("catenc emit " + stage + " " + program);
  INFO(program << '\n' << run.err);
  REQUIRE(run.status == 0);
  return run.out;
}

std::string plan_text(const std::string& program) { return emitted("plan", program); }

std::vector<std::string> all_matches(const std::string& pattern, const std::string& text) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression), {}};
}

bool come_in_order(const std::string& text, std::initializer_list<std::string_view> parts) {
  std::size_t place = 0;
  for (const std::string_view part : parts) place = text.find(part, place);
  return place != std::string::npos;
}

TEST_CASE("a loop that sets one flag at each step is one kernel, whatever it stores") {
  for (const std::string value : {"True", "False", "rand() < 0.5"}) {
    const std::string plan = plan_text(
        "-e 'g = rand(n) < 0.5\nfor i in range(n):\n    if rand() < 0.1: g[i] = " + value +
        "\ng' n=999");
    INFO(plan);
    CHECK(plan.find("each step writes a few slices") != std::string::npos);
  }
}

TEST_CASE("writes of flags stay writes, though logic could say them in fewer operations") {
  const std::string plan = plan_text(R"(-e 'f = zeros(n, bool)
for t in range(n):
    c = rand() < 0.5
    if t < randint(0, n):
        if ~c: f[t] = f[t] | c
        if c: f[0] = False
f' n=999)");
  CHECK_THAT(plan, has("each step writes a few slices"));
}

TEST_CASE("a plan names the blueprint's kernels and temporaries, and gives each kernel a reason") {
  for (const std::string& program :
       {source_path("examples/asian.ctn"), source_path("examples/bootstrap.ctn"),
        source_path("examples/ising.ctn"), source_path("examples/sample_tokens.ctn"),
        source_path("tests/data/stablehlo/jax_random_walk_fori.mlir") + " arg0=[0,42] arg1=9",
        std::string("-e 'rand(n).shape[0]' n=3")}) {
    const std::string plan = plan_text(program);
    const std::string blueprint = emitted("blueprint", program);
    INFO(plan);
    std::vector<std::string> kernels = all_matches(R"(FUSED_\w+)", blueprint);
    kernels.erase(std::unique(kernels.begin(), kernels.end()), kernels.end());
    REQUIRE(!kernels.empty());
    CHECK(all_matches(R"(FUSED_\w+)", plan) == kernels);
    for (const std::string& name : all_matches(R"(tmp\d+)", plan)) CHECK_THAT(blueprint, has(name));
    const char* explained =
        R"(kernel \d+: \w+\n( +(over|runs|reads|uses) .*\n)* +writes .*, because \w)";
    CHECK(all_matches(explained, plan).size() == kernels.size());
  }
}

TEST_CASE("a plan gives sizes in the parameters' names, and a temporary's life") {
  const std::string plan =
      plan_text("-e 'x @ randn(x.shape[1], 2 * m - 1)' 'x=[[1,2],[3,4]]' m=300");
  INFO(plan);
  CHECK(come_in_order(
      plan, {"check for \"a size cannot be negative",
             "allocate result: f32[x.shape[0], m * 2 - 1]\n", "allocate tmp",
             ": f32[x.shape[1], m * 2 - 1]\n", "kernel", "because each element is read many times",
             "kernel", "writes result, because it is an output", "release tmp"}));
  CHECK_THAT(plan_text("-e 'zeros((a + b) * c)' a=1 b=2 c=3"),
             has("[(a + b) * c]") || has("[c * (a + b)]"));
  CHECK_THAT(plan_text("-e 'zeros(i64(p) * 3)' p=3.5"), has("[i64(p) * 3]"));
  CHECK_THAT(plan_text("-e 'zeros(maximum(a - b, 0) + 9)' a=1 b=3"), has("max(a - b, 0) + 9"));
  CHECK_THAT(plan_text("-e 'sum(rand(n))' n=5"), has("over   [subtrees(n)]"));
}

TEST_CASE("a plan indents the body of a host loop, and says why the host runs it") {
  const std::string counted =
      plan_text("-e 'x = rand(n)\nfor t in range(steps): x += roll(x, 1)\nx' n=4000 steps=3");
  INFO(counted);
  CHECK(come_in_order(counted,
                      {"\nrepeat max(steps, 0) times, from the host because its body reads a "
                       "carried value at other indices\n",
                       "\n    kernel 2", "\n    swap tmp", "\nkernel 3"}));
  CHECK_THAT(plan_text("-e 'x = rand(n)\nwhile sum(x) > 1: x *= roll(x, 1)\nx' n=4000"),
             has("\nrepeat while cell"));
}

TEST_CASE("a plan shows the tiles of the paths, and the axis of the lanes") {
  const std::string plan = plan_text("-e 'max(randn(n, d), axis=1)' n=100000 d=5");
  INFO(plan);
  CHECK(come_in_order(
      plan, {"\nfor each tile of n, in parallel\n", ": u32[tile, d]\n", "over   [tile]"}));
  CHECK_THAT(plan_text("-e 'randn(n, d) @ rand(d, d)' n=200 d=5"),
             has("[n, d], with lanes along n"));
}

TEST_CASE("a plan tests an index after the kernel that finds it out of range") {
  const std::string plan = plan_text(R"(-e '{"x": x[i], "top": max(x)}' x=[1,2] i=[0,1])");
  INFO(plan);
  CHECK(come_in_order(plan, {"allocate result[\"x\"]: i64[i.shape[0]]", "allocate top: i64[]",
                             "because a check needs it", "\ncheck cell", "is out of range"}));
}

}  // namespace
}  // namespace catenc::test
