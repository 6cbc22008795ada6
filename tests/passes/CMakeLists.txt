# Every NAME.ll or NAME.ptx here, or in a folder below, is the test passes/NAME.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.ll *.ptx)
foreach(file IN LISTS files)
  string(REGEX REPLACE "\\.(ll|ptx)$" "" name passes/${file})
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.bash ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  ferry_test_properties(${name})
endforeach()
