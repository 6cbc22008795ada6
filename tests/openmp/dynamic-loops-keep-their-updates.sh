# A block of one thread has its own loops vectorised, which must not lose an update of its private array.
. "$(dirname "$0")/../lib.sh"

cat >counts.c <<'EOF'
int main(int argc, char **argv) {
  long least[3] = {90, 90, 90}, seen[45] = {0};
  unsigned long last = 35 + argc;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(1) dist_schedule(static, 1) schedule(guided) reduction(min : least[0:3])
  for (unsigned long i = 3; i <= last; i++) {
    int value = (int)i * 7 % 101;
    seen[i] += value;
    least[value % 3] = least[value % 3] < value ? least[value % 3] : value;
  }
  return least[0] != 15 || least[1] != 1 || least[2] != 8;
}
EOF
ferry cc -fopenmp -O2 --offload-arch=sm_90 counts.c -o counts
for width in 4 8 16; do FERRY_LANES_WIDTH=$width FERRY_VIRTUAL_TIER=lanes ./counts; done

# When clang no longer marks such a loop, compiler/fixes/independence.c can go.
"$llvm/clang" -fopenmp -O2 --offload-arch=gfx90a -nogpulib -nogpuinc --offload-device-only -S \
  -emit-llvm -Xclang -disable-llvm-passes counts.c -o stock.ll
has stock.ll 'llvm.loop.parallel_accesses'
