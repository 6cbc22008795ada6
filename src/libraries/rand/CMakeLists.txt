ferry_library(ferry-rand USES ferry-libraries-common ferry-cuda ferry-support LINK m
              OPTIONS -isystem${PROJECT_SOURCE_DIR}/include/cuda)
ferry_filter(ferry-rand)
ferry_compat_library(ferry-rand libcurand.so.10)
