// The operations whose indices are data. A window that is read is moved into range, and one that
// is scattered out of range is skipped.
#include <algorithm>

#include "front/stablehlo/formula.h"

namespace catenc::front::stablehlo {
namespace {

void require_window(const Site& site, const Integers& sizes, const Tensor& x) {
  const auto fits = [](std::int64_t size, std::int64_t extent) {
    return 0 <= size && size <= extent;
  };
  if (!std::ranges::equal(sizes, x.shape, fits)) {
    site.fail("the window {} does not fit in a {}", to_text({x.element(), sizes}),
              to_text(x.type()));
  }
}

// The scalar operands from `first` on, as the start of a window of these sizes in operand 0.
Values window_start(const Site& site, std::size_t first, const Integers& sizes) {
  const Tensor& x = site.operand(0);
  require_window(site, sizes, x);
  site.require(site.operands().size() == first + x.rank(), "it needs an index for each dimension");
  Values start;
  for (std::size_t k = 0; k < x.rank(); ++k) {
    const Tensor& index = site.operand(first + k);
    if (!index.shape.empty() || !aasm::is_integer(index.element())) {
      site.fail("an index must be an integer scalar, not a {}", to_text(index.type()));
    }
    start.push_back(clamp_index(site.simplifier(), index.value, x.shape[k] - sizes[k]));
  }
  return start;
}

Value sum(Value a, Value b) {
  if (a.constant_value() == aasm::Bits{0}) return b;
  return b.constant_value() == aasm::Bits{0} ? a : a + b;
}

Tensors dynamic_slice(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers sizes = site.integers("slice_sizes", x.rank());
  const Values start = window_start(site, 1, sizes);
  return site.produce({x.element(), sizes}, [&](Values index) {
    std::ranges::transform(index, start, index.begin(), sum);
    return x.at(site.simplifier(), index);
  });
}

Tensors dynamic_update_slice(Site& site) {
  const Tensor& x = site.operand(0);
  const Tensor& update = site.operand(1);
  site.require(update.element() == x.element(), "the update has another element type");
  const Values start = window_start(site, 2, update.shape);
  if (product(update.shape) == 0) return {x};
  return site.produce(x.type(), [&](Values index) {
    std::optional<Value> inside;
    for (std::size_t k = 0; k < x.rank(); ++k) {
      if (update.shape[k] == x.shape[k]) continue;
      const Value offset = index[k] - start[k];
      const Value holds =
          update.shape[k] == 1 ? index[k] == start[k] : cast(offset, DType::U64) < update.shape[k];
      inside = inside ? *inside & holds : holds;
      index[k] = clamp_index(site.simplifier(), offset, update.shape[k] - 1);
    }
    return inside ? select(*inside, update.at(site.simplifier(), index), x.value) : update.value;
  });
}

// What gather and scatter call the same things.
struct WindowKeys {
  std::string_view window, dropped, operand_batching, indices_batching, start_map;
};
constexpr WindowKeys kGather{"offset_dims", "collapsed_slice_dims", "operand_batching_dims",
                             "start_indices_batching_dims", "start_index_map"};
constexpr WindowKeys kScatter{"update_window_dims", "inserted_window_dims", "input_batching_dims",
                              "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"};

// Windows in operand 0 that start where operand 1 says. They are stacked in one tensor, which is
// the result of a gather and the updates of a scatter.
class Windows {
 public:
  Windows(const Site& site, const WindowKeys& keys, const Integers& stacked)
      : simplifier_(&site.simplifier()),
        starts_(site.operand(1)),
        rank_(site.operand(0).rank()),
        window_(site.dimensions(keys.window, stacked.size())),
        batch_(others(stacked.size(), window_)),
        operand_batching_(site.dimensions(keys.operand_batching, rank_)),
        indices_batching_(site.dimensions(keys.indices_batching, starts_.rank())),
        start_map_(site.dimensions(keys.start_map, rank_)),
        spanned_(others(rank_, joined(site.dimensions(keys.dropped, rank_), operand_batching_))),
        vector_(site.has("index_vector_dim")
                    ? site.dimension("index_vector_dim", starts_.rank() + 1)
                    : 0),
        sizes_(rank_, 1) {
    site.require(aasm::is_integer(starts_.element()), "the indices must be integers");
    if (vector_ == starts_.rank())
      starts_ = reshape(*simplifier_, starts_, joined(starts_.shape, {1}));
    listing_ = others(starts_.rank(), {static_cast<std::int64_t>(vector_)});
    site.require(starts_.shape[vector_] == std::ssize(start_map_),
                 "each index vector needs one index for each dimension that it starts");
    site.require(pick(starts_.shape, listing_) == pick(stacked, batch_),
                 "the indices do not have the shape of the batch dimensions");
    site.require(spanned_.size() == window_.size(),
                 "the window dimensions do not account for the operand's");
    site.require(
        pick(site.operand(0).shape, operand_batching_) == pick(starts_.shape, indices_batching_) &&
            std::ranges::count(indices_batching_, vector_) == 0 &&
            std::ranges::find_first_of(start_map_, operand_batching_) == start_map_.end(),
        "the batching dimensions do not match");
    place(sizes_, spanned_, pick(stacked, window_));
  }

  // Of one window, along each dimension of the operand.
  [[nodiscard]] const Integers& sizes() const { return sizes_; }

  // The index into the operand for one into the stack, given what to make of each start.
  Values locate(const Values& index,
                const std::function<Value(Value start, std::size_t dimension)>& admit) const {
    aasm::Graph& graph = *starts_.value.graph;
    Values which(starts_.rank());
    place(which, listing_, pick(index, batch_));
    Values located(rank_, i64(graph, 0));
    place(located, spanned_, pick(index, window_));
    place(located, operand_batching_, pick(which, indices_batching_));
    for (std::int64_t k = 0; const std::int64_t mapped : start_map_) {
      const auto dimension = static_cast<std::size_t>(mapped);
      which[vector_] = i64(graph, k++);
      located[dimension] =
          sum(located[dimension], admit(starts_.at(*simplifier_, which), dimension));
    }
    return located;
  }

 private:
  Simplifier* simplifier_;
  Tensor starts_;
  std::size_t rank_;
  Integers window_;  // these two are dimensions of the stack
  Integers batch_;
  Integers operand_batching_;
  Integers indices_batching_;
  Integers start_map_;
  Integers spanned_;  // the dimensions of the operand that `window_` run along
  std::size_t vector_;
  Integers listing_;  // the dimensions of `starts_` that `batch_` run along
  Integers sizes_;
};

Tensors gather(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers& shape = site.result().shape;
  const Windows windows(site, kGather, shape);
  const Integers sizes = site.integers("slice_sizes", x.rank());
  require_window(site, sizes, x);
  site.require(sizes == windows.sizes() || product(shape) == 0,
               "slice_sizes does not agree with the result's shape");
  return site.produce({x.element(), shape}, [&](const Values& index) {
    return x.at(site.simplifier(), windows.locate(index, [&](Value start, std::size_t k) {
      return clamp_index(site.simplifier(), start, x.shape[k] - sizes[k]);
    }));
  });
}

aasm::ScatterMode scatter_mode(Site& site) {
  const DType type = site.operand(0).element();
  const auto [variables, results] = run_on_variables(site);
  site.require(site.operation().regions[0].arguments == std::vector(2, Type{type, {}}) &&
                   results.size() == 1,
               "its region must combine two elements into one");
  if (results[0].id == variables[1].id) return aasm::ScatterMode::Set;
  site.require(type != DType::Bool && results[0].id == (variables[0] + variables[1]).id,
               "only regions that set or add are supported");
  return aasm::ScatterMode::Add;
}

Tensors scatter(Site& site) {
  site.require(site.operands().size() == 3, "only one input is supported");
  const Tensor& x = site.operand(0);
  const Tensor& updates = site.operand(2);
  site.require(updates.element() == x.element(), "the updates have another element type");
  const Windows windows(site, kScatter, updates.shape);
  const aasm::ScatterMode mode = scatter_mode(site);
  if (product(x.shape) == 0 || product(updates.shape) == 0) return {x};
  require_window(site, windows.sizes(), x);

  aasm::Graph& graph = site.graph();
  const Value target = aasm::axis(0, i64(graph, product(x.shape)));
  const Value source = aasm::axis(0, i64(graph, product(updates.shape)));
  Value inside = aasm::constant(graph, DType::Bool, 1);
  const Values located =
      windows.locate(unravel(source, updates.shape), [&](Value start, std::size_t k) {
        const Value clamped =
            clamp_index(site.simplifier(), start, x.shape[k] - windows.sizes()[k]);
        inside = inside & (clamped == cast(start, DType::I64));
        return clamped;
      });
  const Value flat = aasm::scatter(target, source, x.at_flat(site.simplifier(), target),
                                   select(inside, ravel(graph, located, x.shape), -1),
                                   updates.at_flat(site.simplifier(), source), mode);
  return site.produce(x.type(), [&](const Values& index) {
    return aasm::at(flat, std::vector<aasm::Binding>{{target, ravel(graph, index, x.shape)}});
  });
}

}  // namespace

void add_indexing(Translations& table) {
  table["stablehlo.dynamic_slice"] = {kAny, dynamic_slice};
  table["stablehlo.dynamic_update_slice"] = {kAny, dynamic_update_slice};
  table["stablehlo.gather"] = {2, gather};
  table["stablehlo.scatter"] = {kAny, scatter, 1};
}

}  // namespace catenc::front::stablehlo
