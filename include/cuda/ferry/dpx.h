/* The DPX functions: minima and maxima of words, or of their halves, for dynamic programming. */
#pragma once

#include "../host_defines.h"

namespace __ferry {

typedef short s16x2 __attribute__((ext_vector_type(2)));
typedef unsigned short u16x2 __attribute__((ext_vector_type(2)));
typedef int s32;
typedef unsigned u32;

} // namespace __ferry

/* `pick` is min or max, of two words seen as `kind`. A sum wraps around, so it is unsigned. */
#define __FERRY_PICK(pick, kind, a, b)                                                             \
  __builtin_bit_cast(unsigned, __builtin_elementwise_##pick(__builtin_bit_cast(__ferry::kind, a),  \
                                                            __builtin_bit_cast(__ferry::kind, b)))
#define __FERRY_DPX(pick, kind, parts, Word)                                                       \
  __FERRY_BOTH Word __vi##pick##3_##kind(Word __a, Word __b, Word __c) {                           \
    return __FERRY_PICK(pick, kind, __FERRY_PICK(pick, kind, __a, __b), __c);                      \
  }                                                                                                \
  __FERRY_BOTH Word __viadd##pick##_##kind(Word __a, Word __b, Word __c) {                         \
    __ferry::u##parts __sum =                                                                      \
        __builtin_bit_cast(__ferry::u##parts, __a) + __builtin_bit_cast(__ferry::u##parts, __b);   \
    return __FERRY_PICK(pick, kind, __sum, __c);                                                   \
  }
#define __FERRY_DPX_RELU(pick, kind, Word)                                                         \
  __FERRY_BOTH Word __vi##pick##_##kind##_relu(Word __a, Word __b) {                               \
    return __FERRY_PICK(max, kind, __FERRY_PICK(pick, kind, __a, __b), 0);                         \
  }                                                                                                \
  __FERRY_BOTH Word __vi##pick##3_##kind##_relu(Word __a, Word __b, Word __c) {                    \
    return __FERRY_PICK(max, kind, __vi##pick##3_##kind(__a, __b, __c), 0);                        \
  }                                                                                                \
  __FERRY_BOTH Word __viadd##pick##_##kind##_relu(Word __a, Word __b, Word __c) {                  \
    return __FERRY_PICK(max, kind, __viadd##pick##_##kind(__a, __b, __c), 0);                      \
  }
/* These also say whether the first value was picked, as it is in a tie. */
#define __FERRY_DPX_SIGN(pick, sign, Word)                                                         \
  __FERRY_DPX(pick, sign##32, 32, Word)                                                            \
  __FERRY_DPX(pick, sign##16x2, 16x2, unsigned)                                                    \
  __FERRY_BOTH Word __vib##pick##_##sign##32(Word __a, Word __b, bool *__first) {                  \
    Word __picked = __builtin_elementwise_##pick(__a, __b);                                        \
    *__first = __picked == __a;                                                                    \
    return __picked;                                                                               \
  }                                                                                                \
  __FERRY_BOTH unsigned __vib##pick##_##sign##16x2(unsigned __a, unsigned __b, bool *__high,       \
                                                   bool *__low) {                                  \
    unsigned __picked = __FERRY_PICK(pick, sign##16x2, __a, __b);                                  \
    *__high = (__picked ^ __a) >> 16 == 0;                                                         \
    *__low = (__picked ^ __a) << 16 == 0;                                                          \
    return __picked;                                                                               \
  }
#define __FERRY_DPX_ALL(pick)                                                                      \
  __FERRY_DPX_SIGN(pick, s, int)                                                                   \
  __FERRY_DPX_SIGN(pick, u, unsigned)                                                              \
  __FERRY_DPX_RELU(pick, s32, int)                                                                 \
  __FERRY_DPX_RELU(pick, s16x2, unsigned)
__FERRY_DPX_ALL(min)
__FERRY_DPX_ALL(max)
