ferry_component(ferry-compiler-slices LINK ${FERRY_LIBLLVM}
                USES ferry-compiler-simt ferry-compiler-ir ferry-image ferry-support)
