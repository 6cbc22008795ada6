// build: --gpu -O2
// Atomic operations work on local variables, through pointers that may also lead elsewhere.
#include <stdatomic.h>

static atomic_int global;

__attribute__((noinline)) static int exercise(atomic_int *word) {
  atomic_store(word, 5);
  int expected = 7;
  int old = atomic_fetch_add(word, 2);
  int swapped = atomic_compare_exchange_strong(word, &expected, 40);
  atomic_fetch_sub(word, 3);
  return old + swapped + atomic_load(word);
}

int main(int argc, char **argv) {
  (void)argv;
  atomic_int locals[4] = {0};
  atomic_fetch_or(&locals[argc & 3], 8);
  if (atomic_exchange(&locals[argc & 3], 0) != 8)
    return 1;
  return exercise(&locals[argc & 3]) != 43 || exercise(&global) != 43;
}
