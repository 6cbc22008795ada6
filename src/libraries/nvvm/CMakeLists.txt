ferry_library(ferry-nvvm USES ferry-request ferry-image ferry-support
              OPTIONS -isystem${PROJECT_SOURCE_DIR}/include/cuda)
ferry_filter(ferry-nvvm LINKS nvvm/lib64/libnvvm.so.4 nvvm/lib64/libnvvm.so compat/libnvvm.so.4
                              compat/libnvvm.so)
ferry_link(lib/ferry/cuda/nvvm/include/nvvm.h ../../include/nvvm.h)
ferry_link(lib/ferry/cuda/nvvm/libdevice/libdevice.10.bc ../../../nvptx64/libm.bc)
