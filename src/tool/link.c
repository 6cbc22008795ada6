#include "linker/link.h"
#include "tool/command.h"

const struct ferry_command ferry_link_command = {
    .name = "link",
    .summary = "link device code, then run the host linker (a clang-linker-wrapper)",
    .help =
        "Usage: ferry link [OPTIONS] HOST-LINKER-ARGUMENTS\n\n"
        "Links the device code in objects and archives for each architecture, adds the code that\n"
        "registers it, and runs the host linker. 'ferry cc' runs it for you, and so does clang\n"
        "with the flags from --print-clang-flags. Any argument not listed goes to the host "
        "linker.\n\n"
        "Options:\n"
        "  --print-clang-flags            print the flags that make clang use this linker\n"
        "  -o FILE                        the output (a.out)\n"
        "  --linker-path=PATH             the host linker (ld)\n"
        "  --image, --emit-fatbin-only    write only the device images\n"
        "  --registration-only            write only an object that holds and registers them\n"
        "  -r, --relocatable              write an object whose device code is already linked\n"
        "  --whole-program                require a device 'main', also from an archive\n"
        "  --no-closed-world              keep every device symbol, and indirect calls\n"
        "  --arch=A, --should-extract=A   an architecture for code that names none\n"
        "  --device-compiler=[TRIPLE=]X   -O, -g, -Rpass, -mllvm or -Xcuda-ptxas for device code\n"
        "  --device-linker=[TRIPLE=]X     a device input, or an option for nvlink or lld\n"
        "  -mllvm X, --offload-opt=X      an option for LLVM\n"
        "  --cuda-path=DIR                the toolkit that has ptxas and nvlink\n"
        "  --compress                     pack the images with zstd (--compression-level=N)\n"
        "  --override-image=KIND=FILE     use FILE in place of the device link's result\n"
        "  --embed-bitcode                accepted; the bitcode is always embedded\n"
        "  --host-triple=T, --sysroot=DIR link for another host\n"
        "  --wrapper-jobs=N               link at most N architectures at once\n"
        "  --wrapper-verbose              print each command\n"
        "  --wrapper-time-trace=FILE      write the steps' times in Chrome's trace format\n"
        "  --dry-run                      print the commands and run none\n"
        "  --save-temps                   keep intermediate files beside the output\n"
        "  --print-wrapped-module         print the IR of the registration code\n\n"
        "Variables:\n"
        "  FERRY_LINK_OPTIONS  more options, one to a line\n"
        "  FERRY_PTXAS         the ptxas to use, or 'none' to leave PTX to the driver\n\n"
        "Examples:\n"
        "  clang-22 $(ferry link --print-clang-flags) -fopenmp --offload-arch=sm_90 prog.c\n"
        "  ferry link --image kernels.o libutil.a -o kernels.img\n",
    .run = ferry_link_main,
};
