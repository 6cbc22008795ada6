/* What ferry uses of a newer glibc than 2.28, the oldest that it supports. The build includes this
 * file in every source when it finds such a glibc. */
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 30)
static inline pid_t gettid(void) { return (pid_t)syscall(SYS_gettid); }
#endif

#if !__GLIBC_PREREQ(2, 34)
/* ferry's processes get only a few low descriptors from each other. */
static inline void closefrom(int first) {
  for (int descriptor = first; descriptor < 256; descriptor++)
    close(descriptor);
}
#endif
