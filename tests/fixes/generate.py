"""generate.py SEED COUNT: prints a C++ file of COUNT random programs that pass and return values.

Each program makes its own types and calls, and hashes all that its functions receive, and each copy
and destruction. The file prints one hash for each. It builds for the host, with --gpu, with OpenMP
and as CUDA or HIP. Program N depends only on the number N, which runs from SEED on.
"""

import random
import sys
from dataclasses import dataclass

SCALARS = ["bool", "char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long",
           "__int128", "float", "double", "Small", "void *", "int Anchor::*", "Method",
           "_Complex float", "_Complex double", "Char4", "Float2", "Float3", "Double2"]
# What a variadic call promotes cannot be read back as itself.
PROMOTED = {"bool", "char", "unsigned char", "short", "unsigned short", "float", "Small"}


@dataclass
class Type:
    name: str
    is_trivial: bool = True
    can_be_base: bool = False
    weight: int = 1  # about how many scalars it holds
    has_offset: bool = False  # it holds a pointer to a data member


class Program:
    def __init__(self, number: int):
        self.random = random.Random(number)
        self.lines: list[str] = []
        self.body: list[str] = []
        self.types: list[Type] = []
        for index in range(self.random.randint(2, 4)):
            self.random.choice([self.add_struct] * 3 + [self.add_union, self.add_tracked])(f"T{index}")
        for index in range(self.random.randint(2, 3)):
            self.add_call(f"f{index}")

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, wanted=lambda _: True) -> Type:
        own = [kind for kind in self.types if wanted(kind)]
        if own and self.chance(0.6):
            return self.random.choice(own)
        scalars = [Type(name, has_offset="::*" in name) for name in SCALARS]
        return self.random.choice([kind for kind in scalars if wanted(kind)])

    def define(self, kind: Type, head: str, members: list[str], fills: list[str], notes: list[str]) -> None:
        self.lines += [f"{head} {{ {' '.join(members)} }};",
                       f"FN void fill({kind.name} &v, Trace &t) {{ {' '.join(fills)} }}",
                       f"FN void note(const {kind.name} &v, Trace &t) {{ {' '.join(notes)} }}"]
        self.types.append(kind)

    def add_struct(self, name: str) -> None:
        kind = Type(name, can_be_base=True)
        members, fills, notes = [], [], []
        is_packed = self.chance(0.12)
        head = "struct " + ("alignas(32) " if self.chance(0.08) else "")
        head += ("__attribute__((packed)) " if is_packed else "") + name
        bases = [base for base in self.types if base.can_be_base]
        if bases and not is_packed and self.chance(0.25):
            base = self.random.choice(bases)
            head += f" : {base.name}"
            kind.is_trivial, kind.weight, kind.has_offset = base.is_trivial, base.weight, base.has_offset
            fills.append(f"fill(({base.name} &)v, t);")
            notes.append(f"note((const {base.name} &)v, t);")
        for index in range(self.random.randint(0, 4)):
            field = f"{name.lower()}_{index}"
            if is_packed or self.chance(0.12):
                integer, bits = self.random.choice([("unsigned char", 8), ("short", 16), ("int", 32), ("long", 64)])
                width = f" : {self.random.randint(2, bits)}" if self.chance(0.6) else ""
                members.append(f"{integer} {field}{width};")
                fills.append(f"v.{field} = t.next();")
                notes.append(f"t.add(v.{field});")
                continue
            member = self.pick(lambda other: other.weight < 12)
            count = self.random.choice([0, 0, 0, 0, 1, 2, 3, 19 if member.weight == 1 else 2])
            overlaps = "[[no_unique_address]] " if self.chance(0.1) else ""
            members.append(f"{overlaps}Same<{member.name}> {field}{f'[{count}]' if count else ''};")
            each = f"for (auto &e : v.{field}) {{}}(e, t);" if count else f"{{}}(v.{field}, t);"
            fills.append(each.format("fill"))
            notes.append(each.format("note"))
            kind.is_trivial &= member.is_trivial
            kind.has_offset |= member.has_offset
            kind.weight += member.weight * max(count, 1)
        if not is_packed and self.chance(0.08):
            members.append("FN virtual int kind() const { return 7; }")
            notes.append("t.add(v.kind());")
            kind.is_trivial = False
        self.define(kind, head, members, fills, notes)

    def add_union(self, name: str) -> None:
        """The member in use covers every byte, and so also the padding of the others."""
        picked = [self.pick(lambda other: other.is_trivial and other.weight < 12) for _ in range(2)]
        others = [other.name for other in picked] + [self.random.choice(["Gap", "Tail", "char"])]
        # ferry refuses to read some such unions with va_arg, so they count as not trivial.
        has_offset = any(other.has_offset for other in picked)
        members = [f"Same<{other}> m{index};" for index, other in enumerate(others)]
        size = ", ".join(f"sizeof(Same<{other}>)" for other in others)
        members.insert(self.random.randint(0, 3), f"unsigned char bytes[largest({size})];")
        self.define(Type(name, not has_offset, weight=8, has_offset=has_offset), f"union {name}", members,
                    ["for (auto &e : v.bytes) fill(e, t);"], ["for (auto e : v.bytes) note(e, t);"])

    def add_tracked(self, name: str) -> None:
        """A class that notices a copy of its bits, and counts its copies and destructions."""
        payload = self.pick(lambda other: other.weight < 12)
        members = [f"Same<{payload.name}> value; Trace *trace = nullptr; const void *self = this;",
                   f"{name}() = default;"]
        style = self.random.choice(["copy", "move", "destroy", "all"])
        if style != "destroy":
            members.append(f"FN {name}(const {name} &o) : value(o.value), trace(o.trace) {{ trace->add(11); }}")
        if style in ("move", "all"):
            members.append(f"FN {name}({name} &&o) : value(o.value), trace(o.trace) {{ trace->add(13); o.self = 0; }}")
        if style in ("destroy", "all"):
            members.append(f"FN ~{name}() {{ if (trace) trace->add(self ? 17 : 19); }}")
        notes = ["note(v.value, t);"] + ["t.add(v.self == &v);"] * (style != "destroy")
        self.define(Type(name, False, True, payload.weight + 2), f"struct {name}", members,
                    ["fill(v.value, t); v.trace = &t;"], notes)

    def add_call(self, name: str) -> None:
        way = self.random.choice(["direct", "inline", "pointer", "virtual", "member", "lambda", "closure",
                                  "inherited", "variadic", "forwarded", "recursive"])
        if way == "variadic":
            wanted = lambda kind: kind.is_trivial and kind.name not in PROMOTED
        else:
            wanted = lambda _: True
        kinds = [self.pick(wanted).name for _ in range(self.random.choice([1, 2, 3, 4, 9]))]
        result = f"Same<{self.pick().name}>"
        names = [f"a{index}" for index in range(len(kinds))]
        parameters = ", ".join(["Trace &t"] + [f"Same<{kind}> {a}" for kind, a in zip(kinds, names)])
        passed_on = ", ".join(["t"] + [f"static_cast<decltype({a}) &&>({a})" for a in names])
        notes = " ".join(f"note({a}, t);" for a in names)
        # Writing to a parameter must not change the caller's variable.
        work = f"{notes} fill(a0, t); return make<{result}>(t);"
        callee = name
        if way in ("direct", "pointer", "forwarded"):
            self.lines.append(f"APART FN {result} {name}({parameters}) {{ {work} }}")
        if way == "inline":
            self.lines.append(f"FN inline {result} {name}({parameters}) {{ {work} }}")
        elif way == "pointer":
            callee = f"hide(&{name})"
        elif way == "forwarded":
            self.lines.append(f"APART FN {result} {name}_on({parameters}) {{ return {name}({passed_on}); }}")
            callee = f"{name}_on"
        elif way == "recursive":
            self.lines.append(f"APART FN {result} {name}({parameters}) {{ if (t.next() % 3 == 0) "
                              f"return {name}({passed_on}); {work} }}")
        elif way in ("virtual", "member"):
            self.lines += [f"struct {name}_face {{ FN virtual {result} run({parameters}) = 0; }};",
                           f"struct {name}_impl : Anchor, {name}_face {{ "
                           f"FN {result} run({parameters}) override {{ t.add(first); {work} }} }};"]
            self.body.append(f"{name}_impl {name}_object;")
            face = f"hide<{name}_face *>(&{name}_object)"
            callee = f"{face}->run" if way == "virtual" else f"({face}->*hide(&{name}_face::run))"
        elif way == "lambda":
            self.body.append(f"auto {name} = hide(+[]({parameters}) -> {result} {{ {work} }});")
        elif way == "closure":
            held = self.pick().name
            self.body.append(f"auto {name} = pass([held = make<Same<{held}>>(t)]({parameters}) "
                             f"-> {result} {{ note(held, t); {work} }});")
        elif way == "inherited":
            self.lines += [f"struct {name}_base {{ APART FN {name}_base({parameters}) {{ {notes} }} }};",
                           f"struct {name} : {name}_base {{ using {name}_base::{name}_base; }};",
                           f"FN void note(const {name} &, Trace &) {{}}"]
        elif way == "variadic":
            reads = " ".join(f"note(va_arg(list, Same<{kind}>), t);" for kind in kinds)
            self.lines.append(f"APART FN {result} {name}(Trace &t, int count, ...) {{ va_list list; "
                              f"va_start(list, count); {reads} va_end(list); return make<{result}>(t); }}")

        arguments = ["t", str(len(kinds))] if way == "variadic" else ["t"]
        variables = []
        for index, kind in enumerate(kinds):
            if self.chance(0.5):
                arguments.append(f"make<Same<{kind}>>(t)")
            else:
                variables.append(f"{name}_{index}")
                self.body.append(f"auto {variables[-1]} = make<Same<{kind}>>(t);")
                arguments.append(variables[-1])
        self.body.append(f"note({callee}({', '.join(arguments)}), t);")
        self.body += [f"note({variable}, t);" for variable in variables]


def main() -> None:
    numbers = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2]))
    print('#include "calls.h"\nBEGIN_DEVICE_CODE')
    for number in numbers:
        program = Program(number)
        print(f"namespace p{number} {{\nusing ::fill, ::note;", *program.lines, sep="\n")
        print("APART FN void run(Trace &t) {", *program.body, sep="\n  ", end="\n}\n}\n")
    print("FN void run_all() {", *(f"report({number}, p{number}::run);" for number in numbers), sep="\n  ")
    print("}\nEND_DEVICE_CODE")


main()
