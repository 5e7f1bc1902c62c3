#include "aasm/fold/float_shift.h"

#include <fmt/format.h>

#include <algorithm>

#include "aasm/fold/term_syntax.h"

namespace catenc::aasm {
namespace {

// A value that the facts allow and on which the two differ. The float rounds up where a run of
// ones is longer than its precision.
std::string counterexample(const Rule& rule, Substitution substitution) {
  Staged& x = substitution.values[terms::s.root().code];
  const StagedFact fact = substitution.fact(x);
  for (int dropped = 0; dropped < width(x.type); ++dropped) {
    const Staged run{x.type, all_ones(x.type) >> dropped};
    for (const Staged& top : {fact.low, fact.high - run - 1}) {
      x = ((top | run) & ~fact.zeros) | fact.ones;
      const Staged as_float = instantiate(rule.pattern.root(), substitution);
      const Staged as_shift = rule.replace(substitution);
      if (holds(fact, x).is(1) && as_float.bits != as_shift.bits) {
        return fmt::format(" (x = 0x{:X} gives {}, and the shift {})", x.bits, as_float.bits,
                           as_shift.bits);
      }
    }
  }
  return "";
}

}  // namespace

void remark_on_float_shift(const Rule& rule, const Substitution& matched, FloatShifts mode,
                           FoldLog& log) {
  const std::string_view advice =
      mode == FloatShifts::Intent
          ? "Every such float shift became a real one, which changes values; "
            "--float-shifts exact keeps them as written"
          : "It stays as written; --float-shifts intent makes it a real shift";
  const auto said = [&](const std::string& remark) { return remark.ends_with(advice); };
  if (std::ranges::any_of(log.remarks, said)) return;

  const Staged count = instantiate(terms::shift(terms::S, terms::m).root(), matched);
  const DType real = matched.typing[TypeName::U];
  log.remarks.push_back(
      fmt::format("{0}({1}(x) * 2**-{2}) is not x >> {2}, as {1} holds {3} bits{4}. {5}",
                  name(matched.typing[TypeName::T]), name(real), count.bits,
                  info(real).fraction + 1, counterexample(rule, matched), advice));
}

}  // namespace catenc::aasm
