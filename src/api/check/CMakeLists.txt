ferry_library(ferry-host-check USES ferry-runtime)
