#!/usr/bin/env python3
"""generate_maps.py FIRST COUNT: writes C++ programs that map parts of nested structs, as one file.

Each seed has structs with their own order of members. A program names some members in random ways,
maps them, and changes them on the device. It prints a digest of all its data, which is the same
when it is built without -fopenmp.
"""
import random
import sys

PRELUDE = """#include <stdio.h>
static volatile int zero;
static long store[4000];
static int used;
template <class T> T *take(int count) {
  T *first = (T *)&store[used];
  used += (count * sizeof(T) + 7) / 8 + 1;
  for (int i = 0; i < count; i++)
    first[i] = T(used % 50 + i);
  return first;
}
template <class T> T *&keep(T *pointer) { return *new T *(pointer); }
struct Row {
  int count = 5, *items = take<int>(5);
};
#pragma omp declare mapper(Row row) map(row, row.items[0:row.count])
static unsigned long digest;
static void note(long value) { digest = digest * 1099511628211ul + value; }
"""

# Each member is (name, declaration, kind). A kind that is a struct's name comes with how to enter it.
STRUCTS = {
    "Leaf": [("a", "int a = 1", "number"), ("s", "short s = 2", "number"),
             ("line", "double line[5] = {3, 4}", "array"), ("p", "int *p = take<int>(5)", "pointer")],
    "Mid": [("c", "char c = 5", "number"), ("leaf", "Leaf leaf", "Leaf ."),
            ("leaves", "Leaf leaves[3]", "Leaf [1]."), ("next", "Leaf *next = new Leaf", "Leaf ->"),
            ("r", "int &r = *take<int>(1)", "number"), ("z", "long z = 6", "number"),
            ("rp", "int *&rp = keep(take<int>(5))", "pointer"), ("row", "Row row", "row"),
            ("ra", "int (&ra)[5] = *(int (*)[5])take<int>(5)", "array"),
            ("rl", "Leaf &rl = *new Leaf", "Leaf .")],
    "Top": [("x", "int x = 7", "number"), ("mid", "Mid mid", "Mid ."), ("y", "float y = 8", "number"),
            ("pm", "Mid *pm = new Mid", "Mid ->"), ("grid", "long grid[2][5] = {{9}, {10}}", "grid"),
            ("q", "char *q = take<char>(5)", "pointer"), ("own", "Row own", "row")],
}
# How a program declares a root, and how it reaches the members of that.
ROOTS = [("Top @", "@."), ("Top *@ = new Top", "@->"), ("Top &@ = *new Top", "@."),
         ("Top *&@ = keep(new Top)", "@->"), ("Top @[3]", "@[1]."), ("Top *@ = new Top[3]", "@[2]."),
         ("Top *@ = new Top", "(*@)."), ("static Top @", "@.")]
KERNELS = [("target", ""), ("target", ""), ("target teams num_teams(1)", ""),
           ("target parallel num_threads(1)", ""), ("target nowait", ""),
           ("target teams distribute parallel for", "for (int once = 0; once < one; once++)"),
           ("target teams distribute", "for (int once = 0; once < one; once++)")]


def numbers(prefix, struct):
    """All the numbers that a struct leads to."""
    for name, _, kind in STRUCTS[struct]:
        path = prefix + name
        if " " in kind:
            yield from numbers(path + kind.split()[1], kind.split()[0])
        elif kind == "number":
            yield path
        else:
            path += {"row": ".items", "grid": "[1]"}.get(kind, "")
            yield from (f"{path}[{i}]" for i in range(5))


class Program:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.items = {}  # by path: (list item, map type, numbers in it)
        self.pointers = []  # that the items are reached through

    def add_item(self, prefix, struct):
        name, _, kind = self.pick(STRUCTS[struct])
        path = prefix + name
        if " " in kind:
            inner, step = kind.split()
            if step == "->":
                self.pointers.append(path)
            return self.add_item(path + step, inner)
        first = self.random.randrange(3)
        start = self.pick([str(first), f"one * {first}"])
        length = self.pick(["2", "one + 1", "one > 0 ? one + 1 : 0"])
        item, inside = path, [path]
        if kind == "row":
            inside = [f"{path}.items[{i}]" for i in (0, 4)]
        elif kind != "number":
            row = path + "[1]" * (kind == "grid")
            inside = [f"{row}[{i}]" for i in (first, first + 1)]
            if kind == "pointer" or self.random.random() < 0.7:
                item = f"{row}[{start} : {length if '?' not in length else f'({length})'}]"
        if kind == "pointer":
            self.pointers.append(path)
        self.items.setdefault(path, (item, self.pick(["to", "from", "tofrom", "tofrom"]), inside))

    def clauses(self, rename, pointer_type):
        """`rename` gives the map type that stands for each item's own."""
        listed = [(rename.get(kind, kind), item) for item, kind, _ in self.items.values()]
        listed += [(pointer_type, pointer) for pointer in dict.fromkeys(self.pointers)]
        self.random.shuffle(listed)
        if self.random.random() < 0.3:
            return " ".join(f"map({kind} : {item})" for kind, item in listed)
        kinds = dict.fromkeys(kind for kind, _ in listed)
        return " ".join(f"map({kind} : {', '.join(item for its, item in listed if its == kind)})"
                        for kind in kinds)

    def kernel(self, clauses):
        body = []
        for _, kind, inside in self.items.values():
            for number in inside:
                # What is only mapped to the device must not come back.
                body.append({"to": f"total += {number};\n#ifdef _OPENMP\n{number} = 0;\n#endif",
                             "from": f"{number} = 11;", "tofrom": f"{number} += 12;"}[kind])
        directive, loop = self.pick(KERNELS)
        return [f"#pragma omp {directive} {clauses} map(total)", loop + "{", *body, "}",
                "#pragma omp taskwait"]

    def work(self):
        # A `from` item that the kernel writes only a part of would bring back the rest unset.
        for path, (item, kind, inside) in self.items.items():
            if kind == "from" and item == path and inside != [path]:
                self.items[path] = (item, "tofrom", inside)
        present = {kind: "alloc" for kind in ("to", "from", "tofrom")}
        style = self.pick(["alone", "alone", "data", "enter"])
        if style == "alone":
            return self.kernel(self.clauses({}, self.pick(["to", "tofrom", "alloc"])))
        inner = self.kernel(self.clauses(present, "alloc"))
        if style == "data":
            return [f"#pragma omp target data {self.clauses({}, 'to')}", "{", *inner, "}"]
        entering = self.clauses({"tofrom": "to", "from": "alloc"}, "to")
        leaving = self.clauses({"tofrom": "from", "to": "release"}, "release")
        return [f"#pragma omp target enter data {entering}", *inner,
                f"#pragma omp target exit data {leaving}"]

    def text(self):
        lines = [f"namespace seed{self.seed} {{"]
        for struct, members in STRUCTS.items():
            shuffled = self.random.sample(members, len(members))
            lines += [f"struct {struct} {{", *(f"  {member[1]};" for member in shuffled),
                      "  void run();" * (struct == "Top"), "};"]
        roots = [[part.replace("@", name) for part in self.pick(ROOTS)] for name in ("u", "v")]
        prefixes = [prefix for _, prefix in roots] + [self.pick(["", "this->"])]
        for _ in range(self.random.randint(1, 6)):
            self.add_item(self.pick(prefixes), "Top")
        work = self.work()
        around = self.pick(["", "", "lambda", "task"])
        if around == "lambda":
            work = ["[&] {", *work, "}();"]
        elif around == "task":
            work = ["#pragma omp parallel num_threads(2)", "#pragma omp single", "{", *work, "}"]
        lines += ["void Top::run() {", "int one = zero + 1;", "long total = 0;"]
        lines += [declaration + ";" for declaration, _ in roots] + work + ["note(total);"]
        lines += [f"note({number});" for prefix in prefixes for number in numbers(prefix, "Top")]
        return "\n".join([*lines, "}", "}", ""])


def main(first, count):
    seeds = range(first, first + count)
    print(PRELUDE + "".join(Program(seed).text() for seed in seeds) + "int main() {")
    for seed in seeds:
        print(f"  used = digest = 0;\n  seed{seed}::Top().run();")
        print(f'  printf("{seed} %lx\\n", digest);\n  fflush(stdout);')
    print("}")


main(int(sys.argv[1]), int(sys.argv[2]))
