/* What the kernels of generate.py start from. */
#include <gpuintrin.h>

typedef unsigned u32;
typedef unsigned long long u64;
typedef u32 u32x4 __attribute__((vector_size(16)));

#define SHARED static __attribute__((loader_uninitialized)) __gpu_local
#define SYNC() __gpu_sync_threads()
#define ALL (~0ull >> (64 - __gpu_num_lanes()))
#define NARROW(type, value) __builtin_bit_cast(type, (unsigned short)(value))
#define RELAXED __ATOMIC_RELAXED

/* Each thread has an element in each of the output's rows. */
enum { ROW = 4096, STATE_ROW = 20, CALL_ROW = 28, MAIL_ROW = 29, COUNTER_ROW = 30, LOCK_ROW = 31 };

static inline u32 fold(u64 value) { return value ^ value >> 32; }
/* NaNs may differ in their sign and payload. */
static inline u32 bits(float value) { return value == value ? __builtin_bit_cast(u32, value) : 0; }
static inline int clamp(int value, int high) { return value < 0 ? 0 : value > high ? high : value; }
static inline u32 whole(double value) { return value > -1e9 && value < 1e9 ? (int)value : 7; }

__attribute__((noinline)) static u32 recurse(u32 value, u32 depth) {
  return depth ? recurse(value * 3 + __gpu_thread_id_x(), depth - 1) ^ recurse(value, depth / 2)
               : value;
}

/* Each thread leaves a word for the one opposite, at each depth. */
__attribute__((noinline)) static u32 meet_in_calls(u32 *words, int t, int size, u32 value,
                                                   u32 depth) {
  words[t] = value;
  SYNC();
  u32 other = words[size - 1 - t];
  SYNC();
  return depth ? meet_in_calls(words, t, size, other + t, depth - 1) * 3 + other : other;
}

__attribute__((noinline)) static u32 vote_in_calls(u32 value, u32 depth) {
  u32 votes = fold(__gpu_ballot(ALL, value & 1));
  return depth ? vote_in_calls(value >> 1, depth - 1) * 5 + votes : votes;
}

/* AMD's kernels stay on fibers if they have both a lock and a wave operation. */
static inline void add_under_lock(u32 *out, u32 value) {
  u32 *lock = out + LOCK_ROW * ROW;
#ifdef __AMDGPU__
  __atomic_fetch_add(lock + 1, value, RELAXED);
#else
  while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {
  }
  lock[1] += value;
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
#endif
}

/* This waits for nobody, but the compiler cannot know. */
static inline u32 linger(const u32 *in, u32 turns) {
  u32 sum = 0;
  for (u32 i = 0; i < turns + (__atomic_load_n(in + i, RELAXED) & 1); i++)
    sum += in[i];
  return sum;
}

/* Each thread waits for a later one, which may be in its own warp. */
static inline void pass_on(u32 *mail, int t, int size, int distance) {
  u32 round = *mail + 1;
  while (t + distance < size && __atomic_load_n(mail + distance, __ATOMIC_ACQUIRE) < round) {
  }
  __atomic_store_n(mail, round, __ATOMIC_RELEASE);
}

/* Each thread of the block counts itself in, and waits for all the others. */
static inline void count_in(u32 *arrived, u32 awaited) {
  __atomic_fetch_add(arrived, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(arrived, __ATOMIC_ACQUIRE) < awaited) {
  }
}

#define BEGIN                                                                                      \
  const int x = __gpu_thread_id_x(), y = __gpu_thread_id_y(), z = __gpu_thread_id_z();             \
  const int size = __gpu_num_threads_x() * __gpu_num_threads_y() * __gpu_num_threads_z();          \
  const int t = (z * __gpu_num_threads_y() + y) * __gpu_num_threads_x() + x;                       \
  const int block = __gpu_block_id_x(), g = block * size + t;                                      \
  u32 a = in[g], b = t, c = n, k = block + 1, awaited = 0, own[8] = {0};                           \
  const u32 zero = n - 37; /* which the compiler does not know */                                  \
  u64 wide = g;                                                                                    \
  _Float16 half = y;                                                                               \
  __bf16 brain = z;                                                                                \
  float f = x;                                                                                     \
  double d = 1

#define END                                                                                        \
  out[STATE_ROW * ROW + g] = a;                                                                    \
  out[(STATE_ROW + 1) * ROW + g] = b;                                                              \
  out[(STATE_ROW + 2) * ROW + g] = c + k;                                                          \
  out[(STATE_ROW + 3) * ROW + g] = fold(wide) + own[n & 7];                                        \
  out[(STATE_ROW + 4) * ROW + g] = bits(f) + bits(d) + bits(half) * 3 + bits(brain)
