#pragma once

#include <features.h>

__BEGIN_DECLS
char *dirname(char *);
/* As in glibc, whose plain `basename` is another function. */
char *__xpg_basename(char *);
#define basename __xpg_basename
__END_DECLS
