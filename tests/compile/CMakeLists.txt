ferry_add_test(messages SOURCES messages.c USES ferry-request ferry-image ferry-support SANITIZE asan)
