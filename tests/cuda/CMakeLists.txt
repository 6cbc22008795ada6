include_directories(SYSTEM ${FERRY_LLVM_INCLUDE_DIR} ${PROJECT_SOURCE_DIR}/include/cuda)

ferry_add_test(nvcc_parser SOURCES nvcc_parser.c USES ferry-driver ferry-support SANITIZE asan)
ferry_add_test(chevrons SOURCES chevrons.c USES ferry-chevrons ferry-support SANITIZE asan)
ferry_add_test(threads SOURCES threads.c USES ferry-cuda SANITIZE tsan)
