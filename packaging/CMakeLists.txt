# What makes ferry usable from outside: CMake and pkg-config files, man pages and bash completion.
include(CMakePackageConfigHelpers)

function(ferry_configure from to)
  configure_file(${from} ${FERRY_ROOT}/${to} @ONLY)
  cmake_path(GET to PARENT_PATH folder)
  install(FILES ${FERRY_ROOT}/${to} DESTINATION ${folder})
endfunction()

ferry_configure(cmake/ferryConfig.cmake lib/cmake/ferry/ferryConfig.cmake)
ferry_configure(cmake/gpu-toolchain.cmake lib/cmake/ferry/gpu-toolchain.cmake)
write_basic_package_version_file(${FERRY_ROOT}/lib/cmake/ferry/ferryConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${FERRY_ROOT}/lib/cmake/ferry/ferryConfigVersion.cmake DESTINATION lib/cmake/ferry)
configure_file(cmake/launch ${FERRY_ROOT}/lib/cmake/ferry/launch COPYONLY)
install(PROGRAMS cmake/launch DESTINATION lib/cmake/ferry)

foreach(name ferry ferry-cuda)
  ferry_configure(pkgconfig/${name}.pc lib/pkgconfig/${name}.pc)
endforeach()
ferry_configure(completion.bash share/bash-completion/completions/ferry)

# The pages come from running ferry.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT ${FERRY_ROOT}/share/man/man1/ferry.1 VERBATIM
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/man-pages.sh $<TARGET_FILE:ferry-tool>
            ${FERRY_ROOT}/share/man/man1
    DEPENDS ferry-tool man-pages.sh COMMENT "Writing man pages")
  add_custom_target(ferry-man-pages ALL DEPENDS ${FERRY_ROOT}/share/man/man1/ferry.1)
  install(DIRECTORY ${FERRY_ROOT}/share/man DESTINATION share)
endif()

install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE
              ../src/libraries/rand/sobol_starts.LICENSE DESTINATION share/doc/ferry)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/ferry)
