ferry_component(ferry-compiler-ptx USES ferry-image ferry-compiler-ir ferry-ptx ferry-support
                LINK ${FERRY_LIBLLVM})
