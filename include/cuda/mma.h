/* Warp matrix multiplication: nvcuda::wmma.
 *
 * A fragment is a grid of small tiles, each laid out as PTX's mma instruction wants it. A tile has
 * 8 lines, and lane L holds a part of line L / 4: of an operand, the L % 4th register's worth along
 * k; of an accumulator, the L % 4th two columns. From sm_80 on, mma.sync multiplies the tiles.
 * Elsewhere shuffles do. That instruction wants the long side in A, so a product with 8 rows and 32
 * columns is done transposed. */
#ifndef __CUDA_MMA_H__ /* programs test for this name */
#define __CUDA_MMA_H__

#include "cuda_bf16.h"

#ifdef __FERRY_CUDA__

#define __FERRY_UNROLL _Pragma("unroll")

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}
namespace experimental {
namespace precision {
struct __FERRY_LEFT_OUT("wmma on integers of under 8 bits") u4;
struct __FERRY_LEFT_OUT("wmma on integers of under 8 bits") s4;
struct __FERRY_LEFT_OUT("wmma on integers of under 8 bits") b1;
} // namespace precision
} // namespace experimental

/* Rounds to 10 bits of fraction, with ties away from zero. */
__FERRY_DEVICE float __float_to_tf32(float value) {
  unsigned bits = __float_as_uint(value);
  return value != value ? __uint_as_float(0x7fffe000) : __uint_as_float((bits + 0x1000) & ~0x1fffu);
}

} // namespace wmma
} // namespace nvcuda

namespace __ferry {
namespace wmma {

using namespace nvcuda::wmma;

/* How an element is stored, and its value in a product. */
template <class T> struct element {
  typedef T stored;
  __FERRY_DEVICE T value(T a) { return a; }
};
template <> struct element<__half> {
  typedef __half stored;
  __FERRY_DEVICE float value(__half a) { return __half2float(a); }
};
template <> struct element<__nv_bfloat16> {
  typedef __nv_bfloat16 stored;
  __FERRY_DEVICE float value(__nv_bfloat16 a) { return __bfloat162float(a); }
};
template <> struct element<precision::tf32> {
  typedef float stored;
  __FERRY_DEVICE float value(float a) { return __uint_as_float(__float_as_uint(a) & ~0x1fffu); }
};

/* `Lines` by `Length` elements, in tiles where each lane has `Run` neighbours of a line. Tiles come
 * in the order of mma's registers: a pair of 16 lines, then along the length, then the next pair.
 */
template <class T, int Lines, int Length, int Run> struct tiles {
  typedef typename element<T>::stored storage_element_type;
  typedef storage_element_type element_type;
  enum { __run = Run, __across = Length / (4 * Run), __down = Lines / 8 };
  enum { num_elements = Lines * Length / 32, num_storage_elements = num_elements };
  __align__(sizeof(element_type) * Run) element_type x[num_elements];

  __FERRY_DEVICE constexpr int __index(int down, int across) {
    return Run * (Lines == 8 ? across : (down / 2 * __across + across) * 2 + down % 2);
  }

  /* Calls visit(index in x, offset in memory), where lines or else their elements are `pitch`
   * apart. */
  template <class Visit> __FERRY_DEVICE void __each(bool lines_apart, unsigned pitch, Visit visit) {
    unsigned self = lane() % 32;
    __FERRY_UNROLL for (int down = 0; down < __down; down++) {
      __FERRY_UNROLL for (int i = 0; i < __across * Run; i++) {
        unsigned line = 8 * down + self / 4, place = (i / Run * 4 + self % 4) * Run + i % Run;
        visit(__index(down, i / Run) + i % Run,
              lines_apart ? line * pitch + place : place * pitch + line);
      }
    }
  }
};

template <class T, int Lines, int K, int Size = sizeof(typename element<T>::stored)>
using operand_tiles = tiles<T, Lines, K, (Size < 4 ? 4 / Size : 1)>;

template <class T, int M, int N, int K> struct shape {
  static_assert(M * N == 256
                    ? K == (std::is_same<T, precision::tf32>::value ? 8 : 16) && M >= 8 && N >= 8
                    : M == 8 && N == 8 && K == 4 && std::is_same<T, double>::value,
                "wmma has no such shape for this type");
};

} // namespace wmma
} // namespace __ferry

namespace nvcuda {
namespace wmma {

template <class Use, int M, int N, int K, class T, class Layout = void> class fragment;

template <int M, int N, int K, class T, class Layout>
class fragment<matrix_a, M, N, K, T, Layout> : public __ferry::wmma::operand_tiles<T, M, K>,
                                               __ferry::wmma::shape<T, M, N, K> {};

template <int M, int N, int K, class T, class Layout>
class fragment<matrix_b, M, N, K, T, Layout> : public __ferry::wmma::operand_tiles<T, N, K>,
                                               __ferry::wmma::shape<T, M, N, K> {};

template <int M, int N, int K, class T>
class fragment<accumulator, M, N, K, T>
    : public __ferry::wmma::tiles<T, (M < N ? N : M), (M < N ? M : N), 2> {};

template <class Use, int M, int N, int K, class T, class Layout, class Value>
__FERRY_DEVICE void fill_fragment(fragment<Use, M, N, K, T, Layout> &part, const Value &value) {
  __FERRY_UNROLL for (int i = 0; i < part.num_elements; i++) part.x[i] = value;
}

/* `From` is the stored type, or a plain char for a signed one. */
template <class Use, int M, int N, int K, class T, class Layout, class From>
__FERRY_DEVICE void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &part, const From *from,
                                     unsigned pitch) {
  static_assert(!std::is_same<Use, accumulator>::value, "an accumulator's load needs a layout");
  static_assert(sizeof(From) == sizeof part.x[0], "the matrix and the fragment differ in type");
  bool lines_apart = std::is_same<Use, matrix_a>::value == std::is_same<Layout, row_major>::value;
  /* The pitch is a multiple of 16 bytes, which lets neighbours be loaded together. */
  from = (const From *)__builtin_assume_aligned(from, 16);
  __builtin_assume(pitch * sizeof(From) % 16 == 0);
  __syncwarp();
  part.__each(lines_apart, pitch, [&](int i, unsigned at) { part.x[i] = from[at]; });
  __syncwarp();
}

template <int M, int N, int K, class T>
__FERRY_DEVICE void load_matrix_sync(fragment<accumulator, M, N, K, T> &part, const T *from,
                                     unsigned pitch, layout_t layout) {
  __syncwarp();
  part.__each((layout == mem_row_major) == (M >= N), pitch,
              [&](int i, unsigned at) { part.x[i] = from[at]; });
  __syncwarp();
}

template <int M, int N, int K, class T>
__FERRY_DEVICE void store_matrix_sync(T *to, const fragment<accumulator, M, N, K, T> &part,
                                      unsigned pitch, layout_t layout) {
  __syncwarp();
  part.__each((layout == mem_row_major) == (M >= N), pitch,
              [&](int i, unsigned at) { to[at] = part.x[i]; });
  __syncwarp();
}

} // namespace wmma
} // namespace nvcuda

#include "ferry/mma_products.h"

#endif
#endif
