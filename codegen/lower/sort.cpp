#include "codegen/lower/sort.h"

#include "aasm/graph/nodes.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/sort_scratch.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

// A partial sort sees each tile of keys as a matrix with this many columns. Vectors find each
// column's least key, and a column whose least key is too great is skipped whole.
constexpr std::int64_t kKeyColumns = 64;

// Up to this length, comparing every pair of keys is faster than a radix sort.
constexpr std::int64_t kShortRow = 256;

constexpr int kDigitBits = 8;
constexpr int kSpareBits = 4;  // beyond those that could just tell a row's keys apart
constexpr std::int64_t kMostMovesPerKey = 8;

// Sorts keys, and the places that they came from, in one row of the scratch buffers. The row has
// two halves, between which they move. They begin and end in the first.
class RowSorter {
 public:
  RowSorter(Inliner& inliner, const Nest& nest, const Bindings& bindings)
      : inliner_(inliner),
        out_(inliner.builder()),
        bindings_(bindings),
        store_(nest.stores[0]),
        axis_(SortNode(out_.graph(), store_.value).axis()),
        key_(SortNode(out_.graph(), store_.value).key()),
        type_(out_.graph().type(key_)),
        keys_{false, nest.scratch[0]},
        places_{false, nest.scratch[1]},
        size_(extent(axis_)),
        room_(nest.prefix ? room_to_sort(size_, inliner.value(*nest.prefix, bindings)) : size_),
        row_(inliner.value(nest.scratch_row, bindings)),
        first_(out_.index(0)) {}

  void sort_all() {
    out_.lanes(size_, [&](Value k) { put(k, key_at(k), k); });
    sort_first(size_);
    deliver(size_);
  }

  // Sorts the keys of one range, which a sample makes about as full as the others, into their own
  // stretch of the row.
  void sort_part(Value part, Value parts) {
    const Memory sample = out_.local(type_, kKeyTile);
    const Memory ranks = out_.local(DType::I64, kKeyTile);
    const Value samples = out_.index(kKeyTile);
    out_.lanes(samples, [&](Value k) { out_.write(sample, k, key_at(size_ / kKeyTile * k)); });
    out_.lanes(samples, [&](Value k) {
      const Value key = out_.read(sample, type_, k);
      out_.write(ranks, k,
                 count(samples, [&](Value j) { return out_.read(sample, type_, j) < key; }));
    });
    const auto bound = [&](Value number) {
      return out_.carrying(samples, {like(greatest(), 0)}, false, [&](Value k, const Values& most) {
        const Value is_below = out_.read(ranks, DType::I64, k) * parts < number * kKeyTile;
        return Values{max(most[0], select(is_below, out_.read(sample, type_, k), 0))};
      })[0];
    };
    const Value low = bound(part);
    const Value high = bound(part + 1);
    first_ = count(size_, [&](Value k) { return key_at(k) < low; });
    const Value size =
        collect([&](Value key) { return (key >= low) & ((key < high) | (part + 1 == parts)); });
    sort_first(size);
    deliver(size);
  }

  // A partial sort. It collects keys, and whenever it has twice as many as are wanted, sorts them
  // and drops the rest. The last one that it kept is then a bound, and only lesser keys are
  // collected: an equal one comes later in the row, so it would sort after.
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
      // Before the first sort there is no bound. But each column has a key that is at most the
      // greatest of the columns' least keys, so that is one if few enough keys are wanted.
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
  Value extent(NodeId axis) { return inliner_.extent(axis, bindings_); }
  Value key_at(Value k) { return inliner_.value(key_, bind(bindings_, axis_, k)); }

  // The offset of place k in the half that this pass of a sort reads.
  [[nodiscard]] Value slot(Value pass, Value k) const {
    return join(row_ * 2 + (pass & 1), room_, first_ + k);
  }

  void put(Value k, Value key, Value place) {
    out_.write(keys_, slot(out_.index(0), k), key);
    out_.write(places_, slot(out_.index(0), k), place);
  }

  [[nodiscard]] Value greatest() const { return constant(out_.graph(), type_, all_ones(type_)); }

  Value count(Value steps, const std::function<Value(Value)>& holds) {
    return out_.carrying(steps, {out_.index(0)}, false, [&](Value k, const Values& total) {
      return Values{total[0] + cast(holds(k), DType::I64)};
    })[0];
  }

  // Puts the keys that pass, and returns how many they are. To need no branch, each key is written
  // before it is judged, and so to a tile first.
  Value collect(const std::function<Value(Value key)>& passes) {
    const TupleArray tile(out_, {type_, DType::I64}, kKeyTile);
    const Value tiles = (size_ - 1) / kKeyTile + 1;
    return out_.carrying(tiles, {out_.index(0)}, false, [&](Value number, const Values& before) {
      const Value length = min(size_ - number * kKeyTile, kKeyTile);
      const Value kept =
          out_.carrying(length, {out_.index(0)}, false, [&](Value k, const Values& own) {
            const Value place = join(number, out_.index(kKeyTile), k);
            tile.write(own[0], {key_at(place), place});
            return Values{own[0] + cast(passes(key_at(place)), DType::I64)};
          })[0];
      out_.lanes(kept, [&](Value k) {
        const Values pair = tile.read(k);
        put(before[0] + k, pair[0], pair[1]);
      });
      return Values{before[0] + kept};
    })[0];
  }

  // The least key of each column. The tile's last row is first padded with the greatest key.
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

  // Both sorts are written out, and the one that does not suit the size takes no steps.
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

  // Few keys tie in their highest bits. So only those bits are sorted by radix, and an insertion
  // sort then puts the rest right. If that takes too many moves it is given up, and all bits are
  // sorted.
  void radix_sort(Value size) {
    const Value bits = varying_bits(size);
    // A float's exponent tells little. Its key is a Select, and a stored key may be one.
    const int spare = out_.graph().op(key_) == Op::Select || out_.graph().op(key_) == Op::Load
                          ? kSpareBits + kDigitBits
                          : kSpareBits;
    const Value all = (bits + (kDigitBits - 1)) / kDigitBits;
    const Value few = min((bit_length(size) + (spare + kDigitBits - 1)) / kDigitBits, all);
    const Value yes = constant(out_.graph(), DType::Bool, 1);
    out_.carrying(out_.index(2), {yes}, true, [&](Value attempt, const Values&) {
      const Value passes = select(attempt == 0, few, all);
      sort_digits(size, max(bits - passes * kDigitBits, 0), passes);
      return Values{~insert_all(select(passes == all, 0, size))};
    });
  }

  // At least the number of bits of x.
  static Value bit_length(Value x) {
    const Value exponent = cast(bitcast(cast(x, DType::F64), DType::U64) >> 52, DType::I64);
    return min(max(exponent - 1022, 0), width(x.type()));
  }

  // How many of the low bits are not the same in all keys.
  Value varying_bits(Value size) {
    const Value first = out_.read(keys_, type_, slot(out_.index(0), out_.index(0)));
    return bit_length(
        out_.carrying(size, {like(first, 0)}, false, [&](Value k, const Values& seen) {
          return Values{seen[0] | (first ^ out_.read(keys_, type_, slot(out_.index(0), k)))};
        })[0]);
  }

  void move(Value from, Value to) {
    const Value place = out_.read(places_, DType::I64, from);
    out_.write(keys_, to, out_.read(keys_, type_, from));
    out_.write(places_, to, place);
  }

  // From the least significant digit, which begins at bit `lowest`, back and forth between halves.
  void sort_digits(Value size, Value lowest, Value passes) {
    const Value digits = out_.index(1 << kDigitBits);
    const Memory counts = out_.local(DType::I64, 1 << kDigitBits);
    out_.serial(passes, [&](Value pass) {
      // Counts the digit of key k, and gives the count before.
      const auto count = [&](Value k) {
        const Value key = out_.read(keys_, type_, slot(pass, k));
        const Value shift = (lowest + pass * kDigitBits) & (width(type_) - 1);
        const Value digit = cast(key >> cast(shift, type_), DType::I64) & (digits - 1);
        const Value before = out_.read(counts, DType::I64, digit);
        out_.write(counts, digit, before + 1);
        return before;
      };
      out_.lanes(digits, [&](Value digit) { out_.write(counts, digit, out_.index(0)); });
      out_.serial(size, [&](Value k) { count(k); });
      out_.carrying(digits, {out_.index(0)}, false, [&](Value digit, const Values& total) {
        const Value own = out_.read(counts, DType::I64, digit);
        out_.write(counts, digit, total[0]);
        return Values{total[0] + own};
      });
      out_.serial(size, [&](Value k) { move(slot(pass, k), slot(pass + 1, count(k))); });
    });
    out_.lanes((passes & 1) * size,
               [&](Value k) { move(slot(out_.index(1), k), slot(out_.index(0), k)); });
  }

  // A stable insertion sort, which stops once it has made too many moves. Returns whether it ended.
  Value insert_all(Value size) {
    const Value half = out_.index(0);
    const auto key_in = [&](Value k) { return out_.read(keys_, type_, slot(half, k)); };
    const Value yes = constant(out_.graph(), DType::Bool, 1);
    const auto insert = [&](Value before, const Values& state) {
      const Value key = key_in(before + 1);
      const auto swap = [&](Value moves, const Values& own) {
        const Value k = before - moves;
        const Value place = out_.read(places_, DType::I64, slot(half, k + 1));
        move(slot(half, k), slot(half, k + 1));
        put(k, key, place);
        return Values{key < key_in(max(k - 1, 0)), own[1] - 1};
      };
      const Value left = out_.carrying(before + 1, {key < key_in(before), state[1]}, true, swap)[1];
      return Values{left >= 0, left};
    };
    return out_.carrying(size - 1, {yes, size * kMostMovesPerKey}, true, insert)[0];
  }

  // Stores the first `size` places as the result.
  void deliver(Value size) {
    out_.lanes(size, [&](Value k) {
      const Value offset = inliner_.value(store_.offset, bind(bindings_, axis_, first_ + k));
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
  Value first_;  // the place in the row at which the keys being sorted begin
};

}  // namespace

void lower_sort(Inliner& inliner, const Nest& nest, const Bindings& bindings) {
  RowSorter sorter(inliner, nest, bindings);
  if (nest.part)
    return sorter.sort_part(inliner.value(*nest.part, bindings),
                            inliner.extent(*nest.part, bindings));
  if (!nest.prefix) return sorter.sort_all();
  sorter.sort_prefix(inliner.value(*nest.prefix, bindings));
}

}  // namespace catenc::codegen
