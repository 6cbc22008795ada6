/* HIP's operators on the vector types. They work on each element, also with a scalar on one side.
 * As templates, they give way to any that a program defines itself. */
#pragma once

#include "../vector_types.h"

#if defined(__cplusplus) && __cplusplus >= 201103L

namespace __ferry {

template <class Vector> struct vector {};
#define __FERRY_VECTOR_TRAIT(Vector, T)                                                            \
  template <> struct vector<Vector> {                                                              \
    typedef Vector type;                                                                           \
    typedef T element;                                                                             \
    enum { count = sizeof(Vector) / sizeof(T) };                                                   \
    __FERRY_BOTH T &at(Vector &all, int index) { return ((T *)&all)[index]; }                      \
  };
#define __FERRY_VECTOR_TRAITS(name, T)                                                             \
  __FERRY_VECTOR_TRAIT(name##1, T)                                                                 \
  __FERRY_VECTOR_TRAIT(name##2, T) __FERRY_VECTOR_TRAIT(name##3, T) __FERRY_VECTOR_TRAIT(name##4, T)
__FERRY_FOR_EACH_VECTOR(__FERRY_VECTOR_TRAITS)

template <class V> __FERRY_BOTH V splat(typename vector<V>::element value) {
  V result;
  for (int i = 0; i < vector<V>::count; i++)
    vector<V>::at(result, i) = value;
  return result;
}

} // namespace __ferry

#define __FERRY_ON_VECTORS                                                                         \
  template <class V, class Traits = __ferry::vector<V>, int = Traits::count>
#define __FERRY_VECTOR_OPERATOR(symbol)                                                            \
  __FERRY_ON_VECTORS __FERRY_BOTH V &operator symbol## = (V & __a, V __b) {                        \
    for (int __i = 0; __i < Traits::count; __i++)                                                  \
      Traits::at(__a, __i) symbol## = Traits::at(__b, __i);                                        \
    return __a;                                                                                    \
  }                                                                                                \
  __FERRY_ON_VECTORS __FERRY_BOTH V &operator symbol## = (V & __a, typename Traits::element __b) { \
    return __a symbol## = __ferry::splat<V>(__b);                                                  \
  }                                                                                                \
  __FERRY_ON_VECTORS __FERRY_BOTH V operator symbol(V __a, V __b) { return __a symbol## = __b; }   \
  __FERRY_ON_VECTORS __FERRY_BOTH V operator symbol(V __a, typename Traits::element __b) {         \
    return __a symbol## = __b;                                                                     \
  }                                                                                                \
  __FERRY_ON_VECTORS __FERRY_BOTH V operator symbol(typename Traits::element __a, V __b) {         \
    return __ferry::splat<V>(__a) symbol __b;                                                      \
  }
__FERRY_VECTOR_OPERATOR(+)
__FERRY_VECTOR_OPERATOR(-)
__FERRY_VECTOR_OPERATOR(*)
__FERRY_VECTOR_OPERATOR(/)
__FERRY_VECTOR_OPERATOR(%)
__FERRY_VECTOR_OPERATOR(&)
__FERRY_VECTOR_OPERATOR(|)
__FERRY_VECTOR_OPERATOR(^)
__FERRY_VECTOR_OPERATOR(<<)
__FERRY_VECTOR_OPERATOR(>>)

__FERRY_ON_VECTORS __FERRY_BOTH V operator-(V __a) { return __a *= -1; }
__FERRY_ON_VECTORS __FERRY_BOTH bool operator==(V __a, V __b) {
  for (int __i = 0; __i < Traits::count; __i++)
    if (Traits::at(__a, __i) != Traits::at(__b, __i))
      return false;
  return true;
}
__FERRY_ON_VECTORS __FERRY_BOTH bool operator!=(V __a, V __b) { return !(__a == __b); }

#endif
