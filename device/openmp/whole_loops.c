/* Loops as flang hands them over: a function for one iteration, and a count. The runtime runs the
 * whole loop. None of this keeps state, so it suits any kernel. */
#include "openmp/schedule.h"

struct range {
  uint64_t first, end;
};

/* One range each, in whole `unit`s, as equal as can be. */
GPU_INLINE struct range team_range(uint64_t count, uint64_t unit) {
  uint64_t units = (count + unit - 1) / unit, team = __gpu_block_id_x();
  uint64_t each = units / __gpu_num_blocks_x(), extra = units % __gpu_num_blocks_x();
  uint64_t first = (team * each + (team < extra ? team : extra)) * unit;
  uint64_t end = first + (each + (team < extra)) * unit;
  return (struct range){first, end < count ? end : count};
}

/* A chunk of 0 is one that the program did not give. */
#define DEFINE_LOOPS(suffix, type)                                                                 \
  typedef void iteration_##suffix(type index, void *captures);                                     \
                                                                                                   \
  GPU_INLINE void run_range_##suffix(iteration_##suffix *body, void *captures, struct range range, \
                                     uint64_t threads, uint64_t chunk) {                           \
    uint64_t thread = threads > 1 ? __gpu_thread_id_x() : 0;                                       \
    if (chunk <= 1) {                                                                              \
      for (uint64_t i = range.first + thread; i < range.end; i += threads)                         \
        body((type)i, captures);                                                                   \
      return;                                                                                      \
    }                                                                                              \
    for (uint64_t at = range.first + thread * chunk; at < range.end; at += threads * chunk)        \
      for (uint64_t i = at; i < at + chunk && i < range.end; i++)                                  \
        body((type)i, captures);                                                                   \
  }                                                                                                \
                                                                                                   \
  INLINED void __kmpc_for_static_loop_##suffix(location at, iteration_##suffix *body,              \
                                               void *captures, type count, type threads,           \
                                               type chunk, uint8_t one_each) {                     \
    run_range_##suffix(body, captures, (struct range){0, count}, threads, chunk);                  \
  }                                                                                                \
                                                                                                   \
  INLINED void __kmpc_distribute_for_static_loop_##suffix(                                         \
      location at, iteration_##suffix *body, void *captures, type count, type threads,             \
      type team_chunk, type thread_chunk, uint8_t one_each) {                                      \
    if (!team_chunk) {                                                                             \
      run_range_##suffix(body, captures, team_range(count, threads), threads, thread_chunk);       \
      return;                                                                                      \
    }                                                                                              \
    uint64_t stride = (uint64_t)__gpu_num_blocks_x() * team_chunk;                                 \
    for (uint64_t first = (uint64_t)__gpu_block_id_x() * team_chunk; first < (uint64_t)count;      \
         first += stride) {                                                                        \
      uint64_t end = first + team_chunk < (uint64_t)count ? first + team_chunk : count;            \
      run_range_##suffix(body, captures, (struct range){first, end}, threads, thread_chunk);       \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  INLINED void __kmpc_distribute_static_loop_##suffix(location at, iteration_##suffix *body,       \
                                                      void *captures, type count, type chunk,      \
                                                      uint8_t one_each) {                          \
    __kmpc_distribute_for_static_loop_##suffix(at, body, captures, count, 1, chunk, 0, one_each);  \
  }

FOR_EACH_INDEX_TYPE(DEFINE_LOOPS)
