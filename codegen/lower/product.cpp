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
constexpr std::int64_t kThreadRows = 8;  // on a GPU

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
    const bool has_block = out_.has_block();
    const std::int64_t height = has_block ? kThreadRows : kStripRows;
    loops_.over(batch_, bindings, [&](const Bindings& outer) {
      const Value rows = loops_.length(row_, outer);
      loops_.serial((loops_.length(row_) + (height - 1)) / height, outer, [&](Value strip) {
        const Value first = strip * height;
        loops_.lanes(loops_.length(column_), outer, loops_.most_lanes(), [&](Value column) {
          const Value own = min(rows - first, height);
          const Bindings here = loops_.at(column_, column, outer);
          has_block ? write_in_registers(first, own, here) : write_strip(first, own, here);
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

  // A GPU's thread has no memory for a panel that is quicker than reading the factor again.
  void write_in_registers(Value first, Value rows, const Bindings& bindings) {
    std::vector<Bindings> places;
    for (std::int64_t k = 0; k < kThreadRows; ++k)
      places.push_back(loops_.at(row_, first + min(rows - 1, k), bindings));
    const Values zeros(places.size(), empty_state(inliner_.graph(), product_)[0]);
    const Value terms = inliner_.extent(product_.axis(), bindings);
    const Values totals = out_.carrying(terms, zeros, false, [&](Value k, Values sums) {
      for (std::size_t j = 0; j < sums.size(); ++j) {
        const Bindings here = bind(places[j], product_.axis(), k);
        sums[j] = product_.reducer().step({sums[j]}, inliner_.values(product_.elements(), here))[0];
      }
      return sums;
    });
    for (std::size_t j = 0; j < totals.size(); ++j)
      out_.write({false, store_.buffer}, inliner_.value(store_.offset, places[j]), totals[j]);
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
