# What ferry does not support fails to build, with a message that names it.
. "$(dirname "$0")/../lib.sh"

cat >features.cu <<'END'
#if __has_include(<cusparse.h>) || __has_include(<cudnn.h>) || __has_include(<nccl.h>)
#error a header claims to be there
#endif
cudaGraphicsResource_t picture;
#include <cusparse.h>
END
refuses "does not support cuSPARSE" ferry c++ -c features.cu
has err 'does not support graphics interoperability'
lacks err 'claims to be there'
[[ ! -e features.o ]] || fail "there is an object"

printf 'int main() {\n#pragma omp target\n  ;\n}\n' >region.cu
refuses 'region.cu:2:.*OpenMP target' ferry c++ -fopenmp -fsyntax-only region.cu
refuses 'cannot be built with --gpu' ferry c++ --gpu region.cu

cat >assembly.cu <<'END'
__global__ void kernel(int *out) {
  asm("add.u32 %0, %0, 1; wgmma.fence.sync.aligned;" : "+r"(*out));
}
int main() {
  kernel<<<1, 1>>>(nullptr);
  return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
END
refuses "assembly.cu:2: the inline PTX 'wgmma.*AMD" ferry c++ --offload-arch=gfx90a assembly.cu
ferry c++ assembly.cu -o assembly
exits 1 ./assembly
has err 'assembly.cu:2'
has err wgmma
lacks err 'add\.u32 '
