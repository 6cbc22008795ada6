file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
ferry_component(ferry-observers SOURCES ${sources} USES ferry-image ferry-support)
