"""What compiling costs a program, beside the same program with less code. The sources are made here."""

import shutil
from collections.abc import Callable, Mapping, Sequence

from harness import Bench, interleave

KERNELS = 300
MAIN = """
int main(int argc, char **) {
  float *data;
  cudaMallocManaged(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  %s
  return cudaDeviceSynchronize() || cudaFree(data);
}
"""
# The ways in which a kernel can grow. Each gives the statement with a given number.
STATEMENTS: Mapping[str, Callable[[int], str]] = {
    "sums": lambda n: f"sum = sum * {1 + n / 65536}f + data[(i + {n * 7}) % 65536];",
    "stores": lambda n: f"data[i + {n * 7}] = data[i + {n * 7 + 3}] * {n}.f + sum;",
    "branches": lambda n: f"if (data[i + {n}] > sum) {{ sum += {n}; data[i + {n} + 65536] = sum; }}",
}


def kernel(number: int, factor: int = 2) -> str:
    """A tiled loop with a barrier and some math, as a library has many of."""
    return f"""
__global__ void kernel{number}(float *data) {{
  __shared__ float tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = {number};
  for (int step = 0; step < gridDim.x; step++) {{
    tile[threadIdx.x] = data[step * 256 + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 8; k++)
      sum += sqrtf(tile[(threadIdx.x + k) % 256] * {factor} + {number});
    __syncthreads();
  }}
  data[4096 + i] = sum;
}}"""


def build(bench: Bench, name: str, kernels: Sequence[str]) -> None:
    """The program launches its first kernel, or all of them if it has an argument."""
    launches = [f"kernel{number}<<<4, 256>>>(data);" for number in range(len(kernels))]
    body = f"{launches[0]} if (argc > 1) {{ {' '.join(launches[1:])} }}"
    (bench.work / f"{name}.cu").write_text("".join(kernels) + MAIN % body)
    bench.run(["ferry", "nvcc", "-O2", "-arch=sm_80", f"{name}.cu", "-o", name], {"FERRY_PTXAS": "none"})


def start(bench: Bench, command: Sequence[str], cache: str | None = None, check: bool = False) -> float:
    """Starts a program with an empty cache, or with a copy of the folder `cache`."""
    fresh = bench.work / "fresh"
    shutil.rmtree(fresh, ignore_errors=True)
    if cache:
        shutil.copytree(bench.work / cache, fresh)
    return bench.time(command, {"FERRY_CACHE_DIR": str(fresh), "FERRY_CHECK": str(int(check))})


def measure_kernels(bench: Bench) -> None:
    kernels = [kernel(number) for number in range(KERNELS)]
    build(bench, "one", kernels[:1])
    build(bench, "many", kernels)
    # The edit moves all later kernels down by a line.
    build(bench, "edited", ["\n" + kernel(0, factor=3), *kernels[1:]])
    bench.run(["./many", "all"])
    bench.run(["./one"])
    one, many, one_checked, many_checked, edited, edited_all, one_cached, many_cached = interleave(
        lambda: start(bench, ["./one"]),
        lambda: start(bench, ["./many"]),
        lambda: start(bench, ["./one"], check=True),
        lambda: start(bench, ["./many"], check=True),
        lambda: start(bench, ["./edited"], "cache"),
        lambda: start(bench, ["./edited", "all"], "cache"),
        lambda: bench.time(["./one"]),
        lambda: bench.time(["./many"]),
        rounds=9,
    )
    bench.compare("1 kernel of 300, cold", many, "1 of 1", one, target=1 / 1.5)
    bench.compare("the same, checked", many_checked, "1 of 1", one_checked, target=1 / 1.5)
    bench.compare("after editing 1 of 300", edited, "1 of 1, cold", one, target=1 / 1.5)
    bench.compare("the same, launching all", edited_all, "1 of 1, cold", one)
    bench.compare("1 kernel of 300, cached", many_cached, "1 of 1", one_cached)


def link_and_start(bench: Bench, name: str) -> float:
    variables = {"FERRY_CACHE_DIR": str(bench.work / "fresh"), "FERRY_PTXAS": "none"}
    shutil.rmtree(bench.work / "fresh", ignore_errors=True)
    link = bench.time(["ferry", "nvcc", "-O2", "-arch=sm_80", "-rdc=true", f"{name}.o", "-o", name], variables)
    return link + start(bench, [f"./{name}"])


def measure_length(bench: Bench, kind: str) -> None:
    for name, length in ("short", 1000), ("long", 10000):
        statements = "\n".join(STATEMENTS[kind](number) for number in range(length))
        source = f"""__global__ void kernel(float *data) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  {statements}
  data[i] = sum;
}}"""
        (bench.work / f"{name}.cu").write_text(source + MAIN % "kernel<<<1, 64>>>(data);")
        bench.run(["ferry", "nvcc", "-O2", "-arch=sm_80", "-rdc=true", "-c", f"{name}.cu"])
    short, long = interleave(
        lambda: link_and_start(bench, "short"), lambda: link_and_start(bench, "long"), rounds=1
    )
    bench.compare(f"10,000 {kind}", long, "1,000", short, target=1 / 15)


def measure(bench: Bench) -> None:
    if bench.wants("kernels"):
        measure_kernels(bench)
    for kind in STATEMENTS:
        if bench.wants(kind):
            measure_length(bench, kind)
