#include "check_fit.h"

#include <cmath>
#include <cstdlib>

#include "aasm/graph/types.h"
#include "fit.h"
#include "support/catch.h"

namespace catenc::test {
namespace {

// CATENC_FIT_SAMPLES asks for a longer and so stricter run.
std::int64_t sample_size() {
  const char* asked = std::getenv("CATENC_FIT_SAMPLES");
  return asked != nullptr ? std::llround(std::strtod(asked, nullptr)) : 200'000;
}

// The reals that round to x or below end here.
long double upper_edge(double x, DType type, bool rounds_down) {
  if (!aasm::is_float(type)) return x;
  const aasm::Bits bits = aasm::from_double(type, x + 0.0);
  const long double next = aasm::to_double(type, x < 0 ? bits - 1 : bits + 1);
  return rounds_down ? next : (x + next) / 2;
}

}  // namespace

void check_fit(const std::string& text, const Law& law, const std::vector<Case>& cases,
               bool rounds_down) {
  const Program program = compile(text);
  Generator generator(2026);
  for (const Case& each : cases) {
    const auto p_value = [&](const Reals& parameters) {
      std::vector<Argument> arguments{arg("n", sample_size())};
      for (std::size_t k = 0; k < parameters.size(); ++k) {
        arguments.push_back(arg(std::string(1, "abcd"[k]), parameters[k]));
      }
      const Array sample = program.call(generator, arguments);
      return fit(sample.to_vector<double>(), [&](double x) {
        return law(upper_edge(x, sample.dtype(), rounds_down), each.right);
      });
    };
    CAPTURE(text, each.right, each.wrong);
    CHECK(p_value(each.right) > 1e-4);
    CHECK(p_value(each.wrong) < 1e-7);
  }
}

}  // namespace catenc::test
