ferry_component(ferry-compiler-openmp
                USES ferry-compiler-fixes ferry-compiler-lto ferry-compiler-ir ferry-image
                     ferry-support
                LINK ${FERRY_LIBLLVM})
