/* Integer intrinsics, bit casts, and loads and stores with cache hints. They are written in plain
 * C++, from which LLVM picks each vendor's instructions. */
#pragma once

#include "../host_defines.h"

#define __FERRY_U64 unsigned long long

__FERRY_DEVICE int __popc(unsigned __x) { return __builtin_popcount(__x); }
__FERRY_DEVICE int __popcll(__FERRY_U64 __x) { return __builtin_popcountll(__x); }
__FERRY_DEVICE int __clz(int __x) { return __builtin_clzg((unsigned)__x, 32); }
__FERRY_DEVICE int __clzll(long long __x) { return __builtin_clzg((__FERRY_U64)__x, 64); }
__FERRY_DEVICE int __ffs(int __x) { return __builtin_ffs(__x); }
__FERRY_DEVICE int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__FERRY_DEVICE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__FERRY_DEVICE __FERRY_U64 __brevll(__FERRY_U64 __x) { return __builtin_bitreverse64(__x); }

/* The position of the `offset`th set bit from `base`, upward or downward; all ones if none. */
__FERRY_DEVICE unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
  if (__offset == 0)
    return __mask >> __base & 1 ? __base : ~0u;
  int __step = __offset > 0 ? 1 : -1;
  for (; __base < 32; __base += __step)
    if (__mask >> __base & 1 && (__offset -= __step) == 0)
      return __base;
  return ~0u;
}

__FERRY_DEVICE unsigned __byte_perm(unsigned __x, unsigned __y, unsigned __selector) {
#ifdef __NVPTX__
  return __nvvm_prmt(__x, __y, __selector & 0x7777);
#else
  unsigned __result = 0;
  for (int __i = 0; __i < 4; __i++)
    __result |= (((__FERRY_U64)__y << 32 | __x) >> (__selector >> 4 * __i & 7) * 8 & 255)
                << 8 * __i;
  return __result;
#endif
}

__FERRY_DEVICE unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __by) {
  return ((__FERRY_U64)__high << 32 | __low) << (__by < 32 ? __by : 32) >> 32;
}
__FERRY_DEVICE unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __by) {
  return ((__FERRY_U64)__high << 32 | __low) >> (__by < 32 ? __by : 32);
}
__FERRY_DEVICE unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __by) {
  return __builtin_elementwise_fshl(__high, __low, __by);
}
__FERRY_DEVICE unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __by) {
  return __builtin_elementwise_fshr(__high, __low, __by);
}

__FERRY_DEVICE int __mul24(int __x, int __y) {
  return (unsigned)((int)((unsigned)__x << 8) >> 8) * (unsigned)((int)((unsigned)__y << 8) >> 8);
}
__FERRY_DEVICE unsigned __umul24(unsigned __x, unsigned __y) {
  return (__x & 0xffffff) * (__y & 0xffffff);
}
__FERRY_DEVICE int __mulhi(int __x, int __y) { return (long long)__x * __y >> 32; }
__FERRY_DEVICE unsigned __umulhi(unsigned __x, unsigned __y) {
  return (__FERRY_U64)__x * __y >> 32;
}
__FERRY_DEVICE long long __mul64hi(long long __x, long long __y) {
  return (__int128)__x * __y >> 64;
}
__FERRY_DEVICE __FERRY_U64 __umul64hi(__FERRY_U64 __x, __FERRY_U64 __y) {
  return (unsigned __int128)__x * __y >> 64;
}
__FERRY_DEVICE int __hadd(int __x, int __y) { return ((long long)__x + __y) >> 1; }
__FERRY_DEVICE int __rhadd(int __x, int __y) { return ((long long)__x + __y + 1) >> 1; }
__FERRY_DEVICE unsigned __uhadd(unsigned __x, unsigned __y) {
  return ((__FERRY_U64)__x + __y) >> 1;
}
__FERRY_DEVICE unsigned __urhadd(unsigned __x, unsigned __y) {
  return ((__FERRY_U64)__x + __y + 1) >> 1;
}
__FERRY_DEVICE unsigned __sad(int __x, int __y, unsigned __sum) {
  return __sum + (__x > __y ? (unsigned)__x - __y : (unsigned)__y - __x);
}
__FERRY_DEVICE unsigned __usad(unsigned __x, unsigned __y, unsigned __sum) {
  return __sum + (__x > __y ? __x - __y : __y - __x);
}

/* Operations on the four bytes or two halves of a word. `expression` sees each pair as the ints
 * __a and __b. */
#define __FERRY_PACKED(name, Part, expression)                                                     \
  __FERRY_DEVICE unsigned name(unsigned __x, unsigned __y) {                                       \
    const int __bits = 8 * sizeof(Part), __ones = (1 << __bits) - 1;                               \
    const int __high = (Part) - 1 < 0 ? __ones / 2 : __ones, __low = __high - __ones;              \
    unsigned __result = 0;                                                                         \
    for (int __at = 0; __at < 32; __at += __bits) {                                                \
      int __a = (Part)(__x >> __at), __b = (Part)(__y >> __at);                                    \
      __result |= (unsigned)((expression) & __ones) << __at;                                       \
    }                                                                                              \
    return (void)__low, __result;                                                                  \
  }
#define __FERRY_SATURATED(value)                                                                   \
  __builtin_elementwise_max(__low, __builtin_elementwise_min(__high, value))
#define __FERRY_PACKED_COMPARISON(name, Part, operator)                                            \
  __FERRY_PACKED(__vcmp##name, Part, -(__a operator __b))                                          \
  __FERRY_PACKED(__vset##name, Part, (int)(__a operator __b))
#define __FERRY_PACKED_FAMILY(kind, Part)                                                          \
  __FERRY_PACKED(__vabsdiff##kind, Part, __a > __b ? __a - __b : __b - __a)                        \
  __FERRY_PACKED(__vmin##kind, Part, __a < __b ? __a : __b)                                        \
  __FERRY_PACKED(__vmax##kind, Part, __a > __b ? __a : __b)                                        \
  __FERRY_PACKED(__vavg##kind, Part, (__a + __b + (__a + __b >= 0)) >> 1)                          \
  __FERRY_PACKED_COMPARISON(lt##kind, Part, <)                                                     \
  __FERRY_PACKED_COMPARISON(le##kind, Part, <=)                                                    \
  __FERRY_PACKED_COMPARISON(gt##kind, Part, >)                                                     \
  __FERRY_PACKED_COMPARISON(ge##kind, Part, >=)                                                    \
  __FERRY_DEVICE unsigned __vsad##kind(unsigned __x, unsigned __y) {                               \
    unsigned __each = __vabsdiff##kind(__x, __y);                                                  \
    if (sizeof(Part) == 1)                                                                         \
      __each = (__each & 0xff00ff) + (__each >> 8 & 0xff00ff);                                     \
    return (__each & 0xffff) + (__each >> 16);                                                     \
  }
#define __FERRY_PACKED_WIDTH(count, Part)                                                          \
  __FERRY_PACKED_FAMILY(s##count, signed Part)                                                     \
  __FERRY_PACKED_FAMILY(u##count, unsigned Part)                                                   \
  __FERRY_PACKED_COMPARISON(eq##count, unsigned Part, ==)                                          \
  __FERRY_PACKED_COMPARISON(ne##count, unsigned Part, !=)                                          \
  __FERRY_PACKED(__vadd##count, unsigned Part, __a + __b)                                          \
  __FERRY_PACKED(__vsub##count, unsigned Part, __a - __b)                                          \
  __FERRY_PACKED(__vhaddu##count, unsigned Part, (__a + __b) >> 1)                                 \
  __FERRY_PACKED(__vaddss##count, signed Part, __FERRY_SATURATED(__a + __b))                       \
  __FERRY_PACKED(__vaddus##count, unsigned Part, __FERRY_SATURATED(__a + __b))                     \
  __FERRY_PACKED(__vsubss##count, signed Part, __FERRY_SATURATED(__a - __b))                       \
  __FERRY_PACKED(__vsubus##count, unsigned Part, __FERRY_SATURATED(__a - __b))                     \
  __FERRY_DEVICE unsigned __vneg##count(unsigned __x) { return __vsub##count(0, __x); }            \
  __FERRY_DEVICE unsigned __vnegss##count(unsigned __x) { return __vsubss##count(0, __x); }        \
  __FERRY_DEVICE unsigned __vabs##count(unsigned __x) { return __vabsdiffs##count(__x, 0); }       \
  __FERRY_DEVICE unsigned __vabsss##count(unsigned __x) {                                          \
    return __vmaxs##count(__x, __vnegss##count(__x));                                              \
  }
__FERRY_PACKED_WIDTH(2, short)
__FERRY_PACKED_WIDTH(4, char)

#ifdef __NVPTX__
/* Clang has no built-in for these instructions, but calls an intrinsic that is declared by name. */
#define __FERRY_DOT_PRODUCTS(sign, letters)                                                        \
  __device__ sign int __ferry_dp4a(sign int, sign int,                                             \
                                   sign int) __asm__("llvm.nvvm.idp4a." letters);                  \
  __device__ sign int __ferry_dp2a(sign int, sign int, bool,                                       \
                                   sign int) __asm__("llvm.nvvm.idp2a." letters);                  \
  __FERRY_DEVICE sign int __dp4a(sign int __x, sign int __y, sign int __sum) {                     \
    return __ferry_dp4a(__x, __y, __sum);                                                          \
  }                                                                                                \
  __FERRY_DEVICE sign int __dp2a_lo(sign int __x, sign int __y, sign int __sum) {                  \
    return __ferry_dp2a(__x, __y, false, __sum);                                                   \
  }                                                                                                \
  __FERRY_DEVICE sign int __dp2a_hi(sign int __x, sign int __y, sign int __sum) {                  \
    return __ferry_dp2a(__x, __y, true, __sum);                                                    \
  }
#else
#define __FERRY_DOT_PRODUCTS(sign, letters)                                                        \
  __FERRY_DEVICE sign int __dp4a(sign int __x, sign int __y, sign int __sum) {                     \
    unsigned __result = __sum;                                                                     \
    for (int __at = 0; __at < 32; __at += 8)                                                       \
      __result += (sign char)(__x >> __at) * (sign char)(__y >> __at);                             \
    return __result;                                                                               \
  }                                                                                                \
  __FERRY_DEVICE sign int __dp2a_lo(sign int __x, sign int __y, sign int __sum) {                  \
    return (unsigned)__sum + (sign short)__x * (sign char)__y +                                    \
           (sign short)(__x >> 16) * (sign char)(__y >> 8);                                        \
  }                                                                                                \
  __FERRY_DEVICE sign int __dp2a_hi(sign int __x, sign int __y, sign int __sum) {                  \
    return __dp2a_lo(__x, __y >> 16, __sum);                                                       \
  }
#endif
__FERRY_DOT_PRODUCTS(signed, "s.s")
__FERRY_DOT_PRODUCTS(unsigned, "u.u")

#define __FERRY_BIT_CAST(name, From, To)                                                           \
  __FERRY_DEVICE To name(From __x) { return __builtin_bit_cast(To, __x); }
__FERRY_BIT_CAST(__float_as_int, float, int)
__FERRY_BIT_CAST(__float_as_uint, float, unsigned)
__FERRY_BIT_CAST(__int_as_float, int, float)
__FERRY_BIT_CAST(__uint_as_float, unsigned, float)
__FERRY_BIT_CAST(__double_as_longlong, double, long long)
__FERRY_BIT_CAST(__longlong_as_double, long long, double)
__FERRY_DEVICE int __double2hiint(double __x) { return __double_as_longlong(__x) >> 32; }
__FERRY_DEVICE int __double2loint(double __x) { return __double_as_longlong(__x); }
__FERRY_DEVICE double __hiloint2double(int __high, int __low) {
  return __longlong_as_double((__FERRY_U64)__high << 32 | (unsigned)__low);
}

/* A load through the read-only cache. */
namespace __ferry {
template <int Size, int Alignment> struct read_only {
  template <class T> static __device__ T load(const T *__at) { return *__at; }
};
#ifdef __NVPTX__
typedef unsigned four_words __attribute__((ext_vector_type(4)));
#define __FERRY_READ_ONLY(size, Word, builtin)                                                     \
  template <> struct read_only<size, size> {                                                       \
    template <class T> static __device__ T load(const T *__at) {                                   \
      return __builtin_bit_cast(T, (Word)builtin((const Word *)__at));                             \
    }                                                                                              \
  };
__FERRY_READ_ONLY(1, unsigned char, __nvvm_ldg_uc)
__FERRY_READ_ONLY(2, unsigned short, __nvvm_ldg_us)
__FERRY_READ_ONLY(4, unsigned, __nvvm_ldg_ui)
__FERRY_READ_ONLY(8, __FERRY_U64, __nvvm_ldg_ull)
__FERRY_READ_ONLY(16, four_words, __nvvm_ldg_ui4)
#endif
} // namespace __ferry
template <class T> __FERRY_DEVICE T __ldg(const T *__at) {
  return __ferry::read_only < __is_trivially_copyable(T) ? sizeof(T) : 0, alignof(T) > ::load(__at);
}

/* Programs use the forms that bypass the L1 cache to see other blocks' stores, so those are
 * volatile. The other hints change no result. */
template <class T> __FERRY_DEVICE T __ldca(const T *__at) { return *__at; }
template <class T> __FERRY_DEVICE T __ldcs(const T *__at) { return *__at; }
template <class T> __FERRY_DEVICE T __ldlu(const T *__at) { return *__at; }
template <class T> __FERRY_DEVICE T __ldcv(const T *__at) {
  typedef unsigned char __bytes __attribute__((vector_size(sizeof(T)), may_alias));
  return __builtin_bit_cast(T, (__bytes) * (const volatile __bytes *)__at);
}
template <class T> __FERRY_DEVICE T __ldcg(const T *__at) { return __ldcv(__at); }
template <class T, class U> __FERRY_DEVICE void __stwb(T *__at, U __value) { *__at = __value; }
template <class T, class U> __FERRY_DEVICE void __stcs(T *__at, U __value) { *__at = __value; }
template <class T, class U> __FERRY_DEVICE void __stwt(T *__at, U __value) {
  typedef unsigned char __bytes __attribute__((vector_size(sizeof(T)), may_alias));
  *(volatile __bytes *)__at = __builtin_bit_cast(__bytes, (T)__value);
}
template <class T, class U> __FERRY_DEVICE void __stcg(T *__at, U __value) {
  __stwt(__at, __value);
}

#undef __FERRY_U64
