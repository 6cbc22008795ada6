ferry_sources(sources)
add_executable(ferry-tool ${sources})
target_link_libraries(ferry-tool PRIVATE ferry-driver ferry-link ferry-loader
                                         ferry-runtime ferry-image ferry-support)
set_target_properties(ferry-tool PROPERTIES OUTPUT_NAME ferry INSTALL_RPATH $ORIGIN/../lib
                                            BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ferry-tool DESTINATION bin)

foreach(name ferry-cc ferry-c++ ferry-nvcc ferry-fortran)
  ferry_link(bin/${name} ferry)
endforeach()
ferry_link(lib/ferry/bin/clang-linker-wrapper ../../../bin/ferry)

configure_file(gdb.py ${FERRY_ROOT}/lib/ferry/gdb.py COPYONLY)
install(FILES gdb.py DESTINATION lib/ferry)
