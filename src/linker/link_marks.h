/* Each CUDA or HIP object asks for a symbol of its own, its mark, which says that its device code
 * has been linked (include/cuda/ferry/language.h). So a program cannot be linked with an object of
 * nvcc -dlink that leaves some out. */
#pragma once

#include "linker/link.h"

/* Defines, in the object that --registration-only wrote, the marks of the inputs that it covers. */
ferry_status ferry_link_marks_add(struct ferry_link *link, const char *object);
/* Before a host link: defines the marks, or checks that the inputs that register code do. */
ferry_status ferry_link_marks_settle(struct ferry_link *link);
