/* A 16-bit floating-point type and its pair, shared by cuda_fp16.h and cuda_bf16.h. They define
 *
 *   __FERRY_T, __FERRY_T2       the two types, such as __half and __half2
 *   __FERRY_RAW, __FERRY_RAW2   the structs that show their bits
 *   __FERRY_FORMAT              a struct in __ferry with to_float and from_float
 *   __FERRY_BROADCAST           the name of the function that makes a pair of one value
 *   __FERRY_N(before, after)    a function's name, from the parts around "half" or "bfloat16"
 *   __FERRY_NATIVE              if the device computes in the format, whose type is then `real`
 *   __FERRY_ATOMIC_TYPE         PTX's name for the format, if the device adds it atomically
 *   __FERRY_NO_CONVERSIONS, __FERRY_NO_OPERATORS, __FERRY_NO_PAIR_OPERATORS   as the user asks
 *
 * Where the format is not native, arithmetic is done in float and rounded again. A float has more
 * than twice the precision, so that gives the correctly rounded sum, product, quotient and root. */
#pragma push_macro("T")
#pragma push_macro("T2")
#pragma push_macro("N")
#undef T
#undef T2
#undef N
#define T __FERRY_T
#define T2 __FERRY_T2
#define N __FERRY_N

struct __align__(2) T {
  unsigned short __x;

  T() = default;
  __FERRY_MEMBER constexpr T(const __FERRY_RAW &__raw) : __x(__raw.x) {}
  __FERRY_MEMBER operator __FERRY_RAW() const { return {__x}; }
  __FERRY_MEMBER operator __FERRY_RAW() const volatile { return {__x}; }
  /* As a template, this loses to the ordinary assignment wherever that applies. */
  template <class = void> __FERRY_MEMBER void operator=(const __FERRY_RAW &__raw) volatile {
    __x = __raw.x;
  }
  __FERRY_MEMBER T &operator=(const __FERRY_RAW &__raw) { return *this = T(__raw); }

#ifndef __FERRY_NO_CONVERSIONS
  __FERRY_MEMBER T(float __value) : __x(__ferry::__FERRY_FORMAT::from_float(__value)) {}
  template <class Number, __ferry::if_number<Number> = 0>
  __FERRY_MEMBER T(Number __value) : T(__ferry::round_to_odd(__value)) {}
  __FERRY_MEMBER operator float() const { return __ferry::__FERRY_FORMAT::to_float(__x); }
  template <class Integer, __ferry::if_integer<Integer> = 0>
  __FERRY_MEMBER operator Integer() const {
    return __ferry::saturate<Integer>(__ferry::__FERRY_FORMAT::to_float(__x));
  }
#endif
};

struct __align__(4) T2 {
  T x, y;

  T2() = default;
  __FERRY_MEMBER constexpr T2(const T &__low, const T &__high) : x(__low), y(__high) {}
  __FERRY_MEMBER constexpr T2(const __FERRY_RAW2 &__raw)
      : x(__FERRY_RAW{__raw.x}), y(__FERRY_RAW{__raw.y}) {}
  __FERRY_MEMBER operator __FERRY_RAW2() const { return {x.__x, y.__x}; }
};

/* --- Conversions. */

__FERRY_BOTH T N(__ushort_as_, )(unsigned short __bits) { return T(__FERRY_RAW{__bits}); }
__FERRY_BOTH T N(__short_as_, )(short __bits) { return N(__ushort_as_, )(__bits); }
__FERRY_BOTH unsigned short N(__, _as_ushort)(T __a) { return __a.__x; }
__FERRY_BOTH short N(__, _as_short)(T __a) { return __a.__x; }
__FERRY_BOTH float N(__, 2float)(T __a) { return __ferry::__FERRY_FORMAT::to_float(__a.__x); }
__FERRY_BOTH T N(__float2, )(float __a) {
  return N(__ushort_as_, )(__ferry::__FERRY_FORMAT::from_float(__a));
}
__FERRY_BOTH T N(__double2, )(double __a) { return N(__float2, )(__ferry::round_to_odd(__a)); }

#define __FERRY_FROM_INTEGER(mode, name, Integer)                                                  \
  __FERRY_BOTH T N(__##name##2, _##mode)(Integer __a) {                                            \
    return N(__float2, _##mode)(__ferry::round_to_odd(__a));                                       \
  }
#define __FERRY_TO_INTEGER(mode, whole, name, Integer)                                             \
  __FERRY_BOTH Integer N(__, 2##name##_##mode)(T __a) {                                            \
    return __ferry::saturate<Integer>(__builtin_##whole(N(__, 2float)(__a)));                      \
  }
#define __FERRY_INTEGER_CONVERSIONS(mode, whole, name, Integer)                                    \
  __FERRY_FROM_INTEGER(mode, name, Integer)                                                        \
  __FERRY_TO_INTEGER(mode, whole, name, Integer)
/* `up` and `down` say when the nearest value must give way to its neighbour on that side. */
#define __FERRY_NARROW_CONVERSIONS(mode, whole, up, down)                                          \
  __FERRY_BOTH T N(__float2, _##mode)(float __a) {                                                 \
    T __result = N(__float2, )(__a);                                                               \
    float __nearest = N(__, 2float)(__result);                                                     \
    int __step = (__nearest < __a && (up)) - (__nearest > __a && (down));                          \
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
__FERRY_TO_INTEGER(rz, truncf, char, signed char)
__FERRY_TO_INTEGER(rz, truncf, uchar, unsigned char)

__FERRY_BOTH T2 N(make_, 2)(T __a, T __b) { return T2(__a, __b); }
__FERRY_BOTH T2 N(__halves2, 2)(T __a, T __b) { return T2(__a, __b); }
__FERRY_BOTH T2 __FERRY_BROADCAST(T __a) { return T2(__a, __a); }
__FERRY_BOTH T2 N(__floats2, 2_rn)(float __a, float __b) {
  return T2(N(__float2, )(__a), N(__float2, )(__b));
}
__FERRY_BOTH T2 N(__float2, 2_rn)(float __a) { return __FERRY_BROADCAST(N(__float2, )(__a)); }
__FERRY_BOTH T2 N(__float22, 2_rn)(float2 __a) { return N(__floats2, 2_rn)(__a.x, __a.y); }
__FERRY_BOTH float __low2float(T2 __a) { return N(__, 2float)(__a.x); }
__FERRY_BOTH float __high2float(T2 __a) { return N(__, 2float)(__a.y); }
__FERRY_BOTH float2 N(__, 22float2)(T2 __a) {
  return make_float2(__low2float(__a), __high2float(__a));
}
__FERRY_BOTH T N(__low2, )(T2 __a) { return __a.x; }
__FERRY_BOTH T N(__high2, )(T2 __a) { return __a.y; }
__FERRY_BOTH T2 N(__low2, 2)(T2 __a) { return T2(__a.x, __a.x); }
__FERRY_BOTH T2 N(__high2, 2)(T2 __a) { return T2(__a.y, __a.y); }
__FERRY_BOTH T2 N(__lows2, 2)(T2 __a, T2 __b) { return T2(__a.x, __b.x); }
__FERRY_BOTH T2 N(__highs2, 2)(T2 __a, T2 __b) { return T2(__a.y, __b.y); }
__FERRY_BOTH T2 __lowhigh2highlow(T2 __a) { return T2(__a.y, __a.x); }

/* --- Arithmetic. `operand` gives the type that the device computes in, and `result` rounds it. */

#define __FERRY_MATH __ferry::N(, _math)
namespace __ferry {
struct N(, _math) {
#ifdef __FERRY_NATIVE
  typedef __FERRY_FORMAT::real real;
  typedef real real_pair __attribute__((vector_size(4)));
  __FERRY_BOTH real operand(T a) { return bits_as<real>(a); }
  __FERRY_BOTH real_pair operand(T2 a) { return bits_as<real_pair>(a); }
  __FERRY_BOTH T result(real a) { return bits_as<T>(a); }
  __FERRY_BOTH T2 result(real_pair a) { return bits_as<T2>(a); }
  template <class Any> __FERRY_BOTH Any fma(Any a, Any b, Any c) {
    return result(__builtin_elementwise_fma(operand(a), operand(b), operand(c)));
  }
#else
  __FERRY_BOTH float operand(T a) { return N(__, 2float)(a); }
  __FERRY_BOTH float_pair operand(T2 a) { return float_pair{operand(a.x), operand(a.y)}; }
  __FERRY_BOTH T result(float a) { return N(__float2, )(a); }
  __FERRY_BOTH T2 result(float_pair a) { return T2(result(a[0]), result(a[1])); }
  __FERRY_BOTH T fma(T a, T b, T c) {
    return result(fma_to_odd(operand(a), operand(b), operand(c)));
  }
  __FERRY_BOTH T2 fma(T2 a, T2 b, T2 c) { return T2(fma(a.x, b.x, c.x), fma(a.y, b.y, c.y)); }
#endif

  /* The greater or lesser value, where +0 is above -0. One NaN is passed over unless `NanWins`. */
#if __FERRY_SM >= 800
  template <bool Greater, bool NanWins, class Any> __FERRY_BOTH Any extreme(Any a, Any b) {
    if (NanWins)
      return result(Greater ? __builtin_elementwise_maximum(operand(a), operand(b))
                            : __builtin_elementwise_minimum(operand(a), operand(b)));
    return result(Greater ? __builtin_elementwise_maximumnum(operand(a), operand(b))
                          : __builtin_elementwise_minimumnum(operand(a), operand(b)));
  }
#else
  template <bool Greater, bool NanWins> __FERRY_BOTH T extreme(T a, T b) {
    bool a_is_nan = operand(a) != operand(a), b_is_nan = operand(b) != operand(b);
    if (NanWins ? a_is_nan || b_is_nan : a_is_nan && b_is_nan)
      return N(__ushort_as_, )(0x7fff);
    if (a_is_nan || b_is_nan)
      return a_is_nan ? b : a;
    bool a_is_greater = operand(a) == operand(b) ? a.__x < b.__x : operand(a) > operand(b);
    return a_is_greater == Greater ? a : b;
  }
  template <bool Greater, bool NanWins> __FERRY_BOTH T2 extreme(T2 a, T2 b) {
    return T2(extreme<Greater, NanWins>(a.x, b.x), extreme<Greater, NanWins>(a.y, b.y));
  }
#endif

  __FERRY_BOTH T constant(T, float value) { return N(__float2, )(value); }
  __FERRY_BOTH T2 constant(T2, float value) { return N(__float2, 2_rn)(value); }
  template <class Any> __FERRY_BOTH Any clamp_to_unit(Any a) {
    return extreme<false, false>(extreme<true, false>(a, constant(a, 0)), constant(a, 1));
  }
};
} // namespace __ferry

#define __FERRY_OPERATION(Type, name, symbol)                                                      \
  __FERRY_BOTH Type name(Type __a, Type __b) {                                                     \
    return __FERRY_MATH::result(__FERRY_MATH::operand(__a) symbol __FERRY_MATH::operand(__b));     \
  }                                                                                                \
  __FERRY_BOTH Type name##_rn(Type __a, Type __b) {                                                \
    __FERRY_NEVER_FUSE                                                                             \
    return __FERRY_MATH::result(__FERRY_MATH::operand(__a) symbol __FERRY_MATH::operand(__b));     \
  }                                                                                                \
  __FERRY_BOTH Type name##_sat(Type __a, Type __b) {                                               \
    return __FERRY_MATH::clamp_to_unit(name##_rn(__a, __b));                                       \
  }
#define __FERRY_EXTREME(Type, name, greater)                                                       \
  __FERRY_BOTH Type name(Type __a, Type __b) {                                                     \
    return __FERRY_MATH::extreme<greater, false>(__a, __b);                                        \
  }                                                                                                \
  __FERRY_BOTH Type name##_nan(Type __a, Type __b) {                                               \
    return __FERRY_MATH::extreme<greater, true>(__a, __b);                                         \
  }
/* `two` is the 2 in the names for pairs. */
#define __FERRY_OPERATIONS(Type, two)                                                              \
  __FERRY_OPERATION(Type, __hadd##two, +)                                                          \
  __FERRY_OPERATION(Type, __hsub##two, -)                                                          \
  __FERRY_OPERATION(Type, __hmul##two, *)                                                          \
  __FERRY_EXTREME(Type, __hmax##two, true)                                                         \
  __FERRY_EXTREME(Type, __hmin##two, false)                                                        \
  __FERRY_BOTH Type __hfma##two(Type __a, Type __b, Type __c) {                                    \
    return __FERRY_MATH::fma(__a, __b, __c);                                                       \
  }                                                                                                \
  __FERRY_BOTH Type __hfma##two##_sat(Type __a, Type __b, Type __c) {                              \
    return __FERRY_MATH::clamp_to_unit(__hfma##two(__a, __b, __c));                                \
  }                                                                                                \
  __FERRY_BOTH Type __hfma##two##_relu(Type __a, Type __b, Type __c) {                             \
    return __hmax##two##_nan(__hfma##two(__a, __b, __c), __FERRY_MATH::constant(__a, 0));          \
  }                                                                                                \
  __FERRY_BOTH Type __hneg##two(Type __a) {                                                        \
    return __FERRY_MATH::result(-__FERRY_MATH::operand(__a));                                      \
  }
__FERRY_OPERATIONS(T, )
__FERRY_OPERATIONS(T2, 2)

__FERRY_BOTH T __habs(T __a) { return N(__ushort_as_, )(__a.__x & 0x7fff); }
__FERRY_BOTH T2 __habs2(T2 __a) {
  return __ferry::bits_as<T2>(__ferry::bits_as<unsigned>(__a) & 0x7fff7fff);
}
__FERRY_BOTH T __hdiv(T __a, T __b) {
  return N(__float2, )(N(__, 2float)(__a) / N(__, 2float)(__b));
}
__FERRY_BOTH T2 __h2div(T2 __a, T2 __b) { return T2(__hdiv(__a.x, __b.x), __hdiv(__a.y, __b.y)); }
__FERRY_BOTH T2 __hcmadd(T2 __a, T2 __b, T2 __c) {
  return T2(__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
            __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y)));
}

#define __FERRY_FUNCTION(name, expression)                                                         \
  __FERRY_BOTH T h##name(T __value) {                                                              \
    float __a = N(__, 2float)(__value);                                                            \
    return N(__float2, )(expression);                                                              \
  }                                                                                                \
  __FERRY_BOTH T2 h2##name(T2 __a) { return T2(h##name(__a.x), h##name(__a.y)); }
#define __FERRY_C_FUNCTION(name) __FERRY_FUNCTION(name, __builtin_##name##f(__a))
__FERRY_FUNCTION(rcp, 1 / __a)
__FERRY_FUNCTION(rsqrt, 1 / __builtin_sqrtf(__a))
__FERRY_FUNCTION(tanh_approx, __builtin_tanhf(__a))
__FERRY_C_FUNCTION(sqrt)
__FERRY_C_FUNCTION(sin)
__FERRY_C_FUNCTION(cos)
__FERRY_C_FUNCTION(tanh)
__FERRY_C_FUNCTION(exp)
__FERRY_C_FUNCTION(exp2)
__FERRY_C_FUNCTION(exp10)
__FERRY_C_FUNCTION(log)
__FERRY_C_FUNCTION(log2)
__FERRY_C_FUNCTION(log10)
__FERRY_C_FUNCTION(ceil)
__FERRY_C_FUNCTION(floor)
__FERRY_C_FUNCTION(trunc)
__FERRY_C_FUNCTION(rint)

/* --- Comparisons. A name that ends in u also holds if either value is a NaN. */

#define __FERRY_TEST(name, expression)                                                             \
  __FERRY_BOTH bool __h##name(T __left, T __right) {                                               \
    auto __a = __FERRY_MATH::operand(__left), __b = __FERRY_MATH::operand(__right);                \
    return expression;                                                                             \
  }                                                                                                \
  __FERRY_BOTH T2 __h##name##2(T2 __a, T2 __b) {                                                   \
    return N(__floats2, 2_rn)(__h##name(__a.x, __b.x), __h##name(__a.y, __b.y));                   \
  }                                                                                                \
  __FERRY_BOTH unsigned __h##name##2_mask(T2 __a, T2 __b) {                                        \
    return __h##name(__a.x, __b.x) * 0xffffu | __h##name(__a.y, __b.y) * 0xffff0000u;              \
  }                                                                                                \
  __FERRY_BOTH bool __hb##name##2(T2 __a, T2 __b) {                                                \
    return __h##name(__a.x, __b.x) && __h##name(__a.y, __b.y);                                     \
  }
#define __FERRY_TESTS(name, opposite, expression)                                                  \
  __FERRY_TEST(name, expression)                                                                   \
  __FERRY_TEST(opposite##u, !(expression))
__FERRY_TESTS(eq, ne, __a == __b)
__FERRY_TESTS(ne, eq, (__a < __b) || (__a > __b))
__FERRY_TESTS(lt, ge, __a < __b)
__FERRY_TESTS(le, gt, __a <= __b)
__FERRY_TESTS(gt, le, __a > __b)
__FERRY_TESTS(ge, lt, __a >= __b)
__FERRY_BOTH bool __hisnan(T __a) { return __hneu(__a, __a); }
__FERRY_BOTH T2 __hisnan2(T2 __a) { return __hneu2(__a, __a); }
__FERRY_BOTH int __hisinf(T __a) { return __builtin_isinf_sign(N(__, 2float)(__a)); }

/* --- Operators. */

#define __FERRY_OPERATOR(Type, symbol, name)                                                       \
  __FERRY_BOTH Type operator symbol(const Type &__a, const Type &__b) { return name(__a, __b); }   \
  __FERRY_BOTH Type &operator symbol## = (Type & __a, const Type &__b) {                           \
    return __a = name(__a, __b);                                                                   \
  }
#define __FERRY_STEP(Type, symbol, name)                                                           \
  __FERRY_BOTH Type &operator symbol(Type &__a) {                                                  \
    return __a = name(__a, __FERRY_MATH::constant(__a, 1));                                        \
  }                                                                                                \
  __FERRY_BOTH Type operator symbol(Type &__a, int) {                                              \
    Type __old = __a;                                                                              \
    symbol __a;                                                                                    \
    return __old;                                                                                  \
  }
#define __FERRY_COMPARISON(Type, symbol, name)                                                     \
  __FERRY_BOTH bool operator symbol(const Type &__a, const Type &__b) { return name(__a, __b); }
/* `two` and `both` are the 2 and the b in the names for pairs. */
#define __FERRY_OPERATORS(Type, two, both)                                                         \
  __FERRY_OPERATOR(Type, +, __hadd##two)                                                           \
  __FERRY_OPERATOR(Type, -, __hsub##two)                                                           \
  __FERRY_OPERATOR(Type, *, __hmul##two)                                                           \
  __FERRY_OPERATOR(Type, /, __h##two##div)                                                         \
  __FERRY_STEP(Type, ++, __hadd##two)                                                              \
  __FERRY_STEP(Type, --, __hsub##two)                                                              \
  __FERRY_COMPARISON(Type, ==, __h##both##eq##two)                                                 \
  __FERRY_COMPARISON(Type, !=, __h##both##neu##two)                                                \
  __FERRY_COMPARISON(Type, <, __h##both##lt##two)                                                  \
  __FERRY_COMPARISON(Type, <=, __h##both##le##two)                                                 \
  __FERRY_COMPARISON(Type, >, __h##both##gt##two)                                                  \
  __FERRY_COMPARISON(Type, >=, __h##both##ge##two)                                                 \
  __FERRY_BOTH Type operator+(const Type &__a) { return __a; }                                     \
  __FERRY_BOTH Type operator-(const Type &__a) { return __hneg##two(__a); }
#ifndef __FERRY_NO_OPERATORS
__FERRY_OPERATORS(T, , )
#endif
#ifndef __FERRY_NO_PAIR_OPERATORS
__FERRY_OPERATORS(T2, 2, b)
#endif

/* Beside a plain number, as in `h * 2.0f`, the value acts as a float. */
#if !defined(__FERRY_NO_OPERATORS) && !defined(__FERRY_NO_CONVERSIONS)
#define __FERRY_MIXED(symbol)                                                                      \
  template <class Number, __ferry::if_number<Number> = 0>                                          \
  __FERRY_BOTH auto operator symbol(const T &__a, Number __b)->decltype(1.0f symbol __b) {         \
    return N(__, 2float)(__a) symbol __b;                                                          \
  }                                                                                                \
  template <class Number, __ferry::if_number<Number> = 0>                                          \
  __FERRY_BOTH auto operator symbol(Number __a, const T &__b)->decltype(__a symbol 1.0f) {         \
    return __a symbol N(__, 2float)(__b);                                                          \
  }
#define __FERRY_MIXED_ARITHMETIC(symbol)                                                           \
  __FERRY_MIXED(symbol)                                                                            \
  template <class Number, __ferry::if_number<Number> = 0>                                          \
  __FERRY_BOTH Number &operator symbol## = (Number & __a, const T &__b) {                          \
    return __a symbol## = N(__, 2float)(__b);                                                      \
  }
__FERRY_MIXED_ARITHMETIC(+)
__FERRY_MIXED_ARITHMETIC(-)
__FERRY_MIXED_ARITHMETIC(*)
__FERRY_MIXED_ARITHMETIC(/)
__FERRY_MIXED(==)
__FERRY_MIXED(!=)
__FERRY_MIXED(<)
__FERRY_MIXED(<=)
__FERRY_MIXED(>)
__FERRY_MIXED(>=)
#endif

/* --- Warps and atomics. */

#ifdef __FERRY_CUDA__
__FERRY_SHUFFLES(T)
__FERRY_SHUFFLES(T2)

#ifdef __FERRY_ATOMIC_TYPE
#define __FERRY_ATOMIC_ADD(Type, add, Bits, suffix, constraint)                                    \
  __FERRY_DEVICE Type atomicAdd(Type *__at, Type __value) {                                        \
    Bits __old;                                                                                    \
    asm volatile("atom.add.noftz." __FERRY_ATOMIC_TYPE suffix " %0, [%1], %2;"                     \
                 : "=" constraint(__old)                                                           \
                 : "l"(__at), constraint(__ferry::bits_as<Bits>(__value))                          \
                 : "memory");                                                                      \
    return __ferry::bits_as<Type>(__old);                                                          \
  }
#else
#define __FERRY_ATOMIC_ADD(Type, add, Bits, suffix, constraint)                                    \
  __FERRY_DEVICE Type atomicAdd(Type *__at, Type __value) {                                        \
    return __ferry::update<__MEMORY_SCOPE_DEVICE>(                                                 \
        __at, [=](Type __old) { return add(__old, __value); });                                    \
  }
#endif
__FERRY_ATOMIC_ADD(T, __hadd_rn, unsigned short, "", "h")
__FERRY_ATOMIC_ADD(T2, __hadd2_rn, unsigned, "x2", "r")
#undef __FERRY_ATOMIC_ADD
#endif

#pragma pop_macro("T")
#pragma pop_macro("T2")
#pragma pop_macro("N")
#undef __FERRY_T
#undef __FERRY_T2
#undef __FERRY_N
#undef __FERRY_RAW
#undef __FERRY_RAW2
#undef __FERRY_FORMAT
#undef __FERRY_BROADCAST
#undef __FERRY_NATIVE
#undef __FERRY_ATOMIC_TYPE
#undef __FERRY_NO_CONVERSIONS
#undef __FERRY_NO_OPERATORS
#undef __FERRY_NO_PAIR_OPERATORS
