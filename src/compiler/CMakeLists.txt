find_library(FERRY_LIBLLVM NAMES LLVM-${FERRY_LLVM_MAJOR} LLVM HINTS ${FERRY_LLVM_LIBRARY_DIR} REQUIRED)
file(REAL_PATH ${FERRY_LIBLLVM} FERRY_LIBLLVM)
include_directories(SYSTEM ${FERRY_LLVM_INCLUDE_DIR})

file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM parts REPLACE /CMakeLists.txt "")
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()
list(TRANSFORM parts PREPEND ferry-compiler-)

file(GLOB jobs CONFIGURE_DEPENDS jobs/*.c)
add_executable(ferry-compiler main.c ${jobs})
target_link_libraries(ferry-compiler PRIVATE ${parts} ferry-image ferry-ptx ferry-request ferry-support ${FERRY_LIBLLVM})
set_target_properties(ferry-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FERRY_ROOT}/lib/ferry
                                                INSTALL_RPATH $ORIGIN/.. INSTALL_RPATH_USE_LINK_PATH ON
                                                BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ferry-compiler DESTINATION lib/ferry)

add_library(ferry-host-helpers STATIC jobs/host_helpers/bfloat.c)
set_target_properties(ferry-host-helpers PROPERTIES OUTPUT_NAME host-helpers
                                                    ARCHIVE_OUTPUT_DIRECTORY ${FERRY_ROOT}/lib/ferry)
# Whatever flags ferry is built with, these need no runtime, and round as they are written.
target_compile_options(ferry-host-helpers PRIVATE -O2 -g0 -fno-sanitize=all -fno-lto -fno-fast-math)
add_dependencies(ferry-compiler ferry-host-helpers)
install(TARGETS ferry-host-helpers DESTINATION lib/ferry)
