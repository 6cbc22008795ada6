"""generate.py FIRST COUNT: writes kernels.c, with a random kernel for each seed, and launches.txt.

The kernels have no data race and no undefined behaviour, so every way of running them must give
the same bits. random.h declares the variables; `k` is the same in all threads of a block."""

import random
import sys
from collections.abc import Callable
from pathlib import Path

SHAPES = ["64 1 1", "128 1 1", "256 1 1", "96 1 1", "70 1 1", "5 1 1", "16 8 1", "8 4 2", "32 3 1",
          "12 6 1", "7 5 3", "1 32 2"]


class Kernel:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.counters: list[str] = []  # of the open loops
        self.names = 0
        self.has_barriers = self.random.random() < 0.6
        self.has_warps = self.random.random() < 0.4
        self.has_waits = self.random.random() < 0.4
        self.has_calls = self.random.random() < 0.3
        # A thread that others wait for must not leave early.
        self.has_exits = self.random.random() < 0.6

    def choose(self, *options: Callable[[], str]) -> str:
        return self.pick(options)()

    def small(self) -> int:
        return self.pick([1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 33])

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def index(self) -> str:
        """From 0 to 65535."""
        step = self.pick(self.counters or ["n"])
        return self.pick([
            "g", f"g + {self.small()}", f"g * {self.pick([2, 3, 4, 5, 33])} + 1", "2000 - g",
            "4000 - 2 * g", f"t ^ {self.small()}", "t ^ (k & 63)", "y * n + x", "x * n + y", "y",
            f"t >> {self.pick([1, 3, 4, 5])}", f"t & {self.small()}", "g % n",
            f"(t >> 2) * {self.pick(['n', '40'])} + (t & 3) * {self.pick([1, 2])}", "t / 32 * 16",
            "k & 1023", f"g + {step}",
            f"clamp(t - {self.small()}, n)", "(u32)g + (k & 255)", "(unsigned char)(t + k)",
            f"{self.value(1)} & 4095",
        ])

    def load(self) -> str:
        gap = self.small()
        return self.choose(
            lambda: f"in[{self.index()}]",
            lambda: f"in[{self.index()}]",
            lambda: f"((const {self.pick(['unsigned char', 'short'])} *)in)[{self.index()}]",
            lambda: f"fold(((const u64 *)in)[{self.index()}])",
            lambda: f"(t >= {gap} ? in[(u32)t - {gap}] : 9)",
            lambda: f"(t >= {gap} ? in[t + zero - {gap}] : 9)",
            lambda: f"own[{self.pick(['a', 'k', 'n', *self.counters])} & 7]",
        )

    def value(self, depth: int = 2) -> str:
        if depth == 0:
            leaves = ["a", "b", "c", "a", "b", "k", "n", "t", "g", "x", "y", "z", *self.counters]
            return f"(u32){self.pick([*leaves, str(self.small())])}"

        def sub() -> str:
            return self.value(self.random.randrange(depth))

        return "(u32)(" + self.choose(
            lambda: f"{sub()} {self.pick('+-*&|^+-')} {sub()}",
            lambda: f"{sub()} {self.pick('+-*&|^+-')} {sub()}",
            lambda: f"{sub()} {self.pick(['<<', '>>'])} ({sub()} & 31)",
            lambda: f"{sub()} {self.pick('/%')} ({sub()} | 1)",
            lambda: f"(int){sub()} {self.pick('/%')} (int)({sub()} % 9 + 1)",
            lambda: f"{self.condition(depth - 1)} ? {sub()} : {sub()}",
            lambda: f"({self.pick(['signed char', 'unsigned short'])}){sub()}",
            lambda: f"__builtin_{self.pick(['popcount', 'bswap32', 'bitreverse32'])}({sub()})",
            lambda: f"fold((u64){self.pick(['', '(int)'])}((u32)t - {sub()}) * {self.small()})",
            lambda: self.pick(["whole(f)", "whole(d)", "fold(wide)"]),
            lambda: self.sized(sub(), sub()),
            lambda: self.real(sub(), sub()),
            self.load,
            self.load,
        ) + ")"

    def sized(self, left: str, right: str) -> str:
        """An operation at a width that the CPU may have instructions of its own for."""
        bits, sign = self.pick([8, 16, 32, 64]), self.pick(["signed", "unsigned"])
        kind = sign + {8: " char", 16: " short", 32: " int", 64: " long long"}[bits]
        a, b = (f"({kind})({word}{' * 0x9e3779b97f4a7c15' * (bits == 64)})" for word in (left, right))
        name = self.pick(["min", "max", "add_sat", "sub_sat"])
        return f"fold(({kind})(" + self.pick([
            f"__builtin_elementwise_{name}({a}, {b})", f"(u64){a} * {b} >> {min(bits, 32)}",
            f"__builtin_rotateleft{bits}({a}, {b})", f"{a} >> ({b} & {bits - 1})",
            f"((u64){a} + {b} + 1) >> 1", f"{a} {self.pick('/%')} ({b} & 63 | 1)",
            f"{a} {self.pick('/%')} {self.small()}", f"__builtin_{self.pick(['clz', 'ctz'])}ll({a} | 64)",
            f"{a} < {b} ? (u64){b} - {a} : (u64){a} - {b}", f"{a} & {b} | ~{a} & {self.small()}",
            f"clamp({a}, {self.pick([127, 255, 65535])})",
        ]) + "))"

    def real(self, left: str, right: str) -> str:
        kind, suffix = self.pick([("float", "f"), ("double", "")])
        a = f"({kind})({self.pick(['int', 'u32', 'short', 'u64'])}){left}"
        b = f"(({kind})(int){right} / {self.small()})"
        unary = self.pick(["floor", "ceil", "trunc", "rint", "round", "fabs"])
        return f"{self.pick(['whole', 'bits'])}(" + self.pick([
            f"__builtin_{unary}{suffix}({b})", f"__builtin_copysign{suffix}({a}, {b})",
            f"__builtin_{self.pick(['fmin', 'fmax'])}{suffix}({a}, {b})", f"{a} < {b} ? {a} : -{b}",
            f"{a} / {b}", f"(_Float16){b}",
        ]) + ")"

    def condition(self, depth: int = 1) -> str:
        order = self.pick(["<", ">=", ">", "<="])
        bound = self.pick([self.small(), "n", "(int)(k & 127)"])
        return self.choose(
            lambda: f"({self.value(depth)} & {self.pick([1, 3, 16, 96])})",
            lambda: f"({self.value(depth)} {order} {self.value(depth)})",
            lambda: f"({self.pick('txyg')} {order} {bound})",
            lambda: f"((u32)t - {self.small()} {order} (u32)n)",
            lambda: f"(t {self.pick(['==', '!='])} {self.pick([0, 0, 40])})",
            lambda: f"({self.pick('txg')} % {self.pick([4, 16, 16, 32])} == {self.pick([0, 0, 3])})",
            lambda: f"(k & {self.small()})",
            lambda: f"(f {order} d)",
            lambda: f"({self.condition(0)} {self.pick(['&&', '||'])} {self.condition(0)})",
            self.guarded,
        )

    def guarded(self) -> str:
        """The second part has no defined result in the threads for which the first is false."""
        number, value = self.pick([1, 7, 16, 17, 21]), self.value(0)
        limit = self.pick([str(number), f"(int)({number} + zero)"])
        return self.pick([
            f"(t < {limit} && {value} >> t & 1)", f"(t < {limit} && wide << 3 * t > {value})",
            f"(t < {limit} && (int)(t * 1e8f) > (int){value})",
            f"(t > {limit} && (u32)(t - {number}.5f) < {value})",
            f"(t > {limit} && {value} / (t > {number} ? t - {number} : 0) & 1)",
            f"(t > {limit} && 1000 % (t - {number}) > {value})",
            f"(t < {limit} && (t - 31) * 0x4000000 / (t - 32) < (int){value})",
        ])

    def store(self) -> str:
        """A row has one pattern, in which no two threads share an element."""
        return self.pick([
            "out[g]", "out[ROW + g + 3]", "out[2 * ROW + 2 * g]", "out[4 * ROW - 1 - g]",
            "out[4 * ROW + (g ^ 8)]", "out[5 * ROW + (g ^ 1)]", "out[6 * ROW + g * 77 % 1024]",
            "((unsigned char *)out)[28 * ROW + g]", "((u64 *)out)[4 * ROW + g]",
            "((short *)out)[20 * ROW + g]", "((unsigned char *)out)[44 * ROW + 2 * g]",
            "((_Float16 *)out)[32 * ROW + g]",
        ]) + f" {self.pick(['=', '+='])} {self.value()};"

    def simple(self) -> str:
        counter = f"&out[COUNTER_ROW * ROW + {self.pick(['0', 'block', '(a & 15)'])}]"
        return self.choose(
            lambda: f"{self.pick('abc')} {self.pick(['=', '+=', '^='])} {self.value(3)};",
            lambda: f"{self.pick('abc')} += {self.value()};",
            lambda: f"wide = wide * {self.small()} + {self.value()};",
            lambda: f"f = f * 0.75f + __builtin_sqrtf({self.value(1)} & 1023);",
            lambda: f"d = __builtin_fmin(d + f, (int){self.value(1)} / 3.0);",
            lambda: f"own[{self.value(0)} & 7] += {self.value(1)};",
            lambda: f"__atomic_fetch_add({counter}, {self.value(1)}, RELAXED);",
            lambda: self.pick([
                "a += recurse(b, c & 3);",
                "((u32x4 *)out)[3 * ROW + g] += ((const u32x4 *)in)[t] * a;",
                "b += __builtin_mul_overflow(a, c, &c);",
            ]),
            self.narrow,
            self.regular,
            self.store,
            self.store,
            lambda: f"if ({self.condition(0)}) {self.store()}",
        )

    def narrow(self) -> str:
        name, kind = self.pick([("half", "_Float16"), ("brain", "__bf16")])
        other = self.pick([f"NARROW({kind}, {self.value(1)})", f"({kind})({self.value(0)} & 63)"])
        return self.pick([
            f"{name} = __builtin_elementwise_fma({name}, ({kind})0.75, {other});",
            f"{name} = __builtin_elementwise_fma({other}, ({kind})f, {name});",
            f"{name} {self.pick(['+=', '*=', '='])} {other};",
            f"a += bits({name});",
        ])

    def regular(self) -> str:
        """Loops over variables that start the same in all threads, or step evenly between them.
        The vectoriser keeps such values as scalars for as long as it believes that."""
        names = [self.name() for _ in range(self.random.randint(2, 6))]

        def term() -> str:
            others = ["0", "n", "k", "zero - 3", "t", "g", "x", "y", str(self.small())]
            return f"(u64)({self.pick(names * 4 + others)})"

        def update() -> str:
            one, other, small = self.pick(names), term(), self.small()
            chain = self.random.sample(names, len(names))
            return self.pick([
                "".join(f"{to} = {source}; " for to, source in zip(chain, [*chain[1:], other])),
                f"{one} = {term()} {self.pick('++--*|&^')} {other};",
                f"{one} = {other} {self.pick(['*', '<<', '>>', '/', '%', '&', '|'])} {small};",
                f"{one} += ({self.pick(['int', 'short', 'signed char', 'u32'])}){other};",
                f"{one} = {self.pick(['k & 1', 'n > 9', f'{term()} < {small}'])} ? {other} : {one};",
                f"b = b * 3 + {self.pick([f'fold({other})', f'in[{other} & 4095]'])};",
                f"c += in[({self.pick(['unsigned char', 'unsigned short'])}){other}];",
            ])

        def loop(depth: int) -> str:
            turn, end = self.name(), self.pick(["n / 4", "n / 4", "k % 3 + 7", "t % 5", "y + 6"])
            parts = [update() for _ in range(self.random.randint(1, 4))]
            if depth and self.random.random() < 0.3:
                parts.insert(self.random.randrange(len(parts)), loop(depth - 1))
            if self.random.random() < 0.2:
                parts.append(f"if ({term()} % 7 == 3) {self.pick(['break;', update()])}")
            head = f'_Pragma("nounroll") for (int {turn} = 0; {turn} < {end}; {turn}++)'
            return head + " {\n" + "\n".join(parts) + "\n}"

        kinds = ["u32", "u32", "u64", "unsigned short", "unsigned char"]
        starts = ["0", "0", "1", "n", "k", "zero - 9", "t", "g", "x", "4 * t", "y", "250 - t"]
        declared = "".join(f"{self.pick(kinds)} {name} = {self.pick(starts)};\n" for name in names)
        return f"{{\n{declared}{loop(2)}\nwide = wide * 5 + {term()} + {self.pick(names)};\n}}"

    def wait(self) -> str:
        """Any thread may do this at any time."""
        return self.choose(
            lambda: f"add_under_lock(out, {self.value(1)});",
            lambda: f"b += linger(in, {self.value(1)} & 255);",
        )

    def call(self) -> str:
        """All threads that have not exited do this together."""
        depth = self.pick(["k & 3", "2"])
        return self.choose(
            lambda: f"c += meet_in_calls(out + CALL_ROW * ROW + g - t, t, size, b, {depth});",
            lambda: f"a ^= vote_in_calls({self.value(1)}, {depth});",
            lambda: f"if ({self.condition()}) {{ SYNC(); b++; }} else {{ c++; SYNC(); }}",
        )

    def loop(self, head: str, depth: int, together: bool) -> str:
        counter = self.name()
        self.counters.append(counter)
        body = self.block(depth - 1, together)
        if not together and self.random.random() < 0.6:
            jump = self.pick(["break;", "continue;", "{ b++; break; }"])
            body += f"if ({self.condition()}) {jump}\n{self.block(0, False)}"
        self.counters.pop()
        return f"for ({head.replace('@', counter)}) {{\n{body}}}"

    def divergent(self, depth: int) -> str:
        def body() -> str:
            return self.block(depth - 1, False)

        exits = [
            lambda: f"if ({self.condition()} && {self.condition()}) {{ {self.store()} "
            f"{self.pick(['return', '__gpu_exit()'])}; }}",
            lambda: f"if (t >= {self.pick([20, 32, 40, 'n'])}) return;",
        ]
        return self.choose(
            lambda: f"if ({self.condition()}) {{\n{body()}}}",
            lambda: f"if ({self.condition()}) {{\n{body()}}} else {{\n{body()}}}",
            lambda: self.loop(f"int @ = 0, end = {self.value(1)} & 7; @ < end; @++", depth, False),
            lambda: self.loop("int @ = t; @ < 5 * n; @ += size + 20", depth, False),
            lambda: self.loop("int @ = 0; @ < n / 9; @++", depth, False),
            lambda: f"switch ({self.value(1)} & 3) {{\ncase 0: {body()}case 1: {body()}break;\n"
            f"case 3: {body()}}}",
            lambda: f"if (in[{self.index()}] == 12345) __builtin_trap();",
            *exits * self.has_exits,
        )

    def exchange(self) -> str:
        other = self.pick([f"({self.index()}) % size", "size - 1 - t", "0"])
        limit = self.pick([self.small(), "(int)(k & 31)"])
        return self.choose(
            lambda: f"if ({self.condition()}) shared[t] = {self.value()};\n"
            f"SYNC(); a += shared[{other}]; SYNC();",
            lambda: f"if (t < {limit} && t + {limit} < size) "
            f"shared[t] += shared[t + {limit}];\nSYNC();",
            lambda: f"if (t < {limit}) shared[t] ^= b;\nSYNC();",
            lambda: f"__atomic_fetch_{self.pick(['add', 'xor', 'max'])}("
            f"&shared[({self.index()}) % size], b, RELAXED);\n"
            "SYNC(); k += shared[0]; SYNC();",
            lambda: "SYNC();",
        )

    def warp(self) -> str:
        lane = self.pick([f"__gpu_lane_id() {self.pick('^+')} {self.small()}", "0", "k", "b"])
        width = self.pick(["__gpu_num_lanes()", "8"])
        return self.pick([
            f"c += __gpu_shuffle_idx_u32(ALL, ({lane}) % {width}, a, {width});",
            f"wide ^= __gpu_ballot(ALL, {self.condition()});",
            "b += __gpu_read_first_lane_u32(ALL, a);",
            "wide += __gpu_match_any_u32(ALL, a & 3);",
            f"{{ int in_it = !!{self.condition()}; u64 mask = __gpu_ballot(ALL, in_it);\n"
            "int first = __builtin_ctzg(mask, 0);\n"
            "if (in_it) a += __gpu_shuffle_idx_u32(mask, first, b, __gpu_num_lanes()); }",
        ])

    def statement(self, depth: int, together: bool) -> str:
        """`together`: all threads that have not exited get here, so they may meet."""
        options = [self.simple] * 2
        if depth:
            options += [lambda: self.divergent(depth)] * 2
        if together and self.has_barriers:
            options += [self.exchange] * 2
        if together and self.has_warps:
            options.append(self.warp)
        if self.has_waits:
            options.append(self.wait)
        if together and self.has_waits and not self.has_exits:
            options.append(lambda: f"pass_on(out + MAIL_ROW * ROW + g, t, size, {self.small()});")
            options.append(lambda: "count_in(out + LOCK_ROW * ROW + 2 + block, awaited += size);")
        if together and self.has_calls:
            options.append(self.call)
        if together and depth:
            options.append(lambda: self.choose(
                lambda: self.loop("int @ = 0; @ < n / 12; @++, k = k * 5 + 1", depth, True),
                lambda: f"if (k & {self.small()}) {{\n{self.block(depth - 1, True)}}}",
            ))
        return self.choose(*options)

    def block(self, depth: int, together: bool, most: int = 3) -> str:
        count = self.random.randint(1 + most // 4, most)
        return "".join(self.statement(depth, together) + "\n" for _ in range(count))

    def text(self, name: str) -> str:
        shared = "SHARED u32 shared[256];\nshared[t] = t;\nSYNC();\n" if self.has_barriers else ""
        head = f"__gpu_kernel void {name}(u32 *out, const u32 *in, int n)"
        return f"{head} {{\nBEGIN;\n{shared}{self.block(3, True, 6)}END;\n}}\n"


def main(first: int, count: int) -> None:
    kernels = {f"seed{seed}": Kernel(seed) for seed in range(first, first + count)}
    texts = [kernel.text(name) for name, kernel in kernels.items()]
    Path("kernels.c").write_text('#include "random.h"\n' + "".join(texts))
    launches = [f"{name} {kernel.pick(SHAPES)}\n" for name, kernel in kernels.items()]
    Path("launches.txt").write_text("".join(launches))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
