file(GLOB sources CONFIGURE_DEPENDS *.c ../lower/*.c)
ferry_component(ferry-compiler-simt SOURCES ${sources} LINK ${FERRY_LIBLLVM}
                USES ferry-compiler-ir ferry-image ferry-support)
