include_directories(SYSTEM ${FERRY_LLVM_INCLUDE_DIR})
add_compile_definitions(SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/sample.ptx")

ferry_add_test(parser SOURCES parser.c USES ferry-ptx ferry-support SANITIZE asan)
ferry_add_test(translator SOURCES translator.c fuzz.c
               USES ferry-compiler-ptx ferry-compiler-ir ferry-image ferry-ptx ferry-support
               LINK ${FERRY_LIBLLVM} SANITIZE asan)

# The same target under libFuzzer, built only on demand (docs/ptx.md).
file(GLOB covered CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/ptx/*.c
                                    ${PROJECT_SOURCE_DIR}/src/compiler/ptx/*.c)
add_executable(ptx-fuzzer EXCLUDE_FROM_ALL fuzz.c ${covered})
target_include_directories(ptx-fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(ptx-fuzzer PRIVATE -O1 -fsanitize=fuzzer ${FERRY_asan_FLAGS})
target_link_options(ptx-fuzzer PRIVATE -fsanitize=fuzzer ${FERRY_asan_FLAGS})
target_link_libraries(ptx-fuzzer PRIVATE ferry-compiler-ir-asan ferry-image-asan ferry-support-asan
                                         ${FERRY_LIBLLVM})
set_target_properties(ptx-fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FERRY_ROOT}/tests/bin
                                            EXPORT_COMPILE_COMMANDS OFF)
