ferry_add_test(mlir-text SOURCES mlir_text.c ${PROJECT_SOURCE_DIR}/src/driver/flang/mlir.c
               USES ferry-support SANITIZE asan)
