# A header that has left the sources must not stay behind in the build tree.
file(REMOVE_RECURSE ${FERRY_ROOT}/lib/ferry/include/libc ${FERRY_ROOT}/lib/ferry/include/c++)
ferry_files(include lib/ferry/include/libc)
ferry_device_library(libc OPTIONS -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/include)
ferry_files(cxx/include lib/ferry/include/c++)
