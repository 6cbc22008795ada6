# How ferry-nvcc reads nvcc's command line.
. "$(dirname "$0")/../lib.sh"

touch kernel.cu plain.c
mkdir -p vendor/crt vendor/cccl && touch vendor/crt/host_config.h
printf -- '-DFROM_FILE\n"-Ia folder"\n' >options
exits 0 ferry-nvcc -dryrun -c kernel.cu -O1 -lineinfo --use_fast_math -std c++14 -m64 -ccbin g++ \
  -gencode arch=compute_80,code=sm_80 '--generate-code=arch=compute_90,code=[compute_90,sm_90]' \
  -Xcompiler -fPIC,-fno-gnu-unique,-Wall --default-stream per-thread -Xptxas -v -D A=1 -Ione,two -Ivendor --options-file options
same "$(grep -c -- --offload-device-only err)" 2
for flag in --offload-arch=sm_80 --offload-arch=sm_90 -fPIC -Wall -DA=1 -Ione -Itwo -DFROM_FILE \
  -D__CUDA_ARCH_LIST__=800,900 -DCUDA_API_PER_THREAD_DEFAULT_STREAM=1 '-isystem vendor/cccl' \
  "'-Ia folder'" -std=c\\+\\+14 '-Xarch_host -O1' -O3 -Xclang=ferry-approximate-functions; do
  has err " $flag( |$)"
done
lacks err 'Ivendor|Xptxas|gnu-unique'

# Of a toolkit from before CUDA 13, only the CCCL stays visible.
mkdir -p old/crt old/thrust && touch old/crt/host_config.h old/thrust/mine.h old/other.h
printf '#include <thrust/mine.h>\n#if __has_include(<other.h>)\n#error\n#endif\n' >uses.cpp
exits 0 ferry-nvcc -M -I old uses.cpp
has out /old/thrust/mine.h

exits 0 ferry-nvcc -dryrun -c -std=c++17 -O2 plain.c
has err ' -O2 .*-x c plain.c'
lacks err 'std=c\+\+'
exits 0 "$FERRY_BUILD/lib/ferry/cuda/bin/nvcc" --version
has out 'release 12\.8'

# A build system asks about the host compiler, and names a source that does not exist.
exits 0 ferry-nvcc .c -Xcompiler --version
has out 'clang version 22\.'
exits 0 ferry-nvcc .c -ccbin g++ -Xcompiler '-dumpfullversion -dumpversion'
has out '^22\.[0-9.]+$'

exits 0 ferry c++ -### -arch sm_86 -dc -lineinfo -Xcompiler=-fPIC,-O1 --use_fast_math kernel.cu
has err ' -D__CUDACC_RDC__ .* -fPIC -O1 .*ferry-approximate-functions .*--offload-arch=sm_86 .* -o kernel.o$'
exits 0 ferry c++ -### -fgpu-rdc -fno-gpu-rdc -c kernel.cu
lacks err __CUDACC_RDC__
touch my.solver.cpp
exits 0 ferry-nvcc -dryrun -x cu -c my.solver.cpp
has err '-x hip my.solver.cpp'
touch hip.cpp
exits 0 ferry-hipcc -### -c hip.cpp plain.c
has err '-D__HIP_PLATFORM_NVIDIA__ .*-x hip hip.cpp'
has err '-x c plain.c'

refuses "'-arch' needs a value" ferry-nvcc kernel.cu -arch
refuses "takes true or false, not 'yes'" ferry-nvcc -rdc=yes kernel.cu
refuses 'optix-ir is not supported' ferry-nvcc -optix-ir kernel.cu
refuses "legacy or per-thread, not 'own'" ferry-nvcc -default-stream own kernel.cu
refuses 'maxrregcount' ferry-nvcc -maxrregcount=many kernel.cu
refuses 'cannot open absent' ferry-nvcc -optf absent kernel.cu
refuses 'no input files' ferry-nvcc -O2
refuses pentium ferry-nvcc -arch=pentium kernel.cu
echo '-optf loop' >loop
refuses 'does one name itself' ferry-nvcc -optf loop
