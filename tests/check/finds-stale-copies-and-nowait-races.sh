#!/usr/bin/env bash
# Each bug of the corpus is reported at its line, and no fixed twin is.
. "$(dirname "$0")/lib.sh"

check_corpus maps.c '-fopenmp --check'

# Constructs that race still run in the program's order, so the result is the same each time.
cat >turns.c <<'END'
int main(void) {
  int last = 0;
#pragma omp target data map(last)
  {
    for (int step = 0; step < 100; step++) {
#pragma omp target nowait map(last)
      last = last == step ? step + 1 : -1;
    }
#pragma omp taskwait
  }
  return last != 100;
}
END
exits 66 ferry run --check turns.c
has err 'between operations that nothing orders'
