cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/subproject.cmake)
  return()
endif()

include(cmake/llvm.cmake)
project(ferry VERSION 0.1.0 LANGUAGES C ASM DESCRIPTION "Takes C, C++, OpenMP, CUDA and HIP to a GPU")

option(BUILD_SHARED_LIBS "Build the internal components as shared libraries too" OFF)
option(FERRY_BACKEND_CUDA "Build the back end for NVIDIA GPUs" ON)
option(FERRY_BACKEND_HSA "Build the back end for AMD GPUs" ON)
option(FERRY_RUNTIME_ONLY "Build only the libraries that live in a user's process" OFF)
option(FERRY_TESTS "Configure the tests and benchmarks" ON)

include(cmake/targets.cmake)

# Each folder may use only those before it. Of the front doors, only the driver API uses another.
file(GLOB front_doors CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/api/*)
set(folders src/support src/ptx src/image src/request src/observers src/backends src/runtime
            ${front_doors})
if(NOT FERRY_RUNTIME_ONLY)
  file(GLOB libraries CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/libraries/*/CMakeLists.txt)
  list(TRANSFORM libraries REPLACE /CMakeLists.txt "")
  list(APPEND folders src/compiler src/linker src/driver src/tool ${libraries}
                      device/libc device/libm device/openmp include include/cuda packaging)
  if(FERRY_TESTS)
    enable_testing()
    list(APPEND folders tests bench)
  endif()
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
