#include "python/core/captures.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "driver/binding.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::python {
namespace {

// Programs may use any element of an array up to this size where a constant is needed, as a size
// or in Python's `if`, so it cannot be lowered.
constexpr std::int64_t kLargestTable = std::int64_t{1} << 18;

thread_local Captures* current_captures = nullptr;

std::string_view contents(const Array& row_major) {
  return {reinterpret_cast<const char*>(row_major.bytes()),
          static_cast<std::size_t>(row_major.size()) * aasm::size_of(row_major.dtype())};
}

class ClosureModule final : public front::Module {
 public:
  ClosureModule(aasm::Program program, const front::TraceOptions& options)
      : program_(std::move(program)), options_(options) {}

  [[nodiscard]] std::vector<front::Parameter> parameters() const override {
    std::vector<front::Parameter> parameters;
    for (const aasm::Input& input : program_.inputs) parameters.push_back({input.name});
    return parameters;
  }

  [[nodiscard]] aasm::Program trace(std::span<const aasm::Input> /*inputs*/,
                                    const front::TraceOptions& options) const override {
    if (options.const_seed != options_.const_seed) {
      throw Error("the generator was seeded anew while its seed was being compiled in; call again");
    }
    return program_;
  }

 private:
  aasm::Program program_;
  front::TraceOptions options_;
};

}  // namespace

Captures::Captures(std::size_t own_inputs)
    : own_inputs_(own_inputs), outer_(std::exchange(current_captures, this)) {}

Captures::~Captures() { current_captures = outer_; }

Tensor Captures::tensor(const Array& array) {
  aasm::Graph& graph = front::Trace::current().graph();
  const DType type = array.dtype();
  Shape sizes;
  for (const std::int64_t extent : array.shape()) sizes.push_back(extent);
  if (array.size() == 0) return zeros(sizes, type);

  const Array row_major = array.is_contiguous() && !array.gpu() ? array : array.copy();
  const aasm::Values shape = front::extents_of(sizes);
  const aasm::NodeId offset = front::flat_index(shape).id;
  aasm::NodeId element{};
  if (array.size() > kLargestTable) {
    element = graph.make(aasm::Op::Load, type, {offset}, current_captures->input_for(row_major));
  } else {
    const std::byte* first = row_major.bytes();
    aasm::ConstantTable table{type, {first, first + contents(row_major).size()}};
    element = graph.make(aasm::Op::Table, type, {offset}, graph.add_table(std::move(table)));
  }
  return front::make_tensor(front::simplified({&graph, element}), shape);
}

// An array is met again at each use, and may have changed in between.
std::size_t Captures::input_for(const Array& row_major) {
  const auto known = std::ranges::find_if(arrays_, [&](const Array& each) {
    return each.dtype() == row_major.dtype() && contents(each) == contents(row_major);
  });
  const auto number = static_cast<std::size_t>(known - arrays_.begin());
  if (known == arrays_.end()) {
    const auto copy = std::make_shared<const Array>(row_major.copy());
    arrays_.push_back(Array::view(copy->bytes(), copy->dtype(), {copy->size()}, {}, copy));
    front::trace_state().inputs.push_back({.name = fmt::format("captured array {}", number + 1),
                                           .type = copy->dtype(),
                                           .is_array = true,
                                           .is_unit = {false}});
  }
  return own_inputs_ + number;
}

aasm::Program Captures::close(aasm::Program program, const front::TraceOptions& options) {
  if (arrays_.empty()) return program;
  Found found;
  found.program = std::move(program);
  found.options = options;
  found.arrays = std::move(arrays_);
  throw std::move(found);
}

Closures::Kind Closures::kind_of(const driver::Callable& function,
                                 std::span<const Argument> arguments, std::span<const Array> outs) {
  const driver::Binding binding(function.parameters(), arguments);
  return {{binding.signature().begin(), binding.signature().end()}, binding.gpu(outs)};
}

const Closures::Closure* Closures::find(const Kind& kind, const Generator& generator) const {
  const auto found = std::ranges::find_if(closures_, [&](const Closure& closure) {
    return closure.kind == kind && closure.options.cipher == generator.cipher() &&
           closure.options.const_seed.value_or(generator.seed()) == generator.seed();
  });
  return found == closures_.end() ? nullptr : &*found;
}

const Closures::Closure& Closures::add(Kind kind, Captures::Found& found, const Options& options) {
  auto module = std::make_unique<ClosureModule>(std::move(found.program), found.options);
  closures_.push_back({std::move(kind), found.options, std::move(found.arrays),
                       std::make_shared<driver::Callable>(std::move(module), options)});
  closures_.back().callable->report_end();
  return closures_.back();
}

}  // namespace catenc::python
