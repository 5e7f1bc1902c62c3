// Words on the command line that may be a file, a value or a mistyped option.
#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

TEST_CASE("a value that looks like a file is reported as one") {
  const Shell shell;
  shell("mkdir folder old.npy");
  const auto error_for = [&](const std::string& value) {
    const Finished run = shell("catenc -e x 'x=" + value + "'");
    CHECK(run.status == 1);
    return run.err;
  };
  for (const std::string path :
       {"missing.csv", "2024.txt", "my data.h5", "folder/x", "../x", "a.npz"}) {
    CHECK_THAT(error_for(path), has("cannot read " + path + ": No such file"));
  }
  for (const std::string path : {"folder", "folder/", "old.npy", "."}) {
    CHECK_THAT(error_for(path), has("cannot read " + path + ": Is a directory"));
  }
  CHECK_THAT(error_for("2024.txt"), has("'x' takes a number, a list, or a .npy or CSV file"));
  CHECK_THAT(error_for("missing.csv:price"), has("cannot read missing.csv: No such file"));
  for (const std::string number : {"1/3", "2.5f", "1.2.3", "[1,np.pi]", "(1/2)", "ten", ""}) {
    CHECK_THAT(error_for(number), has("<x>:1:") && !has("cannot read"));
  }
}

TEST_CASE("a number is never a file, and an array is read under any name") {
  const Finished run = Shell()(
      "catenc -e 'arange(2)' -o a.npy; cp a.npy 7; cp a.npy 1.e3; cp a.npy a.dat\n"
      "catenc -e 'a, b, c, d' a=7 b=1.e3 c=a.dat d=<(cat a.npy)");
  CHECK(run.out == "7\n1000.0\n[0 1]\n[0 1]\n");
}

TEST_CASE("a file name that begins with a Unicode dash is taken as it is") {
  const Shell shell;
  const Finished run = shell(
      "set -e; echo 'x + 1' >\u2013p.ctn; cp \u2013p.ctn \u2014seed\n"
      "catenc -e 'arange(2)' -o \u2212a.npy --state \u2013s\n"
      "catenc \u2013p.ctn x=\u2212a.npy; catenc \u2014seed x=5\n"
      "catenc emit c \u2013p.ctn x=1 -o \u2010lib.c; test -s \u2013s -a -s \u2010lib.h");
  CHECK(run.status == 0);
  CHECK(run.out == "[1 2]\n6\n");
  CHECK_THAT(shell("catenc \u2013q.ctn").err, has("cannot read \u2013q.ctn: No such file"));
}

TEST_CASE("a dash in a program's text or in a value is an error of that text") {
  const Finished text = Shell()("catenc -e '\u22121 + 2'");
  CHECK(text.status == 1);
  CHECK_THAT(text.err, has("<text>:1:1") && has("U+2212"));
  CHECK_THAT(Shell()("catenc -e x x=\u22120.5").err, has("<x>:1:1") && has("U+2212"));
}

TEST_CASE("a pasted option gets its hint wherever it stands") {
  for (const std::string words :
       {"\u2013seed 1 p.ctn", "p.ctn \u2013seed=1", "p.ctn -\u2013seed 1", "p.ctn \u2013o x.npy",
        "p.ctn \u2013state=a.b", "\u2013e 1", "\u2013help", "p.ctn --repeat \u20131",
        "emit \u2013help", "emit c p.ctn \u2013o p.c", "stream \u2013bytes 4", "rules \u2013smt",
        "cache \u2013help"}) {
    INFO(words);
    const Finished run = Shell()("echo 1 >p.ctn; catenc " + words);
    CHECK(run.status == 2);
    CHECK_THAT(run.err, has("U+2013"));
  }
}

}  // namespace
}  // namespace catenc::test
