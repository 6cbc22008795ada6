ferry_library(ferry-cuda-driver
              USES ferry-cuda ferry-runtime ferry-request ferry-image ferry-ptx ferry-support
              LINK ${CMAKE_DL_LIBS} OPTIONS -isystem${PROJECT_SOURCE_DIR}/include/cuda)
# The folder compat is on no search path until `ferry run` puts it there, so it hides no real driver.
ferry_filter(ferry-cuda-driver LINKS compat/libcuda.so.1 compat/libcuda.so)

set(programs lib/ferry/cuda/compat/bin)
add_executable(ferry-ptxas ptxas/main.c)
target_link_libraries(ferry-ptxas PRIVATE ferry-image ferry-ptx ferry-support)
target_include_directories(ferry-ptxas SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/include/cuda)
set_target_properties(ferry-ptxas PROPERTIES OUTPUT_NAME ptxas
  RUNTIME_OUTPUT_DIRECTORY ${FERRY_ROOT}/${programs} INSTALL_RPATH $ORIGIN/../../../..
  BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ferry-ptxas DESTINATION ${programs})
ferry_link(${programs}/nvcc ../../bin/nvcc)
ferry_link(${programs}/nvlink ptxas)
# Programs look for the rest of the toolkit beside the folder in which they find nvcc.
ferry_link(lib/ferry/cuda/compat/include ../include)
ferry_link(lib/ferry/cuda/compat/lib64 ../lib64)
ferry_link(lib/ferry/cuda/compat/nvvm ../nvvm)
