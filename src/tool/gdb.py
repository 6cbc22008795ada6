"""What `ferry debug` adds to gdb: the `gpu` commands, and printers for the GPU's number types."""

import re
import struct
from typing import Iterator, NamedTuple, Optional

import gdb
import gdb.unwinder

Triple = tuple[int, int, int]

# These two follow struct waiter and enum reason in observers/debug/debugger.c.
WAITER = struct.Struct("12Q")
REASONS = ("at a barrier", "at a named barrier", "at a warp operation", "for memory to change")

# The program counter, the stack pointer and the frame pointer.
REGISTERS = {"i386:x86-64": ("rip", "rsp", "rbp"), "aarch64": ("pc", "sp", "x29")}


class Thread(NamedTuple):
    block: Triple
    thread: Triple
    state: str
    registers: tuple[int, ...]  # empty for the one that is running


def read_triple(name: str) -> Triple:
    value = gdb.parse_and_eval(name)
    return int(value["x"]), int(value["y"]), int(value["z"])


def write_triple(name: str, triple: Triple) -> None:
    address = int(gdb.parse_and_eval(name).address)
    gdb.selected_inferior().write_memory(address, struct.pack("3I", *triple))


def say(triple: Triple) -> str:
    return "({},{},{})".format(*triple)


def waiting_threads() -> Iterator[Thread]:
    try:
        head = int(gdb.parse_and_eval("(unsigned long)&ferry_debug_waiters"))
    except gdb.error as error:
        raise gdb.GdbError("The program is not running on the virtual GPU.") from error
    memory = gdb.selected_inferior()
    address = WAITER.unpack(memory.read_memory(head, WAITER.size))[0]
    while address != head:
        words = WAITER.unpack(memory.read_memory(address, WAITER.size))
        yield Thread(words[3:6], words[6:9], "waits " + REASONS[words[2]], words[9:12])
        address = words[0]


def is_in_ferry(frame: gdb.Frame) -> bool:
    return "libferry" in (gdb.solib_name(frame.pc()) or "")


def is_in_header(frame: gdb.Frame) -> bool:
    table = frame.find_sal().symtab
    return table is None or "/lib/ferry/" in table.fullname() or "/lib/clang/" in table.fullname()


def device_frame(frame: Optional[gdb.Frame]) -> Optional[gdb.Frame]:
    """The innermost frame of the user's own code, from `frame` outwards."""
    while frame and (is_in_ferry(frame) or is_in_header(frame)):
        frame = frame.older()
    return frame


class FrameId(NamedTuple):
    sp: gdb.Value
    pc: gdb.Value


class Focus(gdb.unwinder.Unwinder):
    """Shows a waiting thread by making it seem to be the caller of the innermost frame. No register
    is changed, so the program can go on at any time."""

    def __init__(self) -> None:
        super().__init__("ferry GPU thread")
        self.chosen: Optional[Thread] = None
        self.running: Optional[Thread] = None
        self.innermost = 0

    def __call__(self, frame: gdb.PendingFrame) -> Optional[gdb.UnwindInfo]:
        if self.chosen is None:
            return None
        names = REGISTERS[frame.architecture().name()]
        pc, sp = frame.read_register(names[0]), frame.read_register(names[1])
        if int(sp) != self.innermost:
            return None
        # gdb ends a backtrace at a frame that lies below its callee.
        lowest = gdb.Value(self.chosen.registers[1] - 16).cast(sp.type)
        info = frame.create_unwind_info(FrameId(lowest, pc))
        for name, value in zip(names, self.chosen.registers):
            info.add_saved_register(name, gdb.Value(value).cast(frame.read_register(name).type))
        return info

    def running_thread(self) -> Thread:
        if self.running is None:
            try:
                self.running = Thread(read_triple("blockIdx"), read_triple("threadIdx"), "runs", ())
            except gdb.error as error:
                raise gdb.GdbError("No kernel is running.") from error
        return self.running

    def show(self, thread: Thread) -> None:
        write_triple("blockIdx", thread.block)
        write_triple("threadIdx", thread.thread)
        self.innermost = int(gdb.newest_frame().read_register("sp"))
        self.chosen = thread if thread.registers else None
        gdb.invalidate_cached_frames()
        frame = gdb.newest_frame()
        while self.chosen and frame and int(frame.read_register("sp")) == self.innermost:
            frame = frame.older()
        (device_frame(frame) or gdb.newest_frame()).select()

    def on_resume(self, _event: object) -> None:
        if self.chosen and self.running:
            write_triple("blockIdx", self.running.block)
            write_triple("threadIdx", self.running.thread)
        self.chosen = self.running = None


focus = Focus()


def all_threads() -> list[Thread]:
    threads = {(each.block, each.thread): each for each in waiting_threads()}
    running = focus.running_thread()
    threads.setdefault((running.block, running.thread), running)
    return sorted(threads.values(), key=lambda each: (each.block[::-1], each.thread[::-1]))


def shown_place() -> str:
    line = gdb.selected_frame().find_sal()
    return f", at {line.symtab.filename}:{line.line}" if line.symtab else ""


class Gpu(gdb.Command):
    """Commands for the threads of the virtual GPU."""

    def __init__(self) -> None:
        super().__init__("gpu", gdb.COMMAND_RUNNING, prefix=True)


class ListThreads(gdb.Command):
    """List the GPU threads that have started and not yet ended, with where each waits.

    Neighbours that wait at one place share a line. A star marks the thread that is shown."""

    def __init__(self) -> None:
        super().__init__("gpu threads", gdb.COMMAND_RUNNING)

    def invoke(self, _argument: str, _from_terminal: bool) -> None:
        shown = focus.chosen or focus.running_thread()
        groups: list[list[Thread]] = []
        for thread in all_threads():
            last = groups[-1][0] if groups else None
            if last and (last.block, last.registers[:1]) == (thread.block, thread.registers[:1]):
                groups[-1].append(thread)
            else:
                groups.append([thread])
        for group in groups:
            first = group[0]
            focus.show(first)
            mark = "*" if any(each[:2] == shown[:2] for each in group) else " "
            span = say(first.thread) + (f" to {say(group[-1].thread)}" if group[1:] else "")
            print(f"{mark} block {say(first.block)} thread {span}: {first.state}{shown_place()}")
        focus.show(shown)


def parse_triple(text: str) -> Triple:
    if not re.fullmatch(r"\(?\d+(,\d+){0,2}\)?", text):
        raise gdb.GdbError(f"'{text}' is not X, X,Y or X,Y,Z.")
    x, y, z = ([int(part) for part in text.strip("()").split(",")] + [0, 0])[:3]
    return x, y, z


class ShowThread(gdb.Command):
    """Show the stack and the variables of another GPU thread.

    Usage: gpu thread X[,Y[,Z]] [block X[,Y[,Z]]]
    Without an argument, go back to the thread that has stopped. That is also the one that goes on."""

    def __init__(self) -> None:
        super().__init__("gpu thread", gdb.COMMAND_RUNNING)

    def invoke(self, argument: str, _from_terminal: bool) -> None:
        words = argument.split()
        if len(words) not in (0, 1, 3) or words[1:2] not in ([], ["block"]):
            raise gdb.GdbError("Usage: gpu thread X[,Y[,Z]] [block X[,Y[,Z]]]")
        wanted = focus.running_thread()[:2]
        if words:
            block = parse_triple(words[2]) if words[2:] else (focus.chosen or focus.running_thread()).block
            wanted = (block, parse_triple(words[0]))
        name = f"block {say(wanted[0])} thread {say(wanted[1])}"
        thread = next((each for each in all_threads() if each[:2] == wanted), None)
        if thread is None:
            raise gdb.GdbError(f"No {name} is there: it has ended, or has not started.")
        focus.show(thread)
        print(f"[{name} {thread.state}]")
        gdb.execute("frame")


def on_stop(event: gdb.StopEvent) -> None:
    """At a report of the checker, goes to the line that it is about."""
    if not isinstance(event, gdb.BreakpointEvent) or report_stop not in event.breakpoints:
        return
    frame = device_frame(gdb.newest_frame())
    if frame:
        frame.select()
        gdb.execute("frame")


def decode_float(bits: int, exponent_bits: int, fraction_bits: int, has_infinity: bool) -> float:
    fraction = bits & (1 << fraction_bits) - 1
    exponent = bits >> fraction_bits & (1 << exponent_bits) - 1
    sign = -1.0 if bits >> exponent_bits + fraction_bits & 1 else 1.0
    if exponent == (1 << exponent_bits) - 1:
        if has_infinity:
            return float("nan") if fraction else sign * float("inf")
        if fraction == (1 << fraction_bits) - 1:
            return float("nan")
    if exponent:
        fraction += 1 << fraction_bits
    bias = (1 << exponent_bits - 1) - 1
    return sign * fraction * 2.0 ** (max(exponent, 1) - bias - fraction_bits)


# The bits of the exponent and of the fraction, and whether there is an infinity.
NARROW_FLOATS = {
    "__half": (5, 10, True),
    "__nv_bfloat16": (8, 7, True),
    "__hip_bfloat16": (8, 7, True),
    "__nv_fp8_e5m2": (5, 2, True),
    "__nv_fp8_e4m3": (4, 3, False),
}


class Text(NamedTuple):
    text: str

    def to_string(self) -> str:
        return self.text


def find_printer(value: gdb.Value) -> Optional[Text]:
    name = value.type.strip_typedefs().unqualified().tag or ""
    if name in NARROW_FLOATS:
        return Text(f"{decode_float(int(value['__x']), *NARROW_FLOATS[name]):.5g}")
    # gdb would show these as characters.
    if re.fullmatch(r"u?char[1-4]", name):
        members = (f"{axis} = {int(value[axis])}" for axis in "xyzw"[: int(name[-1])])
        return Text("{" + ", ".join(members) + "}")
    return None


Gpu()
ListThreads()
ShowThread()
gdb.unwinder.register_unwinder(None, focus)
gdb.events.cont.connect(focus.on_resume)
gdb.events.stop.connect(on_stop)
gdb.pretty_printers.append(find_printer)
report_stop = gdb.Breakpoint("ferry_checker_has_reported", internal=True)
report_stop.silent = True
