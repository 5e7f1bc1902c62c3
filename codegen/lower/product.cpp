#include "codegen/lower/product.h"

#include <algorithm>

#include "codegen/analysis/indexing.h"
#include "codegen/lower/domain.h"
#include "codegen/lower/scan_loop.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

constexpr std::int64_t kBlockRows = 5;
constexpr std::int64_t kStripRows = 26 * kBlockRows;
constexpr std::int64_t kRunLength = 96;

class ProductWriter {
 public:
  ProductWriter(Inliner& inliner, const Nest& nest, Sharing sharing)
      : inliner_(inliner),
        out_(inliner.builder()),
        loops_(inliner, nest, sharing),
        store_(nest.stores[0]),
        product_(inliner.graph(), ResultNode(inliner.graph(), store_.value).tuple()),
        row_(nest.traversal.blocked.value()),
        column_(nest.traversal.lanes.value()),
        packed_(inliner.graph().varies_with(product_.elements()[0], row_) ? 1 : 0),
        batch_(nest.domain) {
    std::erase_if(batch_, [&](NodeId axis) { return axis == row_ || axis == column_; });
  }

  std::vector<ParallelLoop> write(const Bindings& bindings) {
    loops_.over(batch_, bindings, [&](const Bindings& outer) {
      const Value rows = loops_.length(row_, outer);
      loops_.serial((loops_.length(row_) + (kStripRows - 1)) / kStripRows, outer, [&](Value strip) {
        const Value first = strip * kStripRows;
        loops_.lanes(loops_.length(column_), outer, loops_.most_lanes(), [&](Value column) {
          write_strip(first, min(rows - first, kStripRows), loops_.at(column_, column, outer));
        });
      });
    });
    return loops_.parallel();
  }

 private:
  // An empty product has one run too, which stores the zeros.
  void write_strip(Value first, Value rows, const Bindings& bindings) {
    const NodeId factor = product_.elements()[packed_];
    const Memory panel = out_.local(inliner_.graph().type(factor), kRunLength);
    const Value terms = inliner_.extent(product_.axis(), bindings);
    out_.serial(max(terms - 1, 0) / kRunLength + 1, [&](Value run) {
      const Value length = min(terms - run * kRunLength, kRunLength);
      out_.serial(length, [&](Value k) {
        out_.write(panel, k, inliner_.value(factor, at_term(run, k, bindings)));
      });
      out_.serial((rows + (kBlockRows - 1)) / kBlockRows, [&](Value block) {
        // A block that passes the last row computes that one again.
        std::vector<Bindings> places;
        for (std::int64_t k = 0; k < kBlockRows; ++k)
          places.push_back(
              loops_.at(row_, first + min(block * kBlockRows + k, rows - 1), bindings));
        write_block(places, panel, run, length);
      });
    });
  }

  [[nodiscard]] Bindings at_term(Value run, Value k, const Bindings& bindings) const {
    return bind(bindings, product_.axis(), join(run, out_.index(kRunLength), k));
  }

  void write_block(const std::vector<Bindings>& places, Memory panel, Value run, Value length) {
    const Memory result{false, store_.buffer};
    const Value zero = empty_state(inliner_.graph(), product_)[0];
    Values offsets;
    for (const Bindings& place : places) offsets.push_back(inliner_.value(store_.offset, place));
    const Values before =
        out_.carrying(min(run, 1), Values(places.size(), zero), false, [&](Value, const Values&) {
          Values sums;
          for (const Value offset : offsets) sums.push_back(out_.read(result, zero.type(), offset));
          return sums;
        });
    const NodeSpan elements = product_.elements();
    const Values after = out_.carrying(length, before, false, [&](Value k, Values sums) {
      Values factors(2, out_.read(panel, inliner_.graph().type(elements[packed_]), k));
      for (std::size_t j = 0; j < sums.size(); ++j) {
        factors[1 - packed_] = inliner_.value(elements[1 - packed_], at_term(run, k, places[j]));
        sums[j] = product_.reducer().step({sums[j]}, factors)[0];
      }
      return sums;
    });
    for (std::size_t j = 0; j < after.size(); ++j) out_.write(result, offsets[j], after[j]);
  }

  Inliner& inliner_;
  Builder& out_;
  DomainLoops loops_;
  const Store& store_;
  ReduceNode product_;
  NodeId row_;
  NodeId column_;
  std::size_t packed_;  // which factor varies with the lanes, and not with the rows
  Nodes batch_;
};

}  // namespace

std::vector<ParallelLoop> lower_product(Inliner& inliner, const Nest& nest,
                                        const Bindings& bindings, Sharing sharing) {
  return ProductWriter(inliner, nest, sharing).write(bindings);
}

}  // namespace catenc::codegen
