# The clang plugin. Clang's headers are slow to read, so all mends are one translation unit, and it
# is not optimised.
if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER ${FERRY_CLANG}++)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
enable_language(CXX)

file(GLOB mends CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src mends/*.h)
list(TRANSFORM mends REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" mends ${mends})
file(CONFIGURE OUTPUT mends.inc CONTENT "${mends}")

ferry_component(ferry-chevrons SOURCES chevrons.c USES ferry-support)

# The compiler that loads a module defines clang's own symbols.
function(plugin_module name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${name} SYSTEM PRIVATE ${FERRY_LLVM_INCLUDE_DIR})
  target_compile_options(${name} PRIVATE -std=c++20 -O0 -g0 -fno-rtti -fno-exceptions -DNDEBUG
                                         -fvisibility=hidden -Wall -Wextra -Werror)
  set_target_properties(${name} PROPERTIES PREFIX "" DEFINE_SYMBOL ""
                                           INSTALL_RPATH $ORIGIN/.. BUILD_WITH_INSTALL_RPATH ON
                                           LIBRARY_OUTPUT_DIRECTORY ${FERRY_ROOT}/lib/ferry)
  install(TARGETS ${name} DESTINATION lib/ferry)
endfunction()

plugin_module(ferry-plugin crashes.cpp fresh_ir.cpp plugin.cpp)
target_link_libraries(ferry-plugin PRIVATE ferry-compiler-fixes ferry-chevrons ferry-support)

# Flang loads this part too, so it must need nothing of clang.
plugin_module(ferry-pass-plugin optimiser.cpp)
target_link_libraries(ferry-pass-plugin PRIVATE ferry-compiler-fixes ferry-compiler-ir ferry-support
                                                ${FERRY_LIBLLVM})
