ferry_component(ferry-compiler-simt USES ferry-compiler-ir ferry-image ferry-support
                LINK ${FERRY_LIBLLVM})
