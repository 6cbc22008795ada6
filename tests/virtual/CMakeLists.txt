ferry_test_program(virtual-backend SOURCES backend.c SANITIZE tsan
                   USES ferry-backend-virtual ferry-image ferry-support LINK m)
