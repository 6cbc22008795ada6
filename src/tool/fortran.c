#include "driver/fortran.h"
#include "tool/command.h"

const struct ferry_command ferry_fortran_command = {
    .name = "fortran",
    .summary = "compile and link Fortran",
    .help =
        "Usage: ferry fortran [OPTIONS] FILE...\n\n"
        "Compiles and links Fortran with flang 22's flags. It builds OpenMP target regions\n"
        "(-fopenmp) for a GPU, and takes C and CUDA files too. ferry-fortran is the same\n"
        "command, for build systems.\n\n"
        "Options:\n"
        "  --offload-arch=ARCH,...  build for these GPUs, such as sm_90 or gfx90a; the default is\n"
        "                           those present, or portable PTX where there is none\n"
        "  -v                       print each command\n\n"
        "Examples:\n"
        "  ferry fortran -fopenmp -O2 prog.f90 -o prog\n"
        "  FC=ferry-fortran cmake -B build\n",
    .run = ferry_fortran_main};
