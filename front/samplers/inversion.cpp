// The samplers that map a fixed number of words straight to a value.
#include <utility>

#include "aasm/graph/structure.h"
#include "aasm/maths/maths.h"
#include "aasm/random/streams.h"
#include "front/samplers/formulas.h"
#include "front/samplers/rounding.h"
#include "front/trace/slopes.h"

namespace catenc::samplers {
namespace {

// For a word below 2^31. Vector units convert signed integers faster.
Value small_to_float(Value word, DType type) { return cast(cast(word, DType::I32), type); }

// (W + 1/2) / 2^width as the sum of two floats that are exact.
std::pair<Value, Value> coarse_and_fine(const Words& words) {
  const bool single = words.size() == 1;
  const Value coarse = single ? unit(words) : cast(words[1], DType::F64) * 0x1p-32;
  const Value fine = single ? fma(small_to_float(words[0] & 0xFF, DType::F32), 0x1p-32, 0x1p-33)
                            : fma(cast(words[0], DType::F64), 0x1p-64, 0x1p-65);
  return {coarse, fine};
}

// -log((W + 1/2) / 2^width). The float nearest that fraction would lose all accuracy near 1, so
// what its rounding drops is added back, where log has a slope of 1.
Value minus_log(const Words& words) {
  const auto [coarse, fine] = coarse_and_fine(words);
  const Value rounded = coarse + fine;
  return ((rounded - coarse) - fine) - log_of_normal(rounded);
}

Value round_to_integer(Value word, Value x, DType type) {
  const Value down = floor(abs(x));
  const Value size = select(bernoulli(word, abs(x) - down), down + 1, down);
  return cast(select(x < 0, -size, size), type);
}

// A bf16 is the top half of an f32, so a carry out of the bottom half is the rounding.
Value round_to_bf16(Value word, Value x) {
  const Value top = (bitcast(x, DType::U32) + (~word >> 16)) >> 16;
  return bitcast(cast(top, DType::U16), DType::BF16);
}

Value round_to_float(Value word, Value x, DType type) {
  const Value down = round_down(abs(x), type);
  const Value up = bitcast(bitcast(down, aasm::unsigned_like(type)) + 1, type);
  const Value base = cast(down, x.type());
  const Value size =
      select(bernoulli(word, (abs(x) - base) / (cast(up, x.type()) - base)), up, down);
  return select(is_negative(x), -size, size);
}

}  // namespace

Value unit(const Words& words) {
  if (words.size() == 1) return small_to_float(words[0] >> 8, DType::F32) * 0x1p-24;
  return fma(cast(words[1], DType::F64), 0x1p-32,
             small_to_float(words[0] >> 11, DType::F64) * 0x1p-53);
}

Value open_unit(const Words& words) {
  const auto [coarse, fine] = coarse_and_fine(words);
  return coarse + fine;
}

Words complement(Words words) {
  for (Value& word : words) word = ~word;
  return words;
}

Value uniform(const Words& words, Value low, Value high, DType type) {
  const DType work = working_type(type);
  const Value start = round_up(low, work);
  Value x = fma(unit(words), cast(high, work) - start, start);

  // Below `high` both as it was given and as `type` rounds it.
  const Value first =
      select(cast(low, DType::F64) == cast(high, DType::F64), cast(low, type), round_up(low, type));
  const Value least = cast(first, work);
  const Value greatest = max(cast(next_below(cast(high, type)), work), least);
  x = select(x < greatest, x, greatest);
  if (type != work) x = round_down(select(x > least, x, least), type);
  return front::with_slopes(
      x, [&] { return front::Slopes{{low, 1 - unit(words)}, {high, unit(words)}}; });
}

Value standard_normal(const Words& words) {
  return normal_quantile(words.size() == 1 ? words[0] : aasm::join_words(words[0], words[1]));
}

Value standard_exponential(const Words& words) { return minus_log(complement(words)); }

Value standard_gumbel(const Words& words) { return -log_of_normal(minus_log(words)); }

Value bernoulli(Value word, Value p) {
  // The words below ceil(p * 2^32 - 1/2) succeed. For a scalar p, only the comparison is left in
  // the loop. From 2^23 on an f32 is whole, and subtracting a half would round.
  const Value scaled = cast(p, working_type(p.type())) * 0x1p32;
  Value count = ceil(scaled - 0.5);
  if (scaled.type() == DType::F32) count = select(scaled < 0x1p23, count, scaled);
  return (word < cast(count, DType::U32)) | (count >= 0x1p32);
}

Value below(const Words& words, Value span) {
  const bool narrow = span.type() == DType::U32;
  // Words that a cipher gave as one u64 are multiplied where they are, which saves shuffles.
  if (narrow && words[0].op() == aasm::Op::Cast && words[0].operand(0).type() == DType::U64) {
    const Value both = aasm::join_words(words[0], words[1]);
    const Value wide = cast(span, DType::U64);
    return cast(((both >> 32) * wide + ((both & 0xFFFFFFFF) * wide >> 32)) >> 32, DType::U32);
  }
  const Value low = narrow ? words[0] : aasm::join_words(words[0], words[1]);
  const Value high = narrow ? words[1] : aasm::join_words(words[2], words[3]);
  const auto top = [&](Value x) { return narrow ? mulhi(x, span) : mulhi64(x, span); };
  const Value middle = high * span;
  return top(high) + cast(middle + top(low) < middle, span.type());
}

Value index_below(const Words& words, Value count, Value is_wide) {
  const Value narrow = cast(below(words, cast(count, DType::U32)), DType::I64);
  if (is_wide.constant_value() == aasm::Bits{0}) return narrow;
  return aasm::rarely(is_wide, words, {narrow}, [&](const Words& high) {
    const Words low = PrivateStream(high).block(0);
    const Value index = below({low[0], low[1], high[0], high[1]}, cast(count, DType::U64));
    return Values{cast(index, DType::I64)};
  })[0];
}

Value stochastic_round(Value word, Value x, DType type) {
  const Value exact = cast(x, working_type(x.type()));
  if (!aasm::is_float(type))
    return round_to_integer(word, front::jump(exact, "a draw of stochastic_round"), type);
  if (aasm::width(type) >= aasm::width(exact.type())) return cast(exact, type);
  const bool halves = exact.type() == DType::F32 && type == DType::BF16;
  const Value rounded = halves ? round_to_bf16(word, exact) : round_to_float(word, exact, type);
  return front::differentiated_as(
      select(abs(exact) <= greatest_finite(type), rounded, cast(exact, type)),
      [&] { return exact; });
}

}  // namespace catenc::samplers
