// The command's arguments, output and errors.
#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

void check_fails(const std::string& command, int status, const std::string& reason) {
  INFO(command);
  const Finished run = Shell()(command);
  CHECK(run.status == status);
  CHECK(run.out.empty());
  CHECK_THAT(run.err, has("error:") && has(reason));
}

std::string output_of(const std::string& script) {
  const Finished run = Shell()("set -e\n" + script);
  INFO(script << '\n' << run.err);
  CHECK(run.status == 0);
  return run.out;
}

TEST_CASE("results are printed as NumPy prints them, and named if they have names") {
  CHECK(output_of("catenc -e 'arange(6).reshape(2, 3)'") == "[[0 1 2]\n [3 4 5]]\n");
  CHECK(output_of("catenc run -e '1 + 1, 0.5'") == "2\n0.5\n");
  CHECK(output_of(R"(catenc -e '{"a": 1, "b": ones((2, 1))}')") == "a: 1\nb:\n[[1.]\n [1.]]\n");
  CHECK(output_of("echo '0 - n' | catenc - n=3") == "-3\n");
}

TEST_CASE("a list takes the type that a StableHLO module declares, if it fits") {
  const std::string write =
      "echo 'func.func @main(%k: tensor<2xui8>) -> tensor<2xui8> { return %k : tensor<2xui8> }' > "
      "k.MLIR; ";
  CHECK_THAT(output_of(write + "catenc k.MLIR arg0=[1,255] --json"),
             has(R"("dtype":"u8","shape":[2],"data":[1,255])"));
  check_fails(write + "catenc k.MLIR arg0=[1,256]", 1, "arg0 takes u8, which cannot hold 256");
}

TEST_CASE("a value is a number, a list or a .npy file") {
  CHECK(output_of("catenc -e 'a, b, c, d' a=1_000 b=-2.5e-1 c=True d=18446744073709551615") ==
        "1000\n-0.25\nTrue\n18446744073709551615\n");
  CHECK(output_of("catenc -e 'x.T' 'x=[[1, 2], [3, 4.5]]'") == "[[1.  3. ]\n [2.  4.5]]\n");
  CHECK(output_of("catenc -e 'arange(3)' -o x.npy; catenc -e 'x * x' x=x.npy") == "[0 1 4]\n");
}

TEST_CASE("a file's extension counts in either case") {
  CHECK(output_of("catenc -e 'arange(2)' -o A.NPY; catenc -e x x=A.NPY -o B.CSV; cat B.CSV") ==
        "0\n1\n");
  CHECK(output_of("catenc emit stablehlo -e 'arange(2)' -o C.MLIR; catenc C.MLIR arg0=[0,0]")
            .starts_with("[0 1]\n"));
}

TEST_CASE("JSON has each result's name, type, shape and exact values, and the counter") {
  CHECK(output_of("catenc -e 'bits(2)' --json") ==
        R"({"outputs":[{"name":"0","dtype":"u32","shape":[2],"data":[1797259609,2579123966]}],)"
        "\"counter\":1}\n");
  CHECK_THAT(output_of("catenc -e x 'x=[0.1, -0.0, nan, -inf]' --json"),
             has(R"([0.10000000149011612,-0.0,"nan","-inf"])"));
  CHECK_THAT(output_of(R"(catenc -e '{"a\"b\\c\n": True}' --json)"),
             has(R"("name":"a\"b\\c\u000a","dtype":"bool","shape":[],"data":[true])"));
}

TEST_CASE("--float sets the type of the new floats that name none, and of no others") {
  const auto types = [](const std::string& option) {
    return output_of(
        "catenc -e 'zeros(2), rand(2), x, array([0.5]), ones(2, f32), arange(2)' "
        "x=[0.1] --json " +
        option + R"( | grep -oP 'dtype":"\K\w+' | xargs)");
  };
  CHECK(types("") == "f32 f32 f32 f32 f32 i64\n");
  CHECK(types("--float f32") == types(""));
  CHECK(types("--float f64") == "f64 f64 f64 f64 f32 i64\n");
  CHECK(output_of("catenc -e 'rand(3)' --float f64") ==
        output_of("catenc -e 'rand(3, dtype=f64)'"));
  CHECK_THAT(output_of("catenc emit stablehlo -e x x=[0.1,2] --float f64"),
             has("tensor<2xf64>") && !has("f32"));
  check_fails("catenc -e 1 --float f16", 2, "f32|f64");
}

TEST_CASE("a CSV file has the last axis along each line") {
  CHECK(output_of("catenc -e 'x, x[0] > 1' x=[[1,2],[0.1,4]] -o a.csv -o b.csv; cat a.csv b.csv") ==
        "1.0,2.0\n0.1,4.0\n0\n1\n");
}

TEST_CASE("a histogram gives the moments, the quantiles and the counts") {
  const std::string text = output_of("catenc -e x x=[1,1,2,4] --hist");
  CHECK_THAT(text, has("count 4  mean 2  std 1.22474\n"));
  CHECK_THAT(text, has("min 1  1% 1  25% 1  50% 1.5  75% 2.5  99% 3.94  max 4\n"));
  CHECK_THAT(text, has("1 |" + std::string(48, '#') + " 2\n"));
  CHECK_THAT(text, has("3 |" + std::string(48, ' ') + " 0\n"));
  CHECK_THAT(output_of("catenc -e x x=[nan,inf,3] --hist"), has("1 nan and 1 infinite"));
  CHECK_THAT(output_of("catenc -e 'array([-1.7e308, 1.7e308], dtype=f64), zeros(0)' --hist"),
             has("count 2") && has("count 0"));
}

TEST_CASE("--repeat and --counter continue the stream, and a seed has 64 bits") {
  CHECK(output_of("catenc -e 'bits(4)' --repeat 2") ==
        output_of("catenc -e 'bits(4)'; catenc -e 'bits(4)' --counter 2"));
  CHECK(output_of("catenc -e 'bits(4)' --seed 5") !=
        output_of("catenc -e 'bits(4)' --seed 0x100000005"));
  CHECK(output_of("catenc -e 'bits(10000)[-1]' --generator philox --seed 20111115") ==
        "1955073260\n");
}

TEST_CASE("a write to an argument does not reach the next call") {
  CHECK(output_of("catenc -e 'def main(x): x += 1; return x' x=[1] --repeat 2") == "[2]\n[2]\n");
}

TEST_CASE("an argument that only a second name changed is no error, since the command drops it") {
  const std::string lines = "y = x * 2 if p else x; y += 1; ";
  CHECK(output_of("catenc -e '" + lines + "y' x=[1,2] p=0") == "[2 3]\n");
  check_fails("catenc -e '" + lines + "x' x=[1,2] p=0", 1, "a second name");
}

TEST_CASE("--seed random reports a seed that repeats the run") {
  const Finished first = Shell()("catenc -e 'bits(4)' --seed random");
  REQUIRE_THAT(first.err, has("--seed "));
  CHECK(output_of("catenc -e 'bits(4)' " + first.err.substr(first.err.find("--seed "))) ==
        first.out);
  CHECK(output_of("catenc -e 'bits(4)' --seed random") != first.out);
}

TEST_CASE("no option of the compiler changes the bits") {
  const std::string command = "catenc -e 'x = randn(n); x[:5], x.sum()' n=20000 --seed 7 --json ";
  const std::string expected = output_of(command + "--backend interp");
  for (const char* options : {"", "--backend c", "--no-fold", "--const-seed", "--threads 3"}) {
    CHECK(output_of(command + options) == expected);
  }
}

TEST_CASE("JIT_DEBUG=2 shows rand(3, 3) as one C loop, and --const-seed drops the key schedule") {
  const Finished run = Shell()("JIT_DEBUG=2 catenc -e 'rand(3, 3)'");
  CHECK(occurrences("FUSED_THREEFRY2X32_RANDOM_", run.err) >= 1);
  CHECK_THAT(run.err, has("* (1/1) ") && has("=====> Lowering to blueprint") && has("_gid0"));
  CHECK(occurrences("rotl", run.err) >= 20);
  CHECK(occurrences("0.", run.out) == 9);

  const Finished constant = Shell()("JIT_DEBUG=2 catenc -e 'rand(3, 3)' --const-seed");
  CHECK(constant.out == run.out);
  CHECK(constant.err.size() < run.err.size());
  for (const char* idle : {"^ 0u", "+ 0u", "^ 0;", "+ 0;", "^ 0)", "+ 0)"}) {
    CHECK(occurrences(idle, constant.err) == 0);
  }
}

TEST_CASE("a bad program or input is an error with status 1") {
  check_fails("catenc -e 'rand(3, 3'", 1, "<text>:1:");
  check_fails("catenc -e 'radn(3)'", 1, "'rand");
  check_fails("catenc -e 'rand(3) + rand(4)'", 1, "(3,) and (4,)");
  check_fails("catenc -e 'rand(n)' n=-1", 1, "negative");
  check_fails("catenc -e 'rand(n)' n=1e14", 1, "not enough memory");
  check_fails("catenc -e 'rand(n)' n=3 m=4", 1, "no parameter 'm'");
  check_fails("catenc -e 'rand(n)' n=3 n=4", 1, "twice");
  check_fails("catenc -e x x=[[1],[2,3]]", 1, "rectangular");
  check_fails("catenc -e x x=absent.npy", 1, "cannot read absent.npy: No such file");
  check_fails("catenc absent.ctn", 1, "cannot read absent.ctn: No such file");
  check_fails("seq 9 >x.npy; catenc -e x x=x.npy", 1, "not in NumPy's .npy format");
  check_fails("CATENC_THREADS=many catenc -e 1", 1, "CATENC_THREADS");
  check_fails("catenc -e 'rand(3)' --cpu abacus", 1, "abacus");
}

TEST_CASE("bad usage is an error with status 2") {
  check_fails("catenc", 2, "no program");
  check_fails("catenc -e 1 --sed 3", 2, "--sed");
  check_fails("catenc -e 1 --seed -1", 2, "--seed needs a whole number");
  check_fails("catenc -e 1 --seed 18446744073709551616", 2, "--seed needs a whole number");
  check_fails("catenc -e 1 --threads 0", 2, "--threads");
  check_fails("catenc -e 1 --backend gpu", 2, "llvm|c|interp");
  check_fails("catenc -e 1 file.ctn", 2, "NAME=VALUE");
  check_fails("catenc -e 1 -o x.txt", 2, ".npy or .csv");
  check_fails("catenc -e '1, 2' -o x.npy", 2, "one -o for each result");
  check_fails("catenc -e '1, 2' -o x.npy -o ./x.npy", 2, "written twice");
  check_fails("catenc emit elf -e 1", 2, "elf");
}

TEST_CASE("every stage is emitted, and C comes with a header named after its file") {
  for (const std::string stage : {"graph", "folded", "dot", "blueprint", "c", "llvm", "asm"}) {
    CHECK(output_of("catenc emit " + stage + " -e 'rand(n)' n=3").size() > 500);
  }
  CHECK_THAT(output_of("catenc emit c -e 'rand(n)' n=3 -o '2 \"draws\".c'\n"
                       "cc -std=c11 -Wall -Werror -c 2*.c -include 2*.h -o k.o; nm k.o"),
             has("T catenc_2__draws__run\n"));
}

TEST_CASE("the stream is the generator's words, or its children's in turn") {
  CHECK(output_of("catenc stream --bytes 7") == "\x59\x01\x20\x6b\xfe\x4e\xba");
  const std::string stream = output_of("catenc stream --bytes 1100000 --seed 3");
  CHECK(stream.substr(1099996) ==
        output_of("catenc -e 'bits(275000)[-1]' --seed 3 -o x.npy; tail -c 4 x.npy"));

  // A child's seed is a block of the parent's stream under the key that is kept for splitting.
  const std::string second = output_of(
      "catenc stream --bytes 8 --seed $(catenc -e 'bits(2, dtype=u64)[1]' --seed "
      "0x6A09E667F3BCC908)");
  const std::string siblings = output_of("catenc stream --siblings 3 --bytes 24");
  CHECK(siblings.substr(4, 4) + siblings.substr(16, 4) == second);
}

TEST_CASE("the other commands say what they are for") {
  CHECK_THAT(output_of("catenc --help"), has("emit") && has("Examples:"));
  CHECK_THAT(output_of("catenc run --help"), has("--state"));
  CHECK_THAT(output_of("catenc --version"), has(CATENC_VERSION));
  CHECK_THAT(output_of("catenc info"), has("LLVM") && has("cache"));
  CHECK_THAT(output_of("catenc rules"), has("xor-zero"));
  CHECK_THAT(output_of("catenc rules --smt"), has("(check-sat"));
  CHECK_THAT(output_of("catenc bench -e 'rand(10)' --repeat 7"), has("of 7\n") && has("10 words"));
}

TEST_CASE("a pasted dash in an option is named") {
  CHECK_THAT(Shell()("catenc -e 'rand(2)' \u2013seed 1").err, has("U+2013"));
  CHECK_THAT(Shell()("catenc -e 'rand(2)' --seed \u22121").err, has("U+2212"));
}

}  // namespace
}  // namespace catenc::test
