ferry_component(ferry-link USES ferry-image ferry-request ferry-support LINK ${CMAKE_DL_LIBS})

# One object for each set of front doors (see registration.c), and the source for other hosts.
set(folder lib/ferry/registration)
ferry_files(registration ${folder})
configure_file(../abi/program.h ${FERRY_ROOT}/${folder}/abi/program.h COPYONLY)
install(FILES ../abi/program.h DESTINATION ${folder}/abi)

# These objects become parts of users' programs, so they get none of the flags that ferry is built with.
function(users_object name source)
  set(object ${FERRY_ROOT}/${folder}/${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS registration/${source} ../abi/program.h VERBATIM
    COMMAND ${FERRY_CLANG} ${FERRY_CROSS_FLAGS} -O2 -fPIC ${FERRY_WARNINGS} ${ARGN}
            -c ${FERRY_ROOT}/${folder}/${source} -o ${object})
  install(FILES ${object} DESTINATION ${folder})
  set(objects ${objects} ${object} PARENT_SCOPE)
endfunction()

foreach(doors RANGE 1 7)
  users_object(${doors} register.c -ffreestanding -DDOORS=${doors})
endforeach()
users_object(carried carried.c -D_GNU_SOURCE)
add_custom_target(ferry-registration DEPENDS ${objects})
add_dependencies(ferry-link ferry-registration)
