"""Twenty Monte Carlo programs in the styles of tutorials and course notes, all model-written."""

# mypy: ignore-errors
# They are left as they were written.
# ruff: noqa: B007, B905, E741, UP006, UP035, UP045, RUF015
import math
from dataclasses import dataclass
from typing import Optional, Tuple

import numpy as np
import numpy.random as npr
from scipy import stats
from scipy.special import expit, gammaln

try:
    from numba import njit, prange
except ImportError:
    prange = range

    def njit(func):
        return func


# ---- Introductory probability ----


def birthday(num_people, num_trials=10000):
    np.random.seed(42)
    matches = 0
    for trial in range(num_trials):
        birthdays = np.random.randint(1, 366, num_people)
        if len(set(birthdays)) != len(birthdays):
            matches = matches + 1
    probability = matches / num_trials
    return probability


def monty_hall(n_games, switch=True):
    doors = [0, 1, 2]
    results = []
    for _ in range(n_games):
        car = np.random.randint(3)
        guess = np.random.randint(3)
        opened = np.random.choice([d for d in doors if d != car and d != guess])
        if switch:
            guess = [d for d in doors if d not in (guess, opened)][0]
        results.append(guess == car)
    return sum(results) / len(results)


# ---- Calculus: integration by sampling ----


def mc_integrate(func, a, b, n):
    x = a + (b - a) * np.random.rand(n)
    y = func(x)
    return (b - a) * y.mean(), (b - a) * y.std(ddof=1) / np.sqrt(n)


def damped_sine_integral(n=10**5):
    estimate, error = mc_integrate(lambda x: np.exp(-x) * np.sin(x), 0, np.pi, n)
    return estimate, error


# ---- Stochastic processes ----

SUNNY, CLOUDY, RAINY = 0, 1, 2
TRANSITIONS = np.array([[0.7, 0.2, 0.1], [0.3, 0.4, 0.3], [0.2, 0.3, 0.5]])


def weather_chain(rng, days, start=SUNNY):
    """Long-run share of rainy days in a three-state Markov chain."""
    states = np.empty(days, dtype=int)
    states[0] = start
    for t in range(1, days):
        states[t] = rng.choice(3, p=TRANSITIONS[states[t - 1]])
    frequencies = np.bincount(states, minlength=3) / days
    return frequencies[RAINY], frequencies


# ---- Statistical physics ----

J = 1.0


def lattice_energy(spins):
    return -J * np.sum(spins * (np.roll(spins, 1, axis=0) + np.roll(spins, 1, axis=1)))


def ising(L, T, n_sweeps, n_equil=30):
    """Energy and |magnetisation| per spin of the 2D Ising model (Metropolis)."""
    spins = 2 * np.random.randint(2, size=(L, L)) - 1
    E, M = [], []
    for sweep in range(n_equil + n_sweeps):
        for _ in range(L * L):
            i = np.random.randint(0, L)
            j = np.random.randint(0, L)
            nb = spins[(i + 1) % L, j] + spins[i - 1, j] + spins[i, (j + 1) % L] + spins[i, j - 1]
            dE = 2 * J * spins[i, j] * nb
            if dE <= 0 or np.random.rand() < np.exp(-dE / T):
                spins[i, j] *= -1
        if sweep >= n_equil:
            E.append(lattice_energy(spins))
            M.append(abs(spins.sum()))
    return np.mean(E) / L**2, np.mean(M) / L**2


NEIGHBOURS = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, 1), (1, -1)]  # triangular lattice


def percolates(grid):
    rows, cols = grid.shape
    seen = np.zeros_like(grid, dtype=bool)
    stack = [(0, c) for c in range(cols) if grid[0, c]]
    while stack:
        r, c = stack.pop()
        if r == rows - 1:
            return True
        seen[r, c] = True
        for dr, dc in NEIGHBOURS:
            nr, nc = r + dr, c + dc
            if 0 <= nr < rows and 0 <= nc < cols and grid[nr, nc] and not seen[nr, nc]:
                stack.append((nr, nc))
    return False


def percolation(rng, size, p, trials):
    return sum(percolates(rng.random((size, size)) < p) for _ in range(trials)) / trials


# ---- Quantum mechanics ----


def hydrogen_vmc(alpha, n_walkers=1000, n_steps=400, delta=1.2, seed=2024):
    """Variational energy (Hartree) of hydrogen for the trial function exp(-alpha r)."""
    rs = np.random.RandomState(seed)
    pos = rs.randn(n_walkers, 3)
    r = np.sqrt((pos**2).sum(axis=-1))
    energies = np.zeros(n_steps)
    n_accepted = 0
    for step in range(n_steps):
        trial = pos + rs.uniform(-delta, delta, pos.shape)
        r_trial = np.sqrt((trial**2).sum(axis=-1))
        accept = rs.rand(n_walkers) < np.exp(-2 * alpha * (r_trial - r))
        pos[accept] = trial[accept]
        r[accept] = r_trial[accept]
        n_accepted += accept.sum()
        energies[step] = np.mean(-0.5 * alpha**2 + (alpha - 1) / r)
    return energies[n_steps // 4 :].mean(), n_accepted / (n_steps * n_walkers)


# ---- Nuclear engineering, as a Numba user writes it ----


@njit
def track_neutron(thickness, sigma_t, albedo):
    x = 0.0
    mu = 1.0
    while True:
        x += -mu * math.log(1.0 - np.random.random()) / sigma_t
        if x >= thickness:
            return 0  # transmitted
        elif x < 0.0:
            return 1  # reflected
        if np.random.random() > albedo:
            return 2  # absorbed
        mu = 2.0 * np.random.random() - 1.0


def slab_shielding(n, thickness, sigma_s, sigma_a):
    sigma_t = sigma_s + sigma_a
    tally = np.zeros(3, dtype=np.int64)
    fate = np.empty(n, dtype=np.int8)
    for i in prange(n):
        fate[i] = track_neutron(thickness, sigma_t, sigma_s / sigma_t)
    for i in range(n):
        tally[fate[i]] += 1
    return tally[0] / n, tally[1] / n, tally[2] / n


# ---- Derivatives pricing ----


def asian_call(
    S0: float,
    K: float,
    T: float,
    r: float,
    sigma: float,
    *,
    n_fixings: int = 12,
    n_paths: int = 100_000,
    seed: Optional[int] = None,
) -> Tuple[float, float]:
    """Price a geometric-average Asian call with antithetic variates.

    Returns
    -------
    price, stderr : float
        The discounted mean payoff and its standard error.
    """
    if sigma <= 0 or T <= 0:
        raise ValueError(f"sigma and T must be positive, got {sigma} and {T}")
    gen = np.random.Generator(np.random.PCG64(seed))
    t = np.linspace(0, T, n_fixings + 1)
    Z = gen.standard_normal((n_paths // 2, n_fixings))
    W = np.cumsum(np.concatenate((Z, -Z)) * np.sqrt(np.diff(t)), axis=1)
    S = S0 * np.exp((r - 0.5 * sigma**2) * t[None, 1:] + sigma * W)
    average = np.prod(S, axis=1) ** (1.0 / n_fixings)
    payoffs = np.exp(-r * T) * np.clip(average - K, 0, None)
    pairs = payoffs.reshape(2, -1).mean(axis=0)
    return float(pairs.mean()), float(pairs.std(ddof=1) / math.sqrt(pairs.size))


# ---- Credit risk ----


@dataclass
class LoanBook:
    n_loans: int = 100
    default_prob: float = 0.02
    correlation: float = 0.2
    lgd: float = 0.6


def tranche_loss(rng, n_scenarios, attach=0.03, detach=0.07):
    """Expected loss on a mezzanine tranche under the one-factor Gaussian copula."""
    book = LoanBook(default_prob=0.03)
    threshold = stats.norm.ppf(book.default_prob)
    market = rng.normal(size=(n_scenarios, 1))
    own = rng.normal(size=(n_scenarios, book.n_loans))
    assets = np.sqrt(book.correlation) * market + np.sqrt(1 - book.correlation) * own
    losses = book.lgd * (assets < threshold).astype(float).mean(axis=1)
    tranche = np.minimum(np.maximum(losses - attach, 0), detach - attach) / (detach - attach)
    return np.average(tranche), np.quantile(losses, 0.999)


# ---- Actuarial science ----

PORTFOLIO = {"frequency": 4.0, "shape": 2.0, "scale": 500.0}


def stop_loss_premium(years, retention):
    npr.seed(1000)
    n_claims = npr.poisson(lam=PORTFOLIO["frequency"], size=years)
    annual = np.zeros(years)
    for year, k in enumerate(n_claims):
        if k == 0:
            continue
        annual[year] = npr.gamma(PORTFOLIO["shape"], PORTFOLIO["scale"], k).sum()
    ceded = np.where(annual > retention, annual - retention, 0)
    return round(ceded.mean(), 2), np.sort(annual)[int(0.995 * years)]


# ---- Resampling ----

REACTION_TIMES = [312, 287, 355, 298, 402, 331, 276, 344, 319, 468, 305, 290, 327, 361, 283]


def bootstrap_se(data, statistic=np.mean, n_boot=5000, alpha=0.05):
    """Bootstrap standard error and percentile interval of a statistic."""
    data = np.asarray(data)
    replicates = np.array(
        [statistic(np.random.choice(data, size=len(data), replace=True)) for _ in range(n_boot)]
    )
    lower, upper = np.percentile(replicates, [100 * alpha / 2, 100 * (1 - alpha / 2)])
    return np.std(replicates), lower, upper


def permutation_test(rng, treated, control, reps=8000):
    observed = treated.mean() - control.mean()
    pooled = np.hstack([treated, control])
    n = treated.shape[0]
    diffs = np.empty(reps)
    for b in range(reps):
        rng.shuffle(pooled)
        diffs[b] = pooled[:n].mean() - pooled[n:].mean()
    p_value = np.sum(np.abs(diffs) >= abs(observed) - 1e-12) / reps
    return p_value, observed


# ---- Bayesian statistics ----


def posterior_rate(rng, counts, n_iter=8000, burn_in=500, step=1.2):
    """Random-walk Metropolis for a Poisson rate with a Gamma(2, 1) prior."""

    def log_posterior(lam):
        if lam <= 0:
            return -np.inf
        log_prior = np.log(lam) - lam
        return log_prior + np.sum(counts * np.log(lam) - lam - gammaln(counts + 1))

    current = 1.0
    current_lp = log_posterior(current)
    chain = []
    for _ in range(n_iter):
        proposal = rng.normal(current, step)
        proposal_lp = log_posterior(proposal)
        if np.log(rng.uniform()) < proposal_lp - current_lp:
            current, current_lp = proposal, proposal_lp
        chain.append(current)
    samples = np.array(chain[burn_in:])
    return samples.mean(), samples.std(), samples


# ---- Econometrics ----


def omitted_variable_bias(rng, n_obs, n_reps, rho=0.6):
    """Mean OLS slope on schooling when ability is left out of the wage equation."""
    beta = np.array([1.0, 0.5, 0.8])
    chol = np.linalg.cholesky(np.array([[1, rho], [rho, 1]]))
    estimates = np.zeros((n_reps, 2))
    for rep in range(n_reps):
        schooling, ability = chol @ rng.standard_normal((2, n_obs))
        wage = beta[0] + beta[1] * schooling + beta[2] * ability + rng.standard_t(5, n_obs)
        X = np.c_[np.ones(n_obs), schooling]
        estimates[rep, :] = np.linalg.inv(X.T @ X).dot(X.T @ wage)
    return estimates[:, 1].mean(), np.cov(estimates, rowvar=False)


# ---- Epidemiology ----


def gillespie_sir(rng, N, I0, beta, gamma):
    S, I, R = N - I0, I0, 0
    t = 0.0
    while I > 0:
        infection = beta * S * I / N
        recovery = gamma * I
        total = infection + recovery
        t += rng.exponential(1 / total)
        if rng.random() * total < infection:
            S -= 1
            I += 1
        else:
            I -= 1
            R += 1
    return R, t


def outbreak_size(rng, runs, N=60, I0=2, beta=0.4, gamma=0.2):
    outcomes = [gillespie_sir(rng, N, I0, beta=beta, gamma=gamma) for _ in range(runs)]
    sizes, durations = zip(*outcomes)
    histogram, _ = np.histogram(sizes, bins=10, range=(0, N))
    return np.mean(sizes), max(durations), histogram


# ---- Population genetics ----


def wright_fisher(pop_size, p0, replicates, max_generations=5000, seed=None):
    """Probability that a neutral allele fixes, and the mean time to fixation or loss."""
    rng = np.random.default_rng(seed)
    freq = np.full(replicates, p0)
    absorbed_at = np.full(replicates, np.nan)
    active = np.ones(replicates, dtype=bool)
    for generation in range(1, max_generations + 1):
        freq[active] = rng.binomial(2 * pop_size, freq[active]) / (2 * pop_size)
        done = active & ((freq == 0) | (freq == 1))
        absorbed_at[done] = generation
        active &= ~done
        if not active.any():
            break
    return (freq == 1).mean(), np.nanmean(absorbed_at)


# ---- Digital communications ----


def qpsk_rayleigh_ber(EbN0_dB, num_symbols):
    bits = np.random.randint(0, 2, (num_symbols, 2))
    s = ((1 - 2 * bits[:, 0]) + 1j * (1 - 2 * bits[:, 1])) / np.sqrt(2)
    N0 = 1 / (2 * 10 ** (EbN0_dB / 10))
    h = (np.random.randn(num_symbols) + 1j * np.random.randn(num_symbols)) / np.sqrt(2)
    noise = np.sqrt(N0 / 2) * (np.random.randn(num_symbols) + 1j * np.random.randn(num_symbols))
    y = (h * s + noise) * np.conj(h)  # matched filter
    decoded = np.stack([y.real < 0, y.imag < 0], axis=1).astype(int)
    errors = np.sum(decoded != bits)
    return errors / bits.size


# ---- Robotics ----


def systematic_resample(weights, rng):
    n = len(weights)
    cumulative = np.cumsum(weights)
    cumulative[-1] = 1.0
    return np.searchsorted(cumulative, (np.arange(n) + rng.random()) / n)


def particle_filter(
    rng: np.random.Generator,
    commands: np.ndarray,
    readings: np.ndarray,
    n_particles: int = 20000,
    motion_sd: float = 0.3,
    sensor_sd: float = 0.5,
):
    """Track a robot along a corridor; returns its last position and the whole track."""
    assert len(commands) == len(readings), "need one reading per command"
    particles = rng.normal(0.0, 1.0, n_particles)
    weights = np.ones(n_particles) / n_particles
    track = []
    for u, z in zip(commands, readings):
        particles += u + motion_sd * rng.standard_normal(n_particles)
        weights *= stats.norm.pdf(z, loc=particles, scale=sensor_sd)
        weights /= weights.sum()
        track.append(np.average(particles, weights=weights))
        if 1.0 / np.sum(np.square(weights)) < n_particles / 2:
            particles = particles[systematic_resample(weights, rng)]
            weights.fill(1.0 / n_particles)
    return track[-1], np.array(track)


# ---- Machine learning ----


class BernoulliBandit:
    def __init__(self, logits, rng):
        self.probs = expit(np.array(logits))
        self.rng = rng

    def pull(self, arm):
        return int(self.rng.random() < self.probs[arm])


def thompson_sampling(rng, logits=(-1.0, 0.0, 0.8), horizon=60, episodes=150):
    """Average reward per pull of Thompson sampling with Beta(1, 1) priors."""
    bandit = BernoulliBandit(logits, rng)
    rewards = np.zeros((episodes, horizon))
    for episode in range(episodes):
        wins = np.zeros(len(logits))
        losses = np.zeros(len(logits))
        for t in range(horizon):
            arm = np.argmax(rng.beta(wins + 1, losses + 1))
            reward = bandit.pull(arm)
            wins[arm] += reward
            losses[arm] += 1 - reward
            rewards[episode, t] = reward
    regret = np.cumsum(bandit.probs.max() - rewards.mean(axis=0))
    return rewards.mean(), regret


CASES = [
    # closed form: 1 - 365! / (342! 365^23)
    (birthday, {"num_people": 23}, 0.507297, 0.025),
    # closed form
    (monty_hall, {"n_games": 6000}, 2 / 3, 0.03),
    # closed form
    (damped_sine_integral, {"n": 1_000_000}, (1 + math.exp(-math.pi)) / 2, 0.0017),
    # closed form: the stationary distribution
    (weather_chain, {"days": 10_000}, 6 / 23, 0.032),
    # closed form: Onsager's energy (the finite-size shift is far below the tolerance)
    (ising, {"L": 12, "T": 4.0, "n_sweeps": 120}, -0.557272, 0.088),
    # closed form: 1/2 by the symmetry of the game of Hex
    (percolation, {"size": 10, "p": 0.5, "trials": 1500}, 0.5, 0.065),
    # closed form: alpha^2 / 2 - alpha
    (hydrogen_vmc, {"alpha": 0.8}, -0.48, 0.0045),
    # independent NumPy run of 20 million neutrons
    (
        slab_shielding,
        {"n": 40_000, "thickness": 2.0, "sigma_s": 0.8, "sigma_a": 0.2},
        0.285972,
        0.011,
    ),
    # closed form: the geometric average is lognormal
    (
        asian_call,
        {"S0": 100.0, "K": 100.0, "T": 1.0, "r": 0.05, "sigma": 0.2, "seed": 7},
        5.9402,
        0.091,
    ),
    # closed form: binomial mixture, integrated over the market factor by quadrature
    (tranche_loss, {"n_scenarios": 15_000}, 0.0960792, 0.01),
    # closed form: Poisson mixture of gamma stop-loss premiums
    (stop_loss_premium, {"years": 25_000, "retention": 5000}, 598.942, 42),
    # closed form: std(data) / sqrt(n)
    (bootstrap_se, {"data": REACTION_TIMES}, 12.7687, 0.66),
    # exact: enumeration of all 6435 splits
    (
        permutation_test,
        {
            "treated": np.array([24.1, 27.3, 22.8, 29.5, 26.0, 25.2, 28.4]),
            "control": np.array([23.0, 25.9, 21.7, 24.8, 26.6, 22.3, 24.0, 25.5]),
        },
        0.0929293,
        0.016,
    ),
    # closed form: the posterior is Gamma(42, 11)
    (posterior_rate, {"counts": np.array([3, 5, 2, 4, 6, 3, 4, 7, 1, 5])}, 42 / 11, 0.07),
    # closed form: 0.5 + 0.8 rho
    (omitted_variable_bias, {"n_obs": 100, "n_reps": 2000}, 0.98, 0.016),
    # exact: recursion over the embedded jump chain
    (outbreak_size, {"runs": 1500}, 33.9509, 2.6),
    # closed form: a neutral allele fixes with probability p0
    (wright_fisher, {"pop_size": 25, "p0": 0.2, "replicates": 20_000, "seed": 11}, 0.2, 0.014),
    # closed form: (1 - sqrt(g / (1 + g))) / 2 with g = 10
    (qpsk_rayleigh_ber, {"EbN0_dB": 10, "num_symbols": 300_000}, 0.0232687, 0.0011),
    # closed form: the Kalman filter
    (
        particle_filter,
        {
            "commands": np.ones(10),
            "readings": np.array([1.3, 1.8, 3.4, 4.1, 4.7, 6.2, 7.5, 8.1, 8.8, 10.3]),
        },
        10.1418,
        0.015,
    ),
    # independent NumPy run of 200,000 episodes
    (thompson_sampling, {}, 0.601886, 0.032),
]
