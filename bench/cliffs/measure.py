"""Kernels with waits, recursion, narrow types or tiles, each beside a plain one, on one core."""

import os
from collections.abc import Callable
from typing import NamedTuple

from harness import Bench, Failure, clang, interleave


class Pair(NamedTuple):
    kernel: str
    peer: str
    slowdown: float | None  # the most that is good enough
    same_result: bool = True


PAIRS = (
    Pair("one_waits", "sum", 3),
    Pair("all_wait", "sum", 3),
    Pair("cuda_barrier", "sum", 3),
    Pair("recursive", "sum", 3),
    Pair("half", "fmaf", 4, same_result=False),
    Pair("bfloat16", "fmaf", 4, same_result=False),
    Pair("fp8", "fmaf", None, same_result=False),
    Pair("tile_4", "tile_1", 1),
    Pair("tile_8", "tile_1", 1),
    Pair("wmma", "OpenBLAS", 4),
)


def race(bench: Bench, pair: Pair) -> None:
    core = str(min(os.sched_getaffinity(0)))
    checksums: set[str] = set()

    def contender(name: str) -> Callable[[], float]:
        def once() -> float:
            command = ["./blas"] if name == "OpenBLAS" else ["./cliffs", name]
            _, ms, checksum = bench.run(["taskset", "--cpu-list", core, *command]).split()
            checksums.add(checksum)
            return float(ms)

        return once

    ours, theirs = interleave(contender(pair.kernel), contender(pair.peer), rounds=3)
    if pair.same_result and len(checksums) > 1:
        raise Failure(f"{pair.kernel} and {pair.peer} gave different results: {checksums}")
    bench.compare(pair.kernel, ours, pair.peer, theirs, target=pair.slowdown and 1 / pair.slowdown)


def sort(bench: Bench) -> None:
    """Unlike the pairs, this runs on all cores."""
    bench.run(["ferry", "nvcc", "-O3", "-arch=sm_80", bench.here / "sort.cu", "-o", "sort"])
    ours, theirs = interleave(
        lambda: float(bench.run(["./sort", "thrust"])), lambda: float(bench.run(["./sort", "std"]))
    )
    bench.compare("thrust::sort", ours, "std::sort", theirs, target=2)


def measure(bench: Bench) -> None:
    if bench.wants("sort"):
        sort(bench)
    bench.run(["ferry", "nvcc", "-O3", "-arch=sm_80", bench.here / "cliffs.cu", "-o", "cliffs"])
    bench.run([clang(), "-O2", bench.here / "blas.c", "-l:libopenblas.so.0", "-o", "blas"])
    for pair in PAIRS:
        if bench.wants(pair.kernel):
            race(bench, pair)
