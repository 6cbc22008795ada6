ferry_library(ferry-cuda USES ferry-runtime ferry-image ferry-support LINK m
              OPTIONS -isystem${PROJECT_SOURCE_DIR}/include/cuda)

# What -lcudart gives a linker other than ferry's, which adds no run path. A library without a soname
# is recorded by its full path, so the program starts anyway. It is a filter: at run time all of its
# symbols come from libferry-cuda, of which a process must have only one.
add_library(ferry-cuda-filter SHARED $<TARGET_OBJECTS:ferry-cuda>)
target_link_libraries(ferry-cuda-filter PRIVATE ferry-runtime ferry-image ferry-support m)
target_link_options(ferry-cuda-filter PRIVATE LINKER:--filter=$<TARGET_SONAME_FILE_NAME:ferry-cuda>
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -s)
set_target_properties(ferry-cuda-filter PROPERTIES NO_SONAME ON LINKER_LANGUAGE C
  LIBRARY_OUTPUT_DIRECTORY ${FERRY_ROOT}/lib/ferry/cuda/lib64 INSTALL_RPATH $ORIGIN/../../..
  BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ferry-cuda-filter LIBRARY DESTINATION lib/ferry/cuda/lib64)
