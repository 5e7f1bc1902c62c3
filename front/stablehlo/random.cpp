// rng_bit_generator. The specification leaves its bits open; these are those of XLA on a CPU.
#include <algorithm>
#include <utility>

#include "aasm/graph/walk.h"
#include "aasm/random/ciphers.h"
#include "aasm/random/streams.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {
namespace {

using aasm::high_word;
using aasm::low_word;

struct GeneratedBits {
  Values next_state;
  Tensor bits;
};

// Word `which` modulo their number, which is a power of two.
Value choose(Values words, Value which) {
  for (int bit = 1; words.size() > 1; bit *= 2) {
    for (std::size_t k = 0; 2 * k < words.size(); ++k) {
      words[k] = select((which & bit) == 0, words[2 * k], words[2 * k + 1]);
    }
    words.resize(words.size() / 2);
  }
  return words[0];
}

// The axis along which a block's two words lie: the first even one, or else the first longest.
std::size_t paired_axis(const Integers& shape) {
  auto found = std::ranges::find_if(shape, [](std::int64_t extent) { return extent % 2 == 0; });
  if (found == shape.end()) found = std::ranges::max_element(shape);
  return static_cast<std::size_t>(found - shape.begin());
}

GeneratedBits threefry(Values state, const Type& type) {
  aasm::Graph& graph = *state[0].graph;
  const bool is_paired = aasm::width(type.element) < 64 && !type.shape.empty();
  const std::size_t paired = paired_axis(type.shape);
  Integers blocks = type.shape;
  if (is_paired) blocks[paired] = (blocks[paired] + 1) / 2;

  const Tensor bits = tabulate(graph, type, [&](Values index) {
    const auto words_of = [&](Value block) {
      return aasm::info(Cipher::Threefry).block_words(state[0], state[1] + cast(block, DType::U64));
    };
    const Value flat = ravel(graph, index, type.shape);
    if (!is_paired) {
      const Values words = words_of(flat);
      return cast(aasm::join_words(words[0], words[1]), type.element);
    }
    // If the two elements of a block are neighbours in row-major order, this form lets the
    // vectoriser run the cipher once for both.
    if (paired + 1 == index.size() && (paired == 0 || type.shape[paired] % 2 == 0)) {
      return cast(choose(words_of(flat >> 1), flat), type.element);
    }
    const Value along = std::exchange(index[paired], index[paired] >> 1);
    return cast(choose(words_of(ravel(graph, index, blocks)), along), type.element);
  });
  state[1] = state[1] + product(blocks);
  return {state, bits};
}

GeneratedBits philox(Values state, const Type& type) {
  aasm::Graph& graph = *state[0].graph;
  const Value key = state[0];
  const Value low = state[1];
  const Value high = state.size() == 3 ? state[2] : key;
  const auto advanced = [&](Value blocks) {
    const Value sum = low + cast(blocks, DType::U64);
    return std::pair(sum, high + cast(sum < low, DType::U64));
  };
  const int shift = aasm::width(type.element) == 64 ? 1 : 2;  // from an element to its block

  const Tensor bits = tabulate(graph, type, [&](const Values& index) {
    const Value flat = ravel(graph, index, type.shape);
    const auto [c0, c1] = advanced(flat >> shift);
    const auto y = aasm::philox4x32(low_word(key), high_word(key), low_word(c0), high_word(c0),
                                    low_word(c1), high_word(c1));
    const Values pairs{aasm::join_words(y[0], y[1]), aasm::join_words(y[2], y[3])};
    return cast(choose(shift == 1 ? pairs : Values(y.begin(), y.end()), flat), type.element);
  });
  const auto [next_low, next_high] = advanced(i64(graph, ((product(type.shape) - 1) >> shift) + 1));
  state[1] = next_low;
  if (state.size() == 3) state[2] = next_high;
  return {state, bits};
}

Tensors rng_bit_generator(Site& site) {
  const std::string_view algorithm = site.word("rng_algorithm");
  const bool is_threefry = algorithm == "THREE_FRY";
  if (!is_threefry && algorithm != "PHILOX" && algorithm != "DEFAULT") {
    site.fail("the algorithm {} is not DEFAULT, THREE_FRY or PHILOX", algorithm);
  }
  const Tensor& given = site.operand(0);
  if (given.type() != Type{DType::U64, {2}} &&
      (is_threefry || given.type() != Type{DType::U64, {3}})) {
    site.fail("the state of {} must be a tensor<2xui64>{}, not a {}", algorithm,
              is_threefry ? "" : " or tensor<3xui64>", to_text(given.type()));
  }
  const Type& type = site.result(1);
  if (!aasm::is_integer(type.element)) site.fail("it gives integers, not a {}", to_text(type));
  remark_if_constant(site, given.value);

  Values state;
  for (std::int64_t k = 0; k < given.shape[0]; ++k)
    state.push_back(given.at_flat(site.simplifier(), k));
  const GeneratedBits draw = is_threefry ? threefry(state, type) : philox(state, type);
  return {from_scalars(draw.next_state, given.shape), draw.bits};
}

}  // namespace

void remark_if_constant(const Site& site, Value state) {
  std::vector<std::string>& remarks = site.translator().program->remarks;
  if (!remarks.empty()) return;
  for (const aasm::NodeId id : reachable(site.graph(), {&state.id, 1})) {
    const aasm::Op op = site.graph().op(id);
    if (op == aasm::Op::Load || op == aasm::Op::Param || op == aasm::Op::Carried) return;
  }
  const auto& source = site.translator().source;
  remarks.push_back(fmt::format(
      "{}:{}: the generator's state is a constant, so every call draws the same numbers; make the "
      "state or key an argument of @main",
      source->name, aasm::error_at({source, site.operation().offset}, "").line()));
}

void add_random(Translations& table) {
  table["stablehlo.rng_bit_generator"] = {1, rng_bit_generator};
}

}  // namespace catenc::front::stablehlo
