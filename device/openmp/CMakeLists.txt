# The compiler declares these functions, and fixes their parameters.
ferry_device_library(openmp OPTIONS -Wno-missing-prototypes -Wno-unused-parameter
                                    -I${PROJECT_SOURCE_DIR}/include)
ferry_files(include lib/ferry/include/openmp)
