# What a program printed before it hung in a kernel survives the signal that ends it.
. "$(dirname "$0")/../lib.sh"

cat >endless.cu <<'END'
#include <cstdio>
__global__ void endless(volatile int *flag) {
#ifdef PRINTS
  printf("from the device\n");
#endif
  while (!*flag) {
  }
}
int main() {
  int *flag;
  cudaMalloc(&flag, sizeof *flag);
  cudaMemset(flag, 0, sizeof *flag);
  endless<<<1, 1>>>(flag);
  puts("from the host");
  return cudaDeviceSynchronize();
}
END

# lines_kept COUNT OPTION...: waits until that many lines have reached the file, then ends the program.
lines_kept() {
  ferry c++ endless.cu -o endless "${@:2}"
  : >out
  ./endless >out &
  for _ in {1..600}; do
    (($(wc -l <out) < $1)) || break
    sleep 0.1
  done
  kill $!
  wait $! || true
  same "$(wc -l <out)" "$1"
}
lines_kept 1
lines_kept 2 -DPRINTS
