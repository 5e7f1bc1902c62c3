// The rejection step of poisson, binomial and hypergeometric, integrated over its proposals instead
// of sampled, which shows errors that no affordable sample would.
#include "front/samplers/counts.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "aasm/graph/structure.h"
#include "driver/pipeline.h"
#include "exact.h"
#include "support/catch.h"
#include "support/run.h"

using namespace catenc;
using aasm::Value;

namespace {

struct Proposal {
  double u;
  double count;
  double acceptance;
};

// The proposals at `points` evenly spaced u. No trials means Poisson, of rate p.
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
    program_.outputs.push_back({"", u.id, {extent.id}});
    program_.inputs = {{"trials"}, {"p"}};
    executable_ = driver::compile(program_, {});
  }

  // Those that can be accepted, in order of u.
  [[nodiscard]] std::vector<Proposal> of(double trials, double p) const {
    const auto scalar = [](double x) { return test::Data{{std::bit_cast<aasm::Bits>(x)}, {}}; };
    const auto outputs = test::run_with(executable_, program_, {scalar(trials), scalar(p)}).outputs;
    const double base = std::floor(trials > 0 ? (trials + 1) * p : p);
    std::vector<Proposal> proposals;
    for (std::size_t k = 0; k < outputs[0].bits.size(); ++k) {
      const auto real = [&](std::size_t n) { return std::bit_cast<double>(outputs[n].bits[k]); };
      const double acceptance = std::exp(real(1));
      if (acceptance > 0) proposals.push_back({real(2), base + real(0), acceptance});
    }
    return proposals;
  }

 private:
  aasm::Graph graph_;
  aasm::Program program_;
  driver::Executable executable_;
};

double mass(double k, double trials, double p) {
  return trials > 0 ? exact::binomial_mass(k, trials, p) : exact::poisson_mass(k, p);
}

}  // namespace

TEST_CASE("the hat covers every count, and wastes at most a quarter of the attempts") {
  constexpr int kPoints = 2048;
  const Proposals poisson(false, kPoints);
  const Proposals binomial(true, kPoints);
  const auto next = [](double mean) { return mean * (mean < 40 ? 1.007 : mean < 1e4 ? 1.7 : 300); };
  for (double mean = samplers::kRejectionMean; mean < 1e18; mean = next(mean)) {
    for (const double p : {0.0, 0.01, 0.2, 0.45, 0.5}) {
      double greatest = 0;
      double sum = 0;
      for (const Proposal& each :
           p == 0 ? poisson.of(0, mean) : binomial.of(std::ceil(mean / p) - 1, p)) {
        greatest = std::max(greatest, each.acceptance);
        sum += each.acceptance;
      }
      CAPTURE(mean, p);
      CHECK(greatest < 0.9995);
      CHECK(sum / kPoints > 0.75);
    }
  }
}

TEST_CASE("the accepted proposals add up to each count's exact probability") {
  for (const auto& [trials, p] : {std::pair{0.0, 32.0}, {63.0, 0.5}}) {
    struct Cell {
      double accepted = 0;
      int points = 0;
    };
    std::map<double, Cell> cells;
    double sum = 0;
    for (const Proposal& each : Proposals(trials > 0, 1 << 17).of(trials, p)) {
      Cell& cell = cells.try_emplace(cells.end(), each.count)->second;
      cell.accepted += each.acceptance;
      ++cell.points;
      sum += each.acceptance;
    }
    CHECK(cells.size() > 60);
    for (const auto& [k, cell] : cells) {
      if (mass(k, trials, p) < 1e-13) continue;
      // The grid misplaces about one of each count's points.
      CAPTURE(trials, p, k);
      CHECK(cell.accepted / sum ==
            Approx(mass(k, trials, p)).epsilon(1.5 / cell.points + 2e-5).scale(0));
    }
  }
}

TEST_CASE("the test in f32 is within a relative 2e-5 of the exact probability, at any mean") {
  const Proposals poisson(false, 512);
  const Proposals binomial(true, 512);
  for (const auto& [trials, p] : {std::pair{0.0, 32.0},
                                  {0.0, 100.5},
                                  {0.0, 3e4},
                                  {0.0, 1e12},
                                  {63.0, 0.5},
                                  {500.0, 0.3},
                                  {1e9, 1e-7},
                                  {1e12, 0.25}}) {
    // The slope of Hormann's transformation, and the height of our hat.
    const double deviation = std::sqrt(trials > 0 ? (trials + 1) * p * (1 - p) : p);
    const double b = 1.15 + 2.53 * deviation;
    const double a = -0.0873 + 0.0248 * b + (trials > 0 ? 0.01 * p : 0);
    const double height = 1.126 + 0.55 / deviation;
    double worst = 0;
    for (const auto& [u, k, acceptance] : (trials > 0 ? binomial : poisson).of(trials, p)) {
      const double exact = mass(k, trials, p);
      const double slope = a / std::pow(0.5 - std::abs(u), 2) + b;
      if (exact * deviation < 1e-12) continue;
      worst = std::max(worst, std::abs(acceptance * height / (exact * slope) - 1));
    }
    CAPTURE(trials, p);
    CHECK(worst > 0);
    CHECK(worst < 2e-5);
  }
}

TEST_CASE("the hypergeometric hat covers every count, whose test is within a relative 2e-5") {
  constexpr int kPoints = 600;
  constexpr double kDeviations = 7;
  aasm::Graph graph;
  const auto input = [&](int k) {
    return Value{&graph, graph.make(aasm::Op::Param, DType::F64, {}, k)};
  };
  const Value extent = aasm::constant(graph, DType::I64, kPoints);
  const samplers::HypergeometricHat hat(input(0), input(1), input(2));
  const Value count =
      floor(fma(cast(aasm::axis(0, extent), DType::F64) - kPoints / 2, input(3), hat.centre));
  aasm::Program program = test::program_of(count, {extent});
  program.outputs.push_back({"", cast(hat.log_ratio(count), DType::F64).id, {extent.id}});
  program.outputs.push_back(
      {"", (max(count + 1 - hat.centre, hat.centre - count) / hat.reach).id, {extent.id}});
  program.inputs = {{"marked"}, {"taken"}, {"total"}, {"stride"}};
  const driver::Executable executable = driver::compile(program, {});

  for (const auto& [marked, taken, total] : {std::array{65.0, 65.0, 130.0},
                                             {65.0, 5e8, 1e9},
                                             {180.0, 179.0, 1e3},
                                             {5700.0, 5800.0, 1e6},
                                             {1e3, 500.0, 3e3},
                                             {1e6, 1e5, 1e9},
                                             {999999999.0, 999999999.0, 1999999998.0}}) {
    const auto exact_mass = [good = marked, bad = total - marked, sample = taken](double k) {
      return exact::hypergeometric_mass(k, good, bad, sample);
    };
    const double at_mode = exact_mass(std::floor((marked + 1) * (taken + 1) / (total + 2)));
    const double stride = std::ceil(kDeviations / at_mode / kPoints);
    std::vector<test::Data> given;
    for (const double x : {marked, taken, total, stride})
      given.push_back({{std::bit_cast<aasm::Bits>(x)}, {}});
    const auto outputs = test::run_with(executable, program, given).outputs;
    double worst = 0;
    double widest = 0;  // the greatest v that can be accepted, which must be at most 1
    for (std::size_t point = 0; point < kPoints; ++point) {
      const auto real = [&](std::size_t n) {
        return std::bit_cast<double>(outputs[n].bits[point]);
      };
      const double ratio = exact_mass(real(0)) / at_mode;
      widest = std::max(widest, real(2) * std::sqrt(ratio));
      if (ratio == 0) CHECK_FALSE(real(1) > -100);
      if (ratio > std::exp(-kDeviations * kDeviations / 2))
        worst = std::max(worst, std::abs(std::exp(real(1)) / ratio - 1));
    }
    CAPTURE(marked, taken, total);
    CHECK(widest > 0.9);
    CHECK(widest <= 1);
    CHECK(worst < 2e-5);
  }
}
