find_path(FERRY_LIBCLC_DIR nvptx64--.bc PATHS /usr/lib/clc ${FERRY_LLVM_DIR}/share/clc /usr/share/clc
          /usr/lib64/clc REQUIRED DOC "The folder with libclc 22's bitcode")

# The error-free transformations rely on each operation being rounded as written. The functions
# treat subnormal floats as their caller does, or they could not be inlined into all callers.
ferry_device_library(libm OPTIONS -ffp-contract=off -fno-math-errno -D_GNU_SOURCE
                                  -Wno-missing-prototypes -Xclang -fdenormal-fp-math-f32=dynamic
                     nvptx64 ${FERRY_LIBCLC_DIR}/nvptx64--.bc
                     amdgcn ${FERRY_LIBCLC_DIR}/amdgcn-amd-amdhsa.bc)
