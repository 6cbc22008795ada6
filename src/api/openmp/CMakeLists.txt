ferry_library(ferry-omp USES ferry-runtime ferry-image ferry-support)
# Programs that stock clang built ask for this name.
ferry_link(lib/libomptarget.so.${FERRY_LLVM_SOVERSION} libferry-omp.so.1)
# For driver/mode_openmp.c.
configure_file(packager.sh ${FERRY_ROOT}/lib/ferry/commas/llvm-offload-binary COPYONLY)
install(PROGRAMS packager.sh DESTINATION lib/ferry/commas RENAME llvm-offload-binary)
