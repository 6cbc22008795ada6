# ferry's form of one of NVIDIA's libraries, from the current folder's sources. Its filter is what
# the toolkit's link names give a linker other than ferry's, as src/api/cuda explains.
function(ferry_vendor_library name)
  set(uses ferry-libraries-common ferry-cuda ferry-support)
  ferry_library(${name} USES ${uses} LINK m OPTIONS -isystem${PROJECT_SOURCE_DIR}/include/cuda)
  add_library(${name}-filter SHARED $<TARGET_OBJECTS:${name}>)
  target_link_libraries(${name}-filter PRIVATE ${uses} m)
  target_link_options(${name}-filter PRIVATE LINKER:--filter=$<TARGET_SONAME_FILE_NAME:${name}>
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -s)
  set_target_properties(${name}-filter PROPERTIES NO_SONAME ON LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${FERRY_ROOT}/lib/ferry/cuda/lib64 INSTALL_RPATH $ORIGIN/../../..
    BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${name}-filter LIBRARY DESTINATION lib/ferry/cuda/lib64)
endfunction()
