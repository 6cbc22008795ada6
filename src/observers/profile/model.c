/* What a GPU makes of one request, by the rules of NVIDIA's programming guide. AMD's differ only in
 * the size of a sector. */
#include "observers/profile/counts.h"

enum { LANE_LIMIT = 64, BANKS = 32, BANK_BYTES = 4 };

/* Gathers the lanes' addresses in ascending order. They mostly are so already. */
static size_t sort_lanes(const uintptr_t *addresses, uint64_t lanes, uintptr_t sorted[LANE_LIMIT]) {
  size_t count = 0;
  for (; lanes; lanes &= lanes - 1) {
    uintptr_t address = addresses[__builtin_ctzll(lanes)];
    size_t at = count++;
    for (; at && sorted[at - 1] > address; at--)
      sorted[at] = sorted[at - 1];
    sorted[at] = address;
  }
  return count;
}

/* Whether the lanes are the first of the warp, and each has the element after its neighbour's. */
static bool is_one_run(const struct request *request, uint64_t lanes) {
  if (lanes & (lanes + 1))
    return false;
  uintptr_t differences = 0;
  for (int lane = 1, count = __builtin_popcountll(lanes); lane < count; lane++)
    differences |= request->addresses[lane] - request->addresses[lane - 1] - request->size;
  return !differences;
}

/* Memory moves in whole sectors, however few of their bytes are wanted. */
static void count_sectors(const struct kernel_profile *kernel, const struct request *request,
                          uint64_t lanes, struct counts *counts) {
  const uintptr_t *addresses = request->addresses;
  size_t count = __builtin_popcountll(lanes);
  unsigned shift = __builtin_ctz(kernel->sector_size);
  uint64_t sectors = 1, distinct = 1;
  if (request->size <= kernel->sector_size && is_one_run(request, lanes)) {
    sectors += (addresses[count - 1] >> shift) - (addresses[0] >> shift);
    distinct = count;
  } else {
    uintptr_t sorted[LANE_LIMIT];
    count = sort_lanes(addresses, lanes, sorted);
    for (size_t i = 1; i < count; i++) {
      sectors += sorted[i] >> shift != sorted[i - 1] >> shift;
      distinct += sorted[i] != sorted[i - 1];
    }
  }
  counts->of[GLOBAL_REQUESTS]++;
  counts->of[SECTORS] += sectors;
  counts->of[LEAST_SECTORS] += (distinct * request->size + kernel->sector_size - 1) >> shift;
  counts->of[GLOBAL_BYTES] += count * request->size;
}

/* A bank gives one word in each pass, to as many lanes as want it. */
static unsigned passes_of(const uintptr_t *addresses, uint64_t lanes) {
  uintptr_t sorted[LANE_LIMIT];
  size_t count = sort_lanes(addresses, lanes, sorted);
  uint8_t words[BANKS] = {0};
  unsigned passes = 0;
  for (size_t i = 0; i < count; i++) {
    uintptr_t word = sorted[i] / BANK_BYTES;
    if (i && word == sorted[i - 1] / BANK_BYTES)
      continue;
    words[word % BANKS]++;
    passes = FERRY_MAX(passes, words[word % BANKS]);
  }
  return passes;
}

/* Lanes are served in groups that want at most one word of each bank: 32 at a time, or 16 for 8
 * bytes each, or 8 for 16. A wide access is aligned, so its later words conflict as its first does.
 */
static void count_banks(const struct request *request, struct counts *counts) {
  unsigned group = BANKS * BANK_BYTES / FERRY_MAX(request->size, BANK_BYTES);
  for (unsigned first = 0; first < LANE_LIMIT; first += group) {
    uint64_t lanes = request->shared_lanes & ((UINT64_C(1) << group) - 1) << first;
    if (!lanes)
      continue;
    counts->of[BANK_PASSES] += passes_of(request->addresses, lanes);
    counts->of[LEAST_BANK_PASSES]++;
  }
  counts->of[SHARED_REQUESTS]++;
  counts->of[SHARED_BYTES] += (uint64_t)__builtin_popcountll(request->shared_lanes) * request->size;
}

/* Lanes that update one address take turns. */
static void count_turns(const struct request *request, struct counts *counts) {
  uintptr_t sorted[LANE_LIMIT];
  size_t count = sort_lanes(request->addresses, request->lanes, sorted), turns = 1;
  for (size_t i = 1, run = 1; i < count; i++) {
    run = sorted[i] == sorted[i - 1] ? run + 1 : 1;
    turns = FERRY_MAX(turns, run);
  }
  counts->of[ATOMIC_REQUESTS]++;
  counts->of[ATOMIC_TURNS] += turns;
}

/* The warp goes round until its last lane is done. */
static void count_rounds(const struct request *request, struct counts *counts) {
  uint64_t most = 0;
  for (uint64_t lanes = request->lanes; lanes; lanes &= lanes - 1) {
    uint64_t rounds = request->addresses[__builtin_ctzll(lanes)];
    most = FERRY_MAX(most, rounds);
    counts->of[LANE_INSTRUCTIONS] += rounds;
  }
  counts->of[WARP_INSTRUCTIONS] += most;
}

void ferry_model_request(const struct kernel_profile *kernel, struct request request,
                         struct counts *counts) {
  if (request.kind == FERRY_EVENT_STRETCH) {
    counts->of[WARP_INSTRUCTIONS]++;
    counts->of[LANE_INSTRUCTIONS] += __builtin_popcountll(request.lanes);
    return;
  }
  if (request.kind == FERRY_EVENT_ROUNDS) {
    count_rounds(&request, counts);
    return;
  }
  if (request.lanes != request.shared_lanes)
    count_sectors(kernel, &request, request.lanes & ~request.shared_lanes, counts);
  if (request.shared_lanes)
    count_banks(&request, counts);
  if (request.kind == FERRY_EVENT_ATOMIC)
    count_turns(&request, counts);
}
