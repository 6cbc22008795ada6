# The address of a __managed__ variable may stand in any initialiser.
. "$(dirname "$0")/lib.sh"

cat >main.cu <<'END'
namespace space {
__managed__ int first = 40, row[3];
int *where = &first;
}
static __managed__ int second = 1;
struct { int *pointer; } record = {&space::row[2]};
int &alias = second;
__global__ void kernel() {
  int *both[] = {&space::first, &second};
  *both[THREAD] += 1;
  space::row[2] = 7;
}
int main() {
  static int *kept = &second;
  int *const both[] = {&space::first, &second};
  kernel<<<1, 2>>>();
  cudaDeviceSynchronize();
  return *space::where != 41 || *record.pointer != 7 || alias != 2 || *kept != 2 || *both[0] != 41;
}
END
if stock "${cuda[@]}" --offload-host-only -DTHREAD=0 main.cu >stock.ll 2>&1; then fail "clang compiles it"; fi
has stock.ll 'Stack dump'

holds c++ -DTHREAD=threadIdx.x --offload-arch=sm_90 main.cu
holds c++ -DTHREAD=threadIdx.x --offload-arch=gfx90a -fgpu-rdc -O0 -g main.cu
