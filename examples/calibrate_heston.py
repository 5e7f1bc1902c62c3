"""Fits Heston's five parameters to option prices, by L-BFGS-B with catenc's gradients.

Every call starts from the same seed, so the loss is an ordinary function of the parameters. The
prices to fit are made here with those draws too, so the fit finds the parameters that made them.

    python examples/calibrate_heston.py [PATHS]
"""

import sys

import numpy as np
from scipy.optimize import minimize

import catenc as ct

MODEL = """
def prices(strikes, paths, v0, theta, kappa, xi, rho, dates=8, steps=8, dt=1 / 32, rate=0.05):
    x = zeros(paths)
    variance = full(paths, v0)
    spots = zeros((dates, paths))
    for date in range(dates):
        for t in range(steps):
            z1 = randn(paths)
            z2 = rho * z1 + sqrt(1 - rho**2) * randn(paths)
            # A smooth floor, since the slope of sqrt is unbounded near 0.
            v = (variance + hypot(variance, 0.005)) / 2
            x += (rate - v / 2) * dt + sqrt(v * dt) * z1
            variance += kappa * (theta - v) * dt + xi * sqrt(v * dt) * z2
        spots[date] = 100 * exp(x)
    discounts = exp(-rate * dt * steps * (1 + arange(dates)))
    return discounts * mean(maximum(spots - strikes[:, None, None], 0), axis=2)

def main(quotes, strikes, paths, v0, theta, kappa, xi, rho):
    model = prices(strikes, paths, v0, theta, kappa, xi, rho)
    return {"loss": mean((model - quotes) ** 2), "prices": model}
"""
NAMES = ("v0", "theta", "kappa", "xi", "rho")
TRUTH = np.array([0.03, 0.06, 1.5, 0.3, -0.7])
START = np.array([0.08, 0.03, 0.8, 0.5, -0.2])
BOUNDS = np.array([(0.005, 0.3), (0.005, 0.3), (0.1, 5), (0.05, 1), (-0.95, 0.95)])
UNITS = np.array([0.01, 0.01, 1, 0.1, 0.1])  # of about equal effect on the prices


def calibrate(paths: int) -> np.ndarray:
    program = ct.compile(MODEL, float="f64", grad=NAMES)
    strikes = np.linspace(80, 120, 5)

    def call(quotes: np.ndarray, parameters: np.ndarray) -> dict[str, np.ndarray]:
        numbers = map(float, parameters)
        results: dict[str, np.ndarray] = program(
            quotes, strikes, paths, *numbers, generator=ct.Generator(1)
        )
        return results

    quotes = call(np.zeros((5, 8)), TRUTH)["prices"]

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        results = call(quotes, scaled * UNITS)
        return float(results["loss"]), UNITS * [results["d_" + name] for name in NAMES]

    bounds, options = BOUNDS / UNITS[:, None], {"ftol": 1e-14, "gtol": 1e-9}
    fit = minimize(loss, START / UNITS, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return np.asarray(fit.x * UNITS)


if __name__ == "__main__":
    found = calibrate(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
    for name, fitted, true in zip(NAMES, found, TRUTH, strict=True):
        print(f"{name:6}{fitted:10.6f}{true:10.6f}")
