#include "front/operations/masking.h"

#include <algorithm>

#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

bool is_mask_entry(const Index& entry) {
  const Tensor* tensor = std::get_if<Tensor>(&entry);
  return tensor && tensor->ndim() > 0 && tensor->dtype() == DType::Bool;
}

// How many axes of a view these entries give. An ellipsis gives `hidden`.
int axes_given(std::span<const Index> entries, int hidden) {
  int count = 0;
  for (const Index& entry : entries) {
    count += std::holds_alternative<Ellipsis>(entry) ? hidden
             : std::holds_alternative<Tensor>(entry) ? 0
                                                     : 1;
  }
  return count;
}

}  // namespace

Tensor MaskedView::flattened() const {
  if (mask.ndim() == 1) return elements;
  Shape shape = elements.shape();
  shape.erase(shape.begin() + axis + 1, shape.begin() + axis + mask.ndim());
  shape.begin()[axis] = mask.size();
  return reshape(elements, shape);
}

void MaskedView::assign(const Tensor& value) const {
  const int after = elements.ndim() - axis - mask.ndim();
  if (value.ndim() <= after) return assign_in_place(value);
  const Tensor flat = reshape(mask, -1);
  Tensor rows = value;
  if (!at_most_one(shape_of(value).rbegin()[after])) {
    const Tensor given = value.shape().rbegin()[after];
    require(sum(flat) == given,
            "cannot assign {} values to the {} places that a mask selects; to take each from its "
            "own place, write x[mask] = value[mask]",
            {given, sum(flat)});
    // The row of zeros is for the places before the first, and for a value that has no rows.
    const int along = value.ndim() - 1 - after;
    Shape one = value.shape();
    one.begin()[along] = 1;
    rows = take(concatenate({zeros(one, value.dtype()), value}, along),
                minimum(cumsum(flat), given), along);
  }
  assign_in_place(reshape(broadcast_to(rows, flattened().shape()), elements.shape()));
}

void MaskedView::assign_in_place(const Tensor& values) const {
  std::vector<Index> spread(static_cast<std::size_t>(elements.ndim() - axis - mask.ndim()) + 1,
                            NewAxis{});
  spread[0] = Ellipsis{};
  const Tensor chosen = mask[spread];
  // What is not selected need not fit the type.
  const Tensor stored = copy(elements);
  write(stored, is_number(values) ? values : where(chosen, values, false));
  write(elements, where(chosen, stored, elements));
}

std::optional<MaskedView> masked_view(const Tensor& x, const std::vector<Index>& index) {
  const auto found = std::ranges::find_if(index, is_mask_entry);
  if (found == index.end()) return std::nullopt;
  const auto& mask = std::get<Tensor>(*found);
  const auto is_tensor = [](const Index& entry) { return std::holds_alternative<Tensor>(entry); };
  const auto first = std::ranges::find_if(index, is_tensor);
  const auto last = std::find_if(index.rbegin(), index.rend(), is_tensor).base();
  for (auto entry = first; entry != last; ++entry) {
    if (entry != found && (!is_tensor(*entry) || std::get<Tensor>(*entry).ndim() > 0)) {
      fail(
          "a mask can stand only beside numbers and slices; index in two steps, as in x[mask][:, "
          "j]");
    }
  }
  std::vector<Index> whole(index.begin(), found);
  whole.insert(whole.end(), static_cast<std::size_t>(mask.ndim()), Slice{});
  whole.insert(whole.end(), found + 1, index.end());
  const Tensor elements = x[whole];
  const int axis = axes_given({index.begin(), found}, elements.ndim() - axes_given(whole, 0));

  const auto extents = shape_of(elements).begin() + axis;
  const Values covered(extents, extents + mask.ndim());
  for (std::size_t k = 0; k < covered.size(); ++k) {
    require_of_shapes(covered[k] == shape_of(mask)[k], "a mask of shape {} does not fit axes of {}",
                      {shape_of(mask), covered});
  }
  const Shape shape = elements.shape();
  return MaskedView{
      elements,
      broadcast_to(mask, Tensors(shape.begin() + axis, shape.begin() + axis + mask.ndim())), axis};
}

}  // namespace catenc::front
