"""Fits a polynomial or a ratio of two with nearly the least greatest weighted error.

This is Lawson's iteration: least squares, with each sample's weight multiplied by its last error.
The arithmetic is decimal, which is quick and gives the same digits on every machine.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal, getcontext
from operator import mul

getcontext().prec = 110

SETTLING_ROUNDS = 5  # a ratio's denominator settles before the weights start to move
LAWSON_ROUNDS = 20

Vector = list[Decimal]


@dataclass(frozen=True)
class Sample:
    """The error at x is weight * (fit(x) - y)."""

    x: Decimal
    y: Decimal
    weight: Decimal


@dataclass(frozen=True)
class Ratio:
    """Coefficients, lowest power first. A polynomial's denominator is [1]."""

    numerator: Vector
    denominator: Vector

    def error(self, sample: Sample) -> Decimal:
        value = horner(self.numerator, sample.x) / horner(self.denominator, sample.x)
        return abs(sample.weight * (value - sample.y))


def horner(coefficients: Vector, x: Decimal) -> Decimal:
    total = Decimal(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def dot(a: Vector, b: Vector) -> Decimal:
    return sum(map(mul, a, b), Decimal(0))


def least_squares(
    columns: list[Vector], target: Vector, keep: Callable[[Decimal], Decimal]
) -> Vector:
    """Each unknown in turn goes through `keep`, and the later ones make up for the change."""
    rows = [[dot(a, b) for b in [target, *columns[: k + 1]]] for k, a in enumerate(columns)]
    for k in reversed(range(len(rows))):
        for j in range(k):
            factor = rows[k][j + 1] / rows[k][-1]
            rows[j] = [a - factor * b for a, b in zip(rows[j], rows[k], strict=False)]
    solution: Vector = []
    for row in rows:
        solution.append(keep((row[0] - dot(row[1:], solution)) / row[-1]))
    return solution


def fit(
    samples: Sequence[Sample], degrees: tuple[int, int], rounded: Callable[[Decimal], Decimal]
) -> Ratio:
    """The best fit found whose coefficients `rounded` leaves unchanged."""
    # Unknowns in order of power, so that the coefficients which matter most are rounded first.
    terms = sorted(
        [(k, False) for k in range(degrees[0] + 1)] + [(k + 1, True) for k in range(degrees[1])]
    )
    basis = [[s.x**k * (-s.y if below else 1) for s in samples] for k, below in terms]

    def solve(scales: Vector, keep: Callable[[Decimal], Decimal]) -> Ratio:
        columns = [list(map(mul, column, scales)) for column in basis]
        target = [s.y * scale for s, scale in zip(samples, scales, strict=True)]
        found = list(zip(least_squares(columns, target, keep), terms, strict=True))
        return Ratio(
            [c for c, (_, below) in found if not below],
            [Decimal(1)] + [c for c, (_, below) in found if below],
        )

    ratio = Ratio([], [Decimal(1)])
    emphasis = [Decimal(1)] * len(samples)
    candidates = []
    for step in range(SETTLING_ROUNDS + LAWSON_ROUNDS):
        scales = [
            s.weight * e.sqrt() / horner(ratio.denominator, s.x)
            for s, e in zip(samples, emphasis, strict=True)
        ]
        ratio = solve(scales, lambda c: c)
        if step >= SETTLING_ROUNDS:
            candidates.append(solve(scales, rounded))
            emphasis = [e * ratio.error(s) for s, e in zip(samples, emphasis, strict=True)]
    best = min(candidates, key=lambda candidate: max(map(candidate.error, samples)))
    if any(horner(best.denominator, s.x) <= 0 for s in samples):
        raise ArithmeticError("the fit has a pole inside its interval")
    return best
