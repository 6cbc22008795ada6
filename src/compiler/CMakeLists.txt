find_library(FERRY_LIBLLVM NAMES LLVM-22 LLVM HINTS ${FERRY_LLVM_DIR}/lib REQUIRED)
file(REAL_PATH ${FERRY_LIBLLVM} FERRY_LIBLLVM)
include_directories(SYSTEM ${FERRY_LLVM_DIR}/include)

if(NOT TARGET ferry-request)
  add_subdirectory(../request request)
endif()
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM parts REPLACE /CMakeLists.txt "")
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()
list(TRANSFORM parts PREPEND ferry-compiler-)

file(GLOB jobs CONFIGURE_DEPENDS jobs/*.c)
add_executable(ferry-compiler main.c ${jobs})
target_link_libraries(ferry-compiler PRIVATE -Wl,--whole-archive ${parts} -Wl,--no-whole-archive
                                             ferry-image ferry-request ferry-support ${FERRY_LIBLLVM})
set_target_properties(ferry-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FERRY_ROOT}/lib/ferry
                                                INSTALL_RPATH $ORIGIN/.. INSTALL_RPATH_USE_LINK_PATH ON
                                                BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ferry-compiler DESTINATION lib/ferry)
