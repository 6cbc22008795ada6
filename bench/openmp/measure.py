"""OpenMP offloading, beside LLVM's host plugin and beside the host's own parallel loops."""

import platform
import statistics
from collections.abc import Mapping

from harness import Bench, Failure, Skip, clang, interleave

ROUNDS = 5


def build_with_both(bench: Bench, name: str) -> None:
    """Builds NAME-ferry, and NAME-stock for LLVM's host plugin."""
    source = bench.here / f"{name}.c"
    bench.run(["ferry", "cc", "-fopenmp", "-O2", source, "-o", f"{name}-ferry"])
    target = f"-fopenmp-targets={platform.machine()}-pc-linux-gnu"
    try:
        bench.run([clang(), "-fopenmp", target, "-O2", source, "-o", f"{name}-stock"])
    except Failure as failure:
        raise Skip("LLVM's libomptarget is not installed") from failure


def compare_lines(
    bench: Bench, ours: str, peer: str, theirs: str, unit: str, target: float,
    env: Mapping[str, str] | None = None,
) -> None:
    """Runs two programs in turn, and compares the medians of the "NAME COST" lines they print."""
    samples: dict[str, dict[str, list[float]]] = {}
    bench.run([ours])  # fills the cache
    for _ in range(ROUNDS):
        for program in (ours, theirs):
            for line in bench.run([program], env).splitlines():
                name, cost = line.split()[:2]
                samples.setdefault(name, {}).setdefault(program, []).append(float(cost))
    for name, costs in samples.items():
        medians = [statistics.median(costs[program]) for program in (ours, theirs)]
        bench.compare(name, medians[0], peer, medians[1], unit, target)


def measure_stream(bench: Bench) -> None:
    source = bench.here / "stream.c"
    bench.run(["ferry", "cc", "-fopenmp", "-O3", source, "-o", "stream-ferry"])
    host_flags = ["-fopenmp", "-O3", "-march=native", "-DON_HOST"]
    bench.run([clang(), *host_flags, source, "-o", "stream-host"])
    huge_pages = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}  # which the virtual GPU's memory has
    compare_lines(bench, "./stream-ferry", "host simd", "./stream-host", "ms", 1 / 1.1, huge_pages)


def measure_start(bench: Bench) -> None:
    build_with_both(bench, "one_region")
    programs = ["./one_region-ferry"], ["./one_region-stock"]
    bench.run(programs[0])  # fills the cache
    ours, theirs = (int(bench.run(program).split()[0]) / 1024 for program in programs)
    bench.compare("one region, memory", ours, "host plugin", theirs, "MiB", 4)
    ours, theirs = interleave(
        lambda: bench.time(programs[0]), lambda: bench.time(programs[1]), rounds=21
    )
    bench.compare("one region, start to end", ours, "host plugin", theirs, "ms", 5)


def measure_shapes(bench: Bench) -> None:
    bench.run(["ferry", "cc", "-fopenmp", "-O2", bench.here / "shapes.c", "-o", "shapes"])
    flat, collapsed, outer = interleave(
        lambda: float(bench.run(["./shapes", "flat"])),
        lambda: float(bench.run(["./shapes", "collapsed"])),
        lambda: float(bench.run(["./shapes", "outer"])),
    )
    bench.compare("stencil, collapsed", collapsed, "flat", flat, target=1 / 1.2)
    bench.compare("stencil, outer loop only", outer, "flat", flat, target=1 / 1.2)


def measure(bench: Bench) -> None:
    if bench.wants("shapes"):
        measure_shapes(bench)
    if bench.wants("stream"):
        measure_stream(bench)
    if bench.wants("overheads"):
        build_with_both(bench, "overheads")
        compare_lines(bench, "./overheads-ferry", "host plugin", "./overheads-stock", "us", 1)
    if bench.wants("start"):
        measure_start(bench)
