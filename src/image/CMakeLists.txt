ferry_component(ferry-image USES ferry-ptx ferry-support LINK ${CMAKE_DL_LIBS})
