# A local variable that OpenMP moves off the stack keeps its alignment.
. "$(dirname "$0")/lib.sh"

cat >main.c <<'END'
struct line { _Alignas(64) long first; };
#pragma omp begin declare target
__attribute__((noinline)) int is_misplaced(struct line *line, char *before) {
  line->first = *before;
  volatile unsigned long address = (unsigned long)line;
  return address % 64;
}
int check(void) {
  char before = 1;
  struct line one, other;
  return is_misplaced(&one, &before) || is_misplaced(&other, &before);
}
#pragma omp end declare target
int main(void) {
  int wrong;
#pragma omp target map(from : wrong)
  wrong = check();
  return wrong;
}
END
stock -fopenmp --offload-arch=gfx90a -nogpulib -nogpuinc --offload-device-only main.c >stock.ll
has stock.ll 'call align 16 ptr @__kmpc_alloc_shared\(i64 64\)'
holds cc -fopenmp --offload-arch=sm_90 -O0 main.c
holds cc -fopenmp --offload-arch=gfx90a -O2 main.c
