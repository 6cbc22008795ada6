ferry_component(ferry-link USES ferry-image ferry-request ferry-support LINK ${CMAKE_DL_LIBS})

# One object for each set of front doors (see registration.c), and the source for other hosts.
set(folder lib/ferry/registration)
ferry_files(registration ${folder})
configure_file(../abi/program.h ${FERRY_ROOT}/${folder}/abi/program.h COPYONLY)
install(FILES ../abi/program.h DESTINATION ${folder}/abi)
foreach(doors RANGE 1 7)
  set(object ${FERRY_ROOT}/${folder}/${doors}.o)
  add_custom_command(OUTPUT ${object} DEPENDS registration/register.c ../abi/program.h VERBATIM
    COMMAND ${FERRY_CLANG} -O2 -fPIC -ffreestanding ${FERRY_WARNINGS} -DDOORS=${doors}
            -c ${FERRY_ROOT}/${folder}/register.c -o ${object})
  install(FILES ${object} DESTINATION ${folder})
  list(APPEND objects ${object})
endforeach()
add_custom_target(ferry-registration DEPENDS ${objects})
add_dependencies(ferry-link ferry-registration)
