ferry_library(ferry-nvrtc USES ferry-request ferry-image ferry-ptx ferry-support
              OPTIONS -isystem${PROJECT_SOURCE_DIR}/include/cuda)
ferry_filter(ferry-nvrtc LINKS lib64/libnvrtc.so.12 compat/libnvrtc.so)
ferry_compat_library(ferry-nvrtc libnvrtc.so.12)
