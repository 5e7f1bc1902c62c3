#include "driver/shards/sharded_call.h"

#include <fmt/format.h>

#include <deque>
#include <mutex>

#include "aasm/graph/print.h"
#include "aasm/graph/walk.h"
#include "aasm/interpreter/reduction.h"
#include "driver/shards/subtrees.h"
#include "driver/sobol_variants.h"
#include "runtime/generator/generator_state.h"
#include "runtime/system/float_mode.h"
#include "runtime/system/large_stack.h"

namespace catenc::driver {
namespace {

using aasm::Bits;

using Shape = std::span<const std::int64_t>;

template <class T>
std::string_view bytes_of(const T* items, std::size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

std::uint64_t digest_of(const aasm::Program& program) {
  const aasm::Graph& graph = *program.graph;
  std::uint64_t found = digest(CATENC_VERSION "\n" + aasm::print_graph(program));
  for (const aasm::NodeId id : reachable(graph, roots(program))) {
    if (graph.op(id) != aasm::Op::Table) continue;
    const std::vector<std::byte>& bytes = graph.table(graph.imm(id)).bytes;
    found = digest(bytes_of(bytes.data(), bytes.size()), found);
  }
  return found;
}

std::uint64_t digest_of(const std::vector<aasm::Input>& inputs,
                        std::span<const aasm::Argument> arguments) {
  std::uint64_t found = 0;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const aasm::Argument& argument = arguments[k];
    found = digest(bytes_of(&argument.value, 1), found);
    if (!inputs[k].is_array) continue;
    if (argument.on_gpu)
      throw Error(
          fmt::format("'{}' is on a GPU, but shards take arrays in main memory", inputs[k].name));
    const Array array = Array::view(argument.data, inputs[k].type,
                                    {argument.extents.begin(), argument.extents.end()},
                                    {argument.strides.begin(), argument.strides.end()});
    const Array flat = array.is_contiguous() ? array : array.copy();
    const std::size_t size = static_cast<std::size_t>(flat.size()) * aasm::size_of(flat.dtype());
    found = digest(bytes_of(flat.shape().data(), flat.shape().size()), found);
    found = digest(bytes_of(flat.bytes(), size), found);
  }
  return found;
}

// Runs the call into new arrays, and returns the counter.
std::uint64_t run_into(std::vector<Array>& outputs, const aasm::Program& program,
                       const Executable& executable, aasm::Call call) {
  call.allocate = [&](std::size_t output, Shape shape) {
    const DType type = program.graph->type(program.outputs[output].value);
    return outputs.emplace_back(Array::empty({shape.begin(), shape.end()}, type)).bytes();
  };
  return executable(call);
}

// A subtree's states, as a partial holds them: by reduction, then by element, then by member.
using States = std::vector<Bits>;

// Visits the words of States in order, with the part's output and the element that each is.
void each_word(const codegen::Part& part,
               const std::function<void(std::size_t output, std::int64_t element)>& visit) {
  std::size_t first = 0;
  for (const auto& [reducer, width] : part.reductions) {
    for (std::int64_t element = 0; element < width; ++element) {
      for (std::size_t k = 0; k < reducer.state.size(); ++k) visit(first + k, element);
    }
    first += reducer.state.size();
  }
}

// The state of each of a part's whole trees. `unread` is what is left of each shard's partial.
States total_of(const codegen::Part& part, std::vector<std::span<const Bits>>& unread) {
  std::size_t words = 0;
  std::deque<aasm::interpreter::ScalarFunction> combiners;
  for (const codegen::SharedReduction& reduction : part.reductions) {
    const aasm::Reducer& reducer = reduction.reducer;
    words += reducer.state.size() * static_cast<std::size_t>(reduction.width);
    combiners.emplace_back(reducer.state, reducer.state,
                           std::bind_front(&aasm::Reducer::combined, &reducer));
  }
  std::vector<States> stack;
  const auto leaf = [&](std::int64_t shard) {
    std::span<const Bits>& left = unread[static_cast<std::size_t>(shard)];
    if (left.size() < words)
      throw Error(fmt::format("cannot combine the shards: shard {} is damaged", shard));
    stack.emplace_back(left.data(), left.data() + words);
    left = left.subspan(words);
  };
  const auto join = [&] {
    auto left = stack[stack.size() - 2].begin();
    auto right = stack.back().begin();
    for (std::size_t k = 0; k < combiners.size(); ++k) {
      const auto members = std::ssize(part.reductions[k].reducer.state);
      for (std::int64_t j = 0; j < part.reductions[k].width; ++j, right += members) {
        aasm::interpreter::Tuple state(left, left + members);
        combiners[k].apply(state, {right, right + members});
        left = std::ranges::copy(state, left).out;
      }
    }
    stack.pop_back();
  };
  Subtrees(part.paths, std::ssize(unread)).assemble(leaf, join);
  return std::move(stack[0]);
}

// The inputs that the rest of the program takes after the call's own.
std::vector<Array> totals_of(const codegen::Division& division,
                             const std::vector<Partial>& partials) {
  std::vector<std::span<const Bits>> unread;
  for (const Partial& partial : partials) unread.emplace_back(partial.states);
  std::vector<Array> totals;
  for (const codegen::Part& part : division.parts) {
    const std::size_t first = totals.size();
    for (const auto& [reducer, width] : part.reductions) {
      for (const DType type : reducer.state) totals.push_back(Array::empty({width}, type));
    }
    const States states = total_of(part, unread);
    auto next = states.begin();
    each_word(part, [&](std::size_t output, std::int64_t element) {
      const Array& total = totals[first + output];
      aasm::write_element(total.dtype(), total.bytes(), element, *next++);
    });
  }
  return totals;
}

}  // namespace

ShardedCall::ShardedCall(const Callable& callable, Generator& generator,
                         std::span<const Argument> arguments, std::int64_t shards)
    : callable_(callable),
      generator_(generator),
      binding_(callable.parameters(), arguments),
      shards_(shards),
      options_(callable.pipeline()) {
  if (shards < 1 || shards > kMaxShards)
    throw Error(fmt::format("cannot make {} shards; ask for 1 to {}", shards, kMaxShards));
  const runtime::DefaultFloatMode mode;
  const aasm::Program source = callable.trace(binding_, generator);
  results_ = result_types(source);
  draws_ = source.graph->op(source.counter) != aasm::Op::Counter;

  // FloatShifts::Intent changes results, by what it sees in the graph. So it is applied once, to
  // the whole program, as it is without shards, and never again to the parts.
  const aasm::Program program =
      folded(fitted_to_call(source, options_, binding_.values()), options_);
  options_.float_shifts = aasm::FloatShifts::Exact;
  options_.remark = nullptr;
  const auto divide = [&] {
    division_ = codegen::divide(program, binding_.values());
    program_digest_ = digest_of(program);
  };
  runtime::on_large_stack(divide, options_.poll);
  arguments_digest_ = digest_of(program.inputs, binding_.values());
}

Origin ShardedCall::origin() const {
  Origin origin{program_digest_, arguments_digest_};
  origin.shards = static_cast<std::uint64_t>(shards_);
  if (draws_) {
    origin.cipher = generator_.cipher();
    origin.seed = generator_.seed();
    origin.counter = generator_.counter();
  }
  return origin;
}

std::vector<aasm::Argument> ShardedCall::arguments() const {
  return {binding_.values().begin(), binding_.values().end()};
}

void ShardedCall::compile() {
  const runtime::DefaultFloatMode mode;
  while (parts_.size() < division_.parts.size()) {
    const codegen::Part& part = division_.parts[parts_.size()];
    const std::vector<Subtree> last = Subtrees(part.paths, shards_).of(shards_ - 1);
    std::vector<aasm::Argument> values = arguments();
    values.push_back({0});
    values.push_back({last.empty() ? 1 : static_cast<Bits>(last[0].span)});
    parts_.push_back(driver::compile(part.program, options_, values));
  }
}

std::string ShardedCall::run(std::int64_t shard) {
  if (shard < 0 || shard >= shards_)
    throw Error(fmt::format("there is no shard {} among {}", shard, shards_));
  compile();
  const runtime::DefaultFloatMode mode;
  std::vector<std::pair<std::size_t, Subtree>> work;
  double chunks = 0;
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    for (const Subtree subtree : Subtrees(division_.parts[k].paths, shards_).of(shard)) {
      work.emplace_back(k, subtree);
      chunks += static_cast<double>(subtree.span);
    }
  }

  Partial partial{origin(), static_cast<std::uint64_t>(shard)};
  double done = 0;
  for (const auto& [k, subtree] : work) {
    std::vector<aasm::Argument> values = arguments();
    values.push_back({static_cast<Bits>(subtree.number)});
    values.push_back({static_cast<Bits>(subtree.span)});
    aasm::Call call{values, partial.origin.seed, partial.origin.counter};
    const double share = static_cast<double>(subtree.span) / chunks;
    if (const auto& progress = callable_.options().progress)
      call.progress = [&](double within) { progress(std::min(done + share * within, 1.0)); };
    std::vector<Array> outputs;
    run_into(outputs, division_.parts[k].program, parts_[k], call);
    each_word(division_.parts[k], [&](std::size_t output, std::int64_t element) {
      const Array& array = outputs[output];
      partial.states.push_back(aasm::read_element(array.dtype(), array.bytes(), element));
    });
    done += share;
  }
  return encode(partial);
}

Results ShardedCall::combine(const std::vector<std::string>& partials) {
  const runtime::DefaultFloatMode mode;
  if (!rest_) {
    // What is left is small, and the machine that combines need not have a GPU.
    PipelineOptions options = options_;
    if (options.backend == Backend::Cuda) options.backend = Backend::Llvm;
    rest_ = driver::compile(division_.rest, options);
  }
  Generator::State& state = Generator::State::of(generator_);
  std::unique_lock<runtime::Lock> turn;
  if (draws_) turn = state.turn.hold(options_.poll);

  const Origin start = origin();
  const std::vector<Array> totals = totals_of(division_, decode_all(partials, start));
  std::vector<aasm::Argument> values = arguments();
  for (const Array& total : totals)
    values.push_back({0, total.bytes(), total.shape(), total.strides()});
  aasm::Call call{values, start.seed, start.counter};
  if (const auto& progress = callable_.options().progress)
    call.progress = [&](double) { progress(1); };
  std::vector<Array> outputs;
  const std::uint64_t counter = run_into(outputs, division_.rest, rest_, call);
  if (draws_) state.counter.store(counter, std::memory_order_release);
  return Callable::named(std::move(outputs), results_);
}

}  // namespace catenc::driver
