ferry_test_program(virtual-backend SOURCES backend.c SANITIZE tsan
                   USES ferry-backend-virtual ferry-image ferry-support LINK m)

# The same, with the code that processors other than x86-64 get.
get_target_property(sources ferry-backend-virtual SOURCES)
ferry_test_program(virtual-backend-portable SOURCES backend.c ${sources}
                   USES ferry-image ferry-request ferry-support LINK m)
target_compile_definitions(virtual-backend-portable PRIVATE FERRY_PORTABLE_HOST)
