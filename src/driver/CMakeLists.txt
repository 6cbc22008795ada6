ferry_component(ferry-driver USES ferry-runtime ferry-image ferry-support)
add_subdirectory(../plugin ${PROJECT_BINARY_DIR}/src/plugin)
