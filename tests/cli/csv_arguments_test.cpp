// CSV files as the command's values. tests/runtime/csv_test.cpp has the forms that they take.
#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

const std::string kPrices = R"(set -e; printf 'day;price\r\nMon;1,5\r\nTue;2,25\r\n' >p.csv; )";

TEST_CASE("a CSV file is a value under any name, in a pipe, and for every command") {
  const Finished run = Shell()(kPrices + R"(cp p.csv P.CSV; cp p.csv p.tsv; cp p.csv data
    catenc -e 'a + b + c + d + e' a=p.csv:price b=P.CSV:price c=p.tsv:price d=data:price \
      e=<(cat p.csv):price
    seq 3 | catenc -e x x=/dev/stdin
    catenc emit stablehlo -e x x=p.csv:price | grep -om1 'tensor<2xf64>' | head -1
    catenc bench -e 'sum(x)' x=p.csv:price --repeat 2 --json | grep -o '"calls":2')");
  CHECK(run.err == "");
  CHECK(run.out == "[ 7.5  11.25]\n[1 2 3]\ntensor<2xf64>\n\"calls\":2\n");
}

TEST_CASE("a CSV file that catenc wrote gives the same f64 and i64 values") {
  const Finished run = Shell()(R"(set -e
    catenc -e '(randn(50, 2), floor(rand(9) * 9), arange(6).reshape(2, 3) - 2,
      array([[nan, -inf], [-0.0, 1e300]]))' --float f64 -o a.npy -o b.npy -o c.npy -o d.npy
    catenc -e 'a, b, c, d' a=a.npy b=b.npy c=c.npy d=d.npy -o a.csv -o b.csv -o c.csv -o d.csv --json
    catenc -e 'a, b, c, d' a=a.csv b=b.csv c=c.csv d=d.csv --json)");
  REQUIRE(run.status == 0);
  const std::size_t half = run.out.find('\n') + 1;
  CHECK(run.out.substr(0, half) == run.out.substr(half));
}

TEST_CASE("a CSV file takes the type of a parameter that has only one") {
  const Shell shell;
  shell(kPrices + R"(for type in f32 i32; do
      t="tensor<2x$type>"
      echo "func.func @main(%x: $t) -> $t { return %x : $t }" >$type.mlir
    done)");
  CHECK(shell("catenc f32.mlir arg0=p.csv:price").out == "[1.5  2.25]\n");
  CHECK_THAT(shell("catenc i32.mlir arg0=p.csv:price").err, has("i32, which cannot hold 1.5"));
}

TEST_CASE("no output replaces the file of a column") {
  const Shell shell;
  const Finished run = shell(kPrices + "catenc -e x x=p.csv:price -o p.csv");
  CHECK(run.status == 2);
  CHECK_THAT(run.err, has("would replace the argument x=p.csv:price"));
  CHECK_THAT(shell("cat p.csv").out, has("Tue"));
}

TEST_CASE("a bad CSV argument is an error that names its file") {
  const Shell shell;
  shell(kPrices + "truncate -s 256000001 big.csv; catenc -e 'arange(2)' -o a.npy");
  for (const auto& [value, cause] : std::vector<std::pair<std::string, std::string>>{
           {"p.csv", "cannot read p.csv: line 2, column \"day\": \"Mon\" is not a number"},
           {"p.csv:cost", "cannot read p.csv: line 1: there is no column \"cost\""},
           {"big.csv", "over the limit of 256.0 MB"},
           {"a.npy:price", "no named columns"},
       }) {
    const Finished run = shell("catenc -e x x=" + value);
    CHECK(run.status == 1);
    CHECK_THAT(run.err, has(cause));
  }
}

}  // namespace
}  // namespace catenc::test
