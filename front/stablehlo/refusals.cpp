#include "front/stablehlo/refusals.h"

#include <array>

namespace catenc::front::stablehlo {
namespace {

struct Refusal {
  std::string_view part_of_name;
  std::string_view advice;
};

constexpr std::string_view kOptimise = "print the module optimised, as @code_hlo does by default";
constexpr std::string_view kFixSizes = "export with fixed sizes";
constexpr std::string_view kOneDevice = "lower the function for one device, without shard_map";
constexpr std::string_view kFactor =
    "of the decompositions, Cholesky's, LU and QR are, as JAX lowers them for a CPU";

constexpr std::array kRefusals = std::to_array<Refusal>({
    {"enzyme", kOptimise},
    {"callback", "take jax.debug.print and callbacks out of the function"},
    {"dynamic_", kFixSizes},
    {"all_", kOneDevice},
    {"collective_", kOneDevice},
    {"manual_computation", kOneDevice},
    {"lapack_", kFactor},
    {"solver_", kFactor},
    {"ApproxTopK", "use jax.lax.top_k"},
    {"stablehlo.rng", "draw with rng_bit_generator, whose state is an argument"},
});

}  // namespace

std::string advice_on(std::string_view name) {
  for (const auto& [part, advice] : kRefusals) {
    if (name.find(part) != std::string_view::npos) return "; " + std::string(advice);
  }
  return "";
}

}  // namespace catenc::front::stablehlo
