#include "front/trace/breaks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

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

// A place, and the parameters that reach a jump there.
struct Jump {
  aasm::Position position;
  std::string_view what;
  std::set<std::size_t> parameters;
};

std::string jump_text(const Jump& jump, std::span<const std::string> names) {
  std::string quoted;
  for (const std::size_t k : jump.parameters) {
    const std::string_view gap = k == *jump.parameters.rbegin() ? " and " : ", ";
    quoted += fmt::format("{}'{}'", quoted.empty() ? "" : gap, names[k]);
  }
  const std::string effect =
      jump.parameters.size() == 1
          ? fmt::format("reaches {}, so d_{} misses", jump.what, names[*jump.parameters.begin()])
          : fmt::format("reach {}, so their derivatives miss", jump.what);
  const std::string_view advice =
      jump.what.starts_with("a draw")
          ? "draw from a continuous distribution, or take the difference of two runs with one seed"
          : "smooth the step, as expit((x - k) / width) does x > k";
  return fmt::format("{} {} a term if the result jumps there; to count that term, {}", quoted,
                     effect, advice);
}

}  // namespace

void report_breaks(aasm::Gradient& gradient, std::span<const aasm::Variable> variables) {
  const std::span<const std::string> names = Trace::current().options().grad;
  const Places& places = trace_state().derivatives->places;
  aasm::Program& program = gradient.program;
  std::map<std::tuple<std::string, int, std::size_t>, std::size_t> numbers;  // of the jumps
  std::vector<Jump> jumps;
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
    const auto [number, is_new] = numbers.emplace(key_of(position, what), jumps.size());
    if (is_new) jumps.push_back({position, what, {}});
    jumps[number->second].parameters.insert(each.variable);
  }
  for (const Jump& jump : jumps)
    program.remarks.push_back(aasm::remark_at(jump.position, jump_text(jump, names)));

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
