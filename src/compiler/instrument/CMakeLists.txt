file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
ferry_component(ferry-compiler-instrument SOURCES ${sources} USES ferry-compiler-ir ferry-support
                LINK ${FERRY_LIBLLVM})
