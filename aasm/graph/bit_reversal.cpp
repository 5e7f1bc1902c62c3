#include "aasm/graph/bit_reversal.h"

#include <array>
#include <cstdint>
#include <ranges>

namespace catenc::aasm {
namespace {

// Exchanges neighbouring groups of `shift` bits. The mask has the lower group of each pair.
struct BitExchange {
  std::uint32_t shift;
  std::uint32_t mask;
};
constexpr std::array<BitExchange, 4> kBitExchanges{
    {{1, 0x55555555}, {2, 0x33333333}, {4, 0x0F0F0F0F}, {8, 0x00FF00FF}}};

// The x of a node op(x, constant).
std::optional<NodeId> under(const Graph& graph, std::optional<NodeId> id, Op op, Bits constant) {
  if (!id || graph.op(*id) != op || graph.constant_value(graph.operand(*id, 1)) != constant)
    return std::nullopt;
  return graph.operand(*id, 0);
}

std::optional<NodeId> before_exchange(const Graph& graph, NodeId id, BitExchange exchange) {
  if (graph.op(id) != Op::Or) return std::nullopt;
  const auto [shift, mask] = exchange;
  for (const std::size_t k : {0U, 1U}) {
    const auto down =
        under(graph, under(graph, graph.operand(id, k), Op::And, mask), Op::Shr, shift);
    const auto up =
        under(graph, under(graph, graph.operand(id, 1 - k), Op::Shl, shift), Op::And, mask);
    if (down && down == up) return down;
  }
  return std::nullopt;
}

}  // namespace

Value bit_reversed(Value x) {
  for (const auto [shift, mask] : kBitExchanges) x = ((x >> shift) & mask) | ((x & mask) << shift);
  return rotl(x, 16);
}

std::optional<NodeId> match_bit_reversal(const Graph& graph, NodeId id) {
  if (graph.type(id) != DType::U32) return std::nullopt;
  std::optional<NodeId> x = under(graph, id, Op::Rotl, 16);
  for (const BitExchange exchange : kBitExchanges | std::views::reverse) {
    if (x) x = before_exchange(graph, *x, exchange);
  }
  return x;
}

}  // namespace catenc::aasm
