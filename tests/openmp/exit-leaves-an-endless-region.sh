. "$(dirname "$0")/../lib.sh"

cat >endless.c <<'EOF'
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#pragma omp requires unified_shared_memory
int main(void) {
  static volatile int started, stop;
#pragma omp target nowait map(started, stop)
  for (started = 1; !stop;) {
  }
  while (!started) {
  }
  printf("flushed");
  exit(3);
}
EOF
ferry cc -fopenmp endless.c -o endless
exits 3 timeout 100 ./endless
same "$(cat out)" flushed
