#include "front/builtins/unknown_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "aasm/graph/types.h"
#include "front/builtins/builtins.h"
#include "front/builtins/name_lists.h"

namespace catenc::front {
namespace {

struct NameHint {
  std::string_view names;  // each between spaces
  std::string_view advice;
};

constexpr auto kNameHints = std::to_array<NameHint>({
    {" np numpy math scipy ",
     "import it first, as in 'import numpy as np', or drop the prefix: write exp(x) for np.exp(x)"},
    {" jnp torch ct catenc ",
     "every function is built in, so drop the prefix: write exp(x) for jnp.exp(x)"},
    {" rng default_rng Generator seed manual_seed ",
     "samplers need no module or generator: write rand(n) or normal(0, 1, n), and choose the "
     "stream with --seed"},
    {" jax jax.random ", "write jax.key(0) and jax.normal(key, shape), without '.random'"},
    {" jax.PRNGKey ", "write jax.key(seed)"},
    {" print ", "a program shows its result, so end it with the value, a tuple or a dict"},
    {" __name__ ", "catenc calls 'main' itself, so delete this"},
    {" insert remove clear ",
     "a list can only grow at its end; make out = zeros(n) and assign out[i] = x"},
    {" long ", "write i64(x)"},
    {" double ", "write f64(x), or f32(x)"},
    {" float16 bfloat16 half int8 int16 uint8 uint16 uint32 uint64 ",
     "types are named bool, u8 to u64, i8 to i64, f16, bf16, f32 and f64"},
    {" to type ", "write astype(x, f16), or f16(x)"},
    {" true false none null ", "write True, False or None, with a capital"},
    {" mm ", "write a @ b"},
    {" tensor ", "write array(x)"},
    {" view ", "write reshape(x, ...), with -1 for an extent to work out"},
    {" unsqueeze ", "add an axis with None, as in x[:, None]"},
    {" clone contiguous ", "write copy(x)"},
    {" cat ", "write concatenate((a, b), axis=0)"},
    {" clamp ", "write clip(x, lo, hi)"},
    {" randperm ", "write permutation(n)"},
    {" accumulate ", "write cumsum(x), cumprod(x), cummin(x) or cummax(x)"},
    {" bucketize ", "write searchsorted(edges, x, right=True)"},
    {" fill_ zero_ ", "write x[...] = value"},
    {" argwhere compress extract trim_zeros union1d intersect1d setdiff1d filter ",
     "its shape would depend on data, so select with x[mask] and reduce that, or keep the shape "
     "with where(mask, x, 0)"},
    {" Counter ", "count integers with np.bincount(x, minlength=n)"},
    {" bytes ", "write bits(n, u8)"},
    {" spawn ", "a call has one generator, so draw everything from it"},
    {" load loadtxt genfromtxt open ", "a program opens no files, so pass the array in"},
});

constexpr std::size_t kLongestCompared = 64;

// Edits to turn one into the other, where swapping two neighbours is one.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string_view nearest(std::string_view name, std::span<const std::string_view> known) {
  // Among equally near names, one with the same letters or the same length is the likelier slip.
  std::string_view best;
  std::size_t least = 3 * ((name.size() + 1) / 3 + 1);
  for (const std::string_view candidate : known) {
    if (std::max(name.size(), candidate.size()) > kLongestCompared || candidate == name) continue;
    const std::size_t unlike = std::ranges::is_permutation(name, candidate) ? 0
                               : candidate.size() >= name.size()            ? 1
                                                                            : 2;
    const std::size_t cost = 3 * distance(name, candidate) + unlike;
    if (cost < least) {
      least = cost;
      best = candidate;
    }
  }
  return best;
}

}  // namespace

std::string advice_among(std::string_view name, std::span<const std::string_view> known) {
  for (const NameHint& hint : kNameHints) {
    if (is_among(name, hint.names)) return fmt::format("; {}", hint.advice);
  }
  const std::string_view similar = nearest(name, known);
  return similar.empty() ? "" : fmt::format("; did you mean '{}'?", similar);
}

std::string advice_for(std::string_view name, std::span<const std::string_view> own) {
  std::vector<std::string_view> known(own.begin(), own.end());
  std::ranges::sort(known);
  for (const BuiltinGroup& group : builtin_groups()) {
    for (const Builtin& builtin : group.members) {
      if (builtin.name() == builtin.last_name() || builtin.name().starts_with("jax."))
        known.push_back(builtin.name());
    }
  }
  for (const aasm::TypeInfo& type : aasm::kTypes) known.push_back(type.name);
  if (find_builtin(fmt::format("np.{}", name)))
    return fmt::format("; write np.{}, after 'import numpy as np'", name);
  return advice_among(name, known);
}

}  // namespace catenc::front
