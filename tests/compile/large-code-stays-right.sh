#!/usr/bin/env bash
# Long blocks are cut, huge functions are spared from passes, and a large module is compiled in
# shares. None of that may change a result. `make bench` has the times.
. "$(dirname "$0")/../lib.sh"

python3 - <<'END'
def steps(first, count):
    return "".join(f"h = (h ^ h >> {n % 13 + 1}) * {2 * n + 1}u;\n" for n in range(first, first + count))

with open("large.c", "w") as out:
    out.write("#include <stdio.h>\nstatic unsigned seen;\n")
    for part in range(6):
        out.write(f"__attribute__((noinline)) static unsigned part{part}(unsigned h) {{\n")
        out.write(steps(part * 950, 950) + "seen += h; return h; }\n")
    out.write("int main(int argc, char **argv) { unsigned h = argc;\n")
    out.write("".join(f"h = part{part}(h);\n" for part in range(6)))
    out.write("".join(f"for (int k = 0; k <= argc; k++) h = h * 31 + (h >> k) + {n};\n" for n in range(410)))
    out.write('printf("%u %u\\n", h, seen); }\n')
END
"$llvm/clang" large.c -o host
ferry cc --gpu=sm_90 -O2 -Xclang -disable-llvm-passes large.c -o device
same "$(./device one)" "$(./host one)"
