// What the command leaves on disk when it succeeds, fails or is killed.
#include <set>
#include <sstream>

#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

const std::string kDraw = "catenc -e 'bits((), dtype=u64)' ";

// Runs far longer than any test, in constant memory.
const std::string kEndless = "catenc -e 'randn(n).sum()' n=1e11 ";

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool all_differ(const std::vector<std::string>& lines) {
  return std::set(lines.begin(), lines.end()).size() == lines.size();
}

TEST_CASE("two runs with one state file equal one run with --repeat 2") {
  const Shell shell;
  const std::string first = shell(kDraw + "--state s --seed 9 --generator philox").out;
  const std::string second = shell(kDraw + "--state s --seed 1234").out;
  CHECK(first + second == shell(kDraw + "--seed 9 --generator philox --repeat 2").out);
  CHECK(first != second);
  CHECK_THAT(shell(kDraw + "--state s --generator threefry").err, has("holds a philox generator"));
}

TEST_CASE("eight processes that share a state file never get the same block") {
  const Shell shell;
  const auto lines = lines_of(shell("for k in 1 2 3 4 5 6 7 8; do " + kDraw +
                                    "--state s --repeat 3 >out$k & done; wait; cat out*")
                                  .out);
  CHECK(lines.size() == 24);
  CHECK(all_differ(lines));
  CHECK_THAT(read_file(shell.path("s")), has("counter 24\n"));
}

TEST_CASE("after kill -9 the state file is whole, and no delivered value comes again") {
  const Shell shell;
  const Finished run = shell("for k in 1 2 3 4 5 6 7 8; do " + kDraw +
                             "--state s --repeat 1e9 >out$k &\n"
                             "  until [ -s out$k ]; do kill -0 $! || exit 1; sleep 0.002; done\n"
                             "  sleep 0.00$k; kill -9 $!; wait $!\n"
                             "done; cat out*; " +
                             kDraw + "--state s");
  CHECK(run.status == 0);
  CHECK(lines_of(run.out).size() > 8);
  CHECK(all_differ(lines_of(run.out)));
}

TEST_CASE("a damaged or newer state file is refused and left untouched") {
  for (const std::string edit : {"s/counter 1/counter 0/", "s/generator 1/generator 2/", "d"}) {
    const Shell shell;
    shell(kDraw + "--state s; sed -i '" + edit + "' s");
    const std::string before = read_file(shell.path("s"));
    const Finished run = shell(kDraw + "--state s");
    CHECK(run.status == 1);
    CHECK(run.out.empty());
    CHECK_THAT(run.err, has("state file"));
    CHECK(read_file(shell.path("s")) == before);
  }
}

TEST_CASE("a run that fails or is interrupted leaves every file as it was") {
  const Shell shell;
  shell("catenc -e 'rand(2), 1' --state s -o a.npy -o b.csv");
  const std::string snapshot = "ls -A; cksum *";
  const std::string before = shell(snapshot).out;
  const std::string files = " --state s -o a.npy -o b.csv";

  const auto check = [&](const std::string& script, int status, const std::string& reason) {
    INFO(script);
    const Finished run = shell(script);
    CHECK(run.status == status);
    CHECK_THAT(run.err, has(reason));
    CHECK(shell(snapshot).out == before);
  };
  check("catenc -e 'x = rand(2); assert x[0] > 1; x, 1'" + files, 1, "assert");
  check("ulimit -f 100; catenc -e 'rand(2), rand(1e5)'" + files, 1, "cannot write b.csv");
  check("catenc -e 'rand(2), 1' --state s -o a.npy -o absent/b.csv", 1, "No such file");
  check("catenc -e 'rand(2), 2' -o a.npy -o b.csv --json >/dev/full", 1, "No space left");
  check("catenc -e 'rand(2), 2' -o a.npy -o b.csv --json >&-", 1, "cannot write the standard");
  check("timeout --preserve-status -s INT 0.3 " + kEndless + "--state s -o a.npy", 130, "");
}

TEST_CASE("what is printed to a closed stream lands in no file") {
  const Shell shell;
  CHECK(shell("JIT_DEBUG=1 " + kDraw + "--state s >&- 2>&-").status == 1);
  CHECK(read_file(shell.path("s.lock")).empty());
}

TEST_CASE("a state file is a regular file") {
  const Shell shell;
  CHECK_THAT(shell("mkfifo s; " + kDraw + "--state s").err, has("not a regular file"));
  CHECK(shell("ls").out == "s\n");
}

TEST_CASE("a closed pipe ends the command quietly") {
  const Finished run = Shell()("catenc stream | head -c 4 >/dev/null; exit ${PIPESTATUS[0]}");
  CHECK(run.status == 141);
  CHECK(run.err.empty());
}

TEST_CASE("a long run shows a progress bar on a terminal, and clears it on Ctrl-C") {
  const Finished run = Shell()(
      "{ until grep -qs ' s left' log; do sleep 0.05; done; printf '\\003'; } |\n"
      "TERM=xterm script -qfec \"exec " +
      kEndless + "--threads 1\" log");
  CHECK(run.status == 130);
  CHECK_THAT(run.out, has("%  ") && has(" s left"));
  CHECK(run.out.ends_with("\r\033[K"));
}

TEST_CASE("a signal during the C compiler's work ends the command, and leaves no folder") {
  const Finished run = Shell()(R"(mkdir tmp; echo 'kill -TERM $PPID; exec sleep 600' >cc
    TMPDIR=tmp CC='sh cc' catenc --backend c -e 'rand(2)'
    echo $?; ls tmp)");
  CHECK(run.out == "143\n");
}

TEST_CASE("a new process finds the kernel in the cache, whatever the seed, size and scalars") {
  const Shell shell;
  const auto debug = [&](const std::string& rest) {
    return shell("CATENC_CACHE_DIR=c JIT_DEBUG=1 catenc -e 'a * rand(n)' " + rest).err;
  };
  CHECK_THAT(debug("n=5 a=0.5"), has("compiled"));
  CHECK_THAT(debug("n=7000 a=2.5 --seed 3"), has("cached") && !has("compiled"));
  CHECK_THAT(debug("n=5 a=0.5 --generator philox"), has("compiled"));
  CHECK_THAT(shell("CATENC_CACHE_DIR=c catenc cache clear").err, has("removed 2 entries"));
  CHECK_THAT(debug("n=5 a=0.5"), has("compiled"));
  CHECK(shell("CATENC_CACHE=0 CATENC_CACHE_DIR=d catenc -e 'rand(3)' && test ! -e d").status == 0);
}

TEST_CASE("a corrupt, full or unwritable cache changes no result") {
  const Shell shell;
  const std::string draw = "CATENC_CACHE_DIR=c catenc -e 'randn(5)'";
  const std::string expected = shell(draw + " --backend interp").out;
  for (const std::string harm :
       {"true",
        "for f in c/*/*; do printf x | dd of=$f bs=1 seek=300 conv=notrunc status=none; done",
        "truncate -s 100 c/*/*", "rm c/*/*; ulimit -f 1", "chmod -R a-w c",
        "chmod -R u+w c; rm -r c; touch c"}) {
    INFO(harm);
    const Finished run = shell(harm + "\n" + draw);
    CHECK(run.out == expected);
    CHECK(run.err.empty());
  }
}

}  // namespace
}  // namespace catenc::test
