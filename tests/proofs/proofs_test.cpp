#include <utility>

#include "aasm/fold/term_syntax.h"
#include "aasm/proofs/obligation.h"
#include "aasm/proofs/rule_text.h"
#include "support/matchers.h"
#include "z3.h"

using namespace catenc;
using namespace catenc::aasm;
using test::has;
using test::z3_failures;

namespace {

using Lines = std::vector<std::string>;

Lines scripts_of(Cases cases) {
  Lines scripts;
  for (const Rule& rule : rules()) scripts.push_back(obligations(rule, cases));
  for (const Transfer& transfer : transfers()) scripts.push_back(obligations(transfer, cases));
  return scripts;
}

constexpr TypeSet only(DType type) {
  return {name(type), static_cast<std::uint16_t>(1 << static_cast<int>(type))};
}

Lines failures_of(const Rule& rule) { return z3_failures({obligations(rule, Cases::All)}); }

}  // namespace

TEST_CASE("Z3 proves the rules and the transfer functions, and refutes the intent rule",
          "[quick]") {
  Lines scripts = scripts_of(Cases::Quick);
  scripts.push_back(obligations_of_tighten());
  CHECK(z3_failures(scripts) == Lines{});
}

TEST_CASE("Z3 proves their slow 64-bit cases", "[.][slow]") {
  Lines queries;
  for (const std::string& script : scripts_of(Cases::Slow)) {
    for (std::size_t from = 0; from < script.size();) {
      const std::size_t next = std::min(script.find("(echo", from + 1), script.size());
      queries.push_back(script.substr(from, next - from));
      from = next;
    }
  }
  // In batches, each of which is well within the time that a shell command is given.
  for (auto next = queries.begin(); next != queries.end();) {
    const auto first =
        std::exchange(next, next + std::min<std::ptrdiff_t>(4, queries.end() - next));
    CHECK(z3_failures({first, next}) == Lines{});
  }
}

TEST_CASE("every rule is asked about, and only the intent rule is allowed a counterexample") {
  const std::string all = rules_as_smt();
  for (const Rule& rule : rules()) {
    CAPTURE(rule.name);
    const std::string script = obligations(rule, Cases::Quick);
    const bool is_intent = rule.name == "float-shift-intent";
    CHECK_THAT(script, has(is_intent ? "changes a value: sat" : "changes a value: unsat"));
    CHECK(test::occurrences("applies: sat", script) == static_cast<int>(rule.has_guard()));
    CHECK(all.find(obligations(rule, Cases::All)) != std::string::npos);
  }
  CHECK(test::occurrences("changes a value: sat", all) == 1);
}

TEST_CASE("the proofs catch the rewrites that other compilers get wrong") {
  using namespace terms;
  const TypeSet f32 = only(DType::F32);
  const TypeSet u32 = only(DType::U32);
  const Lines wrong_f32{"wrong T=f32 changes a value: unsat"};
  const Lines wrong_u32{"wrong T=u32 changes a value: unsat"};
  CHECK(failures_of({"wrong", {f32}, x + 0, x}) == wrong_f32);
  CHECK(failures_of({"wrong", {f32}, x * 0, 0}) == wrong_f32);
  CHECK(failures_of({"wrong", {f32}, x - x, 0}) == wrong_f32);
  CHECK(failures_of({"wrong", {f32}, ~(x < y), y <= x}) == wrong_f32);
  CHECK(failures_of({"wrong", {f32}, select(x < y, x, y), min(x, y)}) == wrong_f32);
  CHECK(failures_of({"wrong", {u32}, (x << c) << d, x << (c + d)}) == wrong_u32);
  CHECK(failures_of({"wrong", {u32}, (x * c) / c, x, is_pow2(c)}) == wrong_u32);
  CHECK(failures_of({"wrong", {u32}, min(x, y), x, low(x) <= low(y)}) == wrong_u32);
}

TEST_CASE("the proofs catch a guard that never holds") {
  using namespace terms;
  CHECK(failures_of({"idle", {only(DType::U8)}, x + y, x, high(x) < low(x)}) ==
        Lines{"idle T=u8 applies: sat"});
}

TEST_CASE("the proofs catch a transfer function that forgets wrapping") {
  const auto careless = [](const StagedFact& a, const StagedFact& b) {
    return between(a.low + b.low, a.high + b.high);
  };
  CHECK(z3_failures({obligations({Op::Add, careless}, Cases::All)}).size() == 8);
}
