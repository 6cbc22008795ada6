# Objects from stock clang, like those of ferry's first release, describe strided sections only in
# part. An update copies the right elements, or it is refused.
. "$(dirname "$0")/../lib.sh"

cat >sections.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  int a[4][5] = {0}, n = argc;
#pragma omp target enter data map(alloc: a)
#pragma omp target
  for (int i = 0; i < 20; i++)
    a[i / 5][i % 5] = i;
  if (*argv[1] == 'r') {
#pragma omp target update from(a[1:2:2][1:2:3])
#pragma omp target update from(a[2][0:n])
  } else if (*argv[1] == 's') {
#pragma omp target update from(a[1][0:2:2])
  } else if (*argv[1] == 'v') {
#pragma omp target update from(a[0][0:2:n])
  } else {
#pragma omp target update from(a[1:2:n][1:2])
  }
  for (int i = 0; i < 20; i++)
    if (a[i / 5][i % 5])
      printf("%d ", i);
}
EOF
for debug in -g -g0; do
  "$llvm/clang" -fopenmp --offload-arch=gfx90a -nogpulib -nogpuinc -foffload-lto $debug -c sections.c
  ferry cc -fopenmp sections.o -o "sections$debug"
done

same "$(./sections-g right)" '6 9 10 11 16 19 '
for unclear in subscript variable-step outer-step; do
  refuses 'does not say exactly which elements .*a\[.*compile it again' ./sections-g $unclear
done
refuses 'does not say exactly which elements' ./sections-g0 right
