#!/usr/bin/env python3
"""Prints coefficients.h. Needs mpmath.

Usage: coefficients.py | clang-format-22 >coefficients.h
"""

from collections.abc import Callable, Iterable

import mpmath as mp

Function = Callable[[mp.mpf], mp.mpf]
mp.mp.dps = 80


def table(kind: str, name: str, note: str, values: Iterable[mp.mpf]) -> None:
    form = "{:.9e}f" if kind == "float" else "{:.17e}"
    items = ", ".join(form.format(float(value)) for value in values)
    print(f"\n/* {note} */\nstatic const {kind} {name}[] = {{{items}}};")


def fit(kind: str, name: str, note: str, function: Function, low: float, high: float,
        terms: int) -> None:
    def nudged(x: mp.mpf) -> mp.mpf:
        """Steps off the removable singularity that most of the functions have at 0."""
        return function(x + mp.mpf(10) ** -25)

    table(kind, name, note, mp.chebyfit(nudged, [low, high], terms))


def fit_weighted(name: str, note: str, function: Function, weight: Function, low: float,
                 high: float, terms: int) -> None:
    """Keeps weight * error small, by Lawson's repeated least squares."""
    nodes = [low + (high - low) * (1 - mp.cos(mp.pi * (i + 0.5) / 60)) / 2 for i in range(60)]
    rows = [[weight(x) * x**power for power in reversed(range(terms))] for x in nodes]
    wanted = [weight(x) * function(x) for x in nodes]
    shares = [mp.mpf(1)] * len(nodes)
    for _ in range(30):
        scale = mp.diag([mp.sqrt(share) for share in shares])
        solution = mp.qr_solve(scale * mp.matrix(rows), scale * mp.matrix(wanted))[0]
        errors = mp.matrix(rows) * solution - mp.matrix(wanted)
        shares = [share * abs(error) / mp.norm(errors) for share, error in zip(shares, errors)]
    table("float", name, note, solution)


def exp_tail(r: mp.mpf) -> mp.mpf:
    return (mp.exp(r) - 1 - r) / r**2


def cos_tail(s: mp.mpf) -> mp.mpf:
    return (mp.cos(mp.sqrt(s)) - 1) / s


def odd_tail(function: Function) -> Function:
    return lambda s: (function(mp.sqrt(s)) / mp.sqrt(s) - 1) / s


def erfcx_tail(q: mp.mpf) -> mp.mpf:
    x = 2 * (1 + q) / (1 - q)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


def inverse_erf(w: mp.mpf) -> mp.mpf:
    return mp.erfinv(mp.sqrt(-mp.expm1(-w)))


def bessel(order: int) -> None:
    def near(t: mp.mpf) -> mp.mpf:
        return mp.sqrt(8 * (t + 1))

    def first_kind(t: mp.mpf) -> mp.mpf:
        return mp.besselj(order, near(t)) / near(t) ** order

    def second_kind(t: mp.mpf) -> mp.mpf:
        x = near(t)
        singular = 2 / mp.pi * (mp.log(x) * mp.besselj(order, x) - order / x)
        return (mp.bessely(order, x) - singular) / x**order

    def hankel(t: mp.mpf) -> mp.mpc:
        x = 8 / (t + 1)
        phase = x - (2 * order + 1) * mp.pi / 4
        return mp.hankel1(order, x) * mp.sqrt(mp.pi * x / 2) * mp.expj(-phase)

    scale = " / x" if order else ""
    fit("double", f"j{order}_near", f"J{order}(x){scale} in x^2 / 8 - 1", first_kind, -1, 1, 13)
    fit("double", f"y{order}_near", f"The regular part of Y{order}(x){scale} in x^2 / 8 - 1",
        second_kind, -1, 1, 13)
    fit("double", f"p{order}_far", f"Hankel's P{order}(x) in 8 / x - 1",
        lambda t: hankel(t).real, -1, 1, 22)
    fit("double", f"q{order}_far", f"Hankel's Q{order}(x) in 8 / x - 1",
        lambda t: hankel(t).imag, -1, 1, 22)


def main() -> None:
    print("/* Made by coefficients.py. Polynomials start with the highest power. */\n#pragma once")
    fit("float", "expf_tail", "(exp(r) - 1 - r) / r^2", exp_tail, -0.35, 0.35, 5)
    fit("double", "exp_tail", "(exp(r) - 1 - r) / r^2", exp_tail, -0.347, 0.347, 11)
    fit("float", "logf_tail", "(log(1 + f) - f) / f^2",
        lambda f: (mp.log1p(f) - f) / f**2, -0.293, 0.415, 10)
    fit("double", "atanh_tail", "(atanh(q) - q) / q^3 in q^2", odd_tail(mp.atanh), 0, 0.0295, 8)
    fit("float", "atanhf_far_tail", "(atanh(q) - q - q^3 / 3) / q^5 in q^2",
        lambda s: (odd_tail(mp.atanh)(s) - mp.mpf(1) / 3) / s, 0, 0.0295, 3)
    fit("float", "sinf_tail", "(sin(r) - r) / r^3 in r^2", odd_tail(mp.sin), 0, 0.64, 4)
    fit("float", "cosf_tail", "(cos(r) - 1) / r^2 in r^2", cos_tail, 0, 0.64, 4)
    fit("double", "sin_tail", "(sin(r) - r) / r^3 in r^2", odd_tail(mp.sin), 0, 0.62, 7)
    fit("double", "cos_tail", "(cos(r) - 1) / r^2 in r^2", cos_tail, 0, 0.62, 7)
    fit("float", "tanhf_tail", "(tanh(x) - x) / x^3 in x^2", odd_tail(mp.tanh), 0, 0.391, 5)
    fit("float", "erff_near", "erf(x) / x - 1 in x^2",
        lambda s: mp.erf(mp.sqrt(s)) / mp.sqrt(s) - 1, 0, 1, 7)
    fit_weighted("erff_far", "log2(erfc(x)) / x", lambda x: mp.log(mp.erfc(x), 2) / x,
                 lambda x: x * mp.erfc(x), 1, 4, 7)
    fit("float", "sinhf_tail", "(sinh(x) - x) / x^3 in x^2", odd_tail(mp.sinh), 0, 1, 4)
    fit("float", "asinf_tail", "(asin(x) - x) / x^3 in x^2", odd_tail(mp.asin), 0, 0.325, 6)
    fit("float", "atanf_tail", "(atan(x) - x) / x^3 in x^2", odd_tail(mp.atan), 0, 1, 9)
    fit("float", "erfcxf_tail", "(1 + 2x) erfcx(x) - 1 in (x - 2) / (x + 2)", erfcx_tail, -1, 1, 12)
    fit("float", "erfinvf_near", "erfinv(y) / y in w - 2.5, where w = -log(1 - y^2)",
        lambda t: inverse_erf(t + 2.5) / mp.sqrt(-mp.expm1(-t - 2.5)), -2.5, 2.5, 10)
    fit("float", "erfinvf_far", "erfinv(y) / sqrt(w) in 1 / sqrt(w) - 0.25",
        lambda t: inverse_erf((t + 0.25) ** -2) * (t + 0.25), -0.153, 0.198, 11)
    fit("double", "rgamma_tail", "(1 / gamma(1 + t) - 1) / t",
        lambda t: (mp.rgamma(1 + t) - 1) / t, -0.5, 0.5, 17)
    bessel(0)
    bessel(1)
    pieces = (mp.floor(mp.ldexp(2 / mp.pi, 28 * i)) % 2**28 / 2 ** (28 * i) for i in range(1, 8))
    table("double", "two_over_pi", "2 / pi, as a sum of pieces of 28 bits", pieces)


if __name__ == "__main__":
    main()
