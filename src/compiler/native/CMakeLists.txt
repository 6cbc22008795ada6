ferry_component(ferry-compiler-native USES ferry-compiler-ir ferry-image ferry-support
                LINK ${FERRY_LIBLLVM})
