# Finds the LLVM whose clang builds both the host and the device code. The file LLVM_VERSION has its
# major version, for this build and for all scripts. Its folders differ from one distribution to the
# next, so llvm-config and clang are asked for them.
file(STRINGS ${CMAKE_CURRENT_SOURCE_DIR}/LLVM_VERSION FERRY_LLVM_MAJOR)

function(ferry_ask out)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(${out} ${answer} PARENT_SCOPE)
endfunction()

find_program(FERRY_LLVM_CONFIG NAMES llvm-config-${FERRY_LLVM_MAJOR} llvm-config REQUIRED
             NO_CMAKE_FIND_ROOT_PATH)
ferry_ask(FERRY_LLVM_VERSION ${FERRY_LLVM_CONFIG} --version)
if(NOT FERRY_LLVM_VERSION MATCHES "^${FERRY_LLVM_MAJOR}\\.[0-9]+")
  message(FATAL_ERROR "ferry needs LLVM ${FERRY_LLVM_MAJOR}, but ${FERRY_LLVM_CONFIG} is "
                      "${FERRY_LLVM_VERSION}. Name another with -DFERRY_LLVM_CONFIG=PATH.")
endif()
# The end of the names of LLVM's shared libraries.
set(FERRY_LLVM_SOVERSION ${CMAKE_MATCH_0})
ferry_ask(FERRY_LLVM_DIR ${FERRY_LLVM_CONFIG} --prefix)
ferry_ask(FERRY_LLVM_LIBRARY_DIR ${FERRY_LLVM_CONFIG} --libdir)
ferry_ask(FERRY_LLVM_INCLUDE_DIR ${FERRY_LLVM_CONFIG} --includedir)

set(FERRY_CLANG ${FERRY_LLVM_DIR}/bin/clang)
if(NOT EXISTS ${FERRY_CLANG})
  message(FATAL_ERROR "There is no ${FERRY_CLANG}. Install the clang of ${FERRY_LLVM_CONFIG}.")
endif()
if(NOT CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER ${FERRY_CLANG})
endif()

# The folder of clang's own headers. It is kept relative, since $FERRY_LLVM_DIR may move LLVM.
ferry_ask(resources ${FERRY_CLANG} -print-resource-dir)
file(REAL_PATH ${FERRY_LLVM_DIR}/bin llvm_programs)
file(RELATIVE_PATH FERRY_CLANG_RESOURCES ${llvm_programs} ${resources})
