. "$(dirname "$0")/../lib.sh"

cat >tiers.c <<'END'
#include <gpuintrin.h>
int values[64];
int main(void) {
  values[__gpu_thread_id(0)] = 1;
#ifdef GROWS
  volatile int *own = __builtin_alloca(4 * values[0]);
  own[0] = 1;
#elifdef UNKNOWN
  values[0] = __nvvm_read_ptx_sreg_pm0();
#endif
}
END
ferry cc --gpu=sm_90 -O2 -std=gnu23 -Rpass=ferry tiers.c -o plain 2>err
has err 'remark: _start, in blocks of 256x1x1, runs on lanes'
FERRY_REMARKS=1 exits 0 ferry run --threads 64 plain
has err 'remark: _start, in blocks of 64x1x1, runs on lanes'
FERRY_REMARKS=1 FERRY_VIRTUAL_TIER=fibers exits 0 ferry run --threads 64 plain
has err 'remark: _start, in blocks of 64x1x1, runs on fibers'

cat >region.c <<'END'
int main(void) {
  int order[64] = {0}, values[64] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 64; i++)
    order[i] = values[order[i]];
}
END
ferry cc -fopenmp -O2 -g region.c -o region
FERRY_REMARKS=1 exits 0 ./region
has err 'remark: target region of main on line 3, .* a gather at .*region.c:5'

ferry cc --gpu=sm_90 -O2 -std=gnu23 -DGROWS tiers.c -o grows
FERRY_VIRTUAL_TIER=lanes refuses '_start must run on fibers: it has an array of variable size' \
  ferry run --threads 64 grows

ferry cc --gpu=sm_90 -g -std=gnu23 -DUNKNOWN tiers.c -o unknown
refuses "tiers.c:9: main uses the intrinsic 'llvm.nvvm.read.ptx.sreg.pm0', which" ./unknown

FERRY_VIRTUAL_TIER=quick refuses 'FERRY_VIRTUAL_TIER.*fibers or lanes' ./plain
FERRY_VIRTUAL_STACK=1K refuses 'FERRY_VIRTUAL_STACK.*64K to 1G' ./plain
FERRY_VIRTUAL_ARCH=vax refuses 'FERRY_VIRTUAL_ARCH.*vax' ./plain
FERRY_VIRTUAL_DEVICES=3 exits 0 ferry devices
has out 'virtual:2'

echo 'int main(void) { return __gpu_num_lanes(); }' >lanes.c
ferry cc --gpu=sm_90,gfx90a -include gpuintrin.h lanes.c -o lanes
FERRY_VIRTUAL_ARCH=sm_90 exits 32 ./lanes
FERRY_VIRTUAL_ARCH=gfx90a exits 64 ./lanes
