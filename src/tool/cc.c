#include "driver/driver.h"
#include "tool/command.h"

#define HELP(name, language, source)                                                               \
  "Usage: ferry " name " [OPTIONS] FILE...\n\n"                                                    \
  "Compiles and links " language                                                                   \
  " with clang 22's flags. It builds OpenMP target regions (-fopenmp),\n"                          \
  ".cu files and .hip files for a GPU. ferry-" name " is the same command, for build systems.\n\n" \
  "Options:\n"                                                                                     \
  "  --gpu[=ARCH,...]         run the whole program, from main on, on the GPU\n"                   \
  "  --offload-arch=ARCH,...  build for these GPUs, such as sm_90 or gfx90a; the default is\n"     \
  "                           those present, or portable PTX where there is none\n"                \
  "  --image                  write only the device images, with no host part\n"                   \
  "  --no-closed-world        keep device code that no kernel reaches\n"                           \
  "  -static-libferry         make a program that runs where there is only a GPU's driver\n"       \
  "  -Rpass=ferry             say how the virtual GPU will run each kernel\n"                      \
  "  -v                       print each command; -### prints them and runs none\n\n"              \
  "Examples:\n"                                                                                    \
  "  ferry " name " --gpu -O2 " source " -o prog\n"                                                \
  "  ferry " name " -fopenmp -O2 --offload-arch=sm_90,gfx90a " source " -o prog\n"                 \
  "  ferry " name " -O2 prog.cu -o prog\n"                                                         \
  "  make CC='ferry cc --gpu' CXX='ferry c++ --gpu'\n"

static int run_cc(int argc, char **argv) { return ferry_driver_main(false, argc, argv); }

static int run_cxx(int argc, char **argv) { return ferry_driver_main(true, argc, argv); }

const struct ferry_command ferry_cc_command = {.name = "cc",
                                               .summary = "compile and link C",
                                               .help = HELP("cc", "C", "prog.c"),
                                               .run = run_cc};

const struct ferry_command ferry_cxx_command = {.name = "c++",
                                                .summary = "compile and link C++, CUDA and HIP",
                                                .help = HELP("c++", "C++", "prog.cpp"),
                                                .run = run_cxx};
