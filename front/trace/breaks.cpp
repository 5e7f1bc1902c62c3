#include "front/trace/breaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <tuple>

#include "aasm/graph/walk.h"
#include "front/trace/derivatives.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

// Python makes a new Source of one line for each position. C++ has no positions, so there a jump's
// name stands for its place.
std::tuple<std::string, int, std::size_t> key_of(const aasm::Position& position,
                                                 std::string_view what) {
  if (!position.source) return {std::string(what), 0, 0};
  return {position.source->name, position.source->first_line, position.offset};
}

std::string jump_text(std::string_view name, std::string_view what) {
  const std::string_view advice =
      what.starts_with("a draw")
          ? "draw from a continuous distribution, or take the difference of two runs with one seed"
          : "smooth the step, as expit((x - k) / width) does x > k";
  return fmt::format(
      "'{0}' reaches {1}, so d_{0} misses a term if the result jumps there; to "
      "count that term, {2}",
      name, what, advice);
}

}  // namespace

void report_breaks(aasm::Gradient& gradient, std::span<const aasm::Variable> variables) {
  const std::span<const std::string> names = Trace::current().options().grad;
  const Places& places = trace_state().derivatives->places;
  aasm::Program& program = gradient.program;
  std::set<std::tuple<std::string, int, std::size_t>> seen;
  for (const aasm::Break& each : gradient.breaks) {
    const auto& [position, own_name] = places.of(each.node);
    const std::string_view what = own_name.empty() ? each.what : own_name;
    const std::string& name = names[each.variable];
    if (each.kind == aasm::Break::Kind::Unknown) {
      throw aasm::error_at(position,
                           fmt::format("cannot differentiate by '{}', since it reaches {}, for "
                                       "which catenc has no derivative",
                                       name, what));
    }
    if (seen.insert(key_of(position, what)).second)
      program.remarks.push_back(aasm::remark_at(position, jump_text(name, what)));
  }

  const aasm::Nodes used = reachable(*program.graph, {&program.outputs[0].value, 1});
  for (std::size_t k = 0; k < variables.size(); ++k) {
    if (gradient.reaches[k]) continue;
    program.remarks.push_back(fmt::format(
        std::ranges::binary_search(used, variables[k].node)
            ? fmt::runtime("d_{0} is 0, since '{0}' changes the first result only by jumps")
            : fmt::runtime("d_{0} is 0, since the first result does not depend on '{0}'"),
        names[k]));
  }
}

}  // namespace catenc::front
