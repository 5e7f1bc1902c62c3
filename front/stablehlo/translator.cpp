#include "front/stablehlo/translator.h"

#include <algorithm>

#include "front/stablehlo/attribute_parser.h"

namespace catenc::front::stablehlo {
namespace {

// Passing this many values on costs as much as an operation, and counts as one.
constexpr std::size_t kValuesPerOperation = 16;

}  // namespace

const Translations& translations() {
  static const Translations table = [] {
    Translations all;
    for (const auto add :
         {add_elementwise, add_conversions, add_views, add_indexing, add_scatter, add_reductions,
          add_products, add_convolution, add_selected_windows, add_special_functions,
          add_linear_algebra, add_sorting, add_random, add_control}) {
      add(all);
    }
    return all;
  }();
  return table;
}

std::vector<Type> types_of(const Tensors& tensors) {
  std::vector<Type> types;
  for (const Tensor& tensor : tensors) types.push_back(tensor.type());
  return types;
}

Tensors Translator::call(const Function& function, const Tensors& arguments) {
  Tensors frame(function.slots);
  return run(function.body, arguments, frame);
}

Tensors Translator::run(const Region& region, const Tensors& arguments, Tensors& frame) {
  ++depth;
  std::ranges::copy(arguments, std::span(frame).subspan(region.first_argument).begin());
  for (const Operation& operation : region.operations) {
    std::ranges::move(Site(*this, operation, frame).translate(),
                      std::span(frame).subspan(operation.first_result).begin());
  }
  --depth;
  Tensors returned;
  for (const Slot slot : region.returned) returned.push_back(frame[slot]);
  return returned;
}

Site::Site(Translator& translator, const Operation& operation, Tensors& frame)
    : translator_(&translator), operation_(&operation), frame_(&frame) {
  for (const Slot slot : operation.operands) operands_.push_back(frame[slot]);
}

Tensors Site::translate() {
  if (translator_->depth > kMaxNesting) {
    fail("calls and regions nest more than {} deep; recursion is not supported", kMaxNesting);
  }
  translator_->operations +=
      1 + (operands_.size() + operation_->results.size()) / kValuesPerOperation;
  if (translator_->operations > kMaxInlined) {
    fail("the module is too large: inlined, it has over {} operations", kMaxInlined);
  }
  require_graph_size(graph(), {translator_->source, operation_->offset});
  return translate_as(translations().find(operation_->name)->second);
}

Tensors Site::translate_as(const Translation& translation) {
  if (translation.operands != kAny && std::ssize(operands_) != translation.operands) {
    fail("it takes {} operands, but has {}", translation.operands, operands_.size());
  }
  if (translation.regions != kAny && std::ssize(operation_->regions) != translation.regions) {
    fail("it takes {} regions, but has {}", translation.regions, operation_->regions.size());
  }
  Tensors results = translation.translate(*this);
  if (results.size() != operation_->results.size()) {
    fail("it gives {} results, but {} are stated", results.size(), operation_->results.size());
  }
  for (std::size_t k = 0; k < results.size(); ++k) {
    require_result(results[k].type(), k);
    if (product(results[k].shape) == 0) results[k].value = like(results[k].value, 0);
  }
  return results;
}

const Tensor& Site::operand(std::size_t k) const {
  require(k < operands_.size(), "it has too few operands");
  return operands_[k];
}

const Type& Site::result(std::size_t k) const {
  require(k < operation_->results.size(), "it has too few results");
  return operation_->results[k];
}

bool Site::has(std::string_view key) const { return operation_->attributes.contains(key); }

const Attribute& Site::attribute(std::string_view key) const {
  if (!has(key)) fail("the attribute {} is missing", key);
  return operation_->attributes.at(key);
}

std::string_view Site::word(std::string_view key) const {
  const auto& items = attribute(key).items;
  if (items.size() != 1) fail("{} must be one name", key);
  return items[0];
}

bool Site::flag(std::string_view key) const {
  const std::string_view text = has(key) ? word(key) : "false";
  if (text != "true" && text != "false") fail("{} must be true or false, not '{}'", key, text);
  return text == "true";
}

std::int64_t Site::integer(std::string_view key) const { return integers(key, 1)[0]; }

Integers Site::integers(std::string_view key) const {
  if (!has(key)) return {};
  const auto& [items, dense] = attribute(key);
  Integers found;
  for (const std::string_view text : items) {
    const bool is_negative = text.starts_with('-');
    const auto magnitude = to_unsigned(text.substr(is_negative ? 1 : 0));
    if (!magnitude) fail("{} must hold integers, not '{}'", key, text);
    const auto value = static_cast<std::int64_t>(std::min<std::uint64_t>(*magnitude, INT64_MAX));
    found.push_back(is_negative ? -value : value);
  }
  if (dense) {
    const auto count = static_cast<std::size_t>(product(dense->type.shape));
    if (!aasm::is_integer(dense->type.element) || count > 2 * kMaxRank) {
      fail("{} cannot be a {}", key, to_text(dense->type));
    }
    for (std::size_t k = 0; k < count; ++k) {
      found.push_back(
          aasm::to_int(dense->type.element, dense->elements[k % dense->elements.size()]));
    }
  }
  for (const std::int64_t value : found) {
    if (value < -kMaxElements || value > kMaxElements) fail("{} is beyond 2^48", key);
  }
  return found;
}

Integers Site::integers(std::string_view key, std::size_t count,
                        std::optional<std::int64_t> fallback) const {
  Integers found = integers(key);
  if (!has(key) && fallback) found.assign(count, *fallback);
  if (found.size() != count) fail("{} needs {} values, but has {}", key, count, found.size());
  return found;
}

Integers Site::dimensions(std::string_view key, std::size_t rank) const {
  Integers found = integers(key);
  if (others(rank, found).size() + found.size() != rank) {
    fail("{} must name distinct dimensions of a tensor of rank {}", key, rank);
  }
  return found;
}

std::size_t Site::dimension(std::string_view key, std::size_t rank) const {
  const std::int64_t found = integer(key);
  if (found < 0 || found >= static_cast<std::int64_t>(rank)) {
    fail("{} is {}, but the tensor has rank {}", key, found, rank);
  }
  return static_cast<std::size_t>(found);
}

Tensors Site::run_region(std::size_t k, const Tensors& arguments) {
  const Region& region = operation_->regions[k];
  require_types(arguments, region.arguments, "region argument");
  return translator_->run(region, arguments, *frame_);
}

Tensors Site::call(std::string_view function, const Tensors& arguments) {
  const auto found = translator_->functions->find(function);
  if (found == translator_->functions->end()) fail("there is no function @{}", function);
  require_types(arguments, found->second.body.arguments, "argument");
  return translator_->call(found->second, arguments);
}

Tensors Site::produce(const Type& implied, const std::function<Value(Values)>& element) const {
  require_result(implied, 0);
  return {tabulate(graph(), implied, element)};
}

void Site::require_result(const Type& implied, std::size_t k) const {
  if (implied != result(k)) {
    fail("result {} is a {}, but {} is stated", k, to_text(implied), to_text(result(k)));
  }
}

void Site::require_types(const Tensors& given, const std::vector<Type>& needed,
                         std::string_view what) const {
  if (given.size() != needed.size()) {
    fail("there are {} {}s, but {} are needed", given.size(), what, needed.size());
  }
  for (std::size_t k = 0; k < given.size(); ++k) {
    if (given[k].type() == needed[k]) continue;
    fail("{} {} is a {}, but a {} is needed", what, k, to_text(given[k].type()),
         to_text(needed[k]));
  }
}

void Site::require(bool holds, std::string_view message) const {
  if (!holds) throw error(std::string(message));
}

Error Site::error(const std::string& message) const {
  return aasm::error_at({translator_->source, operation_->offset},
                        fmt::format("{}: {}", operation_->name, message));
}

}  // namespace catenc::front::stablehlo
