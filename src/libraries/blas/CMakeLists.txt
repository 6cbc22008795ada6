ferry_library(ferry-blas USES ferry-libraries-common ferry-cuda ferry-support LINK m
              OPTIONS -isystem${PROJECT_SOURCE_DIR}/include/cuda)
ferry_filter(ferry-blas)
