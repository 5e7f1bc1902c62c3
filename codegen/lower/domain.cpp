#include "codegen/lower/domain.h"

#include "codegen/analysis/indexing.h"

namespace catenc::codegen {

using namespace aasm;

Value DomainLoops::length(NodeId axis) const {
  Graph& graph = inliner_->graph();
  const std::optional<Window>& window = nest_->window;
  return {&graph, window && window->axis == axis ? window->length : AxisNode(graph, axis).extent()};
}

Bindings DomainLoops::at(NodeId axis, Value place, const Bindings& bindings) const {
  if (const std::optional<Window>& window = nest_->window; window && window->axis == axis) {
    for (auto part = window->parts.rbegin(); part != window->parts.rend(); ++part) {
      place = join(inliner_->value(part->number, bindings), inliner_->value(part->span, bindings),
                   place);
    }
  }
  return bind(bindings, axis, place);
}

std::optional<std::size_t> DomainLoops::share(Value count, std::int64_t grain) {
  if (sharing_ == Sharing::None) return std::nullopt;
  parallel_.push_back({count, grain});
  return parallel_.size() - 1;
}

void DomainLoops::serial(Value count, const Bindings& bindings, const Builder::Body& body) {
  inliner_->builder().serial(inliner_->value(count.id, bindings), body, share(count, 1));
}

void DomainLoops::lanes(Value count, const Bindings& bindings, std::int64_t most_lanes,
                        const Builder::Body& body) {
  inliner_->builder().lanes(inliner_->value(count.id, bindings), body, share(count, kGrain),
                            most_lanes);
}

void DomainLoops::over(NodeSpan axes, const Bindings& bindings,
                       const std::function<void(const Bindings&)>& body) {
  if (axes.empty()) return body(bindings);
  serial(length(axes[0]), bindings,
         [&](Value step) { over(axes.subspan(1), at(axes[0], step, bindings), body); });
}

bool DomainLoops::has_wide_totals() const {
  const Graph& graph = inliner_->graph();
  const auto result = match<ResultNode>(graph, nest_->stores[0].value);
  return result && graph.op(result->tuple()) == Op::Reduce && width(graph.type(result->id())) == 64;
}

std::int64_t DomainLoops::most_lanes() const {
  switch (nest_->traversal.length) {
    // Each term would pay for a second register of totals, which few short axes reach.
    case Length::Short: return has_wide_totals() ? kLongestShort / 2 : kLongestShort;
    case Length::Medium: return kLongestMedium / 2;
    case Length::Long: break;
  }
  return nest_->window && nest_->window->axis == nest_->traversal.lanes ? kTileGrain : kGrain;
}

}  // namespace catenc::codegen
