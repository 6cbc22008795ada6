# Threads may hand data over through a restrict parameter. tests/cuda/restrict.sh has CUDA's cases.
. "$(dirname "$0")/lib.sh"

cat >main.c <<'END'
#ifdef _OPENMP
#include <omp.h>
#define barrier() _Pragma("omp barrier")
#else
#include <gpuintrin.h>
#define barrier __gpu_sync_threads
#endif
#pragma omp begin declare target
static int watch(const int *__restrict cell) {
  int before = *cell;
  barrier();
  barrier();
  return *cell - before;
}
static void change(int *__restrict cell) {
  barrier();
  *cell += 42;
  barrier();
}
int cell;
int meet(int thread) {
  if (thread)
    return watch(&cell) != 42;
  change(&cell);
  return 0;
}
#pragma omp end declare target
int main(void) {
  int wrong = 0;
#ifdef _OPENMP
#pragma omp target parallel num_threads(8) reduction(+ : wrong)
  wrong += meet(omp_get_thread_num());
#else
  wrong = meet(__gpu_thread_id_x());
#endif
  return wrong;
}
END
stock "${nvidia[@]}" -O2 main.c >stock.ll
same "$(sed -n '/@meet/,/^}/p' stock.ll | grep -c 'phi i32 \[ 0, .*\[ 1, \|phi i32 \[ 1, .*\[ 0, \|zext i1')" 1

holds cc -fopenmp --offload-arch=sm_90 -O2 main.c
for build in "cc --gpu=sm_90" "c++ --gpu=gfx90a"; do
  ferry $build -w -O2 main.c -o program
  ferry run --threads 8 ./program
done
