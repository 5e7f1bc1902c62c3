// The expected values are Python's and NumPy's for the same text.
#include <cmath>

#include "support/catch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

using Numbers = std::vector<double>;

struct Case {
  const char* text;
  Numbers expected;
};

void check_all(std::initializer_list<Case> cases, const Arguments& arguments = {}) {
  for (const auto& [text, expected] : cases) {
    INFO(text);
    const std::string error = error_of(text, arguments);
    CHECK(error == "no error");
    if (error == "no error") CHECK(numbers_of(text, arguments) == expected);
  }
}

TEST_CASE("operators have Python's precedence and grouping") {
  check_all({{"1 + 2 * 3 - 4 / 8", {6.5}},
             {"10 - 3 - 2, 100 // 7 // 2, 2 * 7 % 4", {5, 7, 2}},
             {"-2 ** 2, 2 ** -2, 2 ** 3 ** 2, (-2) ** 2, 2 ** -1 * 8", {-4, 0.25, 512, 4, 4}},
             {"1 << 2 + 1, 6 & 3 | 8 ^ 1, ~5, - - 3, +3", {8, 11, -6, 3, 3}},
             {"-7 // 2, -7 % 2", {-4, 1}},
             {"not 1 == 2, 1 | 2 == 3, not 0 and 0", {1, 1, 0}},
             {"1 < 2 < 3, 3 > 2 > 2, 1 == 1 != 2", {1, 0, 1}},
             {"0 or 5, 3 or 5, 3 and 5, 0 and 5, 1 or 0 and 0", {5, 3, 5, 0, 1}},
             {"1 if 0 else 2 if 0 else 3", {3}}});
}

TEST_CASE("numbers are written as in Python") {
  check_all({{"1_000, 0xFF, 0X_f, 0o17, 0b101, 00", {1000, 255, 15, 15, 5, 0}},
             {"1., .5, 1e3, 1E-2, 1_0.2_5e+1, 0xe-1", {1, 0.5, 1000, 0.01, 102.5, 13}},
             {"1e999, 1e-999, 5e-324", {INFINITY, 0, 5e-324}},
             {"True, False", {1, 0}}});
  CHECK(run_text("18446744073709551615").item<std::uint64_t>() == UINT64_MAX);
  CHECK(run_text("-9223372036854775808").item<std::int64_t>() == INT64_MIN);
}

TEST_CASE("tuples, lists and dicts are built, indexed and unpacked") {
  check_all({{"a, b = 1, 2; a, b = b, a; a, b", {2, 1}},
             {"(a, [b, c]), d = (1, (2, 3)), 4; d, c, b, a", {4, 3, 2, 1}},
             {"a = b = 3; a + b", {6}},
             {"t = (1, 2, 3, 4); t[-1], *t[1:3], *t[::-2], len(t)", {4, 2, 3, 4, 2, 4}},
             {"(1,) + (2, 3)", {1, 2, 3}},
             {"x = zeros((2, 3)); ones(x.shape + (4,)).shape", {2, 3, 4}},
             {"x = zeros((2, 3)); x.shape == (2, 3), x.shape != (2,), x.dtype == f32", {1, 1, 1}},
             {"a, b = array([[1, 2], [3, 4]]); b, a", {3, 4, 1, 2}},
             {"d = {'a': 1, \"b\": 2,}; d['b']", {2}},
             {"arange(3) * [1, 10, 100]", {0, 10, 200}}});
  CHECK(run_text("{'price': 1, 'a\\tb': 2}").names() == std::vector<std::string>{"price", "a\tb"});
}

TEST_CASE("subscripts take slices, None and an ellipsis") {
  check_all(
      {{"arange(10)[2:8:3]", {2, 5}},
       {"arange(4)[::-1], arange(4)[:-3], arange(4)[None:1]", {3, 2, 1, 0, 0, 0}},
       {"arange(6).reshape(2, 3)[..., 1]", {1, 4}},
       {"arange(6).reshape((2, 3))[:, None, 1:].shape", {2, 1, 2}},
       {"arange(5)[[4, 0]], arange(5)[(4, 0),]", {4, 0, 4, 0}},
       {"x = arange(6).reshape(2, 3); at = (1, 2); x[at], x[(0, 1)], x[()].shape[0]", {5, 1, 2}},
       {"x = zeros((2, 2)); x[0] = 1; x[1][1] = 2; x[:, 0] += 5; x", {6, 1, 5, 2}},
       {"x = arange(3); x[0], x[2] = x[2], x[0]; x", {2, 1, 0}}});
}

TEST_CASE("an augmented assignment writes into a tensor but rebinds a scalar") {
  check_all({{"x = zeros(2); y = x; y += 1; x", {1, 1}},
             {"x = sum(ones(2)); y = x; y += 1; x, y", {2, 3}},
             {"x = 7; x //= 2; x **= 2; x <<= 1; x ^= 3; x -= 1; x %= 9; x /= 2; x", {3.5}}});
}

TEST_CASE("functions take keywords and defaults, nest, and can be passed") {
  check_all({{"def f(a, b=2, c=3):\n  '''Doc.'''\n  return a, b, c\nf(1, c=5)", {1, 2, 5}},
             {"def f(a, b): return a - b\nf(*(5, 3)), f(b=5, a=3), (7).f(1)", {2, -2, 6}},
             {"def f():\n  def g(): return k\n  k = 4\n  return g()\nf()", {4}},
             {"def twice(f, x): return f(f(x))\ntwice(sqrt, 16.0)", {2}},
             {"def f(x): x += 1\na = zeros(1); f(a); a", {1}},
             {"def f(x, s=None): return x if s == None else x * s\nf(2), f(2, 3)", {2, 6}},
             {"K = 3\ndef half(x): return x / 2\ndef main(n=4): return half(n) + K", {5}}});
}

TEST_CASE("a method is the function of that name, even where a variable shadows it") {
  check_all({{"x = arange(4); sum = 2; x.sum() * sum", {12}},
             {"T = 2; arange(6).reshape(T, 3).T.shape", {3, 2}},
             {"def f(x):\n  max = max(x)\n  return max\nf(arange(3))", {2}},
             {"x = ones((2, 3)); x.ndim, x.size, len(x), shape(x)[1], x.i32().sum(axis=0)[0]",
              {2, 6, 2, 3, 2}}});
}

TEST_CASE("free names are the parameters of a text without main") {
  using Names = std::vector<std::string>;
  CHECK(compile("y = exp(-r * T) * n; def_ = f32(y); def_ + r").parameters() ==
        Names{"r", "n", "T"});
  CHECK(compile("def f(a): return a * b\nx += 1\nf(x)").parameters() == Names{"b", "x"});
  CHECK(compile("def main(b, a=1): return a + b + c").parameters() == Names{"b", "a"});
  CHECK(numbers_of("T * beta + pi", {arg("T", 2), arg("beta", 3), arg("pi", 4)}) == Numbers{10});
  CHECK(numbers_of("def main(a=-1.5, b=2 * 3, c=[1, 2]): return a, b, c", {arg("b", 7)}) ==
        Numbers{-1.5, 7, 1, 2});
}

TEST_CASE("if, for and while follow run-time values") {
  check_all({{"if n > 5: y = 1\nelif n > 2: y = 2.5\nelse: y = 3\ny", {2.5}},
             {"y = 0\nif n == 4:\n  y += 1\ny, 1 if n < 0 else 2, 0 < n < 4, n and 7, n or 7",
              {0, 2, 1, 7, 3}},
             {"def f(k):\n  if k < 0: return -1\n  if k > 0:\n    if k > 5: return 2\n    k += "
              "10\n  return k\n"
              "f(-n), f(n), f(3 * n), f(n - n)",
              {-1, 13, 2, 0}},
             {"s = 0\nfor i in range(n): s += i\nfor i in range(10, n, -4): s += i\ns, i", {19, 6}},
             {"s = 0\nfor i in range(n):\n  for j in range(i + 1): s += j\ns", {4}},
             {"a, b = 0, 1\nfor i in range(n + 7): a, b = b, a + b\na", {55}},
             {"t = (0, 1)\nfor i in range(n): t = (t[1], t[0] + 2)\nt", {3, 4}},
             {"k = n; steps = 0\nwhile k != 1:\n  k = k // 2 if k % 2 == 0 else 3 * k + 1\n  steps "
              "+= 1\nsteps",
              {7}},
             {"x = zeros(n)\nfor i in range(n): x[i] = (5, 6, 7)[i]\nx", {5, 6, 7}},
             {"x = zeros(2); y = x\nfor i in range(n): x += 1\ny", {3, 3}},
             {"for i in range(n): last = ones(2) * i\nlast", {2, 2}},
             {"t = zeros(7); s = 0\nfor i in range(n):\n  t = ones(2)\n  s += sum(t)\ns", {6}},
             {"def f(): return k\nk = 0\nfor i in range(n): k = i\nf()", {2}},
             {"x = arange(2); n < 2 and x[n] > 0, n > 2 or x[n] > 0", {0, 1}}},
            {arg("n", 3)});
}

TEST_CASE("draws take their counters in Python's order of evaluation") {
  const auto same = [](const std::string& a, const std::string& b) {
    CHECK(outcome_of("def main(n=1):\n " + a) == outcome_of(b));
  };
  const std::string abc = "a = rand(2); b = rand(2); c = rand(2); ";
  same("rand(4); return rand(4)", "rand(8)[4:]");
  same("return rand(2) - rand(2) * rand(2)", abc + "a - b * c");
  same("return fma(c=rand(2), b=rand(2), a=rand(2))", abc + "fma(c, b, a)");
  same("return rand(2) if rand(2)[0] < n else rand(100)[:2]", "rand(2); rand(2)");
  same("n or rand() < 1; return rand(2)", "rand(2)");
  same("x = zeros(2); x[randint(0, 2)] = rand(); return x",
       "v = rand(); k = randint(0, 2); x = zeros(2); x[k] = v; x");
  same("s = zeros(2)\n for i in range(3 * n): s += rand(2)\n return s", abc + "0 + a + b + c");
}

TEST_CASE("a text means the same however an editor saved it") {
  const std::string expected = outcome_of("def main(n=3):\n    x = rand(n)\n    return x + 1\n");
  for (const char* text : {"def main(n=3):\r\n    x = rand(n)\r\n\r\n    return x + \\\r\n 1\r\n",
                           "def main(n=3):\r    x = rand(n)\r    return x + 1\r",
                           "\xEF\xBB\xBF"
                           "def main(n=3):\n    x = rand(n)\n    return x + 1\n",
                           "def main(n=3):\n\tx = rand(n)  \n  \n\treturn\tx + 1",
                           "# σ − “µ” \xE9\ndef main(n=3):  # 乱数\n    σ = rand(n)\n# note\n    "
                           "return (σ\n+ 1);  # end",
                           "\n    def main(n=3):\n      return rand(n) + 1\n    "}) {
    INFO(text);
    CHECK(outcome_of(text) == expected);
  }
}

}  // namespace
}  // namespace catenc::test
