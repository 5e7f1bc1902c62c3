#include "support/catch.h"
#include "support/matchers.h"
#include "support/shell.h"

using namespace catenc::test;

TEST_CASE("emitted C builds alone, as strict C11, and gives the command's values") {
  const Shell shell;
  write_file(shell.path("main.c"), R"(
#include <stdio.h>
#include <stdlib.h>
#include "walk.h"
int main(void) {
  uint64_t counter = 0;
  struct walk_run_results results = {0};
  if (walk_run(0, &counter, -1, &results) <= 0 || counter != 0) return 1;
  puts(results.error);
  if (walk_run(0, &counter, 3, &results) != 0) return 1;
  printf("%x %x %d %d\n", results.out0.data[0], results.out0.data[1], (int)results.out0.shape[0], (int)counter);
  free(results.out0.data);
  return 0;
})");
  const Finished run = shell(R"(set -e
    catenc emit c -e 'bits(n)' n=1 -o walk.c
    cc -std=c11 -pedantic -Wall -Wextra -Werror -O2 main.c walk.c -lm -o main
    ./main)");
  INFO(run.err);
  CHECK_THAT(run.out, has("-1"));
  CHECK_THAT(run.out, has("6b200159 99ba4efe 3 2\n"));  // Random123's first block
}

TEST_CASE("emitted C keeps large locals off the stack, and says when it has no memory for them") {
  const Shell shell;
  write_file(shell.path("main.c"), R"(
#include <stdlib.h>
static int has_memory;
#define CATENC_MALLOC(bytes) (has_memory ? malloc(bytes) : NULL)
#define CATENC_FREE free
#include "sums.c"
int main(void) {
  uint64_t counter = 0;
  double total = 0;
  struct sums_run_results results = {0};
  results.out0.data = &total;
  if (sums_run(0, &counter, 10000, &results) != -1) return 1;
  has_memory = 1;
  if (sums_run(0, &counter, 10000, &results) != 0) return 1;
  printf("%.0f", total);
  return 0;
})");
  const Finished run = shell(R"sh(set -e
    catenc emit c -e "x = f64(arange(n)); $(seq -s + -f 'sum(x + %g)' 20)" n=1 -o sums.c
    cc -std=c11 -pedantic -Wall -Wextra -Werror -Wframe-larger-than=32768 main.c -lm -o main
    ./main)sh");
  INFO(run.err);
  CHECK(run.out == std::to_string(20 * 49'995'000 + 210 * 10'000));
}

TEST_CASE("the C of every example compiles without a warning") {
  const Finished run = Shell()(R"(set -e
    for example in "$SOURCE"/examples/*.ctn; do
      catenc emit c "$example" -o example.c
      cc -std=c11 -pedantic -Wall -Wextra -Werror -fsyntax-only example.c
    done)");
  INFO(run.err);
  CHECK(run.status == 0);
}

TEST_CASE("a file's name and its text stay inside a string in emitted C") {
  const Shell shell;
  write_file(shell.path("a\"%s??\\*\\.ctn"), "rand(n)  # */ \"%n\" \\\n");
  const Finished run = shell(R"(catenc --backend c ./*.ctn n=-4)");
  CHECK(run.status == 1);
  CHECK_THAT(run.err, has("-4"));
  CHECK(shell("catenc emit c ./*.ctn n=4 -o k.c && cc -std=c11 -Wall -Werror -c k.c").status == 0);
}

TEST_CASE("$CC and the temporary folder's name are given to no shell, and are no options") {
  const Shell shell;
  const std::string run = " catenc --backend c -e 'arange(2)'";
  CHECK(shell("export TMPDIR='-t $(touch x)'; mkdir -- \"$TMPDIR\";" + run).out == "[0 1]\n");
  CHECK_THAT(shell("CC='cc; touch x'" + run).err, has("cannot run the C compiler 'cc;'"));
  CHECK_THAT(shell("TMPDIR=absent" + run).err, has("a temporary folder in absent: No such file"));
  CHECK(shell("test -e x").status == 1);
}

TEST_CASE("the names of parameters and results stay text in C and DOT") {
  const Shell shell;
  write_file(shell.path("k.ctn"), R"(def main(σ=1, int=2): return {"*/ \"\n#error \\": σ * int})");
  CHECK(
      shell("catenc emit c k.ctn -o k.c && cc -std=c11 -Wall -Werror -include k.h -c k.c").status ==
      0);
  CHECK_THAT(shell("catenc emit dot k.ctn").out, has(R"(*/ \"\n#error \\)"));
}
