// What tracing must see to be constant, or equal, before the folder has run.
#include "front/simplifier.h"

#include <string>
#include <vector>

#include "aasm/maths/maths.h"
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

// Only a size that tracing knows to be 1 stretches.
bool is_known_to_be_one(const std::string& size) {
  return error_of("zeros(i64(" + size + ")) + ones(3) + 0 * p", {1.25}) == "no error";
}

TEST_CASE("the simplifier evaluates constants and drops identities, with no trace") {
  aasm::Graph graph;
  front::Simplifier simplifier(graph);
  const aasm::Value n{&graph, graph.make(aasm::Op::Param, DType::I64, {}, 0)};
  const aasm::Value two = aasm::constant(graph, DType::F64, 2);
  CHECK(simplifier.simplified(cast(exp(two), DType::I64) - 1).constant_value() == 6U);
  CHECK(simplifier.simplified(n * 1 + 0).id == n.id);
  CHECK(simplifier.simplified(select(n == n, n, 5)).id == n.id);

  // For a float these are no identities: -0.0 + 0.0 is 0.0, and NaN is not equal to itself.
  const aasm::Value x = cast(n, DType::F64);
  CHECK(simplifier.simplified(x + 0).op() == aasm::Op::Add);
  CHECK(simplifier.simplified(x == x).op() == aasm::Op::Eq);
}

TEST_CASE("the simplifier sees through a chain of any length") {
  aasm::Graph graph;
  aasm::Value total = aasm::constant(graph, DType::I64, 0);
  for (int k = 0; k < 100'000; ++k) total = total + 3;
  CHECK(front::Simplifier(graph).simplified(total).constant_value() == 300'000U);
}

TEST_CASE("maths functions of constants give sizes") {
  CHECK(numbers_of("len(zeros(i64(exp(2.0)))), len(zeros(i64(2.0**3))), "
                   "len(zeros(i64(7.5 % 2))), len(zeros(i64(7.5 // 2)))") ==
        std::vector<double>{7, 8, 1, 3});
}

TEST_CASE("a maths function that constants decide is a constant while tracing") {
  CHECK(is_known_to_be_one("exp(0.5)"));
  CHECK(is_known_to_be_one("1.1**2.5"));
  CHECK(is_known_to_be_one("1.0**p"));
  CHECK_FALSE(is_known_to_be_one("1.1**p"));
}

}  // namespace
}  // namespace catenc::test
