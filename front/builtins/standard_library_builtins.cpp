// The rows of the table for Python's modules, such as `math` and `random`. Most of `math` is
// NumPy's function of the same name, and has no row.
#include <numbers>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/libraries.h"
#include "front/builtins/operators.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/limits.h"
#include "front/trace/elements.h"

namespace catenc::front {
namespace {

using std::optional;

template <Tensor (*Round)(Tensor)>
Object to_integer(Tensor x) {
  return call_builtin("python.int", {Round(x)});
}

Tensor in_base(Tensor x, const optional<Tensor>& base) {
  return base ? log(x) / log(*base) : log(x);
}

Tensor relatively_close(Tensor a, Tensor b, Tensor rel_tol, Tensor abs_tol) {
  const Tensor gap = abs(a - b);
  return (a == b) | (isfinite(gap) & (gap <= maximum(rel_tol * maximum(abs(a), abs(b)), abs_tol)));
}

template <bool Root, int Ddof>
Object spread_of(const Given& data) {
  return (*find_builtin(Root ? "std" : "var"))({{data.object}, {"ddof"}, {Tensor(Ddof)}});
}

// The method of that name of NumPy's generators.
Object drawn_by(std::string_view sampler, Objects parameters) {
  return call(member_of({"Generator"}, sampler), {std::move(parameters)});
}

Object random_range(const Given& start, const Given& stop, const Given& step) {
  const auto range =
      std::get<Iterable>(call_builtin("python.range", {start.object, stop.object, step.object}));
  return range.item(std::get<Tensor>(drawn_by("integers", {range.count})));
}

Object random_item(const Given& seq) {
  const Iterable items = iterable_of(seq.object);
  return items.item(std::get<Tensor>(drawn_by("integers", {items.count})));
}

// The items at the places that `choice` gives.
Object items_at(const Given& population, Objects parameters) {
  List list = as_list(new_list(population.object));
  parameters.insert(parameters.begin(), list.length);
  const auto places = std::get<Tensor>(drawn_by("choice", std::move(parameters)));
  List chosen = list_of(list.rows[places]);
  chosen.form = list.form;
  return chosen;
}

Object random_items(const Given& population, const optional<Tensor>& weights, Tensor k) {
  return items_at(population,
                  {k, Tensor(true), weights ? Object(*weights / sum(*weights)) : None{}});
}

template <bool IsDeep>
Object copy_of(const Object& x) {
  if (x.get<Tensor>() || x.get<Masked>() || x.get<Composite>()) return call_builtin("copy", {x});
  if (x.get<List>()) {
    auto list = std::get<List>(shallow_copy(x));
    list.form.is_shared &= !IsDeep;
    return list;
  }
  const Object inside = IsDeep ? each_part(x, copy_of<true>) : x;
  return identity_of(x) ? with_identity(inside, new_identity()) : inside;
}

Object combinations_of(const Given& iterables, int repeat) {
  Objects sources;
  for (int k = 0; k < std::min<int>(repeat, kMaxRank); ++k) {
    for (const Object& each : children(iterables.object)) sources.push_back(each);
  }
  if (sources.size() >= kMaxRank) fail("product takes fewer than 32 sequences");
  std::vector<Iterable> all;
  for (const Object& each : sources) all.push_back(iterable_of(each));
  Tensor count = 1;
  for (const Iterable& each : all) count = count * each.count;
  const auto item = [all](Tensor rest) {
    Objects items(all.size());
    for (std::size_t k = all.size(); k-- > 0; rest = floor_divide(rest, all[k].count))
      items[k] = all[k].item(rest % all[k].count);
    return Tuple(std::move(items));
  };
  return Iterable{count, item, {}, {}, count_wrappers(Tuple(std::move(sources)))};
}

Object normal_values(Tensor loc, Tensor scale, const Given& size, const Given& random_state) {
  const Library* generator = random_state.object.get<Library>();
  if (!generator && !random_state.object.get<None>()) random_state.refuse("a generator");
  return call(member_of(generator ? *generator : Library{"Generator"}, "normal"),
              {{loc, scale, size.object}});
}

Object random_between(Tensor a, Tensor b) {
  return a + (b - a) * std::get<Tensor>(drawn_by("random", {}));
}

Object random_triangle(Tensor low, Tensor high, const optional<Tensor>& mode) {
  return drawn_by("triangular", {low, mode.value_or((low + high) / 2), high});
}

// clang-format off
std::vector<Builtin> standard_functions() {
  return {
    {"math.tau", +[] { return Tensor(2 * std::numbers::pi); }, "2 * pi."},
    {"math.floor(x)", to_integer<catenc::floor>, "Rounded down, as an integer."},
    {"math.ceil(x)", to_integer<catenc::ceil>, "Rounded up, as an integer."},
    {"math.log(x, base=None)", in_base, "The logarithm, by default the natural one."},
    {"math.pow(x, y)", +[](Tensor x, Tensor y) { return pow(x * 1.0, y); }, "x ** y, as a float."},
    {"math.isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0)", relatively_close, "Whether they are that near."},
    {"math.dist(p, q)", +[](Tensor p, Tensor q) { return sqrt(sum((p - q) * (p - q))); }, "The distance between two points."},
    {"math.trunc", "python.int"}, {"math.fsum", "sum"}, {"math.lgamma", "gammaln"}, {"math.gamma", "scipy.special.gamma"},
    {"statistics.stdev(data)", spread_of<true, 1>, "`std`, with the divisor n - 1."},
    {"statistics.variance(data)", spread_of<false, 1>, "`var`, likewise."},
    {"statistics.mean", "mean"}, {"statistics.fmean", "mean"}, {"statistics.median", "median"},
    {"statistics.pstdev", "std"}, {"statistics.pvariance", "var"},
    {"copy.copy(x)", +[](const Given& x) { return copy_of<false>(x.object); }, "A new list, dict, object or array with the same items."},
    {"copy.deepcopy(x)", +[](const Given& x) { return copy_of<true>(x.object); }, "One whose items are new too."},
    {"itertools.product(*iterables, repeat=1)", combinations_of, "Each way to take an item from each."},
    {"scipy.stats.norm.rvs(loc=0, scale=1, size=None, random_state=None)", normal_values, "Normal."},
    {"random.random()", +[] { return drawn_by("random", {}); }, "Uniform in [0, 1)."},
    {"random.uniform(a, b)", random_between, "Uniform between a and b."},
    {"random.gauss(mu=0.0, sigma=1.0)", +[](Tensor mu, Tensor sigma) { return drawn_by("normal", {mu, sigma}); }, "Normal."},
    {"random.expovariate(lambd=1.0)", +[](Tensor rate) { return drawn_by("exponential", {1 / rate}); }, "Exponential, with that rate."},
    {"random.triangular(low=0.0, high=1.0, mode=None)", random_triangle, "Triangular."},
    {"random.randint(a, b)", +[](Tensor a, Tensor b) { return drawn_by("integers", {a, b + 1}); }, "An integer from a to b, which it may be."},
    {"random.randrange(start, stop=None, step=1)", random_range, "An item of that range."},
    {"random.choice(seq)", random_item, "An item of a list."},
    {"random.choices(population, weights=None, *, k=1)", random_items, "A list of k items, with replacement."},
    {"random.sample(population, k)", +[](const Given& population, Tensor k) { return items_at(population, {k, Tensor(false)}); }, "A list of k items, without."},
    {"random.normalvariate", "random.gauss"}, {"random.lognormvariate", "lognormal"}, {"random.gammavariate", "gamma"},
    {"random.betavariate", "beta"}, {"random.shuffle", "shuffle"}, {"random.seed", "np.random.seed"},
  };
}
// clang-format on

}  // namespace

std::vector<BuiltinGroup> standard_library_builtins() {
  return {{"Python's modules", standard_functions()}};
}

}  // namespace catenc::front
