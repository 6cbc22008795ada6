/* Reductions. The runtime never sees the values: it steers callbacks that clang writes for each
 * construct, which work on a thread's `list` of private copies. The one thread that is told so then
 * adds its list to the original variables. */
#include "openmp/state.h"

/* Fetches the list of the lane `offset` above, and combines it with its own if `action` says so. */
typedef void shuffle_callback(void *list, int16_t lane, int16_t offset, int16_t action);
/* Moves the list of each warp's first lane to the thread of that warp's number. Holds barriers. */
typedef void gather_callback(void *list, int32_t warps);
typedef void record_callback(void *records, int32_t index, void *list);

enum { COMBINE = 0, IGNORE = 3 };

/* How many of the first `count` threads are in this thread's warp. */
GPU_INLINE uint32_t lanes_among(uint32_t count) {
  uint32_t first = __gpu_thread_id_x() & ~(__gpu_num_lanes() - 1);
  uint32_t rest = count > first ? count - first : 0;
  return rest < __gpu_num_lanes() ? rest : __gpu_num_lanes();
}

GPU_INLINE uint32_t own_lane(void) { return __gpu_thread_id_x() & (__gpu_num_lanes() - 1); }

GPU_INLINE uint32_t shuffle_down(uint32_t value, uint32_t offset, uint32_t team_size) {
  uint32_t lanes = lanes_among(team_size), from = own_lane() + offset;
  __builtin_assume(lanes > 0); /* the caller is in the team */
  return __gpu_shuffle_idx_u32(~0ull >> (64 - lanes), from < lanes ? from : own_lane(), value,
                               __gpu_num_lanes());
}

#define DEFINE_SHUFFLES(prefix, place)                                                             \
  INLINED uint32_t prefix##shuffle_int32(uint32_t value, int16_t offset, int16_t width) {          \
    return shuffle_down(value, offset, place().count);                                             \
  }                                                                                                \
  INLINED uint64_t prefix##shuffle_int64(uint64_t value, int16_t offset, int16_t width) {          \
    uint64_t high = prefix##shuffle_int32(value >> 32, offset, width);                             \
    return high << 32 | prefix##shuffle_int32(value, offset, width);                               \
  }

DEFINE_SHUFFLES(__kmpc_, own_place)
DEFINE_SHUFFLES(__ferry_omp_plain_, block_place)

/* Leaves in each warp's first lane what its lanes among the first `count` threads held. */
GPU_INLINE void reduce_warp(void *list, shuffle_callback *shuffle, uint32_t count) {
  uint32_t lane = own_lane(), lanes = lanes_among(count);
#pragma nounroll
  for (uint32_t offset = __gpu_num_lanes() / 2; offset; offset /= 2)
    shuffle(list, 0, (int16_t)offset, lane < offset && lane + offset < lanes ? COMBINE : IGNORE);
}

/* Leaves in thread 0 what the first `count` threads held. All threads of the team call it. */
GPU_INLINE void reduce_team(void *list, shuffle_callback *shuffle, gather_callback *gather,
                            uint32_t count) {
  reduce_warp(list, shuffle, count);
  uint32_t warps = (count - 1) / __gpu_num_lanes() + 1;
  if (__gpu_num_threads_x() <= __gpu_num_lanes() || warps == 1)
    return;
  gather(list, (int32_t)warps);
  if (__gpu_thread_id_x() < __gpu_num_lanes())
    reduce_warp(list, shuffle, warps);
}

#define DEFINE_PARALLEL_REDUCE(prefix, get_place)                                                  \
  INLINED int32_t prefix##nvptx_parallel_reduce_nowait_v2(location at, uint64_t size, void *list,  \
                                                          shuffle_callback *shuffle,               \
                                                          gather_callback *gather) {               \
    struct place place = get_place();                                                              \
    if (place.count > 1)                                                                           \
      reduce_team(list, shuffle, gather, place.count);                                             \
    return place.id == 0;                                                                          \
  }

DEFINE_PARALLEL_REDUCE(__kmpc_, own_place)
DEFINE_PARALLEL_REDUCE(__ferry_omp_plain_, block_place)

/* Across teams, each team stores its list in a record of its own and takes a ticket, and the team
 * with the last ticket combines the records. No team ever waits for another, and the order of
 * combination is the same in every run. */

/* The records come from the launch, and only the thread that stored them may read that yet. */
void *__kmpc_reduction_get_fixed_buffer(void) { return NULL; }

/* Returns whether this team was the last. */
GPU_INLINE bool hand_in(void *list, record_callback *store) {
  struct ferry_omp_launch_environment *launch = __ferry_omp_launch;
  store(launch->records, (int32_t)__gpu_block_id_x(), list);
  gpu_fence_device(__ATOMIC_RELEASE);
  if (gpu_fetch(add, &launch->finished_teams, 1) != __gpu_num_blocks_x() - 1)
    return false;
  gpu_fence_device(__ATOMIC_ACQUIRE);
  gpu_store(&launch->finished_teams, 0);
  return true;
}

GPU_INLINE void collect(void *list, struct place place, record_callback *load,
                        record_callback *combine) {
  void *records = __ferry_omp_launch->records;
  uint32_t teams = __gpu_num_blocks_x();
  if (place.id < teams)
    load(records, (int32_t)place.id, list);
  for (uint32_t team = place.id + place.count; team < teams; team += place.count)
    combine(records, (int32_t)team, list);
}

/* In a kernel that clang made SPMD, each thread has its own copy of a team's variables, and any may
 * have been updated. */
GPU_INLINE bool reduce_teams_together(struct place place, void *list, shuffle_callback *shuffle,
                                      gather_callback *gather, record_callback *store,
                                      record_callback *load, record_callback *combine) {
  static GPU_SHARED bool is_last_team;
  uint32_t teams = __gpu_num_blocks_x();
  reduce_team(list, shuffle, gather, place.count);
  if (teams == 1)
    return place.id == 0;
  if (place.id == 0)
    is_last_team = hand_in(list, store);
  if (place.count == __gpu_num_threads_x())
    gpu_sync_block();
  else
    __kmpc_barrier(NULL, 0);
  if (!is_last_team)
    return false;
  gpu_fence_device(__ATOMIC_ACQUIRE);
  collect(list, place, load, combine);
  reduce_team(list, shuffle, gather, teams < place.count ? teams : place.count);
  return place.id == 0;
}

INLINED int32_t __kmpc_nvptx_teams_reduce_nowait_v2(
    location at, void *buffer, uint32_t record_count, uint64_t size, void *list,
    shuffle_callback *shuffle, gather_callback *gather, record_callback *store,
    record_callback *accumulate, record_callback *load, record_callback *combine) {
  if (__ferry_omp_mode == FERRY_OMP_SPMD) {
    /* The callbacks' shuffles and barriers are to take in the whole block. But flang calls this
     * from within the parallel region, which may have fewer threads. */
    struct context outer = *own_context();
    if (!outer.level)
      *own_context() = (struct context){.level = 1, .team_size = __gpu_num_threads_x()};
    bool has_result =
        reduce_teams_together(own_place(), list, shuffle, gather, store, load, combine);
    *own_context() = outer;
    return has_result;
  }
  /* Otherwise a team has one list, which its initial thread looks after. */
  if (!is_initial_thread() || !hand_in(list, store))
    return false;
  collect(list, (struct place){0, 1}, load, combine);
  return true;
}

INLINED int32_t __ferry_omp_plain_nvptx_teams_reduce_nowait_v2(
    location at, void *buffer, uint32_t record_count, uint64_t size, void *list,
    shuffle_callback *shuffle, gather_callback *gather, record_callback *store,
    record_callback *accumulate, record_callback *load, record_callback *combine) {
  return reduce_teams_together(block_place(), list, shuffle, gather, store, load, combine);
}
