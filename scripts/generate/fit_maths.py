#!/usr/bin/env python3
"""Prints aasm/maths/coefficients.h. Needs mpmath.

The maths functions' bits are frozen, so this must go on printing the same numbers.
"""

import struct
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import minimax
from mpmath import mp

mp.dps = 80
SAMPLES = 200

Real: TypeAlias = Any  # mpmath's numbers have no type annotations
Point = tuple[Real, Real, Real]  # the argument, the wanted value and the weight of an error


@dataclass(frozen=True)
class Plan:
    """The interval of a curve's parameter, and the numerator's and denominator's degrees."""

    low: Real
    high: Real
    degree: int
    degree_below: int = 0


@dataclass(frozen=True)
class Fit:
    name: str
    curve: Callable[[Real], Point]  # its docstring says what is fitted
    f32: Plan | None
    f64: Plan | None
    gain: int = 1  # multiplies both sides of a ratio, to keep its coefficients in range


def exp_curve(r: Real) -> Point:
    """e^r = 1 + r P(r) for |r| <= log 2."""
    return r, mp.expm1(r) / r, r / mp.exp(r)


def expm1_curve(r: Real) -> Point:
    """e^r = 1 + r + r^2 P(r) for |r| <= log(2) / 2."""
    return r, (mp.expm1(r) - r) / r**2, r**2 / mp.expm1(r)


def tanh_curve(x: Real) -> Point:
    """tanh x = x + x^3 P(x^2) for |x| <= 5/8."""
    return x**2, (mp.tanh(x) - x) / x**3, x**3 / mp.tanh(x)


def log_curve(f: Real) -> Point:
    """log(1 + f) = f + f^2 P(f) for 1 + f within a factor sqrt 2 of 1."""
    return f, (mp.log1p(f) - f) / f**2, f**2 / mp.log1p(f)


def atanh_curve(s: Real) -> Point:
    """2 atanh s = 2 s + s^3 P(s^2) for s = f / (2 + f), with f as above."""
    return s**2, 2 * (mp.atanh(s) - s) / s**3, s**2 / 2


def precise_atanh_curve(s: Real) -> Point:
    """2 atanh s = 2 s + 2/3 s^3 + s^5 P(s^2), likewise."""
    return s**2, 2 * (mp.atanh(s) - s - s**3 / 3) / s**5, s**4 / 2


def sin_curve(r: Real) -> Point:
    """sin r = r + r^3 P(r^2) for |r| <= pi / 4."""
    return r**2, (mp.sin(r) - r) / r**3, r**3 / mp.sin(r)


def cos_curve(r: Real) -> Point:
    """cos r = 1 + r^2 P(r^2) for |r| <= pi / 4."""
    return r**2, (mp.cos(r) - 1) / r**2, r**2 / mp.cos(r)


def erf_near_curve(x: Real) -> Point:
    """erf x = x + x P(x^2) for |x| <= 1."""
    return x**2, mp.erf(x) / x - 1, x / mp.erf(x)


def erf_far_curve(x: Real) -> Point:
    """erf x = 1 - e^P(x - 1) from x = 1 until it rounds to 1."""
    return x - 1, mp.log(mp.erfc(x)), mp.erfc(x) + 1e-14


def erfc_curve(t: Real) -> Point:
    """erfc x = e^(x R(x) - x^2) / (1 + 13/8 x) from x = 0 until it underflows."""
    x = mp.expm1(t)
    return x, (mp.log(mp.erfc(x) * (1 + 1.625 * x)) + x**2) / x, x


def erfinv_curve(z: Real) -> Point:
    """erfinv x = x (sqrt(pi) / 2 + w (1/8 + R(w))) for w = -log(1 - x^2)."""
    x = mp.erf(z)
    w = -mp.log(1 - x**2)
    return w, (z / x - mp.sqrt(mp.pi) / 2) / w - 0.125, w * x / z


def log2_gap_curve(t: Real) -> Point:
    """2^23 (t - log2(1 + t)) = t P(t) for t in [0, 1], and it vanishes at both ends."""
    return t, 2**23 * (t - mp.log(1 + t, 2)) / t, t / 2**23 * (1 + 1e-3 / (1 - t))


def quantile32_curve(t: Real) -> Point:
    """The normal quantile of u / 2 is v R(v) for v = -2^23 log2 u and u in [2^-32, 1]."""
    z = mp.expm1(t)
    v = -(2**23) * mp.log(2 * mp.ncdf(-z), 2)
    return v, -z / v, v / max(1, z)


def quantile64_curve(t: Real) -> Point:
    """The normal quantile of u / 2 is v R(v) for v = log u and u in [2^-64, 1]."""
    z = mp.expm1(t)
    v = mp.log(2 * mp.ncdf(-z))
    return v, -z / v, v / max(1, z)


def exp2_curve(r: Real) -> Point:
    """2^r = 1 + r P(r) for |r| <= 1/2."""
    return r, (2**r - 1) / r, r / 2**r


def arctan_curve(t: Real) -> Point:
    """arctan t = t + t^3 P(t^2) for |t| <= 1."""
    return t**2, (mp.atan(t) - t) / t**3, t**3 / mp.atan(t)


def arcsin_curve(x: Real) -> Point:
    """arcsin x = x + x^3 P(x^2) for |x| <= 1/2."""
    return x**2, (mp.asin(x) - x) / x**3, x**3 / mp.asin(x)


def normal_tail_curve(t: Real) -> Point:
    """ndtr(-x) = e^(-x^2 / 2) / (sqrt(2 pi) x + R(x)) from x = 0 until it underflows."""
    x = mp.expm1(t)
    divisor = mp.exp(-(x**2) / 2) / mp.ncdf(-x)
    return x, divisor - mp.sqrt(2 * mp.pi) * x, 1 / divisor


def ndtri_curve(t: Real) -> Point:
    """ndtri p = -v / (s + R(s - 5/8)) for v = -log 2p, s = sqrt(v / 2 + 25/64) and p <= 1/2."""
    z = mp.expm1(t)
    v = -mp.log(2 * mp.ncdf(-z))
    s = mp.sqrt(v / 2 + 25 / 64)
    return s - 0.625, v / z - s, z / v


def gammaln_curve(u: Real) -> Point:
    """gammaln(1 + t) = t (t - 1) R(t + 1/2) for t in [-1/2, 7]."""
    t = mp.expm1(u)
    ratio = mp.loggamma(1 + t) / (t * (t - 1))
    return t + 0.5, ratio, 1 / ratio


def stirling_curve(r: Real) -> Point:
    """gammaln x = (x - 1/2) log x - x + log(2 pi) / 2 + P(1 / x^2) / x from x = 8."""
    x = 1 / r
    return r**2, x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2), r


def sinc_curve(r: Real) -> Point:
    """sin(pi r) / pi = r + r^3 P(r^2) for |r| <= 1/2."""
    sine = mp.sinpi(r) / mp.pi
    return r**2, (sine - r) / r**3, r**3 / sine


FITS = [
    Fit("kExp", exp_curve, Plan(-0.6932, 0.6932, 6), Plan(-0.6932, 0.6932, 12)),
    Fit("kExpm1", expm1_curve, Plan(-0.347, 0.347, 5), Plan(-0.347, 0.347, 10)),
    Fit("kTanh", tanh_curve, Plan(0, 0.625, 4), Plan(0, 0.625, 10)),
    Fit("kLog", log_curve, Plan(-0.2929, 0.4143, 7), None),
    Fit("kAtanh", atanh_curve, None, Plan(0, 0.1716, 6)),
    Fit("kPreciseAtanh", precise_atanh_curve, None, Plan(0, 0.1716, 7)),
    Fit("kSin", sin_curve, Plan(0, 0.79, 2), Plan(0, 0.7854, 5)),
    Fit("kCos", cos_curve, Plan(0, 0.79, 3), Plan(0, 0.7854, 6)),
    Fit("kErfNear", erf_near_curve, Plan(0, 1, 6), Plan(0, 1, 11)),
    Fit("kErfFar", erf_far_curve, Plan(1, 4, 6), Plan(1, 6, 17)),
    Fit("kErfc", erfc_curve, Plan(0, 2.41, 5, 6), Plan(0, 3.35, 11, 12)),
    Fit("kErfinv", erfinv_curve, Plan(0, 3.84, 5, 5), Plan(0, 5.87, 14, 14)),
    Fit("kLog2Gap", log2_gap_curve, Plan(0, 1, 6), None),
    Fit("kQuantile32", quantile32_curve, Plan(0, 1.994, 4, 5), None, gain=2**40),
    Fit("kQuantile64", quantile64_curve, None, Plan(0, 2.319, 11, 12)),
    Fit("kExp2", exp2_curve, Plan(-0.5, 0.5, 5), Plan(-0.5, 0.5, 10)),
    Fit("kArctan", arctan_curve, Plan(0, 1, 7), Plan(0, 1, 19)),
    Fit("kArcsin", arcsin_curve, Plan(0, 0.5, 4), Plan(0, 0.5, 11)),
    Fit("kNormalTail", normal_tail_curve, Plan(0, 2.75, 4, 5), Plan(0, 3.69, 9, 10)),
    Fit("kNdtri", ndtri_curve, Plan(0, 2.72, 4, 5), Plan(0, 3.68, 12, 13)),
    Fit("kGammaln", gammaln_curve, None, Plan(-0.6931472, 2.08, 10, 11)),
    Fit("kStirling", stirling_curve, None, Plan(0, 0.125, 5)),
    Fit("kSinc", sinc_curve, None, Plan(0, 0.5, 7)),
]


def to_f32(x: Real) -> float:
    return float(struct.unpack("f", struct.pack("f", float(x)))[0])


Rounding = Callable[[Real], float]
ROUNDINGS: dict[str, Rounding] = {"f32": to_f32, "f64": float}


def solve(fit: Fit, plan: Plan, rounding: Rounding) -> tuple[minimax.Ratio, Decimal]:
    """The coefficients, and their greatest weighted error at Chebyshev points of the parameter."""
    samples = []
    for k in range(SAMPLES):
        share = (1 - mp.cospi(mp.mpf(2 * k + 1) / (2 * SAMPLES))) / 2
        point = fit.curve(plan.low + share * (plan.high - plan.low))
        samples.append(minimax.Sample(*(Decimal(mp.nstr(value, 50)) for value in point)))
    ratio = minimax.fit(
        samples,
        (plan.degree, plan.degree_below),
        lambda c: Decimal(rounding(c * fit.gain)) / fit.gain,
    )
    return ratio, max(map(ratio.error, samples))


def braces(items: Iterable[str], indent: str) -> str:
    text = "{" + ", ".join(items) + "},"
    return textwrap.fill(text, 100, initial_indent=indent, subsequent_indent=indent + " ")


def literals(numbers: Iterable[float]) -> str:
    parts = (number.hex().partition("p") for number in numbers)
    return braces(
        (f"{digits.rstrip('0').rstrip('.')}p{power}" for digits, _, power in parts), "    "
    )


def declaration(comment: str, kind: str, name: str, lists: list[list[float]]) -> str:
    rows = [literals(numbers) for numbers in lists]
    if kind == "Rational":
        rows = ["  {", *rows[:2], "  }, {", *rows[2:], "  },"]
    return "\n".join([comment, f"inline constexpr {kind} {name}{{", *rows, "};"])


def fitted(fit: Fit) -> str:
    above: list[list[float]] = []
    below: list[list[float]] = []
    errors = []
    for plan, (name, rounding) in zip((fit.f32, fit.f64), ROUNDINGS.items(), strict=True):
        ratio = minimax.Ratio([], [])
        if plan:
            ratio, error = solve(fit, plan, rounding)
            errors.append(f"{error:.1e} in {name}")
        above.append([float(c * fit.gain) for c in ratio.numerator])
        below.append([float(c * fit.gain) for c in ratio.denominator])
    comment = f"// {fit.curve.__doc__}\n// The fit is within {' and '.join(errors)}."
    if max(map(len, below)) > 1:
        return declaration(comment, "Rational", fit.name, above + below)
    return declaration(comment, "Numbers", fit.name, above)


def in_parts(what: str, name: str, value: Real, count: int) -> str:
    lists = []
    for rounding in ROUNDINGS.values():
        parts: list[float] = []
        for _ in range(count):
            parts.append(rounding(value - mp.fsum(parts)))
        lists.append(parts)
    return declaration(f"// {what} as a sum, largest part first.", "Numbers", name, lists)


def turns_per_radian() -> str:
    count = 20
    with mp.workprec(64 * count + 64):
        bits = int(mp.floor(mp.ldexp(1 / (2 * mp.pi), 64 * (count - 1))))
    words = (f"0x{bits >> 64 * k & 2**64 - 1:016X}" for k in reversed(range(count)))
    return (
        "// 1 / (2 pi) in base 2^64, starting with its whole part.\n"
        f"inline constexpr std::array<std::uint64_t, {count}> kTurnsPerRadian{{\n"
        f"{braces(words, '    ')}\n}};"
    )


HEADER = """\
// The maths functions' coefficients, lowest power first. From scripts/generate/fit_maths.py.
#pragma once

#include <array>
#include <cstdint>

#include "aasm/maths/polynomial.h"

// clang-format off
namespace catenc::aasm::maths {"""


def main() -> None:
    sections = [
        HEADER,
        in_parts("log 2", "kLn2", mp.log(2), 2),
        in_parts("2 / 3", "kTwoThirds", mp.mpf(2) / 3, 2),
        in_parts("pi / 2", "kHalfPi", mp.pi / 2, 3),
        in_parts("log2 e", "kLog2E", 1 / mp.log(2), 2),
        in_parts("log10 e", "kLog10E", 1 / mp.log(10), 2),
        in_parts("log10 2", "kLog10Of2", mp.log10(2), 2),
        in_parts("log(2 pi) / 2", "kHalfLogTwoPi", mp.log(2 * mp.pi) / 2, 2),
        turns_per_radian(),
        *map(fitted, FITS),
        "}  // namespace catenc::aasm::maths",
    ]
    print("\n\n".join(sections))


if __name__ == "__main__":
    main()
