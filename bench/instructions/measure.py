"""The sm_90 instructions in each kernel of operations.cu, from ferry and from nvcc.

It needs nvcc and ptxas, but no GPU. A count stands in for time: it cannot see a loop's trips."""

import statistics
import struct
from pathlib import Path

from harness import Bench, need

INSTRUCTION_BYTES = 16
NO_OPERATION = 0x918
KERNEL_SECTION = ".text.k_"


def counts(cubin: Path) -> dict[str, int]:
    data = cubin.read_bytes()
    (table,) = struct.unpack_from("<Q", data, 0x28)
    size, number, names = struct.unpack_from("<HHH", data, 0x3A)
    sections = [struct.unpack_from("<IIQQQQ", data, table + i * size) for i in range(number)]
    found = {}
    for name_at, _, _, _, start, length in sections:
        name = data[sections[names][4] + name_at :].split(b"\0", 1)[0].decode()
        if name.startswith(KERNEL_SECTION):
            places = range(start, start + length, INSTRUCTION_BYTES)
            opcodes = (struct.unpack_from("<H", data, at)[0] & 0xFFF for at in places)
            found[name.removeprefix(KERNEL_SECTION)] = sum(code != NO_OPERATION for code in opcodes)
    return found


def measure(bench: Bench) -> None:
    need("nvcc")
    need("ptxas")
    source = bench.here / "operations.cu"
    bench.run(["nvcc", "-O3", "-arch=sm_90", "-cubin", source, "-o", "nvcc.cubin"])
    bench.run(["ferry", "nvcc", "-O3", "-arch=sm_90", source, "-o", "program"])
    bench.run(["ferry", "inspect", "--extract", "images", "program"])
    theirs = counts(bench.work / "nvcc.cubin")
    ours = counts(next(bench.work.glob("images/*.cubin")))
    ratios = [bench.compare(name, ours[name], "nvcc", theirs[name], "", 1 / 1.5) for name in sorted(theirs)]
    bench.ratio("geometric mean", statistics.geometric_mean(ratios), 1 / 1.1)
