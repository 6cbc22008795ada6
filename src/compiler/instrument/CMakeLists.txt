ferry_component(ferry-compiler-instrument USES ferry-compiler-ir ferry-support LINK ${FERRY_LIBLLVM})
