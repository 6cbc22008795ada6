ferry_component(ferry-compiler-fibers USES ferry-compiler-simt ferry-compiler-ir ferry-support
                LINK ${FERRY_LIBLLVM})
