// What the tensor operations refuse, and what they say.
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

struct Refusal {
  std::string program;
  std::string message;
  Arguments arguments = {};
};

void check_all(const std::vector<Refusal>& refusals) {
  for (const auto& [program, message, arguments] : refusals) {
    INFO(program);
    CHECK_THAT(error_of(program, arguments), has(message));
  }
}

TEST_CASE("a bad size is refused, as a literal and as a parameter") {
  check_all({
      {"zeros(-1)", "a size cannot be negative, but this one is -1"},
      {"zeros(n)", "a size cannot be negative, but this one is -4", {-4}},
      {"zeros(n)", "a size must be a whole number, not 2.5", {2.5}},
      {"zeros(n)", "1e+30 is too large for a size", {1e30}},
      {"sum(zeros((n, n)))", "the shape (4294967296, 4294967296) is too large", {0x1p32}},
      {"sum(zeros((0, 2**40, 2**40)), (1, 2))", "is too large"},
      {"sum(zeros((n, 1)) + zeros(n))", "is too large", {0x1p32}},
      {"x = zeros(2**60); sum(concatenate((x, x, x, x, x, x, x, x, x)))", "is too large"},
      {"zeros(sum(arange(3)))", "a size cannot depend on array elements"},
      {"arange(9)[:argmax(rand(3))]", "the length of a slice cannot depend on"},
      {"x = ones(1)\n" +
           [] {
             std::string lines;
             for (int k = 0; k < 32; ++k) lines += "x = x[None]\n";
             return lines;
           }() +
           "x",
       "at most 32 axes"},
  });
}

TEST_CASE("shapes that disagree are named") {
  check_all({
      {"ones(3) * ones(4)", "cannot multiply shapes (3,) and (4,)"},
      {"ones((n, 3)) + ones(4)", "cannot add shapes (n, 3) and (4,)", {2}},
      {"ones(n) * ones(m)", "cannot multiply shapes (1000,) and (252,)", {1000, 252}},
      {"ones(n) + ones(5)", "a size that comes from a parameter does not stretch", {1}},
      {"ones(n)[:1] + ones(5)", "cannot add shapes (0,) and (5,)", {0}},
      {"x = ones(3); x += ones((2, 3)); x", "cannot broadcast shape (2, 3) to (3,)"},
      {"ones(n).reshape(2, -1)", "cannot reshape (7,) to (2, -1)", {7}},
      {"ones(6).reshape(-1, -1)", "only one size"},
      {"ones((2, 3)) @ ones((n, 3))", "shapes (2, 3) and (2, 3)", {2}},
      {"stack((ones(2), ones(n)))", "cannot stack shapes (2,) and (3,)", {3}},
      {"concatenate((ones((2, 2)), ones(2)))", "cannot concatenate shapes (2, 2) and (2,)"},
      {"sum(ones(3), 1)", "axis 1 is out of range for a tensor with 1 axis"},
      {"ones((2, 3)).permute(0, 0)", "axis 0 is named twice"},
  });
}

TEST_CASE("an index out of range fails the call even if the element is not used") {
  check_all({
      {"arange(3)[3]", "index 3 is out of range for axis 0, of size 3"},
      {"ones((2, 3))[0, n]; 0", "index -4 is out of range for axis 1, of size 3", {-4}},
      {"arange(3)[array([[0, 1], [7, 5]])]; 0", "index 7 is out of range"},
      {"arange(3)[u64(2**63 + 2**62)]", "index 13835058055282163712 is out of range"},
      {"zeros(n)[randint(0, 4, 99)]", "index 3 is out of range", {3}},
      {"zeros(n)[arange(2)]", "index 0 is out of range for axis 0, of size 0", {0}},
      {"x = zeros(3); x[arange(4)] = 1; x", "index 3 is out of range"},
      {"arange(3)[0, 0]", "too many indices"},
      {"x = arange(3); x[x > 0]", "where(mask, x, 0)"},
      {"arange(3)[rand(2)]", "indices must be integers"},
      {"arange(3)[::n]", "the step of a slice cannot be 0", {0}},
      {"bincount(arange(4), minlength=3)", "bincount cannot count 3 with a length of 3"},
  });
}

TEST_CASE("no number is truncated silently") {
  check_all({
      {"u8(1) + 256", "256 does not fit in u8"},
      {"ones(2, u32) * n", "-1 does not fit in u32", {-1}},
      {"ones(2, i64) + 2**63", "9223372036854775808 does not fit in i64"},
      {"ones(2, f16) / n", "100000 does not fit in f16", {100000}},
      {"2**64", "write 2.0 ** 64"},
      {"2**n", "negative power -1", {-1}},
      {"x = arange(3); x /= 2; x", "cannot store 0.5 in a tensor of i64"},
      {"x = arange(3); x += ones(3); x", "cannot store f32 values in a tensor of i64"},
      {"arange(300, dtype=u8)", "does not fit in u8"},
      {"ones(2) & 1", "& needs integers"},
      {"bitcast(ones(2), u64)", "widths differ"},
  });
}

TEST_CASE("a reduction with no answer is refused") {
  check_all({
      {"max(zeros(n))", "max needs at least one element", {0}},
      {"argmin(zeros((0, 2)), 0)", "argmin needs at least one element"},
      {"quantile(ones(3), q)", "a quantile must lie in [0, 1], and 1.5 does not", {1.5}},
      {"histogram(array([1, nan]))", "must be finite"},
  });
}

TEST_CASE("the earliest check wins, and then the lowest index") {
  const std::string program = "i = arange(n); zeros(5000)[i]; zeros(3)[i]; 0";
  for (const Backend backend : {Backend::Interpreter, Backend::Llvm}) {
    CHECK_THAT(error_of(program, {100000}, on(backend, 2)), has("index 5000 is out of range"));
  }
}

}  // namespace
}  // namespace catenc::test
