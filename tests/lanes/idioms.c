/* Common kernels that the random ones do not cover. Each must run on lanes. */
#include "random.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL(name, ...)                                                                          \
  __gpu_kernel void name(u32 *out, const u32 *in, int n) {                                         \
    BEGIN;                                                                                         \
    __VA_ARGS__;                                                                                   \
    END;                                                                                           \
  }

KERNEL(early_exit_before_barrier, {
  SHARED u32 shared[256];
  if (t >= 40)
    return;
  shared[t] = a;
  SYNC();
  a = shared[39 - t];
})

/* Each thread reads what one in another part then overwrites, so its load must stay early. */
#define SWAP_IN_PLACE(meet)                                                                        \
  out[g] = a;                                                                                      \
  meet;                                                                                            \
  u32 other = out[block * size + (t ^ 8)];                                                         \
  meet;                                                                                            \
  out[g] = other + 1
KERNEL(swap_across_barriers, SWAP_IN_PLACE(SYNC()))
KERNEL(swap_within_a_warp, SWAP_IN_PLACE(__gpu_sync_lane(ALL)))

/* The index wraps round in the lanes that are left out. */
KERNEL(unsigned_neighbours, {
  if (t >= 3)
    a = in[t + zero - 3];
  if (t < 5)
    b = in[zero + 4 - t];
  wide = t + zero - 3;
})

/* The divisor is the constant 0 in the lanes, or the whole parts, that are left out. */
KERNEL(guarded_division, {
  u32 divisor = t & 7;
  if (divisor)
    out[g] = a / divisor + (u64)a * a % divisor;
  divisor = t >> 3 & 3;
  if (divisor && n / divisor > 15)
    out[ROW + g] = a;
})

/* Each lane reads a byte or a half of its own word. */
KERNEL(parts_of_words, {
  const unsigned char *bytes = (const unsigned char *)in;
  b = bytes[4 * g + 3] + bytes[4 * g + n];
  if (a & 1)
    c = ((const short *)in)[2 * g + 1] + bytes[4 * t + block];
})

/* Only the data tells whether the pointers are neighbours. They are in the first block. */
KERNEL(walking_pointers, {
  const u32 *place = in + g;
  for (u32 turn = 0; turn < 2 + (a & 1); turn++) {
    b = b * 3 + *place + ((const unsigned char *)place)[9];
    place += 64 + (in[g + turn] & block);
  }
})

KERNEL(swap_loop, {
  u32 *place = &out[a & 3], old = *place, expected;
  do {
    expected = old;
    old = __sync_val_compare_and_swap(place, expected, expected * 3);
  } while (old != expected);
  old = __atomic_load_n(&out[4], RELAXED);
  while (!__atomic_compare_exchange_n(&out[4], &old, old + a, 1, RELAXED, RELAXED))
    continue;
})

KERNEL(claim_neighbours, {
  for (u32 i = 0; i < (a & 7); i++)
    if (__atomic_exchange_n(&out[in[g + i] & 1023], 1, RELAXED) == 0)
      __atomic_fetch_add(&out[ROW], 1, RELAXED);
})

KERNEL(take_tickets, {
  for (u32 i; (i = __atomic_fetch_add(out, 1, RELAXED)) < 1000;)
    out[ROW + i] = in[i];
})

KERNEL(append, {
  if (a & 1)
    out[ROW + __atomic_fetch_add(out, 1, RELAXED)] = 1;
  __atomic_fetch_add((float *)&out[1], (float)(a & 7), RELAXED);
  __atomic_fetch_max((int *)&out[2], (int)a, RELAXED);
})

KERNEL(old_warp_reduction, {
  SHARED volatile u32 shared[256];
  shared[t] = a;
  SYNC();
  if (t < 32)
    for (int step = 32; step; step /= 2) {
      u32 sum = shared[t] + shared[t + step];
      __gpu_sync_lane(UINT32_MAX);
      shared[t] = sum;
      __gpu_sync_lane(UINT32_MAX);
    }
  SYNC();
  b = shared[0];
})

/* A store to one must not bring back old contents of the other. */
KERNEL(small_shared_arrays, {
  SHARED u32 first[3], second[3];
  if (t < 3)
    first[t] = a;
  if (t < 2)
    second[t] = b + n;
  if (t < 2)
    first[t] += 5;
  SYNC();
  a = first[a % 3] + second[a % 2] + first[0];
})

KERNEL(butterflies, {
  SHARED u32 shared[256];
  shared[t] = a;
  SYNC();
  for (int step = 1; step < n; step *= 2) {
    int partner = t ^ step;
    if (partner > t && shared[t] > shared[partner]) {
      u32 kept = shared[t];
      shared[t] = shared[partner];
      shared[partner] = kept;
    }
    SYNC();
  }
  a = shared[t];
})

/* Narrow elements that change places by a pattern which only the launch knows. */
KERNEL(narrow_butterflies, {
  int partner = t ^ (n & 7);
  ((long *)out)[g] = ((const short *)in)[partner];
  /* NOLINTNEXTLINE(bugprone-signed-char-misuse): the sign is meant to be extended. */
  ((long *)out)[ROW + g] = ((const signed char *)in)[partner];
  if (a & 1)
    ((short *)&out[4 * ROW])[block * size + partner] = (short)b;
  b = bits(((const _Float16 *)in)[partner]);
})

/* So scattered that it runs one thread at a time. */
KERNEL(sparse_rows, {
  SHARED u32 total;
  total = 0;
  SYNC();
  for (u32 i = a & 255, end = i + (a >> 28); i < end; i++)
    b += in[in[in[i] & 1023] & 1023];
  own[a & 7] = b;
  if (__atomic_fetch_add(&total, b, RELAXED) == 12345)
    return;
  SYNC();
  c = total;
})

KERNEL(unaligned_private_words, {
  unsigned char bytes[160];
  for (int i = 0; i < n + 3; i++)
    __builtin_memcpy(bytes + 4 * i, &in[g + i], 4);
  __builtin_memcpy(&a, bytes + x, 4);
})

KERNEL(cold_calls, {
  assert(in[g] != 12345);
  if (a == 12346)
    printf("%d\n", g);
  u32 *memory = malloc(8);
  memory[1] = a;
  char text[16];
  b = snprintf(text, sizeof text, "%u", memory[1]) + text[0];
  free(memory);
})

KERNEL(small_records, {
  ((struct { u32 x, y; } *)out)[g].x = a;
  struct point {
    u32 x, y, z;
  } point = ((const struct point *)in)[g];
  ((struct point *)(out + ROW))[g] = (struct point){point.z, point.x + n, point.y};
  struct colour {
    unsigned char r, g, b, a;
  } *colour = (struct colour *)(out + 2 * ROW) + g;
  colour->r = a, colour->g = b, colour->b = c, colour->a = n;
})

struct record {
  u32 words[5];
};
typedef _Float16 pair __attribute__((vector_size(4)));

KERNEL(structs_and_halves, {
  struct record record = ((const struct record *)in)[g];
  record.words[a % 5]++;
  ((struct record *)out)[g] = record;
  pair halves = __builtin_bit_cast(pair, a & 0x3fff3fff);
  b = __builtin_bit_cast(u32, halves * halves + halves);
  c = (unsigned __int128)wide * a * a >> 40;
})

KERNEL(mathematics, {
  f = (int)a / 1e6f;
  d = (int)in[g + 1] / 1e5;
  a = bits(sinf(f)) + bits(powf(fabsf(f), 0.3f)) + bits(tanhf(f / 999)) + lrintf(f);
  b = fold(__builtin_bit_cast(u64, log(fabs(d) + 1) + exp(d / 9999)));
})

#ifdef __NVPTX__
KERNEL(votes, {
  if (t % 5 == 4)
    return;
  for (int i = 0; __nvvm_bar0_popc(a >> i & 1) > 3 && i < 9; i++)
    b += __nvvm_bar0_or(t == i) + __nvvm_bar0_and(t != i);
  u32 half = t & 16 ? 0xffff0000 : 0xffff;
  c = __nvvm_redux_sync_add(a, ~0u) + __nvvm_redux_sync_min(a, half);
  wide = __nvvm_vote_ballot_sync(half, a & 1) + __nvvm_match_any_sync_i32(half, a & 3);
  k = __nvvm_f2i_rz(__builtin_bit_cast(float, a)) +
      __nvvm_f2ui_rn(__builtin_bit_cast(float, in[t]));
})
#endif

/* Many of these products lie halfway between two narrow values, and a tiny term decides. */
#define FUSE_NEAR_TIES(type, tiny)                                                                 \
  for (int i = 0; i < 64; i++) {                                                                   \
    type a = 1 + (g & 63) / 64.0f, b = 1 + i / 64.0f, c = g & 64 ? tiny : -tiny;                   \
    out[i * 256 + g] = bits(__builtin_elementwise_fma(a, b, c));                                   \
  }
KERNEL(half_ties, FUSE_NEAR_TIES(_Float16, 0x1p-24f))
KERNEL(bfloat_ties, FUSE_NEAR_TIES(__bf16, 0x1p-40f))

KERNEL(quads, {
  const u32 *own = in + 9 * g, *any = in + (a & 4095);
  b = own[3] + 3 * own[2] + 5 * own[0] + 7 * own[1] + 9 * own[4];
  c = any[0] + 3 * any[1] + 5 * any[2] + 7 * any[3];
})

KERNEL(rows_of_a_tile, {
  const unsigned short *halves = (const unsigned short *)in;
  for (int step = 0; step < n; step++)
    b += in[(t >> 2) * n + (t & 3) + step] + halves[(t & 3) * 2 * n + (t >> 2) + step] +
         halves[(t >> 2) * 512 + (t & 3) * 2 + step];
})

KERNEL(row_for_each_thread, {
  for (int i = 0; i < n; i++)
    out[g * n + i] = in[g * n + i] * 3 + in[g * n + i + 1];
})

#define FUSE_IN_CHAINS(type)                                                                       \
  for (int i = 0; i < 64; i++) {                                                                   \
    u32 word = in[i * 256 + g];                                                                    \
    type a = NARROW(type, word), b = NARROW(type, word >> 16), c = i & 1 ? -a * b : a;             \
    c = __builtin_elementwise_fma(__builtin_elementwise_fma(a, b, c), b, i & 2 ? a : -(type)0);    \
    out[i * 256 + g] = bits(c);                                                                    \
  }
KERNEL(half_chains, FUSE_IN_CHAINS(_Float16))
KERNEL(bfloat_chains, FUSE_IN_CHAINS(__bf16))

/* The lanes make one run, two, or more. */
KERNEL(broken_runs, {
  b = in[(g + n) % (n + 3)] + in[g % (n - 32)] + in[clamp(t - 3, n)];
  if (a & 3)
    c = in[clamp(t - 1, 70 + zero)] + ((const unsigned char *)in)[(g + 5) % n];
  const u32 *from = t % 16 == 15 ? in + 4096 : t % 32 == 0 ? out + 8192 : in + 1;
  wide = from[g];
})

KERNEL(narrowed_indexes, {
  for (u64 i = g + zero; i < 700; i += 256) {
    b += in[(int)(i + n * 0x100000001ull)];
    if (i >= 5)
      c += fold(((const u64 *)in)[(u32)(i - 5 + zero)]);
  }
})

KERNEL(updates_of_one_word, {
  SHARED int least;
  least = 1 << 30;
  SYNC();
  if (a & 1)
    __atomic_fetch_min(&least, a, RELAXED);
  __atomic_fetch_sub(out, a, RELAXED);
  __atomic_fetch_max(out + 1, a, RELAXED);
  if (a & 2) {
    __atomic_fetch_or(out + 2, a & in[t] & in[t + 1] & 0xf0f, RELAXED);
    __atomic_fetch_max((long long *)out + 2, (long long)(int)a << 7, RELAXED);
    __atomic_fetch_xor(out + 3, a, RELAXED);
  }
  SYNC();
  b = least;
})

KERNEL(all_wait_for_all, {
  SHARED u32 arrived, words[128];
  arrived = 0;
  SYNC();
  for (int round = 1; round <= 2; round++) {
    words[t] = a + round;
    __atomic_fetch_add(&arrived, 1, __ATOMIC_RELEASE);
    while (__atomic_load_n(&arrived, __ATOMIC_ACQUIRE) < round * size) {
    }
    b += words[size - 1 - t];
    SYNC();
  }
})

/* In round 2 and from round 5 on, the first try fails for some threads, which wait for later ones
 * to get past the same wait. The loop hands on what it read. */
KERNEL(waits_in_a_loop, {
  SHARED u32 words[128];
  words[t] = 0;
  SYNC();
  for (u32 round = 1; round < n / 4; round++) {
    u32 is_chain = round == 2 || round >= 5, seen;
    __atomic_store_n(&words[t], 2 * round, __ATOMIC_RELEASE);
    u32 awaited = 2 * round + (is_chain & (t + 24 < size));
    do
      seen = __atomic_load_n(&words[(t + 24) % size], __ATOMIC_ACQUIRE);
    while (seen < awaited);
    __atomic_store_n(&words[t], 2 * round + 1, __ATOMIC_RELEASE);
    b = b * 3 + (seen >= 2 * round) + round;
    if (round == 3)
      SYNC();
  }
})

/* The sum is kept between regions where its earlier value was. The second one outlives its next. */
KERNEL(sums_round_barriers, {
  SHARED u32 words[128];
  u32 earlier = 0;
  for (int i = 0; i < n / 8; i++) {
    words[t] = in[g + i];
    SYNC();
    b = b * 3 + words[size - 1 - t];
    earlier = c;
    c = c * 5 + words[t ^ 1];
    SYNC();
    wide += earlier;
  }
})

KERNEL(tickets, {
  u32 *next = out + 8192 + block;
  out[block * size + __atomic_fetch_add(next, n, RELAXED) / n] = 1;
  SYNC();
  b = *next;
})

__attribute__((noinline)) static u32 sum_halves(u32 *words, int t, int step) {
  if (t < step)
    words[t] += words[t + step];
  SYNC();
  return step > 1 ? sum_halves(words, t, step / 2) * words[0] + words[step] : words[0];
}

KERNEL(one_result_for_the_block, {
  SHARED u32 words[128];
  words[x] = a;
  SYNC();
  b = sum_halves(words, x, size / 2);
})

/* The order of the terms shows in the last bits of each sum. */
KERNEL(tile_of_sums, {
  const float *factors = (const float *)out;
  float sums[4][8] = {0};
  ((float *)out)[g] = (int)a / 7.0f;
  SYNC();
  _Pragma("unroll 1") for (int step = 0; step < 6; step++) for (int i = 0; i < 4;
                                                                i++) for (int j = 0; j < 8; j++)
      sums[i][j] += factors[block * size + step * 4 + i] * factors[block * size + t / 2 + j + step];
  for (int i = 0; i < 32; i++)
    out[(i + 1) * 256 + g] = bits(sums[i / 8][i % 8]);
})

KERNEL(elements_of_words, {
  typedef _Float16 halves __attribute__((ext_vector_type(4)));
  struct __attribute__((aligned(4))) pixel {
    unsigned char r, g, b, a;
  };
  const struct pixel *from = (const struct pixel *)in + g;
  struct pixel *to = (struct pixel *)out + 4096 + g;
  unsigned char red = from->r, green = from->g, blue = from->b, alpha = from->a;
  to->r = blue + 1;
  to->g = red ^ alpha;
  to->b = green;
  to->a = 7;
  if (a & 1)
    ((halves *)out)[g] = -((const halves *)in)[g].wzyx;
})

/* The loop over a halo has turns that only some threads take. */
KERNEL(tile_with_halo, {
  SHARED u32 tile[128 + 5];
  for (int i = x; i < 128 + 5; i += 128)
    tile[i] = in[clamp(block * 128 + i - 2, 200)];
  SYNC();
  a = tile[x] ^ tile[x + 5];
})

/* Loads and stores of the fields take turns. The second copy overlaps itself. */
KERNEL(records_to_shared_memory, {
  SHARED u32 records[128][4];
  for (int i = 0; i < 4; i++)
    records[t][i] = in[4 * g + i];
  SYNC();
  u32 *own = records[t], *from = records[t + zero];
  for (int i = 0; i < 4; i++)
    own[i] = from[(i + 3) % 4] + i;
  SYNC();
  for (int i = 0; i < 4; i++)
    out[4 * g + i] = records[127 - t][i];
})

KERNEL(records_under_a_mask, {
  struct pair {
    u32 first, second;
  };
  if (a & 3)
    ((u32x4 *)out)[g] =
        __builtin_shufflevector(((const u32x4 *)in)[g + 1], (u32x4){0}, 3, 2, 0, 1) + b;
  if (t % 5 < 3)
    ((struct pair *)out)[ROW + g] = (struct pair){a, in[4 * g + 2]};
  if (a & 4)
    for (int i = 0; i < 3; i++)
      ((unsigned char *)out)[12 * ROW + 3 * g + i] = a >> i;
})

KERNEL(bytes_from_a_moving_pointer, {
  const unsigned char *at = (const unsigned char *)(in + g) + (a & 1 ? zero : 2 * zero);
  for (int i = 0; i < n; i++, at += 512)
    b += at[3] * 5 + at[1025] - at[2];
})

/* Unrolling gives this loop several exits. */
KERNEL(search_with_a_limit, {
  u32 turns = 0;
  _Pragma("unroll 4") for (; turns < 40 && a % 11; turns++) a = a * 5 + 1;
  b = turns;
})

/* Subnormals and NaNs keep their bits round a loop, and a subnormal survives a change of sign. */
KERNEL(bfloats_keep_their_bits, {
  const unsigned short given = t & 1 ? t : 0x7f81 + t / 2;
  ((volatile unsigned short *)out)[g] = given;
  __bf16 kept = 0;
  _Pragma("unroll 1") for (int i = 0; i < n; i++) if (i == t % 8) kept =
      ((volatile __bf16 *)out)[g];
  ((volatile __bf16 *)out)[g] = kept;
  ((volatile __bf16 *)out)[ROW + g] = t & 1 ? -kept : 0;
  assert(((volatile unsigned short *)out)[g] == given);
  assert(((volatile unsigned short *)out)[ROW + g] == (t & 1 ? given ^ 0x8000 : 0));
})

/* So little is alive in these that a gang may have more lanes than a word has bits. */
#define CHAIN(name, ...)                                                                           \
  __gpu_kernel void name(u32 *out, const u32 *in, int n) {                                         \
    const int t = __gpu_thread_id_x(), g = __gpu_block_id_x() * 256 + t;                           \
    u32 a = in[g];                                                                                 \
    for (int i = 0; i < n; i++)                                                                    \
      a = a * a + i;                                                                               \
    __VA_ARGS__;                                                                                   \
  }

CHAIN(chain_with_turns_under_a_mask, if (a & 16) __atomic_fetch_add(out + (a >> 24), 1, RELAXED))
CHAIN(chain_with_a_fixed_mask, if (t % 128 > 69) out[g] = a)
CHAIN(chain_with_clusters, out[g] = a + in[t / 8 * n + t % 8])
CHAIN(chain_with_a_partial_barrier, {
  if (a & 32)
    return;
  SYNC();
  out[g] = a;
})

/* Only after several turns does a value that differs between threads get to the last variable of
 * its chain. The two chains run in opposite directions through the declarations. */
KERNEL(slow_rotation, {
  u32 up[8] = {0}, down[8] = {0};
  _Pragma("nounroll") for (int turn = 0; turn < n % 4 + 9; turn++) {
    b += up[0] + down[7];
    for (int i = 0; i < 7; i++)
      up[i] = up[i + 1], down[7 - i] = down[6 - i];
    up[7] = down[0] = t;
  }
})

/* In a block of one gang, whatever depends on thread ids alone is a constant. Each shift is too
 * long in the threads that the guard keeps from it. The division keeps the guard a branch. */
#define GUARDED(name, shift)                                                                       \
  KERNEL(name, {                                                                                   \
    if (t <= 16 && (shift) < 31 / (x % 9 + 1))                                                     \
      b += linger(in, 0);                                                                          \
  })
GUARDED(guarded_left_shift, a << t)
GUARDED(guarded_right_shift, a >> t)
GUARDED(guarded_wide_shift, (u64)a << 3 * t)

/* One lane stores a narrowed number, between its neighbours' elements. */
KERNEL(one_stores_a_byte, if (t % 16 == 2)((unsigned char *)out)[g] = a >> 3)
KERNEL(one_stores_a_short, if (t % 16 == 2)((unsigned short *)out)[g] = a >> 3)

/* The lanes take different numbers of turns to get to each vote, and all are named in it. */
KERNEL(votes_in_different_turns, {
  for (u32 votes = 0, left = a & 3; votes < n % 8;) {
    if (left--)
      continue;
    b = b * 3 + __gpu_ballot(ALL, a >> votes++ & 1);
    left = a >> 2 * votes & 3;
  }
})
