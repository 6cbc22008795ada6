/* A 16-bit floating-point type and its pair, shared by cuda_fp16.h and cuda_bf16.h. They define
 *
 *   __FERRY_T, __FERRY_T2      the two types, such as __half and __half2
 *   __FERRY_RAW                the struct that shows its bits
 *   __FERRY_FORMAT             a struct with to_float and from_float, and fma
 *   __FERRY_BROADCAST          the name of the function that makes a pair of one value
 *   __FERRY_N(before, after)   a function's name, from the parts around "half" or "bfloat16"
 *
 * Arithmetic is done in float and rounded again. A float has more than twice the precision, so
 * that gives the correctly rounded sum, product, quotient and root. */
#pragma push_macro("T")
#pragma push_macro("T2")
#pragma push_macro("N")
#undef T
#undef T2
#undef N
#define T __FERRY_T
#define T2 __FERRY_T2
#define N __FERRY_N

struct __align__(2) __FERRY_RAW {
  unsigned short x;
};

struct __align__(2) T {
  unsigned short __x;

  T() = default;
  __FERRY_MEMBER T(float __value) : __x(__FERRY_FORMAT::from_float(__value)) {}
  template <class Number, class = typename __ferry::if_number<Number>::type>
  __FERRY_MEMBER T(Number __value) : T(__ferry::round_to_odd(__value)) {}
  __FERRY_MEMBER T(__FERRY_RAW __raw) : __x(__raw.x) {}
  __FERRY_MEMBER operator __FERRY_RAW() const { return {__x}; }
  __FERRY_MEMBER operator float() const { return __FERRY_FORMAT::to_float(__x); }
};

struct __align__(4) T2 {
  T x, y;

  T2() = default;
  __FERRY_MEMBER T2(T __low, T __high) : x(__low), y(__high) {}
};

/* --- Conversions. */

__FERRY_BOTH T N(__ushort_as_, )(unsigned short __bits) {
  T __result;
  __result.__x = __bits;
  return __result;
}
__FERRY_BOTH T N(__short_as_, )(short __bits) { return N(__ushort_as_, )(__bits); }
__FERRY_BOTH unsigned short N(__, _as_ushort)(T __a) { return __a.__x; }
__FERRY_BOTH short N(__, _as_short)(T __a) { return __a.__x; }
__FERRY_BOTH float N(__, 2float)(T __a) { return __a; }
__FERRY_BOTH T N(__float2, )(float __a) { return __a; }
__FERRY_BOTH T N(__double2, )(double __a) { return __a; }

#define __FERRY_INTEGER_CONVERSIONS(mode, whole, name, Integer)                                    \
  __FERRY_BOTH T N(__##name##2, _##mode)(Integer __a) {                                            \
    return N(__float2, _##mode)(__ferry::round_to_odd(__a));                                       \
  }                                                                                                \
  __FERRY_BOTH Integer N(__, 2##name##_##mode)(T __a) {                                            \
    return __ferry::saturate<Integer>(__builtin_##whole(__a));                                     \
  }
/* `up` and `down` say when the nearest value, __near, must give way to a neighbour. */
#define __FERRY_NARROW_CONVERSIONS(mode, whole, up, down)                                          \
  __FERRY_BOTH T N(__float2, _##mode)(float __a) {                                                 \
    T __result = __a;                                                                              \
    float __near = __result;                                                                       \
    int __step = (__near < __a && (up)) - (__near > __a && (down));                                \
    return N(__ushort_as_, )(__result.__x + (__result.__x >> 15 ? -__step : __step));              \
  }                                                                                                \
  __FERRY_INTEGER_CONVERSIONS(mode, whole, short, short)                                           \
  __FERRY_INTEGER_CONVERSIONS(mode, whole, ushort, unsigned short)                                 \
  __FERRY_INTEGER_CONVERSIONS(mode, whole, int, int)                                               \
  __FERRY_INTEGER_CONVERSIONS(mode, whole, uint, unsigned)                                         \
  __FERRY_INTEGER_CONVERSIONS(mode, whole, ll, long long)                                          \
  __FERRY_INTEGER_CONVERSIONS(mode, whole, ull, unsigned long long)
__FERRY_NARROW_CONVERSIONS(rn, rintf, false, false)
__FERRY_NARROW_CONVERSIONS(rz, truncf, __a < 0, __a > 0)
__FERRY_NARROW_CONVERSIONS(ru, ceilf, true, false)
__FERRY_NARROW_CONVERSIONS(rd, floorf, false, true)

__FERRY_BOTH T2 N(make_, 2)(T __a, T __b) { return T2(__a, __b); }
__FERRY_BOTH T2 N(__halves2, 2)(T __a, T __b) { return T2(__a, __b); }
__FERRY_BOTH T2 __FERRY_BROADCAST(T __a) { return T2(__a, __a); }
__FERRY_BOTH T2 N(__float2, 2_rn)(float __a) { return T2(__a, __a); }
__FERRY_BOTH T2 N(__floats2, 2_rn)(float __a, float __b) { return T2(__a, __b); }
__FERRY_BOTH T2 N(__float22, 2_rn)(float2 __a) { return T2(__a.x, __a.y); }
__FERRY_BOTH float2 N(__, 22float2)(T2 __a) { return make_float2(__a.x, __a.y); }
__FERRY_BOTH float __low2float(T2 __a) { return __a.x; }
__FERRY_BOTH float __high2float(T2 __a) { return __a.y; }
__FERRY_BOTH T N(__low2, )(T2 __a) { return __a.x; }
__FERRY_BOTH T N(__high2, )(T2 __a) { return __a.y; }
__FERRY_BOTH T2 N(__low2, 2)(T2 __a) { return T2(__a.x, __a.x); }
__FERRY_BOTH T2 N(__high2, 2)(T2 __a) { return T2(__a.y, __a.y); }
__FERRY_BOTH T2 N(__lows2, 2)(T2 __a, T2 __b) { return T2(__a.x, __b.x); }
__FERRY_BOTH T2 N(__highs2, 2)(T2 __a, T2 __b) { return T2(__a.y, __b.y); }
__FERRY_BOTH T2 __lowhigh2highlow(T2 __a) { return T2(__a.y, __a.x); }

/* --- Arithmetic. */

#define __FERRY_UNARY(name, pair_name, expression)                                                 \
  __FERRY_BOTH T name(T __a) { return expression; }                                                \
  __FERRY_BOTH T2 pair_name(T2 __a) { return T2(name(__a.x), name(__a.y)); }
#define __FERRY_BINARY(name, pair_name, expression)                                                \
  __FERRY_BOTH T name(T __left, T __right) {                                                       \
    float __a = __left, __b = __right;                                                             \
    return expression;                                                                             \
  }                                                                                                \
  __FERRY_BOTH T2 pair_name(T2 __a, T2 __b) { return T2(name(__a.x, __b.x), name(__a.y, __b.y)); }
#define __FERRY_TERNARY(name, pair_name, expression)                                               \
  __FERRY_BOTH T name(T __a, T __b, T __c) { return expression; }                                  \
  __FERRY_BOTH T2 pair_name(T2 __a, T2 __b, T2 __c) {                                              \
    return T2(name(__a.x, __b.x, __c.x), name(__a.y, __b.y, __c.y));                               \
  }
/* The operators are templates so that, as `h * 2.0f` is not an exact match, it is done in float. */
#define __FERRY_OPERATOR(symbol, name, pair_name)                                                  \
  __FERRY_BINARY(name, pair_name, __a symbol __b)                                                  \
  __FERRY_BINARY(name##_rn, pair_name##_rn, __a symbol __b)                                        \
  __FERRY_BINARY(name##_sat, pair_name##_sat, __ferry::clamp_to_unit(__a symbol __b))              \
  template <class Same>                                                                            \
  __FERRY_BOTH typename __ferry::if_same<Same, T>::type operator symbol(Same __a, Same __b) {      \
    return name(__a, __b);                                                                         \
  }                                                                                                \
  __FERRY_BOTH T &operator symbol##=(T & __a, T __b) { return __a = name(__a, __b); }              \
  __FERRY_BOTH T2 operator symbol(T2 __a, T2 __b) { return pair_name(__a, __b); }                  \
  __FERRY_BOTH T2 &operator symbol##=(T2 & __a, T2 __b) { return __a = pair_name(__a, __b); }

__FERRY_OPERATOR(+, __hadd, __hadd2)
__FERRY_OPERATOR(-, __hsub, __hsub2)
__FERRY_OPERATOR(*, __hmul, __hmul2)
__FERRY_OPERATOR(/, __hdiv, __h2div)
__FERRY_BINARY(__hmin, __hmin2, __builtin_fminf(__a, __b))
__FERRY_BINARY(__hmax, __hmax2, __builtin_fmaxf(__a, __b))
__FERRY_BINARY(__hmin_nan, __hmin2_nan, __a != __a || __a < __b ? __a : __b)
__FERRY_BINARY(__hmax_nan, __hmax2_nan, __a != __a || __a > __b ? __a : __b)
__FERRY_TERNARY(__hfma, __hfma2, N(__ushort_as_, )(__FERRY_FORMAT::fma(__a.__x, __b.__x, __c.__x)))
__FERRY_TERNARY(__hfma_sat, __hfma2_sat, __ferry::clamp_to_unit(__hfma(__a, __b, __c)))
__FERRY_TERNARY(__hfma_relu, __hfma2_relu, __hmax_nan(__hfma(__a, __b, __c), T(0.0f)))
__FERRY_UNARY(__hneg, __hneg2, N(__ushort_as_, )(__a.__x ^ 0x8000))
__FERRY_UNARY(__habs, __habs2, N(__ushort_as_, )(__a.__x & 0x7fff))
__FERRY_UNARY(hrcp, h2rcp, 1 / (float)__a)
__FERRY_UNARY(hrsqrt, h2rsqrt, 1 / __builtin_sqrtf(__a))
__FERRY_UNARY(hexp10, h2exp10, __builtin_exp10f(__a))
#define __FERRY_FUNCTION(name) __FERRY_UNARY(h##name, h2##name, __builtin_##name##f(__a))
__FERRY_FUNCTION(sqrt)
__FERRY_FUNCTION(sin)
__FERRY_FUNCTION(cos)
__FERRY_FUNCTION(tanh)
__FERRY_FUNCTION(exp)
__FERRY_FUNCTION(exp2)
__FERRY_FUNCTION(log)
__FERRY_FUNCTION(log2)
__FERRY_FUNCTION(log10)
__FERRY_FUNCTION(ceil)
__FERRY_FUNCTION(floor)
__FERRY_FUNCTION(trunc)
__FERRY_FUNCTION(rint)

__FERRY_BOTH T operator+(T __a) { return __a; }
__FERRY_BOTH T operator-(T __a) { return __hneg(__a); }
__FERRY_BOTH T2 operator+(T2 __a) { return __a; }
__FERRY_BOTH T2 operator-(T2 __a) { return __hneg2(__a); }
__FERRY_BOTH T &operator++(T &__a) { return __a += 1.0f; }
__FERRY_BOTH T &operator--(T &__a) { return __a -= 1.0f; }
__FERRY_BOTH T operator++(T &__a, int) {
  T __old = __a;
  return ++__a, __old;
}
__FERRY_BOTH T operator--(T &__a, int) {
  T __old = __a;
  return --__a, __old;
}

/* --- Comparisons. The scalar operators come from the conversion to float. */

#define __FERRY_TEST(name, expression)                                                             \
  __FERRY_BOTH bool __h##name(T __left, T __right) {                                               \
    float __a = __left, __b = __right;                                                             \
    return expression;                                                                             \
  }                                                                                                \
  __FERRY_BOTH T2 __h##name##2(T2 __a, T2 __b) {                                                   \
    return T2((float)__h##name(__a.x, __b.x), (float)__h##name(__a.y, __b.y));                     \
  }                                                                                                \
  __FERRY_BOTH bool __hb##name##2(T2 __a, T2 __b) {                                                \
    return __h##name(__a.x, __b.x) && __h##name(__a.y, __b.y);                                     \
  }
#define __FERRY_COMPARISON(name, symbol, operator_name)                                            \
  __FERRY_TEST(name, !__builtin_isunordered(__a, __b) && __a symbol __b)                           \
  __FERRY_TEST(name##u, __builtin_isunordered(__a, __b) || __a symbol __b)                         \
  __FERRY_BOTH bool operator symbol(T2 __a, T2 __b) { return operator_name(__a, __b); }
__FERRY_COMPARISON(eq, ==, __hbeq2)
__FERRY_COMPARISON(ne, !=, __hbneu2)
__FERRY_COMPARISON(lt, <, __hblt2)
__FERRY_COMPARISON(le, <=, __hble2)
__FERRY_COMPARISON(gt, >, __hbgt2)
__FERRY_COMPARISON(ge, >=, __hbge2)
__FERRY_BOTH bool __hisnan(T __a) { return __builtin_isnan((float)__a); }
__FERRY_BOTH T2 __hisnan2(T2 __a) { return T2((float)__hisnan(__a.x), (float)__hisnan(__a.y)); }
__FERRY_BOTH int __hisinf(T __a) { return __builtin_isinf_sign((float)__a); }

#ifdef __FERRY_CUDA__
__FERRY_SHUFFLES(T)
__FERRY_SHUFFLES(T2)
#define __FERRY_ATOMIC_ADD(Type)                                                                   \
  __FERRY_DEVICE Type atomicAdd(Type *__at, Type __value) {                                        \
    return __ferry::update<__MEMORY_SCOPE_DEVICE>(__at,                                            \
                                                  [=](Type __old) { return __old + __value; });    \
  }
__FERRY_ATOMIC_ADD(T)
__FERRY_ATOMIC_ADD(T2)
#endif

#pragma pop_macro("T")
#pragma pop_macro("T2")
#pragma pop_macro("N")
#undef __FERRY_T
#undef __FERRY_T2
#undef __FERRY_N
#undef __FERRY_RAW
#undef __FERRY_FORMAT
#undef __FERRY_BROADCAST
