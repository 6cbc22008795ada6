#!/usr/bin/env bash
. "$(dirname "$0")/../lib.sh"

cat >heap.c <<'END'
#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Called through pointers, which the optimiser cannot see through. */
static void *(*volatile take)(size_t) = malloc;
static void (*volatile give)(void *) = free;

/* Takes all the memory there is in pieces of one size, frees them, and gives their total. */
static size_t fill(size_t size) {
  size_t total = 0;
  void **list = NULL;
  for (void **piece; (piece = take(size)); list = piece, total += size)
    *piece = list;
  for (void **next; list; list = next) {
    next = *list;
    give(list);
  }
  return total;
}

int main(int argc, char **argv) {
  char *object = take(argc > 2 ? atol(argv[2]) : 1);
  if (!strcmp(argv[1], "large")) {
    object[0] = object[(1 << 30) - 1] = 1;
    give(object);
    for (int round = 0; round < 100; round++)
      give(memset(take(1 << 30), 1, 1));
  } else if (!strcmp(argv[1], "sizes")) {
    size_t whole = fill(65536);
    for (size_t size = 16; size < 200000; size *= 4)
      assert(fill(size) >= whole - 4 * 65536);
    give(object);
    assert(take(whole));
  } else if (!strcmp(argv[1], "twice")) {
    give(object);
    give(object);
  } else {
    give(!strcmp(argv[1], "inside") ? object + 16 : (char *)&take);
  }
}
END
ferry cc --gpu -O1 heap.c -o heap
./heap large $((1 << 30))
FERRY_HEAP_SIZE=8M ./heap sizes
for misuse in "twice 8" "twice 100000" "inside 64" "inside 100000"; do
  # shellcheck disable=SC2086
  exits 134 ./heap $misuse
  has err "^heap: 0x[0-9a-f]+ is not from the device's malloc, or has been freed already$"
done
exits 134 ./heap global
has err "^heap: 0x[0-9a-f]+ is not from the device's malloc"
