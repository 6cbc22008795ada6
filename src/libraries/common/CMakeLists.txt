ferry_component(ferry-libraries-common USES ferry-cuda ferry-support LINK ${CMAKE_DL_LIBS}
                OPTIONS -isystem${PROJECT_SOURCE_DIR}/include/cuda)
