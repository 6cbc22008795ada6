# A device allocator has no pool of its own, so traits that would show that stop the kernel.
. "$(dirname "$0")/../lib.sh"

cat >pool.c <<'END'
#include <omp.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  omp_uintptr_t fallbacks[] = {omp_atv_default_mem_fb, omp_atv_null_fb, omp_atv_abort_fb};
  omp_uintptr_t fallback = fallbacks[atoi(argv[1])];
  int count = atoi(argv[2]), has_memory = 0;
#pragma omp target map(has_memory)
  {
    omp_alloctrait_t traits[] = {{omp_atk_fallback, fallback}, {omp_atk_pool_size, 64}};
    has_memory = !!omp_alloc(128, omp_init_allocator(omp_default_mem_space, count, traits));
  }
  return !has_memory;
}
END
ferry cc -fopenmp pool.c -o pool
exits 0 ./pool 0 2
exits 0 ./pool 1 1
refuses 'null_fb with a pool_size' ./pool 1 2
refuses 'abort_fb' ./pool 2 1
