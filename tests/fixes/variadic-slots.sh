# Reading a variadic argument at another width moves no later one, as on a 64-bit CPU.
. "$(dirname "$0")/lib.sh"

cat >main.c <<'END'
#include <stdarg.h>
#include <stdio.h>
#ifndef __device__
#define __device__
#endif
__device__ __attribute__((noinline)) static int second(int count, ...) {
  va_list list;
  va_start(list, count);
  int first = va_arg(list, int);
  long later = va_arg(list, long);
  va_end(list);
  return first + later;
}
__device__ static void show(const char *format) {
  char text[32];
  snprintf(text, sizeof text, format, sizeof(int), 6, "seven");
  printf(format, sizeof(char), second(2, sizeof(double), -3), text);
}
#ifdef __CUDACC__
__global__ void kernel() { show("%d %d %s"); }
int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }
#else
int main(void) {
#pragma omp target
  show("%d %d %s");
}
#endif
END
echo 'int first(__builtin_va_list list) { return __builtin_va_arg(list, int); }' >first.c
stock "${amd[@]}" first.c >stock.ll
has stock.ll 'getelementptr inbounds i8, ptr .*, i64 4$'

for build in "--gpu=sm_90 -O2" "--gpu=gfx90a -O0" \
  "-fopenmp --offload-arch=sm_90 -O0" "-x cuda --offload-arch=sm_90"; do
  ferry cc -w $build main.c -o program
  same "$(./program)" "1 5 4 6 seven"
done

# An object from clang alone has the packed layout built in, so the whole program keeps it.
cat >sum.c <<'END'
int sum(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  int first = __builtin_va_arg(list, int);
  return first + __builtin_va_arg(list, int);
}
END
cat >mixed.c <<'END'
#include <stdio.h>
int sum(int, ...);
int main(void) { printf("%d %d", sum(2, 30, 12), 7); }
END
"$llvm/clang" "${amd[@]}" -O2 -flto -c sum.c
ferry cc --gpu=gfx90a mixed.c sum.o -o program
same "$(./program)" "42 7"
