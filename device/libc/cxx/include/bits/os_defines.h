#pragma once

#include <features.h>

#define _GLIBCXX_NO_OBSOLETE_ISINF_ISNAN_DYNAMIC 1
#define _GLIBCXX_GTHREAD_USE_WEAK 0
