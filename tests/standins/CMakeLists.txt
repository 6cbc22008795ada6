# Stand-ins for the vendors' drivers. They are test fixtures, and are never installed.
function(ferry_standin vendor)
  file(GLOB sources CONFIGURE_DEPENDS core/*.c ${vendor}/*.c)
  set(name ${vendor}-standin)
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ferry-backend-virtual ferry-request ferry-image ferry-support)
  target_link_options(${name} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${FERRY_ROOT}/tests/lib)
  add_dependencies(tests ${name})
endfunction()

ferry_standin(cuda)
ferry_standin(hsa)
