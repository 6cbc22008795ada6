ferry_component(ferry-compiler-fixes USES ferry-compiler-ir ferry-image ferry-support LINK ${FERRY_LIBLLVM})
