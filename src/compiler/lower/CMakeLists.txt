ferry_component(ferry-compiler-lower LINK ${FERRY_LIBLLVM}
                USES ferry-compiler-instrument ferry-compiler-lanes ferry-compiler-ptx ferry-compiler-ir
                     ferry-image ferry-support)
