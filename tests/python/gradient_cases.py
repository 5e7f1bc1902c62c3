"""A call of each built-in function, sorted by what its derivative is.

x and y are vectors of 5 in (0, 1), m is a 4 by 3 matrix, a a positive definite one of 3 by 3, and
s and t are numbers near 0.6 and 0.3. Every one of them moves with a parameter.
"""


def _calls(text: str) -> list[str]:
    return [call.strip() for line in text.splitlines() for call in line.split(";") if call.strip()]


_OF_ONE = """
    abs sqrt rsqrt exp expm1 log log1p sin cos tanh erf erfinv square exp2 log2 log10 tan arcsin
    arccos arctan sinh cosh erfc ndtr log_ndtr ndtri gammaln expit nan_to_num array copy asarray
    flip np.fabs np.arcsinh np.arctanh np.cbrt np.reciprocal np.sinc np.deg2rad np.radians
    np.rad2deg np.degrees np.negative np.real np.conj scipy.special.logit scipy.special.erfcinv
    scipy.special.gamma scipy.special.factorial scipy.special.softmax copy.copy copy.deepcopy
    np.atleast_1d np.atleast_2d np.sum mean var std prod np.min np.max cumsum cumprod cummin cummax
    diff logsumexp softmax sort median average ptp norm diag np.sort np.diff np.nansum np.nanmean
    np.nanvar np.nanstd np.nanmin np.nanmax np.gradient np.vander np.add.accumulate
    np.multiply.accumulate np.minimum.accumulate np.maximum.accumulate np.add.reduce
    np.minimum.reduce np.maximum.reduce sum min max sorted list math.prod statistics.stdev
    statistics.variance
"""
_OF_TWO = """
    minimum maximum power logaddexp hypot arctan2 dot outer matmul cov corrcoef np.append np.inner
    np.kron np.convolve np.polyval np.trapezoid np.fmax np.fmin np.add np.subtract np.multiply
    np.divide np.add.outer np.subtract.outer np.multiply.outer np.minimum.outer math.dist
    scipy.special.xlogy scipy.special.betaln
"""
_OF_MATRIX = """
    ravel transpose T tril triu np.flipud np.fliplr np.diagonal np.trace np.linalg.det inv cholesky
    scipy.linalg.cholesky norm cov corrcoef
"""
_OF_NORMAL_LAW = "pdf logpdf cdf logcdf sf ppf"
_OF_PAIR = """
    concatenate stack vstack hstack column_stack np.dstack np.stack np.concatenate np.vstack
    np.column_stack
"""

# These are continuous, and each draw is a smooth function of its parameters.
SMOOTH = [
    *[f"{name}(x)" for name in _OF_ONE.split()],
    *[f"{name}(x, y)" for name in _OF_TWO.split()],
    *[f"{name}(a)" for name in _OF_MATRIX.split()],
    *[f"{name}((x, y))" for name in _OF_PAIR.split()],
    *[f"scipy.stats.norm.{name}(x, y, s)" for name in _OF_NORMAL_LAW.split()],
    *[f"norm(x - y, {order})" for order in ("1", "2", "3", "inf", "-inf", "1 + s")],
    *[f"norm(m, {order})" for order in ("1", "2", "-2", "inf", "'fro'", "'nuc'")],
    *_calls("""
    full(3, s); full_like(x, s); arange(3) * s; linspace(s, t, 4); linspace(s, s * s + 0.24, 3)
    np.linspace(s, t, 3, endpoint=False); np.logspace(s, t, 3, base=2 + s); np.geomspace(s, t, 4)
    astype(x, f64); x.astype(float); where(arange(5) > 2, x, y); np.where(arange(5) > 2, x, y)
    clip(x, t, s); fma(x, y, s); x**y; (x - 0.5) ** 3; np.arccosh(1 + x); np.sinc(x * 0.05)
    np.sinc(s - 0.6); scipy.special.xlogy(s - 0.6, y); np.copysign(x - 0.5, -1.0)
    scipy.special.comb(x + 5, y + 2); scipy.special.comb(s + 4.4, 2.0); log_ndtr(-60 * x)
    reshape(m, 2, 6); permute(m, 1, 0); broadcast_to(x, (2, 5)); roll(x, 2); take(x, [1, 1, 3])
    take_along_axis(m, array([[0], [2], [1], [0]]), 1); squeeze(m[:1]); expand_dims(x, 0)
    swapaxes(m, 0, 1); tile(x, 2); repeat(x, 2); meshgrid(x, y)[0] * meshgrid(x, y)[1]; diag(a)
    np.moveaxis(m, 0, 1); m.flatten(); np.insert(x, 2, s); np.delete(x, 1); np.c_[x, y]; np.r_[x, s]
    np.pad(x, 2, constant_values=s); np.pad(x, 2, 'reflect'); np.partition(x, 2)
    np.select([arange(5) < 2], [x], y); (np.fill_diagonal(a, s), a)[1]; (x.fill(s), x)[1]
    (x.sort(), x)[1]
    (np.put_along_axis(x, array([3, 0]), y[:2], 0), x)[1]; x[:1].item(); x.tolist()
    (np.add.at(x, [0, 0, 2], y[:3]), x)[1]; (np.multiply.at(x, [0, 0, 2], y[:3]), x)[1]
    (np.minimum.at(x, [0, 0, 2], y[:3]), x)[1]; (np.maximum.at(x, [0, 0, 2], y[:3]), x)[1]
    np.max(m, axis=0); var(m, 1, ddof=1); cumprod(m, 0); softmax(m, 0); sort(m, 0)
    logsumexp(m, 1); logsumexp(x, b=y); logsumexp(x, b=y - Y * (arange(5) == 2))
    logsumexp(m, 0, keepdims=True)
    quantile(x, t); quantile(m, [0.2, 0.5], 0); percentile(x, 100 * s); median(m, 0)
    quantile(arange(5.0), s - 0.1); bincount(array([0, 2, 2, 1, 0]), x, 3); average(x, weights=y)
    histogram(X, 3, (0, 1), weights=y)[0]; cov(x, y, aweights=y); cross(x[:3], y[:3])
    interp(x, sort(y), x * y); interp(s, [0.0, 0.6, 1.0], [0.0, 1.2, 2.0])
    interp(4 * x, y, x, period=1 + t); interp(X, sort(Y), y, s, t)
    solve(a, x[:3]); solve(m[:3], m[1:]); solve(stack((a, m[:3])), m[1:]); inv(m[:3])
    cholesky(stack((a, a @ a))); cholesky(a, upper=True); np.linalg.det(m[:3])
    np.linalg.det(array([[s - 0.6, 1.0], [t - 0.3, 2.0]])); np.linalg.matrix_power(a, 3)
    lstsq(m, x[:4])[0]; lstsq(m, x[:4])[1]; lstsq(m, x[:4])[3]; lstsq(m.T, y[:3])[0]
    lstsq(stack((m, m * m)), m[:, :2] ** 3)[0]; lstsq(outer(x, y[:2]), y)[0]
    np.polyfit(x, y, 2, w=x); np.einsum('ij,jk->ik', m, a); np.gradient(x, sort(y))
    np.nanmean(where(arange(5) == 1, nan, x)); nan_to_num(where(arange(5) == 1, inf, x), posinf=s)
    mean(x[X > 0.3]); median(x[X > 0.3]); quantile(x[X > 0.3], t); std(x[X > 0.3])
    np.vectorize(lambda v: v * s)(x); np.apply_along_axis(cumprod, 0, m); vmap(lambda v: v * s)(m)
    np.angle(x + 1j * y); np.imag(exp(1j * x)); abs(complex(s, t)); float(s); pow(s, t)
    max(s - t, 0.0); min(s, t, 0.5); sorted([s, t, 0.5], reverse=True); math.log(s, t)
    math.pow(s, t); list(map(exp, [s, t])); tuple([s, t]); list(reversed([s, t])); [s, t].copy()
    [k * v for k, v in enumerate([s, t])]; [u * v for u, v in zip(x, y)]; dict(k=s).get('k')
    [u * v for u, v in itertools.product([s, t], [t, 1.0])]; {'k': s}.values()
    [v for k, v in {'k': s}.copy().items()]
    uniform(t, s, 3); normal(s, t, 3); exponential(y); gamma(0.7, y); laplace(x, y); logistic(x, y)
    lognormal(x, y); pareto(1 + y); rayleigh(y); triangular(-x, y, 1 + x); weibull(1 + y)
    standard_t(3 + y); truncated_normal(-x - 1, y + 1, mean=s, std=t + 1)
    truncated_normal(-inf, y, mean=-s); multivariate_normal(x[:3], a, 4); choice(x, 3); permuted(x)
    multivariate_normal(x[:2], s * ones((2, 2)), 3); shuffle(x); dropout(x, 0.3)
    brownian(2, times=cumsum(x)); vmap(lambda v: uniform(-v, v))(x)
    rng.uniform(-x, y); rng.normal(x, y); rng.gumbel(x, y); rng.power(1 + y); rng.permutation(x)
    np.random.uniform(x, y); uniform_(x, t, s); normal_(x, s, t); scipy.stats.norm.rvs(x, y)
    jax.uniform(jax.key(1, True), 3, minval=t, maxval=s)
    jax.truncated_normal(jax.key(1, True), -x, y); jax.permutation(jax.key(1), x)
    random.uniform(s, t); random.gauss(s, t); random.expovariate(s); random.triangular(t, 1, s)
    random.choice([s, t]); random.choices([s, t], k=3); random.sample([s, t], 2)
    """),
]

# Each of these jumps, and the remark calls the jump by the name before it.
JUMPS = {
    "a comparison": """
        x > 0.5; where(x > y, x, 0); s if s > t else t; x[x > 0.3].sum(); isclose(x, y)
        logical_and(x, y); logical_or(x, y); logical_not(x); any(x); all(x)
        count_nonzero(x); np.logical_xor(x, y); np.allclose(x, y); np.array_equal(x, y)
        np.equal(x, y); np.not_equal(x, y); np.less(x, y); np.less_equal(x, y); np.greater(x, y)
        np.greater_equal(x, y); np.logical_and.accumulate(x); np.logical_or.accumulate(x)
        np.logical_and.reduce(x); np.logical_or.reduce(x); np.unique(x).sum(); len(set(x))
        np.nonzero(x)[0].sum(); np.flatnonzero(x).sum(); math.isclose(s, t); [s, t].count(0.5)
        [s, 0.5].index(0.5); interp(x, sort(Y), Y, left=2.0)
    """,
    "trunc": "np.trunc(3 * x)",
    "sign": "sign(x - y)",
    "floor": "floor(3 * x); math.floor(s)",
    "ceil": "ceil(3 * x); math.ceil(s); arange(t, s, 0.07).sum()",
    "round": "round(x[0]); np.rint(x); np.round(y, 1)",
    "floor_divide": "x // 0.11; np.floor_divide(x, 0.11); divmod(s, 0.07)[0]",
    "remainder": "x % y; mod(x, y)",
    "fmod": "np.fmod(x, y)",
    "a conversion to an integer": "int(3 * s); (3 * x).astype(int)",
    "argmin": "argmin(x); np.unravel_index(argmin(a), a.shape)[0]",
    "argmax": "argmax(x); max([s, t], key=lambda v: -v)",
    "argsort": "argsort(x); np.argsort(x); np.argpartition(x, 2)",
    "sorted": "sorted([s, t], key=cos)",
    "searchsorted": "searchsorted(sort(x), y); np.searchsorted(sort(X), y)",
    "digitize": "digitize(x, sort(y))",
    "isin": "np.isin(x, y)",
    "histogram": "histogram(x, 3)[0]; histogram(X, sort(y))[0]",
    "copysign": "np.copysign(x, x - y)",
    "signbit": "np.signbit(x - y)",
    "heaviside": "np.heaviside(x - y, 0.5)",
    "a draw of bernoulli": "bernoulli(x); bernoulli_(y, s)",
    "a draw of poisson": "poisson(x); rng.poisson(100 * x)",
    "a draw of binomial": "binomial(10, x)",
    "a draw of categorical": "categorical(x)",
    "a draw of choice": "choice(5, p=softmax(x)); choice(5, 2, False, softmax(x))",
    "a draw of dropout": "dropout(X, s)",
    "a draw of geometric": "geometric(x)",
    "a draw of logseries": "logseries(x)",
    "a draw of zipf": "zipf(2 + x)",
    "a draw of negative_binomial": "negative_binomial(x, y)",
    "a draw of multinomial": "multinomial(5, softmax(x))",
    "a draw of stochastic_round": "stochastic_round(x, i32)",
    "a draw of jax.bernoulli": "jax.bernoulli(jax.key(1), x)",
    "a draw of jax.categorical": "jax.categorical(jax.key(1), x)",
}
STEPS = [(name, call) for name, text in JUMPS.items() for call in _calls(text)]

# test_gradient_samplers.py has these, since differences on the same draws say nothing about them.
IMPLICIT = """
    beta standard_gamma chisquare noncentral_chisquare noncentral_f vonmises wald dirichlet rng.f
"""

# No float operand decides the values of these, or they take only whole numbers.
WITHOUT_SLOPES = """
    zeros ones empty zeros_like ones_like empty_like pi inf nan e newaxis float32 float64 int32
    int64 isnan isinf isfinite
    rotl shape ndim size dtype len eye threefry2x32 philox4x32 np.identity np.size
    np.ndarray np.isscalar np.finfo np.random.default_rng np.random.RandomState np.random.seed
    math.factorial math.comb np.invert np.bitwise_and np.bitwise_or np.bitwise_xor np.left_shift
    np.right_shift isinstance range print dict.keys str.lower str.upper rand randn bits gumbel
    randint permutation random standard_normal standard_exponential standard_cauchy integers
    hypergeometric multivariate_hypergeometric np.random.rand np.random.randn
    np.random.random_sample np.random.ranf np.random.sample np.random.randint
    np.random.random_integers rand_ random_ jax.key_data jax.split jax.fold_in jax.bits jax.normal
    jax.exponential jax.gumbel jax.randint math.tau random.random random.randint random.randrange
"""

REFUSED = "bitcast"
