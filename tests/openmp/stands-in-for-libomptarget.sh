# Debian's clang has no device runtime, so the kernel is bare; and the virtual GPU needs bitcode.
. "$(dirname "$0")/../lib.sh"

cat >stock.c <<'EOF'
#include <omp.h>
int main(void) {
  int values[2] = {20};
#pragma omp target teams ompx_bare num_teams(1) thread_limit(1) map(values)
  values[1] = values[0] + 1 + omp_is_initial_device();
  return values[1];
}
EOF
"$llvm/clang" -fopenmp -fopenmp-extensions -O1 --offload-arch=gfx90a -nogpulib -fopenmp-target-jit \
  stock.c -o stock
LD_LIBRARY_PATH=$FERRY_BUILD/lib LIBOMPTARGET_INFO=16 exits 21 ./stock
same "$(grep -c . err)" 1
has err 'on virtual:0 with 1 teams of 1 threads in bare mode'

# The entry points of LLVM's header that clang never calls.
cat >direct.c <<'EOF'
#include <omp.h>
#include <stdint.h>
void __tgt_rtl_init(void), __tgt_rtl_deinit(void), __tgt_register_requires(int64_t);
typedef void data(int64_t, int32_t, void **, void **, int64_t *, int64_t *);
data __tgt_target_data_begin, __tgt_target_data_update, __tgt_target_data_end;
int __tgt_activate_record_replay(int64_t, uint64_t, void *, _Bool, _Bool, uint64_t *);

int main(void) {
  int value = 1;
  void *address = &value;
  int64_t size = sizeof value, to = 1, from = 2;
  __tgt_rtl_init();
  __tgt_register_requires(1);
  __tgt_target_data_begin(-1, 1, &address, &address, &size, &to);
  value = 7;
  __tgt_target_data_update(-1, 1, &address, &address, &size, &to);
  value = 2;
  __tgt_target_data_end(-1, 1, &address, &address, &size, &from);
  if (omp_target_is_present(address, 0) || !__tgt_activate_record_replay(0, 0, 0, 1, 0, 0))
    return 1;
  __tgt_rtl_deinit();
  return value;
}
EOF
"$llvm/clang" -fopenmp direct.c "$FERRY_BUILD/lib/libomptarget.so.22.1" -o direct
LD_LIBRARY_PATH=$FERRY_BUILD/lib exits 7 ./direct
has err 'replaying OpenMP kernels is not supported'
