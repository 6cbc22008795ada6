#pragma once

#include_next <bits/std_thread.h>

#if __cplusplus >= 201103L
/* A program cannot start threads. Trying to is an error of the link. */
inline unsigned std::thread::hardware_concurrency() noexcept { return 1; }
#endif
