#!/usr/bin/env python3
"""jumps.py > include/cuda/ferry/random_jumps.h: the constants by which generators skip ahead.

A linear generator satisfies its characteristic polynomial, so n steps equal the polynomial x^n
modulo that one, applied to the state.
"""

WORD = 2**32 - 1


def xorwow_bits(count: int) -> list[int]:
    """The lowest bit of successive states."""
    state, bits = [1, 2, 3, 4, 5], []
    for _ in range(count):
        t = state[0] ^ state[0] >> 2
        state = [*state[1:], (state[4] ^ state[4] << 4 ^ t ^ t << 1) & WORD]
        bits.append(state[4] & 1)
    return bits


def characteristic(bits: list[int]) -> int:
    """Berlekamp and Massey's algorithm. Bit i of the result is the coefficient of x^i."""
    current, previous, length, gap = 1, 1, 0, 1
    for at in range(len(bits)):
        if sum(current >> i & bits[at - i] for i in range(length + 1)) % 2:
            better = current ^ previous << gap
            if 2 * length <= at:
                previous, length, gap = current, at + 1 - length, 0
            current = better
        gap += 1
    return int(f"{current:0{length + 1}b}"[::-1], 2)


def square(value: int, modulus: int) -> int:
    result = int("0".join(f"{value:b}"), 2)
    while result.bit_length() >= modulus.bit_length():
        result ^= modulus << result.bit_length() - modulus.bit_length()
    return result


def main() -> None:
    print("/* Made by src/libraries/rand/jumps.py. Row i is x^(2^i) for XORWOW, low word first. */")
    print("/* clang-format off */")
    modulus, power = characteristic(xorwow_bits(320)), 2
    for _ in range(67 + 64):
        print("{" + ", ".join(f"0x{power >> 32 * i & WORD:08x}" for i in range(5)) + "},")
        power = square(power, modulus)
    print("/* clang-format on */")


main()
