#!/usr/bin/env bash
# A launch that is tried on all cores, and then undone, gives the results and the reports of one core.
. "$(dirname "$0")/../lib.sh"

cat >late.cu <<'END'
#include <stdio.h>
enum { BLOCKS = 600, THREADS = 128, ALL = BLOCKS * THREADS };
/* Only two blocks that are far apart race, after much has been written. */
__global__ void late(int *data, int *fresh, int *total, bool bug) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  data[i] += i;
  if (bug && i == ALL - 1)
    fresh[0] += data[7];
  if (i > 0)
    fresh[i] = 1;
  atomicAdd(total, 1);
}
int main(int argc, char **) {
  static int host[ALL + 1];
  int *data, *fresh;
  cudaMalloc(&data, sizeof host);
  cudaMalloc(&fresh, sizeof host);
  cudaMemset(data, 0, sizeof host);
  for (int round = 0; round < 3; round++)
    late<<<BLOCKS, THREADS>>>(data, fresh, data + ALL, argc > 1 && round == 1);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  int wrong = host[ALL] != 3 * ALL;
  for (int i = 0; i < ALL; i++)
    wrong += host[i] != 3 * i;
  printf("%d wrong\n", wrong);
  cudaFree(data);
  cudaFree(fresh);
}
END
ferry c++ -g -O1 late.cu -o late
exits 0 ferry run --check ./late
same "$(<out) $(<err)" "0 wrong "
exits 66 taskset -c "$(taskset -pc $$ | grep -oE '[0-9]+' | tail -n1)" ferry run --check ./late bug
has err '^  races with a write by thread 7 of block 0$'
has err 'uninitialised'
mv err one-core
for _ in 1 2 3; do
  exits 66 ferry run --check ./late bug
  same "$(<out)" "0 wrong"
  cmp one-core err
done
