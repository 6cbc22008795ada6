# A region may be handed a pointer that is not mapped, but it may not go through it.
. "$(dirname "$0")/../lib.sh"

cat >pointer.c <<'EOF'
#include <stdlib.h>
#ifdef SHARED
#pragma omp requires unified_shared_memory
#endif
int main(int argc, char **argv) {
  int *values = calloc(100, sizeof *values), *same = 0;
#pragma omp target map(from: same)
  same = values;
  if (same != values)
    return 2;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 100; i++)
    if (argc > 1)
      values[i] = i;
  return argc > 1 && values[99] != 99;
}
EOF
for build in 'sm_90 -O0' 'gfx90a -O2'; do
  read -ra flags <<<"--offload-arch=$build"
  ferry cc -fopenmp "${flags[@]}" pointer.c -o pointer
  ./pointer
  refuses 'pointer.c:11:1: .*host memory' ./pointer write
  FERRY_HOST_MEMORY=1 ./pointer write
done
ferry cc -fopenmp -DSHARED pointer.c -o pointer
./pointer write
