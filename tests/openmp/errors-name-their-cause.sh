. "$(dirname "$0")/../lib.sh"

cat >errors.c <<'EOF'
#include <assert.h>
#include <omp.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  int a[10] = {0}, grid[9][4], n = argc, *null = 0, host = omp_get_initial_device();
  switch (atoi(argv[1])) {
  case 0:;
#pragma omp target enter data map(to: a[0:4])
#pragma omp target map(a[2:6])
    a[3]++;
  case 1:;
#pragma omp target update to(present: a[1:2])
  case 2:;
#pragma omp target device(7)
    ;
  case 3:;
#pragma omp target nowait
    *null = 1;
#pragma omp taskwait
    return 0;
  case 4:;
#pragma omp target
    assert(n == 77);
  case 5:;
#pragma omp target enter data map(to: a[0:-n])
  case 6:;
#pragma omp target data map(grid)
    {
#pragma omp target update to(grid[1:-n][0:2])
    }
  case 7:;
#pragma omp target enter data map(alloc: argv[0:1L << 44])
  case 8:;
    return !omp_target_memcpy(0, a, 4, 0, 0, 0, host) || omp_target_alloc(4, 9) ||
           !omp_target_disassociate_ptr(a, 0);
  case 9:;
#pragma omp target
#ifndef __NVPTX__
    a[0] = 1
#endif
    ;
  }
}
EOF
ferry cc -fopenmp -O1 --offload-arch=sm_90 errors.c -o errors

refuses "errors.c:9:1: cannot map 'a\[2:6\]' \(24 bytes at .*overlaps 'a\[0:4\]' .*mapped at errors.c:8:1" \
  ./errors 0
refuses "errors.c:12:1: 'a\[1:2\]' .* has the 'present' modifier, but device 0 has no mapping" ./errors 1
refuses 'errors.c:14:1: there is no device 7; the program has 1' ./errors 2
refuses 'error: errors.c:17:1: ' ./errors 3
exits 134 ./errors 4
has err 'errors.c:23.*n == 77'
refuses "'a\[0:-n\]' has a negative length" ./errors 5
refuses "section 'grid\[1:-n\]\[0:2\]' has a negative length" ./errors 6
refuses "errors.c:32:1: mapping 'argv\[0:1L << 44\]'" ./errors 7
exits 0 ./errors 8
has err 'omp_target_memcpy: the destination is a null pointer'
has err 'omp_target_alloc: there is no device 9'
has err 'omp_target_disassociate_ptr: .* was not associated'
refuses 'the host passes 1 variables to this region, but its device code takes 0' ./errors 9

FERRY_DEVICE=virtual:5 refuses 'virtual:5' ./errors 4
OMP_TARGET_OFFLOAD=maybe refuses "OMP_TARGET_OFFLOAD is 'maybe'" ./errors 4
OMP_NUM_TEAMS=many refuses "OMP_NUM_TEAMS" ./errors 4
