"""tidy.py BUILD [FILE...]: runs clang-tidy on the files named, or on all source files.

CMake knows the flags of the files that it builds. The rest are programs that tests and benchmarks
build with ferry, so their flags come from `ferry cc -###`.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG_TIDY = "clang-tidy-" + (ROOT / "LLVM_VERSION").read_text().strip()


def output_of(*command: str) -> str:
    done = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True)
    return done.stdout + done.stderr


def mode_of(source: Path) -> list[str]:
    """The options of ferry cc for a program: those that it names, as conformance programs do
    (tests/conformance/build.sh), or else those that suit what it uses."""
    text = source.read_text(errors="replace")
    if named := re.search(r"^// build: (.*)", text, re.MULTILINE):
        return [*named[1].split(), f'-DIMAGE="{source}"']
    if source.suffix in (".cu", ".hip"):
        return []
    if re.search(r"pragma omp|_Pragma\(\"omp|<omp\.h>", text):
        return ["-fopenmp"] + (output_of("mpicc", "--showme:compile").split() if "<mpi.h>" in text else [])
    on_host = re.search(r"<(ferry|cuda_runtime\w*|offload/\w+|dlfcn|spawn|pthread|CL/cl)\.h>", text)
    return [] if on_host else ["--gpu"]


def flags_of(source: Path, build: Path) -> list[str]:
    driver = "cc" if source.suffix == ".c" else "c++"
    printed = output_of(f"{build}/bin/ferry", driver, "-###", "-fsyntax-only", *mode_of(source), str(source))
    words = shlex.split(printed.splitlines()[-1])[1:]
    words.remove(str(source))
    return [*words, "--offload-host-only", "-D_GNU_SOURCE", f"-I{ROOT}/tests", f"-I{ROOT}/src"]


def problems_in(source: Path, build: Path, known: set[Path]) -> str:
    flags = ["-p", str(build)] if source in known else ["--", *flags_of(source, build)]
    done = subprocess.run([CLANG_TIDY, "--quiet", str(source), *flags], capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else ""


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    database = json.loads((build / "compile_commands.json").read_text())
    known = {Path(entry["file"]).resolve() for entry in database}
    names = sys.argv[2:] or output_of("git", "ls-files", "*.c", "*.cpp", "*.cu", "*.hip").splitlines()
    sources = [ROOT / name for name in names]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        problems = [text for text in pool.map(lambda source: problems_in(source, build, known), sources) if text]
    print(*problems, f"clang-tidy: {len(problems)} of {len(sources)} files have problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
