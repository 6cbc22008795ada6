/* The C library in device code. ferry's device libc has the host's ABI, so the host's own headers
 * declare it. Those of the math library are told that their functions exist on both sides. */
#pragma once

#include "libc_overloads.h"

/* libstdc++'s special functions bring in much of the C++ library, which must stay as it is, and
 * they are slow to compile. So they wait for wrappers/cmath. */
#include <climits>
#ifdef __GLIBCXX__
#define _GLIBCXX_BITS_SPECFUN_H
#endif

#pragma clang force_cuda_host_device begin
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <cmath>
#include <cstdlib>
#pragma clang force_cuda_host_device end

#undef _GLIBCXX_BITS_SPECFUN_H
#if _GLIBCXX_USE_STD_SPEC_FUNCS /* programs written for nvcc count on what they bring */
#include <bits/stl_algobase.h>
#include <limits>
#endif

#include <new>

/* In device code clock() counts cycles, whereas the libc's counts time. Both have the same
 * symbol, so the driver redirects the calls (src/compiler/cuda). */
__FERRY_DEVICE long long clock64() { return (long long)__builtin_readcyclecounter(); }
