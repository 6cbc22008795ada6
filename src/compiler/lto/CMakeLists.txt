ferry_component(ferry-compiler-lto
                USES ferry-compiler-ptx ferry-compiler-ir ferry-image ferry-request ferry-support
                LINK ${FERRY_LIBLLVM})
