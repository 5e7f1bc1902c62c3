#include "aasm/algebra/algebra.h"

#include <algorithm>

#include "aasm/algebra/cases.h"
#include "aasm/algebra/choices.h"
#include "aasm/algebra/comparisons.h"
#include "aasm/algebra/factoring.h"

namespace catenc::aasm::algebra {
namespace {

// How far under a node a step looks.
constexpr std::size_t kLargestWindow = 24;
constexpr int kMostChoices = 5;
constexpr int kFewChoices = 2;

bool compares_integers(const Graph& graph, NodeId id) {
  return is_comparison(graph.op(id)) && is_integer(graph.type(graph.operand(id, 0)));
}

// The root, and the nearest nodes that it reaches through those that are `open`.
Nodes window_of(const Site& site, const auto& is_open) {
  Nodes window{site.cone.root()};
  for (std::size_t k = 0; k < window.size(); ++k) {
    for (const NodeId id : site.graph.operands(window[k])) {
      if (window.size() < kLargestWindow && std::ranges::count(window, id) == 0 && is_open(id))
        window.push_back(id);
    }
  }
  return window;
}

Nodes arithmetic_window(const Site& site) {
  return window_of(site, [&](NodeId id) { return site.forms.is_arithmetic(id); });
}

SumWriter writer_for(const Site& site, Nodes window) {
  std::erase_if(window,
                [&](NodeId id) { return id == site.cone.root() || !site.forms.is_arithmetic(id); });
  return {site.graph, site.forms, site.uses, site.cone, std::move(window)};
}

// Whether the root is the only operation of the window that could be saved.
bool stands_alone(const Site& site, const Nodes& window) {
  return std::ranges::count_if(window, [&](NodeId id) { return site.cone.has(id); }) == 1;
}

Written collect_terms(const Site& site) {
  const Value root{&site.graph, site.cone.root()};
  if (!site.forms.is_arithmetic(root.id)) return std::nullopt;
  const Nodes window = arithmetic_window(site);
  SumWriter writer = writer_for(site, window);
  const Sum& form = site.forms.of(root.id);
  // One operation has two terms at most, unless it uses others.
  const bool is_final = stands_alone(site, window) && (form.terms.size() > 2 || window.size() == 1);
  return is_final ? writer.find(form, root.type()) : writer.write(form, root.type());
}

Written compare_sums(const Site& site) {
  if (!compares_integers(site.graph, site.cone.root())) return std::nullopt;
  SumWriter writer = writer_for(site, arithmetic_window(site));
  return rewrite_comparison(writer, {&site.graph, site.cone.root()});
}

// The choices that a root may be split on. The prover sees through min and max in any case, so
// those are taken only if the root alone needs them. So are the others, unless `with_shared`.
Nodes window_of_choices(const Site& site, bool with_shared) {
  const Graph& graph = site.graph;
  int left = is_choice(graph, site.cone.root()) && !with_shared ? kMostChoices : kFewChoices;
  return window_of(site, [&](NodeId id) {
    if (!is_choice(graph, id)) return compares_integers(graph, id) || site.forms.is_arithmetic(id);
    const bool is_extremum = graph.op(id) == Op::Min || graph.op(id) == Op::Max;
    return (site.cone.has(id) || (with_shared && !is_extremum)) && --left >= 0;
  });
}

// To restructure a choice and save no operation would only hide what later passes look for.
Written if_shorter(const Site& site, Written other) {
  const auto operations = [&](NodeId id) { return site.cone.cost(id).operations; };
  return other && operations(other->id) < operations(site.cone.root()) ? other : std::nullopt;
}

Written split_cases(const Site& site) {
  if (site.forms.atoms().budget().is_spent()) return std::nullopt;
  const auto count_choices = [&](const Nodes& window) {
    return std::ranges::count_if(window, [&](NodeId id) { return is_choice(site.graph, id); });
  };
  const bool is_real = is_float(site.graph.type(site.cone.root()));
  const Nodes shared = window_of_choices(site, true);
  const Nodes own = window_of_choices(site, false);
  Written best;
  const auto look_into = [&](const Nodes& window) {
    SumWriter writer = writer_for(site, window);
    writer.prefer(best, rewrite_by_cases(writer, window));
  };
  if (count_choices(own) > static_cast<int>(is_real)) look_into(own);
  const auto is_new = [&](NodeId id) {
    return is_choice(site.graph, id) && std::ranges::count(own, id) == 0;
  };
  if (std::ranges::any_of(shared, is_new) && count_choices(shared) > 1) look_into(shared);
  return if_shorter(site, best);
}

Written factor_out(const Site& site) {
  return if_shorter(site, factored({&site.graph, site.cone.root()}));
}

constexpr auto kAlgebraSteps = std::to_array<AlgebraStep>({
    {"collect-terms", "sums and products, and their quotients and remainders", collect_terms},
    {"compare-sums", "comparisons of those", compare_sums},
    {"split-cases", "min, max, select and logic, by each way that their tests can turn out",
     split_cases},
    {"factor-out", "an operation that both sides of a select, an and or an or apply", factor_out},
});

}  // namespace

std::span<const AlgebraStep> algebra_steps() { return kAlgebraSteps; }

bool has_algebra(const Graph& graph, NormalForms& forms, NodeId id) {
  return is_choice(graph, id) || compares_integers(graph, id) || forms.is_arithmetic(id);
}

}  // namespace catenc::aasm::algebra
