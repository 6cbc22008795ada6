/* wmma's mma_sync. mma.h describes the layout of the fragments. */
#pragma once

namespace __ferry {
namespace wmma {

template <class T, int Count> struct run {
  T at[Count];
};

/* What a sum of products of T is kept in. No sum of 8-bit products overflows a long long. */
template <class T>
using sum_of = typename std::conditional<std::is_integral<T>::value, long long,
                                         decltype(element<T>::value({}))>::type;

template <class T> __FERRY_DEVICE void finish(T &out, T sum, bool) { out = sum; }
__FERRY_DEVICE void finish(__half &out, float sum, bool) { out = __float2half(sum); }
__FERRY_DEVICE void finish(int &out, long long sum, bool saturates) {
  if (saturates && sum != (int)sum)
    sum = sum < 0 ? std::numeric_limits<int>::min() : std::numeric_limits<int>::max();
  out = (int)sum;
}

/* The part of one tile of `part` that lane `from` holds. */
template <class Part>
__FERRY_DEVICE run<typename Part::element_type, Part::__run> fetch(const Part &part, int down,
                                                                   int across, unsigned from) {
  run<typename Part::element_type, Part::__run> own;
  __builtin_memcpy((void *)&own, &part.x[Part::__index(down, across)], sizeof own);
  return shuffle_value(from_index, -1, own, from, 32);
}

/* d = c + a * b on any GPU, where the lines of `b` are the product's columns. */
template <class T, class D, class A, class B, class C>
__FERRY_DEVICE void multiply(T *, D &d, const A &a, const B &b, const C &c, bool saturates, ...) {
  unsigned self = lane() % 32;
  sum_of<T> sums[C::num_elements];
  __FERRY_UNROLL for (int i = 0; i < C::num_elements; i++) {
    sums[i] = element<typename C::element_type>::value(c.x[i]);
  }
  __FERRY_UNROLL for (int across = 0; across < A::__across; across++) {
    _Pragma("nounroll") for (int quarter = 0; quarter < 4; quarter++) {
      __FERRY_UNROLL for (int i = 0; i < 2 * B::__down; i++) {
        auto column = fetch(b, i / 2, across, (self % 4 * 2 + i % 2) * 4 + quarter);
        __FERRY_UNROLL for (int down = 0; down < A::__down; down++) {
          auto row = fetch(a, down, across, self / 4 * 4 + quarter);
          __FERRY_UNROLL for (int k = 0; k < A::__run; k++) {
            sums[C::__index(down, i / 2) + i % 2] +=
                element<T>::value(row.at[k]) * element<T>::value(column.at[k]);
          }
        }
      }
    }
  }
  __FERRY_UNROLL for (int i = 0; i < C::num_elements; i++) finish(d.x[i], sums[i], saturates);
}

#if __FERRY_SM >= 800

/* Each `step` adds the product of 16 lines of A and 8 lines of B to `sums`. The first argument
 * gives the operands' type. */
#define __FERRY_MMA_WIDE(instruction, sum)                                                         \
  asm volatile("mma.sync.aligned." instruction " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9},"           \
               " {%0,%1,%2,%3};"                                                                   \
               : sum(sums[0]), sum(sums[1]), sum(sums[2]), sum(sums[3])                            \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
#define __FERRY_MMA_STEP(T, instruction)                                                           \
  __FERRY_DEVICE void step(T *, float *sums, const unsigned *a, const unsigned *b, bool) {         \
    __FERRY_MMA_WIDE(instruction, "+f");                                                           \
  }
__FERRY_MMA_STEP(__half, "m16n8k16.row.col.f32.f16.f16.f32")
__FERRY_MMA_STEP(__nv_bfloat16, "m16n8k16.row.col.f32.bf16.bf16.f32")
__FERRY_MMA_STEP(precision::tf32, "m16n8k8.row.col.f32.tf32.tf32.f32")

__FERRY_DEVICE void step(__half *, __half *sums, const unsigned *a, const unsigned *b, bool) {
  unsigned words[2];
  __builtin_memcpy(words, sums, sizeof words);
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16"
               " {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
               : "+r"(words[0]), "+r"(words[1])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  __builtin_memcpy((void *)sums, words, sizeof words);
}

#define __FERRY_MMA_BYTES(types)                                                                   \
  asm volatile("mma.sync.aligned.m16n8k16.row.col." types ".s32"                                   \
               " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"                                     \
               : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                        \
               : "r"(a[0]), "r"(a[1]), "r"(b[0]))
#define __FERRY_MMA_BYTE_STEP(T, type)                                                             \
  __FERRY_DEVICE void step(T *, int *sums, const unsigned *a, const unsigned *b, bool saturates) { \
    if (saturates)                                                                                 \
      __FERRY_MMA_BYTES("satfinite.s32." type "." type);                                           \
    else                                                                                           \
      __FERRY_MMA_BYTES("s32." type "." type);                                                     \
  }
__FERRY_MMA_BYTE_STEP(signed char, "s8")
__FERRY_MMA_BYTE_STEP(unsigned char, "u8")

/* The last argument makes these two win over the general form, where `c` and `d` are alike. */
template <class T, class C, class A, class B>
__FERRY_DEVICE void multiply(T *type, C &d, const A &a, const B &b, const C &c, bool saturates,
                             int) {
  d = c;
  __FERRY_UNROLL for (int down = 0; down < A::__down; down += 2) {
    __FERRY_UNROLL for (int column = 0; column < B::__down; column++) {
      unsigned a_words[2 * A::__across], b_words[B::__across];
      __builtin_memcpy(a_words, &a.x[A::__index(down, 0)], sizeof a_words);
      __FERRY_UNROLL for (int across = 0; across < B::__across; across++) {
        __builtin_memcpy(&b_words[across], &b.x[B::__index(column, across)], 4);
      }
      step(type, &d.x[C::__index(down, column)], a_words, b_words, saturates);
    }
  }
}

template <class C, class A, class B>
__FERRY_DEVICE void multiply(double *, C &d, const A &a, const B &b, const C &c, bool, int) {
  d = c;
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(d.x[0]), "+d"(d.x[1])
               : "d"(a.x[0]), "d"(b.x[0]));
}

#endif

template <class T, class D, class A, class B, class C>
__FERRY_DEVICE void multiply_long_side_first(std::true_type, D &d, const A &a, const B &b,
                                             const C &c, bool saturates) {
  multiply((T *)0, d, a, b, c, saturates, 0);
}
template <class T, class D, class A, class B, class C>
__FERRY_DEVICE void multiply_long_side_first(std::false_type, D &d, const A &a, const B &b,
                                             const C &c, bool saturates) {
  multiply((T *)0, d, b, a, c, saturates, 0);
}

/* What `satf` does to floating-point results. */
template <class T> __FERRY_DEVICE void make_finite(T &) {}
__FERRY_DEVICE void make_finite(float &value) {
  value = value != value ? 0 : fminf(fmaxf(value, -__FLT_MAX__), __FLT_MAX__);
}
__FERRY_DEVICE void make_finite(__half &value) {
  __half largest = CUDART_MAX_NORMAL_FP16;
  value = __hisnan(value) ? CUDART_ZERO_FP16 : __hmin(__hmax(value, __hneg(largest)), largest);
}

} // namespace wmma
} // namespace __ferry

namespace nvcuda {
namespace wmma {

template <int M, int N, int K, class D, class T, class LayoutA, class LayoutB, class C>
__FERRY_DEVICE void mma_sync(fragment<accumulator, M, N, K, D> &d,
                             const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                             const fragment<matrix_b, M, N, K, T, LayoutB> &b,
                             const fragment<accumulator, M, N, K, C> &c, bool saturates = false) {
  __ferry::wmma::multiply_long_side_first<T>(std::integral_constant<bool, (M >= N)>(), d, a, b, c,
                                             saturates);
  __FERRY_UNROLL for (int i = 0; i < d.num_elements; i++) {
    if (saturates)
      __ferry::wmma::make_finite(d.x[i]);
  }
}

} // namespace wmma
} // namespace nvcuda
