#!/usr/bin/env python3
"""generate.py FIRST COUNT: writes the OpenMP programs of those seeds, as one C file.

Each program prints one line. Built without -fopenmp, it runs in order on the host and prints what
is right. So no program's result may depend on how many threads or teams it gets.
"""
import math
import random
import re
import sys

PRELUDE = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#else
typedef int omp_lock_t, omp_nest_lock_t;
#define omp_init_lock(lock) (void)(lock)
#define omp_set_lock omp_init_lock
#define omp_unset_lock omp_init_lock
#define omp_init_nest_lock omp_init_lock
#define omp_set_nest_lock omp_init_lock
#define omp_unset_nest_lock omp_init_lock
#endif
static volatile int zero;
static unsigned long digest;
static void note(const void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    digest = digest * 1099511628211ul + ((const unsigned char *)data)[i] + 1;
}
typedef struct { int count; long *items; } Row;
#pragma omp declare mapper(Row row) map(row, row.items[0:row.count])
typedef struct { int tag; Row row; } Holder;
typedef struct { Row row; } Wrapper;
typedef struct { Row first, row; } Pair;
"""

# An operator, its identity's stand-in as a start value, and an update of X by the value V.
REDUCTIONS = [("+", 5, "X += V"), ("^", 9, "X ^= V"), ("|", 0, "X |= 1 << V % 7"),
              ("&", 127, "X &= ~(V % 11 == 3 ? 4 : 0)"), ("max", 3, "X = X > V ? X : V"),
              ("min", 90, "X = X < V ? X : V"), ("*", 1, "X *= V % 5 ? 1 : -1"),
              ("||", 0, "X = X || V == 17"), ("&&", 1, "X = X && V != 17")]


class Program:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.globals, self.setup, self.code, self.results = [], [], [], []
        self.maps = []
        self.names = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, odds=0.5):
        return self.random.random() < odds

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.seed}_{self.names}"

    def value(self, number):
        """The number as a literal, or as a variable that is known only at run time."""
        if self.chance(0.35):
            return str(number)
        name = self.name("n")
        self.setup.append(f"int {name} = zero + {number};")
        return name

    def scalar(self, start, kind="long"):
        name = self.name("x")
        (self.globals if self.chance(0.3) else self.setup).append(f"{kind} {name} = {start};")
        self.results.append(f"note(&{name}, sizeof {name});")
        self.maps.append(name)
        return name

    def array(self, size, start=0, kind="long"):
        name = self.name("a")
        storage = self.pick("local", "global", "heap", "variable")
        if storage == "heap":
            self.setup.append(f"{kind} *{name} = ({kind} *)malloc({size} * sizeof({kind}));")
        else:
            length = f"zero + {size}" if storage == "variable" else size
            (self.globals if storage == "global" else self.setup).append(f"{kind} {name}[{length}];")
        self.setup.append(f"for (int i = 0; i < {size}; i++) {name}[i] = {start};")
        self.results.append(f"note({name}, {size} * sizeof({kind}));")
        self.maps.append(f"{name}[0:{self.value(size)}]")
        return name

    def pragma(self, directive, *clauses):
        words = directive.split()
        clauses = list(clauses)
        if words[0] == "target":
            clauses.append(f"map(tofrom: {', '.join(self.maps)})")
        if "teams" in words and self.chance():
            clauses.append(f"num_teams({self.value(self.pick(1, 2, 3, 7))})")
        if "teams" in words and self.chance():
            clauses.append(f"thread_limit({self.value(self.pick(1, 5, 32, 70))})")
        if "parallel" in words and self.chance(0.4):
            clauses.append(f"num_threads({self.value(self.pick(1, 3, 33, 64))})")
        if "parallel" in words and self.chance(0.1):
            clauses.append(f"if(parallel: {self.value(self.pick(0, 1))})")
        self.random.shuffle(clauses)
        self.code.append(" ".join(["#pragma omp", directive, *clauses]))

    def reduction(self):
        """Returns a clause, and a statement that updates its item by the variable v."""
        operator, start, update = self.pick(*REDUCTIONS)
        kind = self.pick("int", "long", "double") if operator in ("+", "max", "min") else "int"
        if self.chance():
            item = target = self.scalar(start, kind)
        else:
            first, count = self.pick(0, 0, 2), self.pick(1, 3, 6)
            name = self.array(first + count + 1, start, kind)
            item = f"{name}[{self.value(first)}:{self.value(count)}]"
            target = f"{name}[{first} + v % {count}]"
        return f"reduction({operator}: {item})", update.replace("X", target).replace("V", "v") + ";"

    def loop(self, variable, most, outer=None, declared=True):
        """A loop whose variable stays within 0 to most + 4. Its bounds may depend on `outer`."""
        low = self.value(self.pick(1, 1, 2, 3))
        high = self.value(self.random.randint(1 if self.chance(0.1) else most // 2 + 2, most + 1))
        kind = "int" if outer else self.pick("int", "int", "long", "unsigned", "size_t", "short")
        step = 1 if kind in ("unsigned", "size_t") else self.pick(1, 1, 1, 2, 3)
        if outer:
            low, high = self.pick((outer, high), (low, outer), (f"{outer} + 1", high),
                                  (low, f"{most + 1} - {outer}"))
            step = 1
        start = f"{kind} {variable}" if declared else variable
        if self.chance(0.7):
            by = f"{variable}++" if step == 1 else f"{variable} += {self.value(step)}"
            return f"for ({start} = {low}; {variable} {self.pick('<', '<=')} {high}; {by})"
        by = f"{variable}--" if step == 1 else f"{variable} -= {self.value(step)}"
        return f"for ({start} = {high}; {variable} {self.pick('>', '>=')} {low}; {by})"

    def text(self):
        lines = [*self.globals, f"static void program{self.seed}(void) {{", *self.setup, *self.code,
                 "digest = 0;", *self.results,
                 f'printf("{self.seed}: %lx\\n", digest);', "fflush(stdout);", "}"]
        return "\n".join(lines)


def loop_nest(p):
    """One nest of loops under a combined construct, or under the same in parts."""
    directives = p.pick(
        ["target teams distribute parallel for"], ["target teams distribute parallel for"],
        ["target teams distribute parallel for simd"], ["target teams distribute"],
        ["target teams distribute simd"], ["target parallel for"], ["target parallel for simd"],
        ["target simd"], ["target teams loop"], ["target parallel loop"],
        ["target", "teams distribute parallel for"], ["target teams", "distribute parallel for"],
        ["target", "parallel for"], ["target parallel", "for"], ["target", "taskloop"],
        ["target parallel", "single", "taskloop"])
    words = directives[-1].split()
    depth = p.pick(1, 1, 2, 2, 3)
    most = {1: p.pick(40, 700), 2: 24, 3: 8}[depth]
    is_triangle = depth > 1 and p.chance(0.4)
    collapsed = depth if is_triangle else p.random.randint(1, depth)
    variables = ["i", "j", "k"][:depth]
    loops = [p.loop(v, most, "i" if is_triangle and v != "i" and (v == "j" or p.chance()) else None)
             for v in variables]
    if is_triangle:
        loops[0] = "for (int i =" + loops[0].split("=", 1)[1]
    index = "i"
    for variable in variables[1:]:
        index = f"({index}) * {most + 5} + {variable}"
    out = p.array((most + 5) ** depth)
    body = [f"int v = (int)({index}) * 7 % 101;", f"{out}[{index}] += v + {p.value(1)};"]

    clauses, team_clauses = [], []
    for _ in range(p.pick(0, 1, 1, 2)):
        clause, update = p.reduction()
        body.append(update)
        clauses.append(clause)
        if directives[0] == "target teams":
            team_clauses.append(clause)
    if "loop" not in words and collapsed == depth and p.chance():
        # With no iteration the value is unspecified, so it counts only if there was one.
        last = p.scalar(-1)
        ran = p.scalar(0, "int")
        p.results = [line for line in p.results if f"&{last}," not in line]
        p.results.append(f"if ({ran}) note(&{last}, sizeof {last});")
        clauses.append(f"lastprivate({last})")
        if words[0] == "target" and p.chance():
            p.maps.remove(last)
        body += [f"{last} = {index};", "#pragma omp atomic write", f"{ran} = 1;"]
    if "simd" not in words and "loop" not in words and p.chance(0.3):
        p.setup.append("int scale = zero + 3, scratch = 0;")
        if directives[0] != "target teams":
            clauses += ["firstprivate(scale)", "private(scratch)"]
            body.append(f"scratch = scale * v; {out}[{index}] += scratch;")
    if collapsed > 1:
        clauses.append(f"collapse({collapsed})")
    if "for" in words and not is_triangle and p.chance():
        chunk = f", {p.value(p.pick(1, 3, 50))}" if p.chance() else ""
        clauses.append(f"schedule({p.pick('static', 'dynamic', 'guided')}{chunk})")
    if "distribute" in words and not is_triangle and p.chance(0.3):
        chunk = f", {p.value(p.pick(1, 4, 100))}" if p.chance() else ""
        clauses.append(f"dist_schedule(static{chunk})")
    if "taskloop" in words:
        bounds = re.findall(r"\bn\d+_\d+", " ".join(c for c in clauses if "reduction" in c))
        clauses += [f"shared({out})", *[f"firstprivate({bound})" for bound in bounds]]
        clauses += [f"shared({ran})"] if "lastprivate" in " ".join(clauses) else []
    if "taskloop" in words and p.chance():
        clauses.append(f"{p.pick('grainsize', 'num_tasks')}({p.value(p.pick(1, 4))})")
    for directive in directives[:-1]:
        p.pragma(directive, *team_clauses)
    p.pragma(directives[-1], *clauses)
    p.code += [*loops, "{", *body, "}"]


def wide_rows(p):
    """Rows that are about as long as a team is wide, which the link splits the loop into."""
    rows, width = p.pick(2, 5), p.pick(31, 32, 33, 70, 300)
    out = p.array(2 * rows * width + 3)
    clause, update = p.reduction() if p.chance() else ("", "")
    height, length = p.value(rows), p.value(width)
    if p.chance(0.3):
        length = p.scalar(width, "int")
    kind = p.pick("int", "unsigned", "long", "size_t")
    form = p.pick("two", "three", "flat")
    if form == "flat":
        kind, shift = p.pick("int", "long"), p.pick(0, 3, -40)
        loops = [f"for ({kind} n = {shift}; n < {height} * {length} + {shift}; n++) {{",
                 f"long y = n / {length}, x = n % {length}, at = n - {shift};"]
    else:
        loops = [f"for ({kind} z = 0; z < {p.value(2)}; z++)"] * (form == "three")
        loops += [f"for ({kind} y = 0; y < {height}; y++)",
                  f"for ({kind} x = {p.value(1)}; x <= {length}; x++) {{",
                  f"long at = ({'z' if form == 'three' else 0} * {rows} + y) * {width} + x;"]
    collapse = {"two": "collapse(2)", "three": "collapse(3)", "flat": ""}[form]
    p.pragma("target teams distribute parallel for", clause, collapse)
    p.code += [*loops, "int v = (int)at % 101;", f"{out}[at] += y * 1000 + x;", update, "}"]


def nested_regions(p):
    """Each team's main thread shares its variables with a parallel region."""
    out = p.array(20)
    clause, update = p.reduction()
    outer, inner = p.loop("i", 12), p.loop("j", 90)
    width = p.value(4)
    if p.chance():
        p.pragma("target teams distribute", clause)
    else:
        p.pragma("target")
        p.pragma("teams", clause)
        p.pragma("distribute")
    p.code += [outer, "{", "long sum = i;", f"int table[{width}];",
               "for (int t = 0; t < 4; t++) table[t] = t * (int)i;"]
    if p.chance():
        p.pragma("parallel for", clause, "reduction(+: sum)")
    else:
        p.pragma("parallel", clause)
        p.pragma("for", "reduction(+: sum)")
    p.code += [inner, "{ int v = (int)(i * 13 + j) % 101;", update, "sum += table[j % 4]; }",
               f"{out}[i] = sum;", "}"]


def scan(p):
    operator, start, update = p.pick(*REDUCTIONS[:6])
    total, out = p.scalar(start, "int"), p.array(310)
    loop = p.loop("i", 300)
    *around, directive = p.pick(["target", "parallel for"], ["target", "parallel for simd"],
                                ["target parallel", "for"], ["target", "parallel", "for simd"],
                                ["target", "simd"], ["target", "for"])
    for each in around:
        p.pragma(each)
    p.pragma(directive, f"reduction(inscan, {operator}: {total})")
    phases = [update.replace("X", total).replace("V", "((int)i * 7 % 101)") + ";",
              f"{out}[i] = {total};"]
    kind = p.pick("inclusive", "exclusive")
    if kind == "exclusive":
        phases.reverse()
    p.code += [loop, "{", phases[0], f"#pragma omp scan {kind}({total})", phases[1], "}"]


def update_section(p):
    """Without OpenMP, loops copy the section between two arrays."""
    extents = [p.random.randint(3, 9) for _ in range(p.pick(1, 2, 2, 3, 3))]
    size = math.prod(extents)
    kind = p.pick("char", "int", "double")
    shape = "".join(f"[{extent}]" for extent in extents)
    storage = p.pick("local", "variable", "pointer", "member", "member pointer")
    name = "a"
    if storage == "local":
        p.setup.append(f"{kind} a{shape};")
    elif storage == "variable":
        p.setup.append(f"{kind} a{shape.replace('[', '[zero + ')};")
    elif storage == "member":
        p.setup.append(f"struct {{ int before; {kind} a{shape}; int after; }} s = {{0}};")
        name = "s.a"
    else:
        rows = shape[shape.index("]") + 1:]
        p.setup.append(f"{kind} memory{shape};")
        p.setup.append(f"struct {{ int before; {kind} (*a){rows}; }} s = {{0, memory}};")
        p.setup.append(f"{kind} (*a){rows} = s.a;")
        name = "a" if storage == "pointer" else "s.a"

    section, loops, index = "", "", "0"
    for depth, extent in enumerate(extents):
        first, step = p.random.randrange(extent), p.pick(1, 1, 2, 3)
        form = p.pick("subscript", "range", "range", "step", "step", "rest", "rest by step", "all")
        if form in ("rest", "rest by step", "all") and depth == 0 and "pointer" in storage:
            form = "range"
        first = 0 if form == "all" else first
        step = step if "step" in form else 1
        most = (extent - first + step - 1) // step
        count = {"subscript": 1, "rest": most, "rest by step": most, "all": most}.get(form, p.random.randint(1, most))
        parts = {"subscript": [first], "range": [first, count], "step": [first, count, step],
                 "rest": [first, None], "rest by step": [first, None, step], "all": [None, None]}[form]
        section += "[" + " : ".join("" if part is None else p.value(part) for part in parts) + "]"
        loops += f"for (int i{depth} = 0; i{depth} < {count}; i{depth}++) "
        index = f"({index}) * {extent} + {first} + i{depth} * {step}"

    direction = p.pick("to", "from")
    extra = f", s.after" if storage == "member" and p.chance() else ""
    wait = p.pick("", "", "nowait", f"nowait({p.value(p.pick(0, 1))})")
    copy = f"host[{index}] = device[{index}]" if direction == "from" else \
        f"device[{index}] = host[{index}]"
    whole = "s" if storage == "member" else f"host[0:{size}]"
    p.setup += [f"{kind} *host = ({kind} *){name}, device[{size}];",
                f"for (int i = 0; i < {size}; i++) host[i] = device[i] = ({kind})(i % 100 + 1);"]
    p.code += [f"#pragma omp target enter data map(to: {whole})", f"memset(host, 0, sizeof device);",
               f"#pragma omp target update {direction}({name}{section}{extra}) {wait}",
               "#pragma omp taskwait", "#ifdef _OPENMP", "#pragma omp target map(from: device)",
               "memcpy(device, host, sizeof device);", "#else", f"{loops}{copy};", "#endif",
               f"#pragma omp target exit data map(delete: {whole})"]
    p.results += ["note(host, sizeof device);", "note(device, sizeof device);"]


def tasks(p):
    out, total = p.array(30), p.scalar(1)
    loop = p.loop("i", 20)
    for directive in p.pick(["target"], ["target", "parallel", "single"],
                            ["target parallel", "masked"], ["target teams distribute"]):
        p.pragma(directive)
    update = ["#pragma omp atomic", f"{total} += i;"] if p.chance() else []
    p.code += [loop, "{"]
    names = [name for name in (out, total) if name not in " ".join(p.globals)]
    shared = f"shared({', '.join(names)})" if names else ""
    p.pragma("task", shared, p.pick("", "untied", "if(0)", "final(i > 4)", f"depend(out: {out}[i])"))
    p.code += ["{", f"{out}[i] = i * 3;", *update, "}", "#pragma omp taskwait", "}"]


def exclusion(p):
    """Threads update counters that are not atomic."""
    out = p.array(4)
    form = p.pick("lock", "lock", "two locks", "early exit", "nest lock", "critical", "atomic")
    loop, update = p.loop("i", 200), f"{out}[i % 4] += i;"
    kind = "omp_nest_lock" if form == "nest lock" else "omp_lock"
    take, give = (f"{kind.replace('omp_', f'omp_{verb}_')}(&locks[i % 2]);"
                  for verb in ("set", "unset"))
    body = {"lock": [take, update, give],
            "nest lock": [take, take, update, give, update, give],
            "two locks": [take, "omp_set_lock(&locks[2]);", update, give, "omp_unset_lock(&locks[2]);"],
            "early exit": [take, "if (i % 3 == 0) {", give, "continue; }", update, give],
            "critical": ["#pragma omp critical", update],
            "atomic": ["#pragma omp atomic", update]}[form]
    p.pragma("target")
    p.code += ["{", f"{kind}_t locks[3];",
               f"for (int i = 0; i < 3; i++) {kind.replace('omp_', 'omp_init_')}(&locks[i]);"]
    p.pragma("parallel for", p.pick("", "schedule(dynamic)"))
    p.code += [loop, "{", *body, "}", "}"]


def worksharing(p):
    """A parallel region with one construct after another."""
    out, last = p.array(110), p.scalar(0)
    clause, update = p.reduction()
    loops = [p.loop("i", 100) for _ in range(2)]
    parts = [["#pragma omp sections " + clause, "{", "{ int v = 17;", update, "}",
              "#pragma omp section", "{ int v = 40;", update, "}", "}"],
             ["int mine;", "#pragma omp single copyprivate(mine)", f"mine = (int){out}[7] + 2;",
              "#pragma omp for", loops[0], f"{out}[i] += mine;"],
             [f"#pragma omp for ordered {p.pick('', 'schedule(dynamic, 2)')}", loops[1], "{",
              "#pragma omp ordered", f"{last} = {last} * 3 % 1009 + i;", "}"],
             ["#pragma omp masked", f"{last} += {out}[5];", "#pragma omp barrier"]]
    p.random.shuffle(parts)
    for directive in p.pick(["target parallel"], ["target", "parallel"]):
        p.pragma(directive)
    p.code += ["{", *sum(parts[:p.pick(2, 3, 4)], []), "}"]


def mappers(p):
    count = p.random.randint(1, 9)
    row = f"{{{p.value(count)}, items}}"
    p.setup += ["long items[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, spare[1];",
                p.pick(f"Holder holder = {{4, {row}}};", f"Wrapper holder = {{{row}}};",
                       f"Pair holder = {{{{1, spare}}, {row}}};")]
    p.results.append("note(items, sizeof items);")
    is_entered = p.chance()
    around = p.pick([], ["#pragma omp parallel num_threads(2)", "#pragma omp single"],
                    ["#pragma omp task shared(holder)"])
    p.code += ["#pragma omp target enter data map(to: holder)"] * is_entered
    p.code += ["#pragma omp taskgroup", *around]
    p.code += [f"#pragma omp target {p.pick('', '', 'nowait', 'map(holder)')}",
               "for (int i = 0; i < holder.row.count; i++) holder.row.items[i] += i + 1;"]
    p.code += ["#pragma omp target exit data map(from: holder)"] * is_entered


def metadirective(p):
    """Only a variant that maps the array back changes it on the host."""
    out = p.array(20)
    tests = [(p.value(holds), holds, p.pick("to", "tofrom")) for holds in
             [p.pick(0, 1) for _ in range(p.pick(1, 2, 3))]]
    variant = "target teams distribute parallel for map({}: " + p.maps[0] + ")"
    whens = [f"when(user={{condition({test})}}: {variant.format(kind)})" for test, _, kind in tests]
    chosen = next((kind for _, holds, kind in tests if holds), "tofrom")
    p.code += [f"#pragma omp metadirective {' '.join(whens)} otherwise(parallel for)",
               f"for (int i = 0; i < 20; i++) {out}[i] = i;"]
    if chosen == "to":
        p.code += ["#ifndef _OPENMP", f"memset({out}, 0, 20 * sizeof(long));", "#endif"]


KINDS = [loop_nest] * 6 + [wide_rows] * 2 + [update_section] * 4 + [nested_regions] * 2 + [
    scan, tasks, exclusion, worksharing, mappers, metadirective]


def main():
    first, count = int(sys.argv[1]), int(sys.argv[2])
    print(PRELUDE)
    for seed in range(first, first + count):
        program = Program(seed)
        KINDS[seed % len(KINDS)](program)
        print(program.text())
    print("int main(int argc, char **argv) {")
    for seed in range(first, first + count):
        print(f"  if (argc < 2 || atoi(argv[1]) == {seed}) program{seed}();")
    print("}")


main()
