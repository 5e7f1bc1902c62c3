#include "aasm/random/sobol.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <vector>

#include "aasm/graph/bit_reversal.h"
#include "aasm/graph/constants.h"
#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"
#include "aasm/random/ciphers.h"

namespace catenc::aasm {
namespace {

// Direction number j has j + 1 digits, so the first ones share the words of the table.
struct DirectionFields {
  int first_bit;  // of the index
  int last_bit;   // excluded
  int width;      // of each number's field

  [[nodiscard]] int per_word() const { return 32 / width; }
};
constexpr std::array<DirectionFields, 3> kDirectionFields{{{0, 8, 8}, {8, 16, 16}, {16, 32, 32}}};

// The dimensions lie side by side, in one row for each word.
ConstantTable direction_table(const SobolLimits& limits) {
  std::vector<std::array<std::uint32_t, kSobolIndexBits>> numbers;
  for (std::int64_t d = 0; d < limits.dimensions; ++d) numbers.push_back(direction_numbers(d));
  std::vector<std::uint32_t> words;
  for (const DirectionFields& fields : kDirectionFields) {
    const int end = std::min(fields.last_bit, limits.index_bits);
    for (int bit = fields.first_bit; bit < end; bit += fields.per_word()) {
      for (const auto& own : numbers) {
        std::uint32_t word = 0;
        for (int k = 0; k < fields.per_word(); ++k)
          word |= own.at(static_cast<std::size_t>(bit) + static_cast<std::size_t>(k))
                  << (k * fields.width);
        words.push_back(word);
      }
    }
  }
  const auto bytes = std::as_bytes(std::span(words));
  return {DType::U32, {bytes.begin(), bytes.end()}};
}

// All ones in each field whose bit is set among the lowest of `bits`.
Value field_mask(Value bits, const DirectionFields& fields) {
  std::uint32_t spread = 0;
  std::uint32_t lowest = 0;
  for (int k = 0; k < fields.per_word(); ++k) {
    spread |= 1U << (k * (fields.width - 1));
    lowest |= 1U << (k * fields.width);
  }
  return ((bits & ((1U << fields.per_word()) - 1)) * spread & lowest) *
         (~0U >> (32 - fields.width));
}

// The digits of the point before it is scrambled, the first in bit 0. Neighbouring paths differ
// only in the first fields, so all that follows from the others is the same in a whole vector.
Value sobol_digits(Value dimension, Value index, const SobolLimits& limits, std::uint64_t table) {
  Graph& graph = *index.graph;
  const Value column = cast(min(dimension, limits.dimensions - 1), DType::I64);
  std::int64_t row = 0;
  Values parts;
  for (const DirectionFields& fields : kDirectionFields) {
    const int end = std::min(fields.last_bit, limits.index_bits);
    Value part = constant(graph, DType::U32, 0);
    for (int bit = fields.first_bit; bit < end; bit += fields.per_word()) {
      const Value offset = column + row++ * limits.dimensions;
      const Value word{&graph, graph.make(Op::Table, DType::U32, {offset.id}, table)};
      // Narrowing first is cheaper, but would hide that the lanes share the higher bits.
      const Value bits = fields.first_bit == 0 ? cast(index, DType::U32) >> bit
                                               : cast(cast(index, DType::I64) >> bit, DType::U32);
      part = part ^ (word & field_mask(bits, fields));
    }
    for (int half = 16; half >= fields.width; half /= 2) part = part ^ (part >> half);
    parts.push_back(part & (~0U >> (32 - fields.width)));
  }
  return parts[0] ^ (parts[1] ^ parts[2]);
}

// Owen's scrambling flips each digit or not, as a random function of the digits before it. In each
// step here a bit depends only on those below it, as in Laine and Karras's hash. The steps and
// their constants are Nathan Vegdahl's, from "Building a Better LK Hash" (2021). Adding a uniform
// word makes the result exactly uniform.
Value owen_scrambled(Value x, Value key) {
  x = x ^ x * 0x3D20ADEAU;
  x = (x + low_word(key)) * (high_word(key) | 1);
  x = x ^ x * 0x05526C56U;
  return x ^ x * 0x53A22864U;
}

// The arguments are the dimension, the index and the key.
Value top_word(const Values& in, const SobolLimits& limits, std::uint64_t table) {
  const Value point =
      bit_reversed(owen_scrambled(sobol_digits(in[0], in[1], limits, table), in[2]));
  if (!limits.goes_past_table) return point;
  const Value index = cast(in[1], DType::U32);
  const Value drawn = threefry2x32(low_word(in[2]), high_word(in[2]), index, like(index, 0))[0];
  return select(in[0] < kSobolDimensions, point, drawn);
}

Value expand_top_word(const Values& in) {
  static const ConstantTable whole = direction_table({});
  return top_word(in, {}, in[0].graph->add_table(whole));
}

constexpr MathsFunction kSobolWord{"sobol", expand_top_word, nullptr};
constexpr MathsFunction kSobolReach{"sobol_reach", [](const Values& in) { return in[0]; }, nullptr};

bool is_call_of(const Graph& graph, NodeId id, const MathsFunction& function) {
  const auto node = match<CallNode>(graph, id);
  return node && &node->function() == &function;
}

// MurmurHash3's finaliser, a permutation in which each bit depends on all.
Value avalanche(Value x) {
  x = (x ^ (x >> 16)) * 0x85EBCA6BU;
  x = (x ^ (x >> 13)) * 0xC2B2AE35U;
  return x ^ (x >> 16);
}

// Of the bits of an f64 that is known before launch. It is infinite if a loop computes it.
double size_in_call(const Graph& graph, NodeId size, std::span<const Argument> arguments) {
  std::unordered_map<NodeId, std::optional<Bits>> found;
  for (const NodeId id : reachable(graph, {&size, 1})) {
    const std::uint64_t imm = graph.imm(id);
    if (graph.op(id) == Op::Param) {
      found[id] = arguments[imm].value;
    } else if (graph.op(id) == Op::Extent) {
      found[id] = static_cast<Bits>(arguments[field_input(imm)].extents[field_axis(imm)]);
    } else {
      found[id] = evaluate_if_known(graph, id, [&](NodeId operand) { return found.at(operand); });
    }
  }
  const std::optional<Bits> bits = found.at(size);
  return bits ? to_double(DType::F64, *bits) : HUGE_VAL;
}

}  // namespace

// No two points share their top word, so Owen's scrambling makes all their further digits random.
Values sobol_words(Value dimension, Value index, Value key, int count) {
  Values words{call(kSobolWord, DType::U32, {dimension, cast(index, DType::U64), key})};
  Value lower = cast(index, DType::U32) * 0x9E3779B9U + high_word(key);
  while (std::ssize(words) < count) words.insert(words.begin(), lower = avalanche(lower));
  return words;
}

Value with_sobol_reach(Value counter, Value paths, Value dimensions) {
  return call(kSobolReach, DType::U64,
              {counter, bitcast(paths, DType::U64), bitcast(dimensions, DType::U64)});
}

std::optional<SobolReach> SobolReach::of(const Program& program) {
  const Graph& graph = *program.graph;
  if (!is_call_of(graph, program.counter, kSobolReach)) return std::nullopt;
  const NodeSpan in = CallNode(graph, program.counter).arguments();
  return SobolReach(graph, in[1], in[2]);
}

double SobolReach::dimensions(std::span<const Argument> arguments) const {
  return size_in_call(*graph_, dimensions_, arguments);
}

SobolLimits SobolReach::limits(std::span<const Argument> arguments) const {
  constexpr std::int64_t kFewDimensions = 512;
  const double paths = size_in_call(*graph_, paths_, arguments);
  const double most = dimensions(arguments);
  int bits = 16;
  while (bits < kSobolIndexBits && paths > std::ldexp(1.0, bits)) bits += 4;
  return {bits, most <= kFewDimensions ? kFewDimensions : kSobolDimensions,
          most > kSobolDimensions};
}

Program narrow_sobol(Program program, const SobolLimits& limits) {
  program.graph = program.graph->clone();
  Graph& graph = *program.graph;
  const std::uint64_t table = graph.add_table(direction_table(limits));
  const Nodes old = roots(program);
  Rewrite rewrite(graph);
  for (const NodeId id : reachable(graph, old)) {
    const Value node = is_call_of(graph, id, kSobolWord)
                           ? top_word(values(graph, rewrite(graph.operands(id))), limits, table)
                           : rewrite.rebuilt(id);
    rewrite.set(id, node.id);
  }
  return with_roots(std::move(program), rewrite(old));
}

}  // namespace catenc::aasm
