ferry_library(ferry USES ferry-runtime ferry-image ferry-support)
ferry_link(lib/libLLVMOffload.so.${FERRY_LLVM_SOVERSION} libferry.so.1)
