#include "codegen/lower/scan_loop.h"

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/lookups.h"
#include "codegen/analysis/scans.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

std::vector<DType> types_of(const Graph& graph, NodeSpan nodes) {
  std::vector<DType> types;
  for (const NodeId id : nodes) types.push_back(graph.type(id));
  return types;
}

}  // namespace

Values empty_state(Graph& graph, ReduceNode reduction) {
  Values zeros;
  for (const NodeId element : reduction.elements()) {
    zeros.push_back(constant(graph, graph.type(element), 0));
  }
  return reduction.reducer().start(zeros);
}

ScanLoop::ScanLoop(Inliner& inliner, NodeId axis, Value length, NodeSpan nodes, Bindings bindings)
    : inliner_(&inliner),
      axis_(axis),
      length_(length),
      most_(inliner.most(length)),
      nodes_(nodes.begin(), nodes.end()),
      bindings_(std::move(bindings)),
      scans_(scans_along(inliner.graph(), axis, nodes)) {
  Builder& out = inliner.builder();
  for (const NodeId scan : scans_) {
    running_.emplace_back(out, ReduceNode(out.graph(), scan).reducer().state, 1)
        .write(out.index(0), empty_state(out.graph(), ReduceNode(out.graph(), scan)));
  }
}

Value ScanLoop::chunks() const { return (length_ - 1) / kChunk + 1; }

std::vector<DType> ScanLoop::types() const { return types_of(inliner_->graph(), nodes_); }

ScanLoop::Chunk ScanLoop::chunk(Value number) const {
  return {number, fits_one_chunk() ? length_ : min(length_ - number * kChunk, kChunk)};
}

void ScanLoop::each_chunk(const std::function<void(const Chunk&)>& visit) const {
  if (fits_one_chunk()) return visit(chunk(like(length_, 0)));
  inliner_->builder().serial(chunks(), [&](Value number) { visit(chunk(number)); });
}

bool ScanLoop::is_cheap() const {
  constexpr std::size_t kOperationsPerNode = 6;
  const Graph& graph = inliner_->graph();
  std::size_t operations = 0;
  bool is_direct = true;
  walk(nodes_, [&](NodeId id, Worklist& next) {
    const Op op = graph.op(id);
    if (graph.axes(id).empty() || op == Op::Axis) return;
    const auto view = match<AtNode>(graph, id);
    is_direct &= op != Op::Result && op != Op::Row && op != Op::Select;
    if (!view && op != Op::Join && op != Op::Col)
      operations += static_cast<std::size_t>(operation_cost(op));
    if (is_direct) next.add(graph.operands(id));
  });
  return is_direct && operations <= kOperationsPerNode * nodes_.size();
}

// Whether the nodes are no more than one scan's results, and offsets to store them at.
bool ScanLoop::is_bare_scan() const {
  const Graph& graph = inliner_->graph();
  bool is_bare = scans_.size() == 1;
  walk(nodes_, [&](NodeId id, Worklist& next) {
    if (!is_bare || !graph.varies_with(id, axis_) || id == axis_ || id == scans_[0]) return;
    const Op op = graph.op(id);
    is_bare = op == Op::Result || op == Op::Join;
    next.add(graph.operands(id));
  });
  return is_bare;
}

Bindings ScanLoop::bindings_at(const Chunk& chunk, Value place) const {
  return bind(bindings_, axis_, join(chunk.number, like(place, kChunk), place));
}

// Steps every scan by one element, and returns the nodes' values there.
Values ScanLoop::advance_in_lane(const Chunk& chunk, Value place) const {
  const Graph& graph = inliner_->graph();
  const Bindings here = bindings_at(chunk, place);
  for (std::size_t k = 0; k < scans_.size(); ++k) {
    const ReduceNode scan(graph, scans_[k]);
    const Values element = inliner_->values(scan.elements(), here);
    const Values state = scan.reducer().step(running_[k].read(like(place, 0)), element);
    running_[k].write(like(place, 0), state);
    inliner_->define(scans_[k], here, state);
  }
  return inliner_->values(nodes_, here);
}

// Cuts a chunk of a flattened tensor wherever a row ends, or a column is a multiple of kGrain. In
// each lanes loop, the row and the column's high bits are then the same for all.
void ScanLoop::by_segments(const Chunk& chunk, const LookupRows& rows, const Take& take) const {
  Builder& out = inliner_->builder();
  const Value row_length = inliner_->value(rows.length, bindings_);
  const auto segment = [&](Value, const Values& state) {
    const Value start = state[1];
    const Value flat = inliner_->value(rows.index, bindings_at(chunk, start));
    const Value row = apply(Op::Row, {flat, row_length});
    const Value column = apply(Op::Col, {flat, row_length});
    const Value within = column % kGrain;
    const Value size = min(min(chunk.size - start, row_length - column), kGrain - within);
    out.lanes(size, [&](Value k) {
      const Value own = join(column / kGrain, out.index(kGrain), within + k);
      const Value index = apply(Op::Join, {row, row_length, own});
      take(start + k, inliner_->values(rows.elements, bind(bindings_, rows.flat, index)));
    });
    return Values{start + size < chunk.size, start + size};
  };
  out.carrying(chunk.size, {chunk.size > 0, out.index(0)}, true, segment);
}

void ScanLoop::in_any_order(const Chunk& chunk, const Take& take) const {
  Builder& out = inliner_->builder();
  if (out.in_lanes()) {
    return out.serial(chunk.size, [&](Value place) { take(place, advance_in_lane(chunk, place)); });
  }
  if (scans_.empty() && !out.has_block()) {
    if (const auto rows = as_lookup_rows(out.graph(), nodes_, axis_))
      return by_segments(chunk, *rows, take);
  }
  const bool ends_with_scan = is_bare_scan();
  std::vector<TupleArray> scanned;
  const auto produce = [&](NodeSpan nodes, const Take& into) {
    out.lanes(chunk.size, [&](Value place) {
      const Bindings here = bindings_at(chunk, place);
      for (std::size_t k = 0; k < scanned.size(); ++k) {
        inliner_->define(scans_[k], here, scanned[k].read(place));
      }
      into(place, inliner_->values(nodes, here));
    });
  };
  for (std::size_t k = 0; k < scans_.size(); ++k) {
    const ReduceNode scan(out.graph(), scans_[k]);
    const Reducer& reducer = scan.reducer();
    const NodeSpan elements = scan.elements();
    const TupleArray before(out, types_of(out.graph(), elements), tile_size());
    const TupleArray after(out, reducer.state, tile_size());
    produce(elements, [&](Value place, const Values& element) { before.write(place, element); });
    const auto step = [&](Value place, const Values& state) {
      Values next = reducer.step(state, before.read(place));
      if (ends_with_scan) {
        const Bindings here = bindings_at(chunk, place);
        inliner_->define(scans_[k], here, next);
        take(place, inliner_->values(nodes_, here));
      } else {
        after.write(place, next);
      }
      return next;
    };
    running_[k].write(out.index(0),
                      out.carrying(chunk.size, running_[k].read(out.index(0)), false, step));
    scanned.push_back(after);
  }
  if (!ends_with_scan) produce(nodes_, take);
}

Values ScanLoop::in_order(const Chunk& chunk, const Values& state, const Fold& step) const {
  Builder& out = inliner_->builder();
  if (out.in_lanes()) {
    return out.carrying(chunk.size, state, false, [&](Value place, const Values& current) {
      return step(place, current, advance_in_lane(chunk, place));
    });
  }
  const TupleArray tile(out, types(), tile_size());
  in_any_order(chunk, [&](Value place, const Values& elements) { tile.write(place, elements); });
  return out.carrying(chunk.size, state, false, [&](Value place, const Values& current) {
    return step(place, current, tile.read(place));
  });
}

}  // namespace catenc::codegen
