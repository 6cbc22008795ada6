"""The virtual GPU beside PoCL and Intel's OpenCL runtime, kernels lowered by hand, and itself.

Each peer takes part where it is installed. Intel's may be on the system, in the active conda
environment, or in the one that INTEL_OPENCL_PREFIX names. conda-forge has it as intel-opencl-rt."""

import math
import os
import re
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import chart
from harness import SOURCE, Bench, Failure, Skip, clang, interleave

LOWERED = ("triad", "reduce", "matmul")
# Their results depend on how each compiler fuses and rounds. All others must agree exactly.
ROUNDED = ("nbody", "mandelbrot", "options")


class Result(NamedTuple):
    ms: float
    checksum: float
    first_ms: float


def intel_variables() -> dict[str, str]:
    """What a program needs to find Intel's runtime. Empty if that is not installed."""
    for prefix in (os.environ.get("INTEL_OPENCL_PREFIX"), os.environ.get("CONDA_PREFIX"), "/"):
        vendors = Path(f"{prefix}/etc/OpenCL/vendors")
        if prefix and any("libintelocl" in icd.read_text() for icd in vendors.glob("*.icd")):
            return {"OCL_ICD_VENDORS": str(vendors), "LD_LIBRARY_PATH": f"{prefix}/lib"}
    return {}


def installed_peers() -> list[str]:
    peers = ["PoCL"] if Path("/etc/OpenCL/vendors/pocl.icd").exists() else []
    return [*peers, "Intel"] if intel_variables() else peers


def build(bench: Bench) -> None:
    if not installed_peers():
        raise Skip("no OpenCL runtime is installed (pocl-opencl-icd and ocl-icd-opencl-dev)")
    here = bench.here
    image = ["--gpu=sm_90", "--image", "-O3", "-x", "c", here / "kernels.inc"]
    bench.run(["ferry", "cc", *image, "-o", "kernels.image"], {"FERRY_PTXAS": "none"})
    bench.run(["ferry", "cc", "-O2", here / "run_ferry.c", "-lferry", "-o", "ferry"])
    opencl = (f"{here}/run_opencl.c", "-O2", f'-DKERNELS="{here}"', "-lOpenCL")
    for output, *arguments in (
        ("PoCL", *opencl),
        ("Intel", *opencl, '-DPLATFORM="Intel(R) OpenCL"'),
        ("lowered", f"{here}/run_lowered.c", "-O3", "-march=native", "-fopenmp"),
        ("spawn", f"{here}/spawn.c", "-O2"),
    ):
        bench.run([clang(), *arguments, "-o", output])


def run(bench: Bench, driver: str, *words: str, cache: str = "", cores: str = "") -> Result:
    folder = cache or str(bench.work / "cache")
    env = {"FERRY_CACHE_DIR": folder, "POCL_CACHE_DIR": folder, "FERRY_VIRTUAL_TIER": "lanes"}
    # ferry puts device memory in huge pages. This gives them to its peers too.
    env["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1"
    if driver == "Intel":
        env.update(intel_variables())
    pinned = ["taskset", "--cpu-list", cores] if cores else []
    line = bench.run([*pinned, f"./{driver}", *words], env)
    return Result(*map(float, line.split()[1:]))


def spawn(bench: Bench, *command: str) -> list[float]:
    """The milliseconds and the KiB that a whole process takes."""
    return [float(word) for word in bench.run(["./spawn", *command]).split()]


def race(bench: Bench, kernel: str, drivers: list[str]) -> list[float]:
    """The drivers' median times, after checking that their results agree."""
    checksums: dict[str, float] = {}

    def contender(driver: str) -> Callable[[], float]:
        def once() -> float:
            result = run(bench, driver, kernel)
            expected = checksums.setdefault(kernel, result.checksum)
            if not math.isclose(result.checksum, expected, rel_tol=1e-3 * (kernel in ROUNDED)):
                raise Failure(f"{kernel}: {driver} gave {result.checksum}, not {expected}")
            return result.ms

        return once

    return interleave(*map(contender, drivers))


def kernels(bench: Bench) -> None:
    source = (bench.here / "kernels.inc").read_text()
    bodies = re.findall(r"^KERNEL (\w+)\(PARAMETERS\) {\n(.*?)^}", source, re.M | re.S)
    peers = installed_peers()
    if "Intel" not in peers:
        print("Intel's OpenCL runtime, the fastest peer, is not installed")
    bars = []
    for name, body in bodies:
        if not bench.wants(name):
            continue
        drivers = ["ferry", *peers] + ["lowered"] * (name in LOWERED)
        times = dict(zip(drivers, race(bench, name, drivers)))
        ours = times["ferry"]
        ratios = [bench.compare(name, ours, peer, times[peer], target=1 / 1.05) for peer in peers]
        bars.append(chart.Bar(name, min(ratios), "SYNC()" in body))
        if name in LOWERED:
            bench.compare(name, ours, "run_lowered.c", times["lowered"], target=1 / 1.5)
    if len(bars) < len(bodies):
        return
    mean = statistics.geometric_mean
    peer = "the faster of PoCL and Intel" if len(peers) > 1 else peers[0]
    with_barriers = mean(bar.ratio for bar in bars if bar.marked)
    bench.ratio(f"geometric mean with barriers, beside {peer}", with_barriers)
    bench.ratio(f"geometric mean of all, beside {peer}", mean(bar.ratio for bar in bars), 3)
    title = f"Times faster than {peer} on {len(os.sched_getaffinity(0))} cores"
    (SOURCE / "docs/speed.svg").write_text(chart.draw(title, "with barriers", "without", bars))


def from_ptx(bench: Bench) -> None:
    bench.run(["ferry", "inspect", "--extract", "images", "kernels.image"])
    (ptx,) = (bench.work / "images").glob("*.ptx")
    source = bench.here / "run_ferry.c"
    bench.run(["ferry", "cc", "-O2", f'-DIMAGE="{ptx}"', source, "-lferry", "-o", "ptx"])
    for name in re.findall(r"^KERNEL (\w+).*{$", (bench.here / "kernels.inc").read_text(), re.M):
        ours, bitcode = race(bench, name, ["ptx", "ferry"])
        bench.compare(f"{name} from PTX", ours, "bitcode", bitcode, target=1 / 1.2)


def launch(bench: Bench) -> None:
    for peer in installed_peers():
        ours, theirs = race(bench, "empty", ["ferry", peer])
        bench.compare("empty launch and wait", ours * 1e3, peer, theirs * 1e3, "us", 5)


def first_run(bench: Bench) -> None:
    def cold(driver: str, kernel: str) -> Callable[[], float]:
        return lambda: run(bench, driver, kernel, cache=tempfile.mkdtemp(dir=bench.work)).first_ms

    peer = installed_peers()[0]
    for kernel in ("matmul", "options"):
        ours, theirs = interleave(cold("ferry", kernel), cold(peer, kernel), rounds=3)
        bench.compare(f"first run of {kernel}", ours, peer, theirs, target=1)


def cores(bench: Bench) -> None:
    first, *others = sorted(os.sched_getaffinity(0))
    if others:
        two, one = interleave(
            lambda: run(bench, "ferry", "nbody", cores=f"{first},{others[0]}").ms,
            lambda: run(bench, "ferry", "nbody", cores=f"{first}").ms,
        )
        bench.compare("nbody on 2 cores", two, "1 core", one, target=1.8)


def grid(bench: Bench) -> None:
    large, small = interleave(
        lambda: run(bench, "ferry", "hash", "2000").ms,
        lambda: run(bench, "ferry", "hash", "200").ms,
    )
    bench.compare("hash, grid 10 times larger", large, "itself", small, target=1 / 11)
    # The arrays are the same for any grid, so only the runtime's memory can differ.
    large, small = interleave(
        lambda: spawn(bench, "./ferry", "hash", "2000")[1] / 1024,
        lambda: spawn(bench, "./ferry", "hash", "200")[1] / 1024,
    )
    bench.compare("its peak memory", large, "itself", small, "MiB", 0.99)


def hello(bench: Bench) -> None:
    bench.run(["ferry", "cc", "--gpu", "-O2", bench.here / "hello.c", "-o", "gpu-hello"])
    bench.run([clang(), "-O2", bench.here / "hello.c", "-o", "host-hello"])
    if bench.run(["./gpu-hello"]) != "hello\n":
        raise Failure("gpu-hello did not say hello")
    ours, host = interleave(
        lambda: spawn(bench, "./gpu-hello")[0],
        lambda: spawn(bench, "./host-hello")[0],
        rounds=41,
    )
    bench.compare("cached hello", ours, "host hello", host, target=1 / 5)


def measure(bench: Bench) -> None:
    build(bench)
    kernels(bench)
    for step in (from_ptx, launch, first_run, cores, grid, hello):
        if bench.wants(step.__name__):
            step(bench)
