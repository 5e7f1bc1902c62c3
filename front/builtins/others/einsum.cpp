#include "front/builtins/others/einsum.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>
#include <vector>

#include "front/trace/broadcast.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

// A letter, or for the axes that "..." stands for, -1 for the last, -2 for the one before...
using Labels = std::vector<int>;

// The labels of one term, where "..." stands for `hidden` axes.
Labels labels_of(std::string_view term, std::ptrdiff_t hidden) {
  Labels labels;
  const std::size_t dots = term.find("...");
  for (std::size_t k = 0; k < term.size(); ++k) {
    const char letter = term[k];
    if (k == dots) {
      for (std::ptrdiff_t axis = -hidden; axis < 0; ++axis)
        labels.push_back(static_cast<int>(axis));
      k += 2;
    } else if ((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z')) {
      labels.push_back(letter);
    } else {
      fail(fmt::format("einsum: '{}' may hold only letters and one '...'", term));
    }
  }
  return labels;
}

std::vector<Labels> operand_labels(std::string_view terms, const Tensors& operands) {
  if (std::ranges::count(terms, ',') + 1 != std::ssize(operands)) {
    fail(fmt::format("einsum: '{}' does not have one term for each of the {} operands", terms,
                     operands.size()));
  }
  std::vector<Labels> all;
  for (const Tensor& x : operands) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(terms.size(), term.size() + 1));
    all.push_back(labels_of(term, x.ndim() - std::ssize(labels_of(term, 0))));
    if (std::ssize(all.back()) != x.ndim()) {
      fail(fmt::format("einsum: '{}' does not fit a tensor of shape {}", term,
                       shape_text(shape_of(x))));
    }
  }
  return all;
}

struct LabelUse {
  Value extent;
  int count = 0;
};

std::map<int, LabelUse> uses_of(const std::vector<Labels>& labels, const Tensors& operands) {
  std::map<int, LabelUse> uses;
  for (std::size_t n = 0; n < operands.size(); ++n) {
    for (std::size_t k = 0; k < labels[n].size(); ++k) {
      const Value extent = shape_of(operands[n])[k];
      LabelUse& use = uses[labels[n][k]];
      const std::string label =
          labels[n][k] < 0 ? "..." : std::string(1, static_cast<char>(labels[n][k]));
      const std::string verb = fmt::format("make one '{}' of einsum from the", label);
      use.extent = use.count++ == 0
                       ? extent
                       : common_shape(std::vector<Values>{{use.extent}, {extent}}, verb)[0];
    }
  }
  return uses;
}

// Without an arrow: the hidden axes, and then the letters that occur once, in alphabetical order.
Labels result_labels(std::string_view subscripts, const std::map<int, LabelUse>& uses) {
  const std::size_t arrow = subscripts.find("->");
  Labels labels;
  for (const auto& [label, use] : uses) {
    if (label < 0 || (use.count == 1 && arrow == std::string_view::npos)) labels.push_back(label);
  }
  if (arrow == std::string_view::npos) return labels;
  const Labels given = labels_of(subscripts.substr(arrow + 2), std::ssize(labels));
  labels.insert(labels.end(), given.begin(), given.end());
  for (const int label : labels) {
    if (!uses.contains(label) || std::ranges::count(given, label) != 1) {
      fail(
          fmt::format("einsum: the result of '{}' needs different letters, all from the operands, "
                      "and '...' if they have it",
                      subscripts));
    }
  }
  return given;
}

}  // namespace

Tensor einsum(std::string subscripts, const Tensors& operands) {
  constexpr std::size_t kMaxOperands = 64;  // as in NumPy
  if (operands.size() > kMaxOperands)
    fail(fmt::format("einsum takes at most {} operands, not {}", kMaxOperands, operands.size()));
  std::erase(subscripts, ' ');
  const std::vector<Labels> labels =
      operand_labels(std::string_view(subscripts).substr(0, subscripts.find("->")), operands);
  const std::map<int, LabelUse> uses = uses_of(labels, operands);

  // All the products lie in one tensor, whose last axes are added up.
  Labels order = result_labels(subscripts, uses);
  std::vector<int> summed;
  for (const int label : std::views::keys(uses)) {
    if (std::ranges::count(order, label) > 0) continue;
    summed.push_back(static_cast<int>(order.size()));
    order.push_back(label);
  }
  Values shape;
  for (const int label : order) shape.push_back(uses.at(label).extent);
  require_size(shape);
  const Values index = aasm::indices(shape);

  const Type type = common_type(operands);
  const bool is_bool = type.dtype == DType::Bool;
  Tensor products;
  for (std::size_t n = 0; n < operands.size(); ++n) {
    const Values& own = shape_of(operands[n]);
    Values source;
    for (const int label : labels[n]) {
      const Value place = index.begin()[std::ranges::find(order, label) - order.begin()];
      const Values common{uses.at(label).extent};
      source.push_back(
          element_at(broadcast_index({own[source.size()]}, common)[0], common, {place}));
    }
    const Tensor factor =
        make_tensor(element_at(value_of(convert(operands[n], type)), own, source), shape);
    products = n == 0 ? factor : is_bool ? products & factor : products * factor;
  }
  return convert(is_bool ? any(products, summed) : sum(products, summed), type);
}

}  // namespace catenc::front
