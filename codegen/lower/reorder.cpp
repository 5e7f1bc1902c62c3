#include "codegen/lower/reorder.h"

#include "aasm/graph/structure.h"
#include "codegen/lower/indexing.h"
#include "codegen/lower/walk.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

// A prefix is sought in tiles of keys, which are seen as rows of this many columns.
constexpr std::int64_t kKeyTile = 1024;
constexpr std::int64_t kKeyColumns = 64;

// Up to this length, comparing every pair of keys is faster than a radix sort.
constexpr std::int64_t kShortRow = 256;

// Sorts keys and their places in one row of the scratch buffers, which has two halves.
class RowSorter {
 public:
  RowSorter(Inliner& inliner, const Nest& nest, const Bindings& bindings)
      : inliner_(inliner),
        out_(inliner.builder()),
        bindings_(bindings),
        store_(nest.stores[0]),
        axis_(out_.graph().operand(store_.value, 0)),
        key_(out_.graph().operand(store_.value, 1)),
        type_(out_.graph().type(key_)),
        keys_{false, nest.scratch[0]},
        places_{false, nest.scratch[1]},
        size_(extent(axis_)),
        room_(nest.prefix ? room_to_sort(size_, inliner.value(*nest.prefix, bindings)) : size_),
        row_(out_.index(0)) {
    for (const NodeId other : nest.domain) {
      if (other != axis_) row_ = join(row_, extent(other), inliner.value(other, bindings));
    }
  }

  void sort_all() {
    out_.lanes(size_, [&](Value k) { put(k, key_at(k), k); });
    sort_first(size_);
    deliver(size_);
  }

  // Keeps the keys that are below the last of the best so far, and sorts them when they have piled
  // up. A later key that ties with that one would sort after it.
  void sort_prefix(Value wanted) {
    const Memory tile = out_.local(type_, kKeyTile);
    const Value tiles = (size_ - 1) / kKeyTile + 1;
    const Values start{out_.index(0), constant(out_.graph(), type_, 0),
                       constant(out_.graph(), DType::Bool, 1)};
    out_.carrying(tiles, start, false, [&](Value number, const Values& state) {
      const Value bound = state[1];
      const Value takes_all = state[2];
      const Value length = min(size_ - number * kKeyTile, kKeyTile);
      const auto place = [&](Value k) { return join(number, out_.index(kKeyTile), k); };
      out_.lanes(length, [&](Value k) { out_.write(tile, k, key_at(place(k))); });
      const Memory least = least_of_columns(tile, length);
      // The first tile has a key in each column that is no greater than the greatest of these.
      const Value is_enough = (number == 0) & (wanted <= kKeyColumns);
      const Value ceiling =
          out_.carrying(select(is_enough, out_.index(kKeyColumns), 0), {like(bound, 0)}, false,
                        [&](Value column, const Values& most) {
                          return Values{max(most[0], out_.read(least, type_, column))};
                        })[0];
      const Value has_ceiling = is_enough & (ceiling != greatest());
      const Value limit = select(has_ceiling, ceiling + 1, bound);
      const Value is_open = takes_all & (has_ceiling == 0);
      const Value kept = keep(tile, least, length, state[0], place,
                              [&](Value key) { return is_open | (key < limit); });
      const Value is_due = (kept / 2 >= wanted) | (number + 1 == tiles);
      return out_.carrying(
          cast(is_due, DType::I64), {kept, bound, takes_all}, false, [&](Value, const Values&) {
            sort_first(kept);
            const Value best = min(kept, wanted);
            return Values{best, out_.read(keys_, type_, slot(out_.index(0), best - 1)),
                          like(takes_all, 0)};
          });
    });
    deliver(wanted);
  }

 private:
  Value extent(NodeId axis) { return inliner_.value(out_.graph().operand(axis, 0), bindings_); }
  Value key_at(Value k) { return inliner_.value(key_, bind(bindings_, axis_, k)); }
  [[nodiscard]] Value slot(Value pass, Value k) const {
    return join(row_ * 2 + (pass & 1), room_, k);
  }

  void put(Value k, Value key, Value place) {
    out_.write(keys_, slot(out_.index(0), k), key);
    out_.write(places_, slot(out_.index(0), k), place);
  }

  [[nodiscard]] Value greatest() const { return constant(out_.graph(), type_, all_ones(type_)); }

  // Fills up the tile's last row first.
  Memory least_of_columns(Memory tile, Value length) {
    const Value columns = out_.index(kKeyColumns);
    const Value rows = (length - 1) / kKeyColumns + 1;
    out_.serial(rows * kKeyColumns - length,
                [&](Value k) { out_.write(tile, length + k, greatest()); });
    const Memory least = out_.local(type_, kKeyColumns);
    out_.lanes(columns, [&](Value column) {
      const auto step = [&](Value row, const Values& before) {
        return Values{min(before[0], out_.read(tile, type_, join(row, columns, column)))};
      };
      out_.write(least, column, out_.carrying(rows, {greatest()}, false, step)[0]);
    });
    return least;
  }

  // Appends the tile's keys that pass, in order, to the `count` that are there. Only the columns
  // whose least key passes are searched.
  Value keep(Memory tile, Memory least, Value length, Value count,
             const std::function<Value(Value)>& place,
             const std::function<Value(Value key)>& passes) {
    const Value columns = out_.index(kKeyColumns);
    const Value rows = (length - 1) / kKeyColumns + 1;
    const Memory chosen = out_.local(DType::I64, kKeyColumns);
    const Value searched =
        out_.carrying(columns, {out_.index(0)}, false, [&](Value column, const Values& found) {
          out_.write(chosen, found[0], column);
          return Values{found[0] + cast(passes(out_.read(least, type_, column)), DType::I64)};
        })[0];
    return out_.carrying(rows, {count}, false, [&](Value row, const Values& before) {
      return out_.carrying(searched, before, false, [&](Value j, const Values& kept) {
        const Value k = join(row, columns, out_.read(chosen, DType::I64, j));
        const Value key = out_.read(tile, type_, k);
        put(kept[0], key, place(k));
        return Values{kept[0] + cast(passes(key) & (k < length), DType::I64)};
      });
    })[0];
  }

  void sort_first(Value size) {
    const Value is_short = size <= kShortRow;
    rank_sort(select(is_short, min(size, kShortRow), 0));
    out_.serial(cast(is_short == 0, DType::I64), [&](Value) { radix_sort(size); });
  }

  // A key's rank is the number of lesser keys, which vectors count for many at once. Equal keys
  // take the places from their rank on, in order.
  void rank_sort(Value size) {
    const Value first = out_.index(0);
    const Value second = out_.index(1);
    const Memory ranks = out_.local(DType::I32, kShortRow);
    const Memory ties = out_.local(DType::I32, kShortRow);
    const Value none = constant(out_.graph(), DType::I32, 0);
    out_.lanes(size, [&](Value k) {
      const Value key = out_.read(keys_, type_, slot(first, k));
      const auto count = [&](Value j, const Values& rank) {
        const Value other = out_.read(keys_, type_, slot(first, j));
        return Values{select(other < key, rank[0] + 1, rank[0])};
      };
      out_.write(ranks, k, out_.carrying(size, {none}, false, count)[0]);
      out_.write(ties, k, none);
      out_.write(keys_, slot(second, k), key);
      out_.write(places_, slot(second, k), out_.read(places_, DType::I64, slot(first, k)));
    });
    out_.serial(size, [&](Value k) {
      const Value rank = cast(out_.read(ranks, DType::I32, k), DType::I64);
      const Value key = out_.read(keys_, type_, slot(second, k));
      const Value earlier = out_.read(ties, DType::I32, rank);
      out_.write(ties, rank, earlier + 1);
      put(rank + cast(earlier, DType::I64), key, out_.read(places_, DType::I64, slot(second, k)));
    });
  }

  // From the least significant digit, back and forth between the halves an even number of times.
  void radix_sort(Value size) {
    const Value bits = out_.index(width(type_) == 8 ? 4 : 8);
    const Value digits = 1 << bits;
    const Memory counts = out_.local(DType::I64, 256);
    out_.serial(width(type_) / bits, [&](Value pass) {
      // Counts the key's digit, and gives the count before.
      const auto count = [&](Value of) {
        const Value digit = cast(of >> cast(pass * bits, type_), DType::I64) & (digits - 1);
        const Value before = out_.read(counts, DType::I64, digit);
        out_.write(counts, digit, before + 1);
        return before;
      };
      out_.serial(digits, [&](Value digit) { out_.write(counts, digit, out_.index(0)); });
      out_.serial(size, [&](Value k) { count(out_.read(keys_, type_, slot(pass, k))); });
      out_.carrying(digits, {out_.index(0)}, false, [&](Value digit, const Values& total) {
        const Value own = out_.read(counts, DType::I64, digit);
        out_.write(counts, digit, total[0]);
        return Values{total[0] + own};
      });
      out_.serial(size, [&](Value k) {
        const Value moved = out_.read(keys_, type_, slot(pass, k));
        const Value to = slot(pass + 1, count(moved));
        out_.write(keys_, to, moved);
        out_.write(places_, to, out_.read(places_, DType::I64, slot(pass, k)));
      });
    });
  }

  void deliver(Value size) {
    out_.lanes(size, [&](Value k) {
      const Value offset = inliner_.value(store_.offset, bind(bindings_, axis_, k));
      out_.write({false, store_.buffer}, offset,
                 out_.read(places_, DType::I64, slot(out_.index(0), k)));
    });
  }

  Inliner& inliner_;
  Builder& out_;
  const Bindings& bindings_;
  const Store& store_;
  NodeId axis_;
  NodeId key_;
  DType type_;
  Memory keys_;
  Memory places_;
  Value size_;
  Value room_;  // of each half
  Value row_;
};

}  // namespace

// Fewer than twice `wanted` are left from earlier tiles, and a key is written before it is judged.
Value room_to_sort(Value size, Value wanted) {
  return min(min(wanted, 1LL << 61) * 2 + kKeyTile, min(size, 1LL << 62) + 1);
}

void lower_sort(Inliner& inliner, const Nest& nest, const Bindings& bindings) {
  RowSorter sorter(inliner, nest, bindings);
  if (!nest.prefix) return sorter.sort_all();
  sorter.sort_prefix(inliner.value(*nest.prefix, bindings));
}

void lower_scatter(Inliner& inliner, const Store& store, const Bindings& bindings) {
  Builder& out = inliner.builder();
  const Graph& graph = out.graph();
  const NodeSpan in = graph.operands(store.value);
  const bool adds = static_cast<ScatterMode>(graph.imm(store.value)) == ScatterMode::Add;
  const Memory target{false, store.buffer};
  const Value size = inliner.value(graph.operand(in[0], 0), bindings);
  const Walk walk(inliner, in[1], inliner.value(graph.operand(in[1], 0), bindings), in.subspan(3),
                  bindings);
  walk.each_chunk([&](const Walk::Chunk& chunk) {
    walk.in_order(chunk, {}, [&](Value, const Values& none, const Values& element) {
      // An update that is out of range rewrites element 0 with itself.
      const Value fits = cast(element[0], DType::U64) < cast(size, DType::U64);
      const Value place = select(fits, element[0], 0);
      const Value old = out.read(target, element[1].type(), place);
      out.write(target, place, select(fits, adds ? old + element[1] : element[1], old));
      return none;
    });
  });
}

}  // namespace catenc::codegen
