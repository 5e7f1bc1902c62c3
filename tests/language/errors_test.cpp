#include <algorithm>

#include "front/language/data_literal.h"
#include "support/catch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

// A '$' in the text marks where the error must point, and is taken out.
struct Mistake {
  std::string text;
  const char* says;
};

void check_mistakes(std::initializer_list<Mistake> cases, const Arguments& arguments = {}) {
  for (auto [text, says] : cases) {
    INFO(text.substr(0, 200));
    std::string place;
    if (const std::size_t mark = text.find('$'); mark != std::string::npos) {
      text.erase(mark, 1);
      const std::string before = "\n" + text.substr(0, mark);
      place = ":" + std::to_string(std::ranges::count(before, '\n')) + ":" +
              std::to_string(before.size() - before.rfind('\n')) + ": error: ";
    }
    const std::string error = error_of(text, arguments);
    const std::string first_line = error.substr(0, error.find('\n'));
    INFO(first_line);
    CHECK(first_line.find(says) != std::string::npos);
    CHECK(first_line.find(place) != std::string::npos);
  }
}

std::string repeated(const std::string& piece, int count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

TEST_CASE("an error shows its line, with a caret under the cause") {
  const std::string error = error_of("x = 1\r\n\r\nx + randm(3)\r\n");
  CHECK(error.substr(error.find(':')) ==
        ":3:5: error: unknown name 'randm'; did you mean 'randn'?\nx + randm(3)\n    ^");
}

TEST_CASE("an error's place does not depend on line ends or a byte-order mark") {
  CHECK(error_of("x = 1\r\rx + )\r") == error_of("x = 1\n\nx + )\n"));
  CHECK(error_of("\xEF\xBB\xBF 1 + )") == error_of(" 1 + )"));
  CHECK(error_of(std::string(") \0 \x1B", 5)).ends_with("\n) ? ?\n^"));
}

TEST_CASE("malformed text is refused at the right place") {
  check_mistakes({{"", "empty"},
                  {"# nothing\n", "empty"},
                  {"1 + $", "expected a value"},
                  {"rand$(3, 3", "never closed"},
                  {"rand(3$]", "expected ')'"},
                  {"1$)", "closes nothing"},
                  {"rand(3 $3)", "expected ',' or ')'"},
                  {"{$'a: 1}", "string is never closed"},
                  {"$2x", "product with '*'"},
                  {"$1.0f", "no suffix"},
                  {"$1__0", "not a number"},
                  {"$0x", "not a number"},
                  {"$1e", "not a number"},
                  {"$012", "cannot begin with 0"},
                  {"$18446744073709551616", "above 2^64"},
                  {"$-9223372036854775809", "below -2^63"},
                  {"x = 1\n  $x", "no block begins here"},
                  {"if 1:\n$x = 1", "indented block"},
                  {"if 1:\n    x = 1\n  $x", "matches no enclosing block"},
                  {"if 1:\n\tx = 1\n        $x", "tabs and spaces"},
                  {"if 1$\n  x = 1", "expected ':'"},
                  {"if x $= 1: pass", "'=='"},
                  {"$f(x) = 1", "assign only to"},
                  {"x = 1; $for i in range(3): x += 1", "line of its own"},
                  {"def f(a, $a): pass", "two parameters"},
                  {"def f(a=1, $b): pass", "must come before"},
                  {"sum(axis=0, $x)", "cannot follow a keyword"},
                  {"assert $(1, 'no')", "without brackets"}});
}

TEST_CASE("a pasted or mis-encoded character is named as the cause") {
  check_mistakes({{"1 $− 2", "Unicode minus"},
                  {"1e$−3", "Unicode minus"},
                  {"1 $– 2", "Unicode dash"},
                  {"{$“a”: 1}", "curly quote"},
                  {"{\"a$”: 1}", "curly quote"},
                  {"1$\u00A0+ 2", "no-break space"},
                  {"2 $× 3", "type '*'"},
                  {"x$\u200B", "invisible"},
                  {"$\x1B[31m1", "colour code"},
                  {"x = $\xE9", "not UTF-8"},
                  {"\xFF\xFE"
                   "1",
                   "UTF-16"},
                  {std::string("1\0+\0", 4), "NUL"}});
}

TEST_CASE("Python that the language lacks gets a hint") {
  check_mistakes(
      {{"$np.exp(1)", "import numpy as np"},
       {"$np.random.randn(3)", "drop the prefix"},
       {"from numpy import $*", "name each function"},
       {"import numpy as np\nnp.$exq(1)", "did you mean 'exp'"},
       {"import numpy as np\nnp.$rand(1)", "does not have 'numpy.rand'"},
       {"import numpy as np\nnp.$argwhere([1])", "x[mask]"},
       {"import pandas as pd\n$pd.Series([1])", "outside this function"},
       {"$trunc(1.5)", "write np.trunc"},
       {"$jax.random.key(0)", "without '.random'"},
       {"$class A: pass", "no classes"},
       {"poisson($lambda=3)", "keyword"},
       {"$try:\n  x = 1", "cannot be caught"},
       {"$raise ValueError('too', f' {x}')", "ValueError: too {x}"},
       {"$with f: pass", "FILE.npy"},
       {"def f(): $yield 1", "out[t]"},
       {"def f(): $global x", "return the new value"},
       {"del x$[0]", "names only"},
       {"$break", "not inside a loop"},
       {"while 1:\n  def f(): $continue", "not inside a loop"},
       {"1 $is 1", "'=='"},
       {"(x $:= 1)", "line of its own"},
       {"${1, 2}", "no sets"},
       {"x = $f'{x}'", "f-string"},
       {"$@cache\ndef f(): pass", "no decorators"},
       {"[$**options]", "name each"},
       {"a, $*b = t", "slice the tuple"},
       {"x = ones(2); x.$shape = 1", "attribute"},
       {"$match x:\n  case 1: pass", "'elif'"},
       {"$1j", "z.real"},
       {"a $&& b", "'and'"},
       {"$print(1)", "shows its result"},
       {"x = (1,); x$[0] = 2", "array(x)"},
       {"[1] $* 0.5", "array(x)"},
       {"zeros(3, dtype=$float16)", "f16"},
       {"$zeros(3, dtype='real')", "like f32"},
       {"def main(): return 1\n$main()", "calls 'main' itself"},
       {"def main(): return 1\nif $__name__ == '__main__': main()", "calls 'main' itself"}});
}

TEST_CASE("a misused name or call says what to write") {
  check_mistakes(
      {{"$sqtr(2)", "did you mean 'sqrt'"},
       {"sigma = 1; $simga", "did you mean 'sigma'"},
       {"ones(3).$maen()", "did you mean 'mean'"},
       {"rand($n)", "n=VALUE"},
       {"def main($n): return n", "n=VALUE"},
       {"2 $* T", "give 'T' a value"},
       {"ones(3).$sum", "x.sum()"},
       {"x = ones(3); $max(x - 100, 0)", "maximum(a, b)"},
       {"ones(3).$min(0)", "axis=0"},
       {"x = ones(3); x.$sort(); x", "x = sort(x)"},
       {"x = ones(3); $sort(x); x", "x = sort(x)"},
       {"$sum(ones(3), dim=0)",
        "sum(x, axis=None, *, keepdims=False) has no parameter 'dim'; write 'axis' for 'dim'"},
       {"$where(1, 2)", "needs a value for 'b'"},
       {"def f(a): return a\n$f(1, a=2)", "two values for 'a'"},
       {"$zeros(2, 3)", "'dtype' must be a type"},
       {"$2(3)", "write '*'"},
       {"$a, b = 1, 2, 3", "cannot unpack a tuple of 3 into 2"},
       {"$array([[1, 2], [3]])", "one length"},
       {"(1, 2)$[2]", "out of range"},
       {"{'a': 1, $'a': 2}", "twice"},
       {"def f(x): return $f(x)\nf(1)", "calls itself"},
       {"k = 0\ndef f(): $k += 1\nf()", "return the new value"},

       {"$x = 1", "no result"},
       {"def main():\n  $rand(3)", "'return'"},
       {"$'a', 1", "result '0' must be a number or a tensor"},
       {"ones(3) $* ones(4)", "(3,) and (4,)"}});
}

TEST_CASE("control flow refuses what cannot be compiled") {
  check_mistakes({{"x = ones(n)\nif $x > 0: x = -x\nx", "where"},
                  {"x = ones(n); $x[x > 0]", "where"},
                  {"x = ones(n); x > 0 $and x < 1", "(a) & (b)"},
                  {"x = ones(n); 0 $< x < 1", "(a < x) & (x < b)"},
                  {"$not ones(n)", "~x"},
                  {"if n > 5: y = 1\nz = $y\nz", "has no value"},
                  {"for i in range(n):\n  z = $y\n  y = 1\nz", "has no value"},
                  {"$if n > 0: y = 1\nelse: y = (1, 2)\ny", "a tuple of 2"},
                  {"x = ones(2)\n$for i in range(n): x = ones(3)\nx", "'x'"},
                  {"x = 1\n$for i in range(n): x = (x, x)\nx", "after a step"},
                  {"$sum(ones((2, 2)), axis=n)", "constant"},
                  {"$assert n < 2, 'too {} many'\n1", "too {} many"}},
                 {arg("n", 3)});
}

TEST_CASE("text past a limit is refused") {
  std::string doubling = "def f0(x): return x + 1\n";
  std::string deep_calls = doubling;
  std::string deep_blocks;
  for (int k = 1; k <= 1000; ++k) {
    const std::string head = "def f" + std::to_string(k) + "(x): return ";
    const std::string inner = "f" + std::to_string(k - 1);
    if (k <= 40) doubling += head + inner + "(" + inner + "(x))\n";
    deep_calls += head + inner + "(x)\n";
    deep_blocks += std::string(k - 1, ' ') + "if 1:\n";
  }
  check_mistakes(
      {{repeated("(", 100'000) + "1" + repeated(")", 100'000), "nested more than 200"},
       {repeated("-", 100'000) + "1", "nested more than 200"},
       {repeated("1 ** ", 100'000) + "1", "nested more than 200"},
       {repeated("1 if 1 else ", 80'000) + "1", "nested more than 200"},
       {deep_blocks, "nested more than 200"},
       {"while 1:\n" + repeated("  if 0: break\n", 50'000), "200 ways out"},
       {"[0 " + repeated("for i in x ", 50'000) + "]", "nested more than 200"},
       {"if 0: pass\n" + repeated("elif 0: pass\n", 1000), "200 arms"},
       {deep_calls + "f1000(1)", "nested more than 600"},
       {doubling + "f40(rand())", "inlining"},
       {repeated("x = rand()\n", 20'000) + "x", "its graph has over 1000000 nodes"},
       {"x = rand()\n" + repeated("x = sin(x)\n", 20'000) + "x", "take over 1000000 nodes"},
       {"t = 1\n" + repeated("t = (t, t)\n", 40), "items"},
       {"t = 1\n" + repeated("t = (t,)\n", 1000), "nested more than 200"},
       {"t = (1,)\n" + repeated("t += t\n", 17) + repeated("len(t)\n", 1000), "inlining"},
       {std::string(1'000'001, ' '), "the limit is 1 MB"}});
}

TEST_CASE("dicts, iterators, vmap and NumPy's functions are refused past their limits") {
  const std::string python = "import numpy as np, itertools\n";
  const auto pairs = [](int count, const std::string& form) {
    std::string text;
    for (int k = 0; k < count; ++k) text += "(" + std::to_string(k) + form;
    return text;
  };
  const auto wrapping = [&](const std::string& first, const std::string& next) {
    return python + "z = " + first + "\n" + repeated("z = " + next + "\n", 201) + "1";
  };
  const char* const wrapped = "more than 200 calls of zip, vmap and their kin";
  const std::string large = "d = {" + pairs(2000, "): 1, ") + "}\n";
  check_mistakes(
      {{python + "dict([" + pairs(1025, ", 1), ") + "])", "may have 1024 keys"},
       {python + large + "d.update(d)\n1", "may have 1024 keys"},
       {python + large + repeated("d[0]\n", 5000), "inlining"},
       {python + "{k: 1 for k in range(100)}", "the step of a long loop"},
       {python + "z = range(3)\n" + repeated("z = zip(z, z)\n", 60) + "z[0]", wrapped},
       {wrapping("range(3)", "zip(z)"), wrapped},
       {wrapping("ones(3)", "reversed(z)"), wrapped},
       {wrapping("range(3)", "enumerate(z)"), wrapped},
       {wrapping("range(3)", "itertools.product([z])"), wrapped},
       {wrapping("abs", "vmap(z)"), wrapped},
       {wrapping("abs", "np.vectorize(z)"), wrapped},
       {python + "np.diff(rand(1000), 101)", "at most 100"},
       {python + "np.einsum('i" + repeated(",i", 64) + "'" + repeated(", ones(2)", 65) + ")",
        "at most 64 operands"},
       {"repeat(ones(1025), (2,) * 1025)", "at most 1024 counts"},
       {python + "maximum(*ones(1025))", "into 1024 items, but this one has 1025"}});
}

TEST_CASE("long programs do not overflow the stack") {
  const Arguments zero{arg("x", 0)};
  CHECK(numbers_of("x" + repeated(" + 1", 100'000), zero) == std::vector{100'000.0});
  CHECK(numbers_of(repeated("x += 1\n", 100'000) + "x", zero) == std::vector{100'000.0});
  CHECK(numbers_of("(x - 1)" + repeated(".abs()", 20'000), zero) == std::vector{1.0});
  CHECK(numbers_of(repeated("x or ", 5'000) + "7", zero) == std::vector{7.0});
}

TEST_CASE("a command-line value is a number or a rectangular list") {
  const auto read = [](const char* text) {
    return front::read_data_literal(std::make_shared<aasm::Source>(aasm::Source{"x", text}));
  };
  const front::DataLiteral matrix = read(" [[1, -2.0], (+3, inf,)]");
  CHECK(matrix.shape == std::vector<std::int64_t>{2, 2});
  CHECK(matrix.type == DType::F64);
  CHECK(matrix.elements[1] == 0xC000000000000000);
  CHECK(read("-1_000").elements == std::vector{static_cast<aasm::Bits>(-1000)});
  CHECK(read("[True, 2]").type == DType::I64);
  CHECK(read("[0, 0xFFFFFFFFFFFFFFFF]").type == DType::U64);
  CHECK(read("[[], []]").shape == std::vector<std::int64_t>{2, 0});
  for (const char* bad :
       {"", "1,000", "1 2", "[1, [2]]", "[[1], []]", "--1", "x", "[-1, 0xFFFFFFFFFFFFFFFF]"}) {
    INFO(bad);
    CHECK_THROWS_AS(read(bad), Error);
  }
}

}  // namespace
}  // namespace catenc::test
