// The rows of the table for Python's modules `math`, `statistics` and `random`. Most of `math` is
// NumPy's function of the same name, and has no row.
#include <numbers>

#include "front/builtins/builtins.h"
#include "front/builtins/libraries.h"
#include "front/builtins/sequences.h"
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

Object random_items(const Given& population, const optional<Tensor>& weights, Tensor k) {
  const Object p = weights ? Object(*weights / sum(*weights)) : None{};
  return new_list(drawn_by("choice", {population.object, k, Tensor(true), p}));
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
    {"random.random()", +[] { return drawn_by("random", {}); }, "Uniform in [0, 1)."},
    {"random.uniform(a, b)", random_between, "Uniform between a and b."},
    {"random.gauss(mu=0.0, sigma=1.0)", +[](Tensor mu, Tensor sigma) { return drawn_by("normal", {mu, sigma}); }, "Normal."},
    {"random.expovariate(lambd=1.0)", +[](Tensor rate) { return drawn_by("exponential", {1 / rate}); }, "Exponential, with that rate."},
    {"random.triangular(low=0.0, high=1.0, mode=None)", random_triangle, "Triangular."},
    {"random.randint(a, b)", +[](Tensor a, Tensor b) { return drawn_by("integers", {a, b + 1}); }, "An integer from a to b, which it may be."},
    {"random.randrange(start, stop=None, step=1)", random_range, "An item of that range."},
    {"random.choice(seq)", random_item, "An item of a list."},
    {"random.choices(population, weights=None, *, k=1)", random_items, "A list of k items, with replacement."},
    {"random.sample(population, k)", +[](const Given& population, Tensor k) { return new_list(drawn_by("choice", {population.object, k, Tensor(false)})); }, "A list of k items, without."},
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
