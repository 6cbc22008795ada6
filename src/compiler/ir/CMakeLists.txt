ferry_component(ferry-compiler-ir USES ferry-image ferry-support LINK ${FERRY_LIBLLVM})
