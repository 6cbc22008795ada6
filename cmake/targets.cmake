# The kinds of target that ferry is made of. The build tree has the shape of an installed one
# (src/support/layout.h).
set(FERRY_ROOT ${PROJECT_BINARY_DIR})
set(FERRY_SANITIZERS asan tsan)
set(FERRY_asan_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all)
set(FERRY_tsan_FLAGS -fsanitize=thread)
set(FERRY_WARNINGS -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                   -Wimplicit-fallthrough)

# For commands that run clang themselves.
if(CMAKE_CROSSCOMPILING)
  set(FERRY_CROSS_FLAGS --target=${CMAKE_C_COMPILER_TARGET} --sysroot=${CMAKE_SYSROOT})
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${FERRY_ROOT}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${FERRY_ROOT}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options("$<$<COMPILE_LANGUAGE:C>:${FERRY_WARNINGS};-fno-semantic-interposition>")
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -gline-tables-only)
endif()
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
add_link_options(-fuse-ld=lld LINKER:--as-needed LINKER:--build-id)
# Before glibc 2.34 these are libraries of their own.
link_libraries(pthread dl)

# Sets `out` to the given sources, or to all in the current folder.
function(ferry_sources out)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
  endif()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Adds `name`, and for tests `name`-asan and `name`-tsan, which are built only on demand.
function(ferry_add_variants name type)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;LINK;DEFINES;OPTIONS" ${ARGN})
  ferry_sources(sources ${ARG_SOURCES})
  add_library(${name} ${type} ${sources})
  target_link_libraries(${name} PRIVATE ${ARG_USES} ${ARG_LINK})
  target_link_options(${name} PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
  target_compile_definitions(${name} PRIVATE ${ARG_DEFINES})
  target_compile_options(${name} PRIVATE ${ARG_OPTIONS})
  if(NOT type STREQUAL STATIC)
    # With no NAME_EXPORTS macro, static and shared builds compile alike and share a compiler cache.
    set_target_properties(${name} PROPERTIES DEFINE_SYMBOL "")
    # A run path that changes at install is padded with empty entries, which mean the current folder.
    set_target_properties(${name} PROPERTIES VERSION 1.${PROJECT_VERSION_MINOR} SOVERSION 1
                                             INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${name} LIBRARY DESTINATION lib)
  endif()
  foreach(sanitizer IN LISTS FERRY_SANITIZERS)
    list(TRANSFORM ARG_USES APPEND -${sanitizer} OUTPUT_VARIABLE uses)
    add_library(${name}-${sanitizer} ${type} EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(${name}-${sanitizer} PRIVATE ${uses} ${ARG_LINK})
    target_compile_definitions(${name}-${sanitizer} PRIVATE ${ARG_DEFINES})
    target_compile_options(${name}-${sanitizer} PRIVATE ${ARG_OPTIONS} -O1 ${FERRY_${sanitizer}_FLAGS})
    set_target_properties(${name}-${sanitizer} PROPERTIES
      OUTPUT_NAME ${name} SOVERSION 1 EXPORT_COMPILE_COMMANDS OFF
      LIBRARY_OUTPUT_DIRECTORY ${FERRY_ROOT}/${sanitizer}
      ARCHIVE_OUTPUT_DIRECTORY ${FERRY_ROOT}/${sanitizer})
  endforeach()
endfunction()

# ferry_component(NAME [SOURCES ...] [USES ferry targets] [LINK other libraries] [DEFINES ...]
#                 [OPTIONS ...])
# An internal library. It names everything that it calls.
function(ferry_component name)
  if(BUILD_SHARED_LIBS)
    ferry_add_variants(${name} SHARED ${ARGN})
  else()
    ferry_add_variants(${name} STATIC ${ARGN})
  endif()
endfunction()

# ferry_library(NAME ...), with the arguments of ferry_component.
# A library that programs load. It is always shared, because a process must have one runtime, and
# exports only what the folder's exports.map lists.
function(ferry_library name)
  ferry_add_variants(${name} SHARED ${ARGN})
  set(map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  list(TRANSFORM FERRY_SANITIZERS PREPEND ${name}- OUTPUT_VARIABLE variants)
  foreach(target ${name} ${variants})
    target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
  endforeach()
endfunction()

# ferry_filter(NAME [LINKS paths under lib/ferry/cuda]), for a ferry_library.
# Adds libNAME-filter.so to the toolkit, for linkers other than ferry's, which add no run path. A
# library without a soname is recorded by its full path, so the program starts anyway. At run time
# all of its symbols come from libNAME, of which a process must have only one. LINKS are other names
# for it, for dlopen.
function(ferry_filter name)
  cmake_parse_arguments(ARG "" "" "LINKS" ${ARGN})
  set(folder lib/ferry/cuda/lib64)
  get_target_property(uses ${name} LINK_LIBRARIES)
  add_library(${name}-filter SHARED $<TARGET_OBJECTS:${name}>)
  target_link_libraries(${name}-filter PRIVATE ${uses})
  target_link_options(${name}-filter PRIVATE LINKER:--filter=$<TARGET_SONAME_FILE_NAME:${name}>
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -s)
  # $ORIGIN is the folder of the link by which it was opened, which may lie one level deeper.
  set_target_properties(${name}-filter PROPERTIES NO_SONAME ON LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${FERRY_ROOT}/${folder}
    INSTALL_RPATH "$ORIGIN/../../..;$ORIGIN/../../../.." BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${name}-filter LIBRARY DESTINATION ${folder})
  foreach(link IN LISTS ARG_LINKS)
    cmake_path(GET link PARENT_PATH from)
    file(RELATIVE_PATH target /${from} /lib64/lib${name}-filter.so)
    ferry_link(lib/ferry/cuda/${link} ${target})
  endforeach()
endfunction()

# ferry_compat_library(NAME SONAME), for a ferry_library that keeps no state for the whole process.
# Adds a copy to the toolkit's folder compat, for programs that were linked with NVIDIA's library.
# Those ask for symbols whose version is its soname.
function(ferry_compat_library name soname)
  set(folder lib/ferry/cuda/compat)
  set(map ${CMAKE_CURRENT_BINARY_DIR}/compat.map)
  file(READ exports.map exports)
  string(REGEX REPLACE "^[^{]*{" "${soname} {" exports "${exports}")
  file(GENERATE OUTPUT ${map} CONTENT "${exports}")
  get_target_property(uses ${name} LINK_LIBRARIES)
  add_library(${name}-compat SHARED $<TARGET_OBJECTS:${name}>)
  target_link_libraries(${name}-compat PRIVATE ${uses})
  target_link_options(${name}-compat PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete -s)
  set_target_properties(${name}-compat PROPERTIES PREFIX "" OUTPUT_NAME ${soname} SUFFIX ""
    LINKER_LANGUAGE C LINK_DEPENDS ${map} LIBRARY_OUTPUT_DIRECTORY ${FERRY_ROOT}/${folder}
    INSTALL_RPATH $ORIGIN/../../.. BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${name}-compat LIBRARY DESTINATION ${folder})
endfunction()

# Makes `path`, relative to the root, a symbolic link to `target`, relative to the link.
function(ferry_link path target)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${FERRY_ROOT}/${folder})
  file(CREATE_LINK ${target} ${FERRY_ROOT}/${path} SYMBOLIC)
  install(FILES ${FERRY_ROOT}/${path} DESTINATION ${folder})
endfunction()

# Copies the files under the source folder `from` to `to`, relative to the root.
function(ferry_files from to)
  cmake_path(ABSOLUTE_PATH from NORMALIZE)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*)
  list(REMOVE_ITEM files CMakeLists.txt)
  foreach(file IN LISTS files)
    configure_file(${from}/${file} ${FERRY_ROOT}/${to}/${file} COPYONLY)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ${from}/${file} DESTINATION ${to}/${folder})
  endforeach()
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/device.cmake)
