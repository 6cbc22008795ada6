ferry_component(ferry-compiler-lanes LINK ${FERRY_LIBLLVM}
                USES ferry-compiler-fibers ferry-compiler-simt ferry-compiler-ir ferry-support)
