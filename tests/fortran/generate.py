#!/usr/bin/env python3
"""generate.py FIRST COUNT: writes Fortran programs that map data in random ways, as one file.

A program reaches some variables and components, maps them, and changes them on the device. It
prints a digest of all its data, which is the same when it is built without -fopenmp.
"""
import itertools
import random
import re
import sys

PRELUDE = """module digests
  implicit none
  integer(8) :: digest
  integer, volatile :: zero = 0
contains
  subroutine note(values)
    integer, intent(in) :: values(:)
    integer :: i
    do i = 1, size(values)
      digest = mod(digest * 131 + values(i), 1000000007_8)
    end do
  end
  subroutine note_text(words)
    character(*), intent(in) :: words(:)
    call note(ichar(transfer(words, ['a'])))
  end
end
"""

# Each kind of data: its declaration, and what is in the brackets when it is allocated.
DATA = {
    "number": ("integer :: @", None),
    "short": ("integer(2) :: @", None),
    "line": ("real(8) :: @(2:7)", None),
    "grid": ("integer :: @(6, 2:7)", None),
    "heap_number": ("integer, allocatable :: @", "@"),
    "heap_line": ("integer, allocatable :: @(:)", "@(2:7)"),
    "heap_grid": ("real, allocatable :: @(:, :)", "@(6, 2:7)"),
    "pointed_line": ("integer, pointer :: @(:)", "@(2:7)"),
    "pointed_grid": ("integer, pointer :: @(:, :)", "@(6, 2:7)"),
    "gapped_line": ("integer, pointer :: @(:)", None),
    "gapped_grid": ("integer, pointer :: @(:, :)", None),
    "text": ("character(6) :: @", None),
    "words": ("character(6) :: @(2:7)", None),
    "plain_line": ("integer :: @(7)", None),
    "heap_text": ("character(:), allocatable :: @", "character(6) :: @"),
    "heap_words": ("character(:), allocatable :: @(:)", "character(6) :: @(2:7)"),
}
# What the pointers with gaps point to. `@_all` is a pointer to 18 by 18 integers.
GAPS = {"gapped_line": ["@_all(3, 1:6)", "@_all(1:11:2, 2)", "@_all(6:1:-1, 4)"],
        "gapped_grid": ["@_all(2:7, 3:8)", "@_all(1:16:3, 1:6)", "@_all(1:6, 11:1:-2)"]}
# Each type's components of derived type: (declaration, its type, the way in, what is allocated).
INNER = {
    "leaf": {},
    "top": {"inner": ("type(leaf) :: @", "leaf", "@%", None),
            "inners": ("type(leaf) :: @(0:2)", "leaf", "@(#)%", None),
            "heap_inner": ("type(leaf), allocatable :: @", "leaf", "@%", "@"),
            "heap_inners": ("type(leaf), allocatable :: @(:)", "leaf", "@(#)%", "@(3)"),
            "pointed_inner": ("type(leaf), pointer :: @", "leaf", "@%", "@")},
}
ROOTS = [("type(top) :: @", "top", "@%", None), ("type(top), allocatable :: @", "top", "@%", "@"),
         ("type(top), pointer :: @", "top", "@%", "@"), ("type(top) :: @(0:2)", "top", "@(2)%", None)]
# How a subroutine may receive each shape.
DUMMIES = {"number": ["integer :: @"], "short": ["integer(2) :: @"],
           "line": ["TYPE :: @(2:)", "TYPE :: @(2:one + 6)", "TYPE, contiguous :: @(2:)"],
           "grid": ["TYPE :: @(:, 2:)", "TYPE :: @(one + 5, 2:7)"],
           "text": ["character(*) :: @", "character(6) :: @"],
           "words": ["character(*) :: @(2:)", "character(*) :: @(2:7)"]}
KERNELS = [("target", False), ("target", False), ("target teams distribute parallel do", True),
           ("target parallel do", True)]


def shape_of(kind):
    return kind.split("_")[-1]


def named(text, name):
    return text.replace("@", name)


def element(path, kind, i):
    """The i-th of the six places in the data that programs use, for i from 2."""
    return {"line": f"{path}({i})", "grid": f"{path}({i - 1}, {i})", "text": f"{path}({i - 1}:{i - 1})",
            "words": f"{path}({i})({i - 1}:{i - 1})"}.get(shape_of(kind), path)


def value_of(place, kind):
    return f"ichar({place})" if shape_of(kind) in ("text", "words") else f"int({place})"


def store(place, kind, value):
    return f"{place} = char({value})" if shape_of(kind) in ("text", "words") else f"{place} = {value}"


class Program:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.components = {name: self.random.sample(sorted(DATA), 4) + list(inner)
                           for name, inner in INNER.items()}
        for components in self.components.values():
            self.random.shuffle(components)
        self.setup, self.notes, self.leaves = [], [], []
        self.wholes = []  # variables that clauses name in place of their components
        self.items = {}  # by path: (list item, kind, map type, first and last place)

    @staticmethod
    def declare(name, kind):
        lines = [named(DATA[kind][0], name)]
        return lines + [f"integer, pointer :: {name}_all(:, :)"] * (kind in GAPS)

    def make_data(self, path, kind):
        shape, allocation = shape_of(kind), DATA[kind][1]
        if allocation:
            self.setup.append(f"allocate({named(allocation, path)})")
        if kind in GAPS:
            bounds = "(2:)" if shape == "line" else "(1:, 2:)"
            self.setup += [f"allocate({path}_all(18, 18))", f"{path}_all = 9",
                           f"{path}{bounds} => {named(self.pick(GAPS[kind]), path)}"]
            self.notes.append(f"call note([{path}_all])")
        filler = "'abcdef'" if shape in ("text", "words") else len(self.setup) % 20
        self.setup.append(f"{path}{'(:)' * (shape == 'words')} = {filler}")
        self.notes.append({"line": "call note(int(@))", "grid": "call note([int(@)])",
                           "text": "call note_text([@])", "words": "call note_text(@)"}
                          .get(shape, "call note([int(@)])").replace("@", path))
        self.leaves.append((path, kind))

    def make_derived(self, path, description):
        _, name, way_in, allocation = description
        if allocation:
            self.setup.append(f"allocate({named(allocation, path)})")
        ways_in = dict.fromkeys(named(way_in, path).replace("#", subscript) for subscript in "12")
        for way, component in itertools.product(ways_in, self.components[name]):
            inner = f"{way}{name}_{component}"
            if component in DATA:
                self.make_data(inner, component)
            else:
                self.make_derived(inner, INNER[name][component])

    def add_item(self, path, kind):
        shape, first, last, item = shape_of(kind), 2, 7, path
        if shape in ("line", "grid", "words") and self.random.random() < 0.5:
            first = self.random.randint(2, 5)
            last = first + self.random.randrange(3)
            span = self.pick([f"{first}:{last}", f"one * {first}:one * {last}"])
            item = f"{path}({':, ' * (shape == 'grid')}{span})"
        way = "tofrom" if self.whole_of(path) else self.pick(["to", "tofrom", "tofrom"])
        self.items[path] = (item, kind, way, first, last)

    def whole_of(self, path):
        return path[0] if path[0] in self.wholes and "%" in path else None

    def clauses(self, form, rename):
        named_items = {self.whole_of(path) or item: way for path, (item, _, way, _, _) in self.items.items()}
        listed = [form.format(rename.get(way, way), item) for item, way in named_items.items()]
        self.random.shuffle(listed)
        return "".join(f" &\n!$omp& {clause}" for clause in listed)

    def kernel(self, clauses):
        body = []
        for path, (_, kind, way, first, last) in self.items.items():
            for i in dict.fromkeys((first, last)):
                place = element(path, kind, i)
                body += [f"total = total + {value_of(place, kind)}"]
                if way != "to":
                    body += [store(place, kind, f"{value_of(place, kind)} + 1")]
        directive, has_loop = self.pick(KERNELS)
        body = ["do once = 1, one", *body, "end do"] if has_loop else [*body, "!$omp end target"]
        return [f"!$omp {directive} map(total){clauses}", *body]

    def needs_no_clause(self, path):
        if "%" not in path:
            return shape_of(self.items[path][1]) in ("line", "grid", "words")
        # Flang does not find allocatable components past a subscript or another descriptor.
        return self.whole_of(path) and not re.search(r"(\(|heap_inner).*heap", path)

    def work(self):
        maps = "map({}: {})"
        style = self.pick(["alone", "alone", "data", "enter", "update"])
        # Flang refuses to update a component that it reaches through a descriptor.
        if style == "update" and any("%" in path for path in self.items):
            style = "enter"
        inner = self.kernel(self.clauses(maps, {}))
        if self.random.random() < 0.5 and all(map(self.needs_no_clause, self.items)):
            inner = self.kernel("")
        if style == "alone":
            return inner
        if style == "data":
            return [f"!$omp target data{self.clauses(maps, {})}", *inner, "!$omp end target data"]
        entering, leaving = {"tofrom": "to"}, {"tofrom": "from", "to": "release"}
        if style == "update":
            inner = [f"!$omp target update{self.clauses('{}({})', entering)}", *inner,
                     f"!$omp target update{self.clauses('{}({})', {'tofrom': 'from', 'to': 'from'})}"]
            entering, leaving = {"tofrom": "alloc", "to": "alloc"}, {"tofrom": "release", "to": "delete"}
        return [f"!$omp target enter data{self.clauses(maps, entering)}", *inner,
                f"!$omp target exit data{self.clauses(maps, leaving)}"]

    def pass_as_arguments(self, chosen):
        """Returns the declarations of the dummy arguments. Each stands for one of `chosen`."""
        declarations = []
        for number, (_, kind) in enumerate(chosen):
            form = self.pick(DUMMIES[shape_of(kind)]).replace("TYPE", DATA[kind][0].split()[0].rstrip(","))
            if self.random.random() < 0.3:
                form = form.replace(" ::", ", optional ::")
            declarations.append(named(form, f"given{number}"))
            self.add_item(f"given{number}", kind)
        return declarations

    def text(self):
        lines = [f"module seed{self.seed}", "use digests", "implicit none"]
        for name, components in self.components.items():
            lines.append(f"type {name}")
            for part in components:
                lines += (self.declare(f"{name}_{part}", part) if part in DATA
                          else [named(INNER[name][part][0], f"{name}_{part}")])
            lines.append("end type")
        local = []
        for name in ("u", "v", "x", "y"):
            place = self.pick([lines, local])
            if name in "uv":
                root = self.pick(ROOTS)
                place.append(named(root[0], name))
                self.make_derived(name, root)
            else:
                kind = self.pick(sorted(DATA))
                place += self.declare(name, kind)
                self.make_data(name, kind)
                if place is lines and DATA[kind][1] and self.random.random() < 0.5:
                    place.append(f"!$omp declare target({name})")
        plain = [leaf for leaf in self.leaves if "%" not in leaf[0]]
        chosen = list(dict.fromkeys(self.pick(self.pick([self.leaves, self.leaves, plain]))
                                    for _ in range(self.random.randint(1, 4))))
        # A variable's allocatable components are mapped with it, but not its pointers' targets.
        self.wholes = [name for name in "uv" if self.random.random() < 0.4 and not any(
            path[0] == name and ("pointed" in path or "gapped" in path) for path, _ in chosen)]
        callee = []
        if self.random.random() < 0.3:
            dummies = self.pass_as_arguments(chosen)
            callee = [f"subroutine work(one, total, {', '.join(self.items)})",
                      "integer :: one, total, once", *dummies, *self.work(), "end"]
            work = ["call work(one, total" + "".join(f", &\n{path}" for path, _ in chosen) + ")"]
        else:
            for path, kind in chosen:
                self.add_item(path, kind)
            work = self.work()
        lines += ["contains", "subroutine run()", "integer :: one, total, once", *local,
                  "one = zero + 1", "total = 0", *self.setup, *work, "call note([total])", *self.notes,
                  "end", *callee, "end module", ""]
        return "\n".join(lines)


def main(first, count):
    seeds = range(first, first + count)
    print(PRELUDE + "".join(Program(seed).text() for seed in seeds) + "use digests")
    for seed in seeds:
        print(f"use seed{seed}, only: run{seed} => run")
    for seed in seeds:
        print(f"digest = 0\ncall run{seed}()\nprint *, {seed}, digest")
    print("end")


main(int(sys.argv[1]), int(sys.argv[2]))
