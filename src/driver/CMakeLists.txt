file(GLOB sources CONFIGURE_DEPENDS *.c flang/*.c)
ferry_component(ferry-driver SOURCES ${sources} USES ferry-runtime ferry-image ferry-support)
set_source_files_properties(mode_cuda.c PROPERTIES COMPILE_DEFINITIONS
                            "FERRY_CLANG_RESOURCES=\"${FERRY_CLANG_RESOURCES}\"")
set_source_files_properties(steps.c flang/jobs.c PROPERTIES COMPILE_DEFINITIONS
                            "FERRY_LLVM_MAJOR=\"${FERRY_LLVM_MAJOR}\"")
add_subdirectory(../plugin ${PROJECT_BINARY_DIR}/src/plugin)
