# Device libraries are bitcode that suits every GPU of a vendor. The device link gives them the
# processor that it builds for.
set(FERRY_DEVICE_TARGETS nvptx64 amdgcn)
set(FERRY_nvptx64_FLAGS --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx78
                        --cuda-path=/nonexistent -Wno-unknown-cuda-version)
set(FERRY_amdgcn_FLAGS --target=amdgcn-amd-amdhsa -Xclang -mcode-object-version=none)
set(FERRY_DEVICE_FLAGS -std=gnu17 -O2 -nogpulib -nostdlibinc -fno-builtin -fvisibility=hidden
                       -I${PROJECT_SOURCE_DIR}/device -I${PROJECT_SOURCE_DIR}/src
                       -isystem ${PROJECT_SOURCE_DIR}/device/libc/include ${FERRY_WARNINGS})
# Offloaded code sees the host's headers, so a few of the C library's layouts follow the host.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND FERRY_DEVICE_FLAGS -D__FERRY_AARCH64_HOST__)
endif()

# ferry_device_library(NAME [SOURCES ...] [OPTIONS ...] [nvptx64 BITCODE...] [amdgcn BITCODE...])
# Builds lib/ferry/TARGET/NAME.bc from the sources (by default all under the current folder) and
# what they need from the named bitcode files.
function(ferry_device_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;OPTIONS;${FERRY_DEVICE_TARGETS}" ${ARGN})
  if(NOT ARG_SOURCES)
    file(GLOB_RECURSE ARG_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  endif()
  set(link ${FERRY_LLVM_DIR}/bin/llvm-link --suppress-warnings)
  set(libraries)
  foreach(target IN LISTS FERRY_DEVICE_TARGETS)
    set(parts)
    foreach(source IN LISTS ARG_SOURCES)
      string(REPLACE / - part ${name}-${target}-${source}.bc)
      set(part ${CMAKE_CURRENT_BINARY_DIR}/${part})
      add_custom_command(OUTPUT ${part} DEPENDS ${source} DEPFILE ${part}.d VERBATIM
        COMMENT "Building ${target} bitcode ${name}/${source}"
        COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${FERRY_CLANG} ${FERRY_${target}_FLAGS}
                ${FERRY_DEVICE_FLAGS} ${ARG_OPTIONS} -MD -MF ${part}.d -emit-llvm -c
                ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${part})
      list(APPEND parts ${part})
    endforeach()
    set(library ${FERRY_ROOT}/lib/ferry/${target}/${name}.bc)
    file(MAKE_DIRECTORY ${FERRY_ROOT}/lib/ferry/${target})
    set(commands COMMAND ${link} ${parts} -o ${library})
    if(ARG_${target})
      list(APPEND commands COMMAND ${link} --only-needed --internalize ${library} ${ARG_${target}}
                                   -o ${library})
    endif()
    add_custom_command(OUTPUT ${library} DEPENDS ${parts} ${ARG_${target}} VERBATIM ${commands})
    install(FILES ${library} DESTINATION lib/ferry/${target})
    list(APPEND libraries ${library})
  endforeach()
  add_custom_target(ferry-device-${name} ALL DEPENDS ${libraries})

  # For the linter, which reads compile_commands.json.
  list(TRANSFORM ARG_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_library(ferry-device-${name}-lint OBJECT EXCLUDE_FROM_ALL ${ARG_SOURCES})
  set_target_properties(ferry-device-${name}-lint PROPERTIES COMPILE_OPTIONS ""
                                                             POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(ferry-device-${name}-lint PRIVATE ${FERRY_nvptx64_FLAGS}
                                                           ${FERRY_DEVICE_FLAGS} ${ARG_OPTIONS})
endfunction()
