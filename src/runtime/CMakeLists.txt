file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
ferry_library(ferry-runtime SOURCES ${sources} USES ferry-backends ferry-observers ferry-request ferry-image ferry-support)
