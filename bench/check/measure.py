"""The checker's speed beside Oclgrind's race detector and on two cores, its memory, and the profile's speed."""

import os

from harness import Bench, Failure, clang, interleave, need

CHECK = {"FERRY_CHECK": "1"}
# The four arrays of floats that each kernel has at full size, in KiB.
DEVICE_KIB = {"triad": 4 * 4 << 14, "reduce": 4 * 4 << 14, "matmul": 4 * 4 * 512 * 512 >> 10}


def build(bench: Bench) -> None:
    kernels = bench.here.parent / "kernels"
    small = f'-DCASES="{bench.here / "small.inc"}"'
    cuda: list[str] = ["ferry", "c++", "-O3", "-g", "-DRUNS=1", str(kernels / "run_cuda.cu")]
    bench.run([*cuda, small, "-o", "small"], {"FERRY_PTXAS": "none"})
    bench.run([*cuda, "-o", "full"], {"FERRY_PTXAS": "none"})
    opencl = ['-DPLATFORM="Oclgrind"', f'-DKERNELS="{kernels}"', str(kernels / "run_opencl.c"), "-lOpenCL"]
    bench.run([clang(), "-O2", "-DRUNS=1", small, *opencl, "-o", "opencl"])
    bench.run([clang(), "-O2", kernels / "spawn.c", "-o", "spawn"])


def compare_speed(bench: Bench, kernel: str) -> None:
    checksums: set[str] = set()

    def milliseconds(line: str) -> float:
        checksums.add(line.split()[2])
        return float(line.split()[1])

    ours, theirs = interleave(
        lambda: milliseconds(bench.run(["./small", kernel], CHECK)),
        lambda: milliseconds(bench.run(["oclgrind", "--data-races", "./opencl", kernel])),
        rounds=3,
    )
    if len(checksums) != 1:
        raise Failure(f"{kernel}: the results differ: {sorted(checksums)}")
    bench.compare(f"checked {kernel}", ours, "Oclgrind", theirs, target=20)


def compare_cores(bench: Bench, kernel: str) -> None:
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    if len(cores) < 2:
        raise Failure("this needs two cores")

    def milliseconds(count: int, observer: dict[str, str]) -> float:
        command = ["taskset", "-c", ",".join(cores[:count]), "./full", kernel]
        return float(bench.run(command, observer).split()[1])

    one, two, profiled = interleave(
        lambda: milliseconds(1, CHECK),
        lambda: milliseconds(2, CHECK),
        lambda: milliseconds(2, {"FERRY_PROFILE": "1"}),
        rounds=3,
    )
    bench.compare(f"checked {kernel}, 2 cores", two, "1 core", one, target=1.7)
    bench.compare(f"profiled {kernel}", profiled, "checked", two, target=1)


def measure_memory(bench: Bench, kernel: str) -> None:
    """The peak of the whole process, so the host's copies of the arrays count too."""
    peak = float(bench.run(["./spawn", "./full", kernel], CHECK).split()[1])
    allowed = 10 * DEVICE_KIB[kernel]
    bench.compare(
        f"checked {kernel}, memory", peak / 1024, "10 x device", allowed / 1024, "MiB", target=1
    )


def measure(bench: Bench) -> None:
    need("oclgrind")
    build(bench)
    bench.run(["./full", "matmul", "1"], CHECK)  # fills the cache, so the compiler does not count
    for kernel in DEVICE_KIB:
        if bench.wants(kernel):
            compare_speed(bench, kernel)
        if bench.wants(f"{kernel}-cores"):
            compare_cores(bench, kernel)
        if bench.wants(f"{kernel}-memory"):
            measure_memory(bench, kernel)
