include(../common/vendor_library.cmake)
ferry_vendor_library(ferry-blas)
