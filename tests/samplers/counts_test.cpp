// The rejection step of poisson and binomial, integrated over its proposals instead of sampled,
// which shows errors that no affordable sample would.
#include "front/samplers/counts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "aasm/structure.h"
#include "driver/pipeline.h"
#include "exact.h"
#include "support/catch.h"
#include "support/run.h"

using namespace catenc;
using aasm::Value;

namespace {

// What the proposals at `points` evenly spaced u come to. No trials means Poisson, of rate p.
class Proposals {
 public:
  Proposals(bool binomial, std::int64_t points) {
    const Value extent = aasm::constant(graph_, DType::I64, points);
    const Value u = (cast(aasm::axis(0, extent), DType::F64) + 0.5) / points - 0.5;
    const Value trials{&graph_, graph_.make(aasm::Op::Param, DType::F64, {}, 0)};
    const Value p{&graph_, graph_.make(aasm::Op::Param, DType::F64, {}, 1)};
    const auto [offset, log_acceptance] =
        binomial ? samplers::propose_binomial(u, trials, p) : samplers::propose_poisson(u, p);
    program_ = test::program_of(offset, {extent});
    program_.outputs.push_back({"", cast(log_acceptance, DType::F64).id, {extent.id}});
    program_.inputs = {{"trials"}, {"p"}};
    executable_ = driver::compile(program_, {});
  }

  struct Cell {
    double accepted = 0;  // they sum to the mean
    int points = 0;
  };

  struct Summary {
    double greatest = 0;
    double mean = 0;
    std::map<double, Cell> by_offset;
  };

  [[nodiscard]] Summary acceptance(double trials, double p) const {
    const auto scalar = [](double x) { return test::Data{{std::bit_cast<aasm::Bits>(x)}, {}}; };
    const auto outputs = test::run_with(executable_, program_, {scalar(trials), scalar(p)}).outputs;
    const std::size_t points = outputs[0].bits.size();
    Summary summary;
    for (std::size_t k = 0; k < points; ++k) {
      const double chance = std::exp(std::bit_cast<double>(outputs[1].bits[k]));
      if (!(chance > 0)) continue;
      const double weight = chance / static_cast<double>(points);
      summary.greatest = std::max(summary.greatest, chance);
      summary.mean += weight;
      const auto offset = std::bit_cast<double>(outputs[0].bits[k]);
      Cell& cell = summary.by_offset.try_emplace(summary.by_offset.end(), offset)->second;
      cell.accepted += weight;
      ++cell.points;
    }
    return summary;
  }

 private:
  aasm::Graph graph_;
  aasm::Program program_;
  driver::Executable executable_;
};

}  // namespace

TEST_CASE("the hat covers every count, and wastes at most a quarter of the attempts") {
  const Proposals poisson(false, 2048);
  const Proposals binomial(true, 2048);
  for (double mean = samplers::kRejectionMean; mean < 1e18; mean *= mean < 40 ? 1.007 : mean < 1e4 ? 1.7 : 300) {
    for (const double p : {0.0, 0.01, 0.2, 0.45, 0.5}) {
      const auto summary =
          p == 0 ? poisson.acceptance(0, mean) : binomial.acceptance(std::ceil(mean / p) - 1, p);
      CAPTURE(mean, p);
      CHECK(summary.greatest < 0.9995);
      CHECK(summary.mean > 0.75);
    }
  }
}

TEST_CASE("each count is accepted in proportion to its exact probability") {
  constexpr std::int64_t kPoints = 1 << 18;
  for (const auto& [trials, p] : {std::pair{0.0, 32.0}, {63.0, 0.5}, {1e6, 1e-4}}) {
    const auto summary = Proposals(trials > 0, kPoints).acceptance(trials, p);
    const double base = std::floor(trials > 0 ? (trials + 1) * p : p);
    CHECK(summary.by_offset.size() > 60);
    for (const auto& [offset, cell] : summary.by_offset) {
      const double k = base + offset;
      const double mass = trials > 0 ? exact::binomial_mass(k, trials, p) : exact::poisson_mass(k, p);
      if (mass < 1e-13) continue;
      // The grid misplaces about one of each count's points.
      CAPTURE(trials, p, k);
      CHECK(cell.accepted / summary.mean == Approx(mass).epsilon(1.5 / cell.points + 2e-5).scale(0));
    }
  }
}
