// Each example against a reference from outside catenc, within five standard errors at seed 0.
#include <cmath>
#include <filesystem>
#include <map>
#include <numbers>
#include <set>

#include "support/catch.h"
#include "support/paths.h"
#include "support/text.h"

namespace catenc::test {
namespace {

std::string example(const std::string& name) {
  return read_file(source_path("examples/" + name + ".ctn"));
}

Results run_example(const std::string& name, const Arguments& arguments = {}) {
  return run_text(example(name), arguments, on(Backend::Llvm, 2));
}

double number(const Results& results, std::string_view name) {
  return results[name].item<double>();
}

Approx near(double reference, double standard_error, double allowance = 0) {
  return Approx(reference).epsilon(0).margin(5 * standard_error + allowance);
}

Approx near_share(double p, double samples) { return near(p, std::sqrt(p * (1 - p) / samples)); }

TEST_CASE("pi.ctn finds pi") {
  const Results results = run_example("pi");
  const double error = std::sqrt(std::numbers::pi * (4 - std::numbers::pi) / 1e7);
  CHECK(number(results, "pi") == near(std::numbers::pi, error));
  CHECK(number(results, "error") == Approx(error).epsilon(0.01));
}

TEST_CASE("european.ctn gives the Black-Scholes price") {
  const Results results = run_example("european");
  const double error = 14.7194 / std::sqrt(1e7);  // the payoff's deviation, in closed form
  CHECK(number(results, "price") == near(10.4505836, error));
  CHECK(number(results, "error") == Approx(error).epsilon(0.01));
}

TEST_CASE("both Asian examples give the known prices and delta") {
  for (const char* name : {"asian", "asian_cumsum"}) {
    INFO(name);
    const Results results = run_example(name, {arg("paths", 200'000)});
    const double error = 8 / std::sqrt(2e5);
    CHECK(number(results, "error") == Approx(error).epsilon(0.02));
    CHECK(number(results, "price") == near(5.7818, error, 0.0006));
    CHECK(number(results, "geometric_price") == near(5.5655088, error));
    CHECK(number(results, "geometric_delta") == near(0.5803, 0.53 / std::sqrt(2e5)));
  }
}

TEST_CASE("heston.ctn gives the semi-analytic price, up to the bias of its steps") {
  const Results results = run_example("heston", {arg("paths", 200'000)});
  CHECK(number(results, "error") < 0.03);
  CHECK(number(results, "price") == near(10.3942186, number(results, "error"), 0.01));
}

TEST_CASE("bucketed_vega.ctn and local_vol_grid.ctn give the known prices at a flat volatility") {
  const Array daily = Array::of(std::vector<float>(252, 0.2F));
  CHECK(number(run_example("bucketed_vega", {arg("vols", daily), arg("T", 1.0)}), "price") ==
        near(5.7818, 8 / std::sqrt(1e5), 0.0006));
  CHECK(number(run_example("local_vol_grid"), "price") ==
        near(10.4505836, 14.7194 / std::sqrt(1e5)));
}

TEST_CASE("bootstrap.ctn gives the standard error and interval of a mean") {
  const Results results = run_example("bootstrap");
  CHECK(number(results, "error") == near(2.886607, 2.886607 / std::sqrt(2e5)));
  const double quantile_error = 2.886607 * std::sqrt(0.025 * 0.975 / 1e5) / 0.05845;
  CHECK(results["interval"].at<double>({0}) == near(44.84, quantile_error, 0.01));
  CHECK(results["interval"].at<double>({1}) == near(56.16, quantile_error, 0.01));
  CHECK(number(run_example("bootstrap", {Array::of<float>({2, 2, 2})}), "error") == 0);
}

TEST_CASE("ising.ctn agrees with Onsager's solution") {
  const Results results = run_example("ising");
  // The standard errors are the spread of these two figures over 100 seeds.
  CHECK(number(results, "magnetisation") == near(0.9113194, 0.00064));
  CHECK(number(results, "energy") == near(-1.7455646, 0.00096));
}

TEST_CASE("losses.ctn gives the compound Poisson moments and tails") {
  const Results results = run_example("losses");
  CHECK(number(results, "mean") == near(9, std::sqrt(40.5 / 1e6)));
  const double fourth_cumulant = 3 * 120 * std::pow(1.5, 4);
  CHECK(number(results, "variance") ==
        near(40.5, std::sqrt((fourth_cumulant + 2 * 40.5 * 40.5) / 1e6)));
  CHECK(number(results, "no_loss") == near_share(0.04978707, 1e6));
  CHECK(number(results, "above_threshold") == near_share(0.0058094, 1e6));
}

TEST_CASE("sample_tokens.ctn draws from the softmax of the best k logits") {
  const auto check_shares = [](Arguments arguments, const std::vector<double>& expected) {
    arguments.push_back(arg("samples", 100'000));
    std::map<int, double> shares;
    for (const int token : run_example("sample_tokens", arguments).to_vector<int>())
      shares[token] += 1e-5;
    for (int token = 0; token < 4; ++token)
      CHECK(shares[token] == near_share(expected[token], 1e5));
  };
  check_shares({}, {0.665241, 0.244728, 0.090031, 0});
  check_shares({arg("k", 4)}, {0.665241, 0.244728, 0.090031, 0});
  check_shares({Array::of<float>({0, 1, -1, 2}, {1, 4}), arg("k", 2), arg("temperature", 0.5)},
               {0, 0.119203, 0, 0.880797});
}

TEST_CASE("init_layer.ctn gives bf16 weights of the intended spread") {
  const Array weights = run_example("init_layer", {arg("fan_in", 256), arg("p", 0.2)});
  CHECK(weights.dtype() == DType::BF16);
  const auto count = static_cast<double>(weights.size());
  double dropped = 0;
  double squares = 0;
  for (const double weight : weights.to_vector<double>()) {
    dropped += weight == 0 ? 1 : 0;
    squares += weight * weight;
  }
  CHECK(dropped / count == near_share(0.2, count));
  // Scaled to 1, a square has the variance 2.366 / 0.8 - 1, from the cut normal's kurtosis.
  CHECK(squares / count * 256 * 0.8 == near(1, std::sqrt(1.96 / count)));
  const char* rounded = "mean(stochastic_round(full(1e5, 1 + 2**-9), bf16) == 1.0078125)";
  CHECK(numbers_of(rounded)[0] == near_share(0.25, 1e5));
}

TEST_CASE("gemm_inputs.ctn gives small integers in f16, batch last") {
  const Array operand = run_example("gemm_inputs");
  CHECK(operand.shape() == Array::Extents{8, 8, 1});
  CHECK(operand.dtype() == DType::F16);
  const std::vector<float> values = operand.to_vector<float>();
  CHECK(std::set(values.begin(), values.end()) == std::set<float>{-2, -1, 0, 1});
  CHECK(exact_text(run_example("gemm_inputs", {arg("l", 3), arg("gaussian", true)})) ==
        exact_text(run_text("f16(randn(8, 8, 3))")));
}

TEST_CASE("passage.ctn gives the exact mean and variance of the time to leave") {
  const Results results = run_example("passage");
  CHECK(number(results, "mean") == near(400, std::sqrt(106'400 / 1e5)));
  // The time's kurtosis is below 9, an exponential's.
  CHECK(number(results, "variance") == near(106'400, 106'400 * std::sqrt(8 / 1e5)));
}

TEST_CASE("photons.ctn agrees with the slab's integral equation") {
  // Solved for the density of collisions in 2,000 layers, which differs from 1,000 by under 2e-6.
  const Results results = run_example("photons");
  CHECK(number(results, "reflected") == near_share(0.752353, 1e6));
  CHECK(number(results, "transmitted") == near_share(0.014818, 1e6));
  CHECK(number(results, "absorbed") == near_share(0.232828, 1e6));
}

TEST_CASE("epidemic.ctn agrees with the exact law of its chain of events") {
  constexpr int kPeople = 1000;
  for (const double r0 : {0.9, 1.5}) {
    // The chance of passing through each number of infected, with `left` still susceptible.
    std::vector<double> chance(kPeople + 2);
    chance[1] = 1;
    double size = 0;
    double square = 0;
    double duration = 0;
    double small = 0;
    for (int left = kPeople - 1; left >= 0; --left) {
      std::vector<double> next(chance.size());
      const double rate = r0 * left / kPeople + 1;
      for (std::size_t infected = kPeople; infected > 0; --infected) {
        duration += chance[infected] / (rate * static_cast<double>(infected));
        chance[infected - 1] += chance[infected] / rate;
        next[infected + 1] = chance[infected] * (1 - 1 / rate);
      }
      const double ill = kPeople - left;
      size += chance[0] * ill;
      square += chance[0] * ill * ill;
      small += ill < 100 ? chance[0] : 0;
      chance = next;
    }
    const Results results = run_example("epidemic", {arg("r0", r0)});
    CHECK(number(results, "size") == near(size, std::sqrt((square - size * size) / 1e5)));
    CHECK(number(results, "duration") == near(duration, 2 * duration / std::sqrt(1e5)));
    CHECK(results["sizes"].at<double>({0}) / 1e5 == near_share(small, 1e5));
  }
}

TEST_CASE("fill.ctn equals rand(3, 4, 5)") {
  CHECK(outcome_of(example("fill"), {}, on(Backend::Llvm)) == outcome_of("rand(3, 4, 5)"));
}

TEST_CASE("every example has the same bits on every back end and number of threads") {
  const Arguments paths{arg("paths", 4099), arg("steps", 9)};
  const std::map<std::string, Arguments> sizes{
      {"pi", {arg("points", 100'003)}},
      {"european", {arg("paths", 100'003)}},
      {"asian", paths},
      {"asian_cumsum", paths},
      {"heston", paths},
      {"bucketed_vega", {arg("paths", 4099), arg("vols", Array::of<float>({0.1F, 0.3F, 0.2F}))}},
      {"local_vol_grid", paths},
      {"bootstrap", {arg("resamples", 301)}},
      {"ising", {arg("size", 10), arg("warmup", 2), arg("sweeps", 3)}},
      {"losses", {arg("years", 9001)}},
      {"sample_tokens", {}},
      {"init_layer", {arg("fan_in", 33), arg("fan_out", 65)}},
      {"gemm_inputs", {arg("l", 3), arg("m", 17)}},
      {"american_put", {arg("paths", 301), arg("steps", 4)}},
      {"asian_bridge", {arg("paths", 301), arg("steps", 11)}},
      {"photons", {arg("paths", 301), arg("depth", 2.0)}},
      {"passage", {arg("paths", 301), arg("limit", 5)}},
      {"epidemic", {arg("paths", 301), arg("people", 30)}},
      {"fill", {}}};
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples"))) {
    if (file.path().extension() != ".ctn") continue;
    const std::string name = file.path().stem();
    INFO(name);
    REQUIRE(sizes.contains(name));
    Options reference = on(Backend::Interpreter);
    reference.fold = false;
    const std::string expected = outcome_of(example(name), sizes.at(name), reference);
    for (const Options& options : {on(Backend::Llvm, 1), on(Backend::Llvm, 2), on(Backend::Llvm, 3),
                                   on(Backend::C), on(Backend::Cuda)}) {
      CHECK(outcome_of(example(name), sizes.at(name), options) == expected);
    }
  }
}

}  // namespace
}  // namespace catenc::test
