ferry_test_program(link-mutate SOURCES mutate.c USES ferry-link ferry-request ferry-image ferry-support
                   SANITIZE asan)
