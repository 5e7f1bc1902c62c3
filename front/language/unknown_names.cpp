#include "front/language/unknown_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "aasm/graph/types.h"
#include "front/builtins/builtins.h"

namespace catenc::front::language {
namespace {

struct NameHint {
  std::string_view names;  // each between spaces
  std::string_view advice;
};

constexpr auto kNameHints = std::to_array<NameHint>({
    {" np numpy jnp torch math scipy ct catenc ",
     "every function is built in, so drop the prefix: write exp(x) for np.exp(x)"},
    {" random rng default_rng Generator seed manual_seed ",
     "samplers need no module or generator: write rand(n) or normal(0, 1, n), and choose the "
     "stream with --seed"},
    {" jax jax.random ", "write jax.key(0) and jax.normal(key, shape), without '.random'"},
    {" jax.PRNGKey ", "write jax.key(seed)"},
    {" print ", "a program shows its result, so end it with the value, a tuple or a dict"},
    {" __name__ ", "catenc calls 'main' itself, so delete this"},
    {" range ", "range(...) belongs to a 'for' statement; arange(n) gives a tensor"},
    {" enumerate zip map reversed ", "write 'for i in range(len(x))' and use x[i]"},
    {" append extend insert pop ",
     "a list cannot change; make out = zeros(n) and assign out[i] = x"},
    {" list tuple dict set ", R"(write a tuple as (a, b) and a dict as {"a": a})"},
    {" int long ", "write i64(x)"},
    {" float double ", "write f64(x), or f32(x)"},
    {" float16 float32 float64 bfloat16 half int8 int16 int32 int64 uint8 uint16 uint32 uint64 ",
     "types are named bool, u8 to u64, i8 to i64, f16, bf16, f32 and f64"},
    {" to type ", "write astype(x, f16), or f16(x)"},
    {" true false none null ", "write True, False or None, with a capital"},
    {" pow power square ", "write x ** y"},
    {" log2 log10 ", "write log(x) / log(2), or log(x) / log(10)"},
    {" tan ", "write sin(x) / cos(x)"},
    {" logical_and logical_or logical_not ", "write a & b, a | b or ~a"},
    {" dot mm ", "write a @ b"},
    {" asarray tensor ", "write array(x)"},
    {" view flatten ravel squeeze ", "write reshape(x, ...), with -1 for an extent to work out"},
    {" unsqueeze expand_dims newaxis ", "add an axis with None, as in x[:, None]"},
    {" clone contiguous ", "write copy(x)"},
    {" item tolist ", "a tensor without axes is already a number, so drop this"},
    {" cat hstack vstack ", "write concatenate((a, b), axis=0)"},
    {" clamp ", "write clip(x, lo, hi)"},
    {" median percentile ", "write quantile(x, 0.5)"},
    {" sorted ", "write sort(x)"},
    {" standard_normal ", "write randn(size)"},
    {" integers choice ", "write randint(0, n, size), and index with it"},
    {" shuffle randperm ", "write x[permutation(len(x))]"},
    {" lognormal ", "write exp(normal(mean, std, size))"},
    {" chisquare ", "write gamma(df / 2, 2, size)"},
    {" standard_t ", "write randn(size) / sqrt(gamma(df / 2, 2 / df, size))"},
    {" dirichlet ", "draw g = gamma(alpha), and write g / sum(g, axis=-1, keepdims=True)"},
    {" multivariate_normal cholesky ",
     "pass in the covariance's Cholesky factor L, and write mean + randn(n, len(L)) @ L.T"},
    {" eye identity ", "write f32(arange(n)[:, None] == arange(n))"},
    {" outer ", "write a[:, None] * b"},
    {" cov ", "with a row for each sample, d = x - mean(x, axis=0) gives d.T @ d / (len(x) - 1)"},
    {" logsumexp ", "with m = max(x), write m + log(sum(exp(x - m)))"},
    {" isinf ", "write abs(x) == inf"},
    {" count_nonzero ", "write sum(x != 0)"},
    {" average ", "write mean(x), or sum(w * x) / sum(w)"},
    {" tile repeat ",
     "write broadcast_to(x, shape), or index with arange(n) // k or arange(n) % k"},
    {" accumulate ", "write cumsum(x), cumprod(x), cummin(x) or cummax(x)"},
    {" digitize bucketize ", "write searchsorted(edges, x, right=True)"},
    {" fill fill_ zero_ ", "write x[...] = value"},
    {" multinomial ", "write categorical(log(p), size)"},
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

std::string_view nearest(std::string_view name, std::span<const std::string_view> own) {
  std::vector<std::string_view> known(own.begin(), own.end());
  std::ranges::sort(known);
  for (const BuiltinGroup& group : builtin_groups()) {
    for (const Builtin& builtin : group.members) known.push_back(builtin.name());
  }
  for (const aasm::TypeInfo& type : aasm::kTypes) known.push_back(type.name);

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

std::string advice_for(std::string_view name, std::span<const std::string_view> own) {
  const std::string word = fmt::format(" {} ", name);
  for (const NameHint& hint : kNameHints) {
    if (hint.names.find(word) != std::string_view::npos) return fmt::format("; {}", hint.advice);
  }
  const std::string_view similar = nearest(name, own);
  return similar.empty() ? "" : fmt::format("; did you mean '{}'?", similar);
}

}  // namespace catenc::front::language
