#include "libc/internal.h"

#include <unistd.h>

/* There is one processor, since a program cannot start threads. */
long sysconf(int name) {
  if (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN)
    return 1;
  if (name == _SC_CLK_TCK)
    return 100;
  return name == _SC_PAGESIZE ? getpagesize() : fail(EINVAL);
}

int getpagesize(void) { return 4096; }
