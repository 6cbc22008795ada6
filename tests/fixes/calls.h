// What the programs of generate.py share.
#include <stdarg.h>
#include <stdio.h>

#ifdef __FERRY_CUDA__
#define FN __device__
#else
#define FN
#endif
#ifdef _OPENMP
#define BEGIN_DEVICE_CODE _Pragma("omp begin declare target")
#define END_DEVICE_CODE _Pragma("omp end declare target")
#else
#define BEGIN_DEVICE_CODE
#define END_DEVICE_CODE
#endif
#define APART __attribute__((noinline))

BEGIN_DEVICE_CODE
struct Trace {
  unsigned long hash = 1, state = 1;
  APART FN void add(unsigned long value) { hash = (hash ^ value ^ hash >> 29) * 0x100000001b3; }
  APART FN unsigned long next() {
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 31;
  }
};

template <class T> using Same = T;
enum Small : unsigned char {};
struct Gap {
  char first;
  long second;
};
struct Tail {
  int first;
  char second;
};
struct Anchor {
  int first = 3, second = 5;
  FN virtual int get_first() const { return first; }
  FN int get_second() const { return second; }
};
using Method = int (Anchor::*)() const;
using Char4 = char __attribute__((ext_vector_type(4)));
using Float2 = float __attribute__((ext_vector_type(2)));
using Float3 = float __attribute__((ext_vector_type(3)));
using Double2 = double __attribute__((ext_vector_type(2)));

constexpr size_t largest(size_t a, size_t b, size_t c) {
  size_t larger = a > b ? a : b;
  return larger > c ? larger : c;
}

// Every scalar has a `fill`, which gives it a value, and a `note`, which hashes that.
#define NUMBER(type, value)                                                                        \
  FN inline void fill(type &v, Trace &t) { v = (type)(value); }                                    \
  FN inline void note(type v, Trace &t) { t.add((long)v); }
NUMBER(bool, t.next() & 1)
NUMBER(char, t.next())
NUMBER(unsigned char, t.next())
NUMBER(short, t.next())
NUMBER(unsigned short, t.next())
NUMBER(int, t.next())
NUMBER(unsigned, t.next())
NUMBER(long, t.next())
NUMBER(float, (short)t.next())
NUMBER(double, (int)t.next())
NUMBER(Small, t.next() & 255)
NUMBER(Same<void *>, t.next())

#define PARTS(type, first, last)                                                                   \
  FN inline void fill(type &v, Trace &t) {                                                         \
    v = 0;                                                                                         \
    first = (char)t.next();                                                                        \
    last = (char)t.next();                                                                         \
  }                                                                                                \
  FN inline void note(type v, Trace &t) { t.add((long)first * 1000 + (long)last); }
PARTS(_Complex float, __real__ v, __imag__ v)
PARTS(_Complex double, __real__ v, __imag__ v)
PARTS(Char4, v.x, v.w)
PARTS(Float2, v.x, v.y)
PARTS(Float3, v.x, v.z)
PARTS(Double2, v.x, v.y)

FN inline void fill(__int128 &v, Trace &t) { v = (__int128)(long)t.next() * 0x123456789; }
FN inline void note(__int128 v, Trace &t) { t.add((unsigned long)v ^ (unsigned long)(v >> 64)); }
FN inline void fill(int Anchor::*&v, Trace &t) { v = t.next() & 1 ? &Anchor::first : nullptr; }
FN inline void note(int Anchor::*v, Trace &t) { t.add(v ? Anchor().*v : 0); }
FN inline void fill(Method &v, Trace &t) {
  v = t.next() & 1 ? &Anchor::get_first : &Anchor::get_second;
}
FN inline void note(Method v, Trace &t) { t.add((Anchor().*v)()); }

template <class T> APART FN T make(Trace &t) {
  T value;
  fill(value, t);
  // A compiler may or may not build a named result in place, and this leaves it no choice.
  return static_cast<T &&>(value);
}

template <class T> APART FN T pass(T value) { return value; }

// Keeps the optimiser from finding the callee.
template <class T> FN T hide(T value) {
  volatile T hidden = value;
  return hidden;
}

FN inline void report(int number, void (*run)(Trace &)) {
  Trace trace;
  run(trace);
  printf("program %d: %lx\n", number, trace.hash);
}

FN void run_all();
END_DEVICE_CODE

#ifdef __FERRY_CUDA__
__global__ void kernel() { run_all(); }
int main() {
  kernel<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
#else
int main() {
#ifdef _OPENMP
#pragma omp target
#endif
  run_all();
}
#endif
