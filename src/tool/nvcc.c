#include "driver/nvcc.h"
#include "tool/command.h"

const struct ferry_command ferry_nvcc_command = {
    .name = "nvcc",
    .summary = "compile and link CUDA with nvcc's options",
    .help = "Usage: ferry nvcc [OPTIONS] FILE...\n\n"
            "Builds CUDA programs with nvcc's command line, and with no CUDA toolkit. ferry-nvcc\n"
            "and lib/ferry/cuda/bin/nvcc are the same command, for build systems.\n\n"
            "Options:\n"
            "  -arch=ARCH, -gencode ...  build for these GPUs; gfx90a and the like work too\n"
            "  -c                        compile to an object that any linker can take\n"
            "  -dc, -rdc=true            compile device code that other files may use\n"
            "  -dlink                    link such objects' device code, for another linker\n"
            "  -lib                      make a static library\n"
            "  -ptx, -cubin, -fatbin     write only the device code, for cuModuleLoad\n"
            "  -Xptxas FLAGS             pass flags to ptxas; after -dc, give them to the link\n"
            "  -maxrregcount=N           limit the registers of each thread on NVIDIA's GPUs\n"
            "  -Xcompiler FLAGS          pass flags to clang; unknown options go there too\n"
            "  -Xlinker FLAGS            pass flags to the host's linker\n"
            "  --use_fast_math           allow faster and less exact device arithmetic\n"
            "  -G                        do not optimise device code, and add debug information\n"
            "  -v                        print each command\n\n"
            "Examples:\n"
            "  ferry nvcc -O2 -arch=sm_90 prog.cu -o prog\n"
            "  make NVCC=ferry-nvcc\n"
            "  cmake -B build -DCMAKE_CUDA_COMPILER=ferry-nvcc\n",
    .run = ferry_nvcc_main};
