/* NVIDIA's library runs many subsequences side by side, which are called lanes here. With XORWOW
 * and MRG32k3a each value, or each pair of normal values, comes from the next lane. Philox takes
 * four values from each lane in turn, and keeps no state but their count. */
#include "libraries/rand/generate.h"

#include "libraries/common/library.h"

#include <ferry/random.h>

enum { LANES = 4096, MRG_LANES = 81920, PHILOX_LANES = 65536 };

union rand_lane {
  curandStateXORWOW xorwow;
  curandStateMRG32k3a mrg;
  uint4 philox; /* the four draws around the position */
};

static bool is_philox(const struct rand_sequence *sequence) {
  return sequence->settings.type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
}

static bool is_mrg(const struct rand_sequence *sequence) {
  return sequence->settings.type == CURAND_RNG_PSEUDO_MRG32K3A;
}

static void encipher(struct rand_sequence *sequence) {
  uint64_t block = sequence->position / 4, blocks_in_turn = sequence->draws_per_value;
  uint64_t turn = block / blocks_in_turn;
  uint64_t counter = turn / PHILOX_LANES * blocks_in_turn + block % blocks_in_turn;
  uint64_t seed = sequence->settings.seed;
  sequence->lanes->philox = curand_Philox4x32_10(
      make_uint4(counter, counter >> 32, turn % PHILOX_LANES, 0), make_uint2(seed, seed >> 32));
}

static union rand_lane *current_lane(const struct rand_sequence *sequence) {
  return &sequence->lanes[is_philox(sequence) ? 0 : sequence->position];
}

static unsigned draw(struct rand_sequence *sequence) {
  union rand_lane *lane = current_lane(sequence);
  if (!is_philox(sequence))
    return is_mrg(sequence) ? __ferry_mrg_next(&lane->mrg) : __ferry_xorwow_next(&lane->xorwow);
  unsigned bits = __ferry_word_of(lane->philox, sequence->position++ % 4);
  if (sequence->position % 4 == 0)
    encipher(sequence);
  return bits;
}

static void end_value(struct rand_sequence *sequence) {
  if (is_philox(sequence))
    return;
  sequence->offset++;
  if (++sequence->position == sequence->lane_count)
    sequence->position = 0;
}

static void skip(const struct rand_sequence *sequence, union rand_lane *lane, uint64_t draws,
                 uint64_t subsequences) {
  if (is_mrg(sequence)) {
    __ferry_mrg_skip(&lane->mrg, draws, 0);
    __ferry_mrg_skip(&lane->mrg, subsequences, __FERRY_MRG_SUBSEQUENCE);
  } else {
    __ferry_xorwow_skip(&lane->xorwow, draws, 0);
    __ferry_xorwow_skip(&lane->xorwow, subsequences, __FERRY_XORWOW_SUBSEQUENCE);
  }
}

static void seed_lanes(struct rand_sequence *sequence) {
  union rand_lane lane = {0};
  if (is_mrg(sequence))
    __ferry_mrg_seed(&lane.mrg, sequence->settings.seed);
  else
    __ferry_xorwow_seed(&lane.xorwow, sequence->settings.seed);
  skip(sequence, &lane, sequence->offset / sequence->lane_count, 0);
  for (unsigned i = 0; i < sequence->lane_count; i++) {
    sequence->lanes[i] = lane;
    skip(sequence, &lane, 0, 1);
  }
  for (; sequence->position < sequence->offset % sequence->lane_count; sequence->position++)
    draw(sequence);
}

ferry_status rand_start(struct rand_sequence *sequence, const struct rand_settings *settings) {
  free(sequence->lanes);
  *sequence = (struct rand_sequence){*settings, .lane_count = LANES, .offset = sequence->offset};
  if (is_philox(sequence))
    sequence->lane_count = 1;
  else if (is_mrg(sequence) && settings->ordering != CURAND_ORDERING_PSEUDO_LEGACY)
    sequence->lane_count = MRG_LANES;
  FERRY_TRY(
      library_allocate(sequence->lane_count, sizeof(union rand_lane), (void **)&sequence->lanes));
  if (!is_philox(sequence))
    seed_lanes(sequence);
  return NULL;
}

static float uniform(struct rand_sequence *sequence) {
  if (is_mrg(sequence))
    return __ferry_mrg_uniform(&current_lane(sequence)->mrg);
  return __ferry_uniform(draw(sequence));
}

static double uniform_double(void *sequence) {
  if (is_mrg(sequence))
    return __ferry_mrg_uniform(&current_lane(sequence)->mrg);
  unsigned first = draw(sequence);
  return __ferry_uniform_double(first, draw(sequence));
}

static double2 normal_pair(struct rand_sequence *sequence, bool is_double) {
  if (is_double) {
    double size = uniform_double(sequence);
    return __ferry_normal_doubles(size, uniform_double(sequence));
  }
  float size = uniform(sequence);
  float2 pair = __ferry_normals(size, uniform(sequence));
  return make_double2(pair.x, pair.y);
}

/* If `skipped` is 1, the output starts with the second value of a pair. */
static void fill_normal(struct rand_sequence *sequence, const struct rand_request *request,
                        size_t skipped, void *output) {
  enum rand_distribution kind = request->distribution;
  double2 pair = {0};
  for (size_t i = 0; i < skipped + request->count; i++) {
    if (i % 2 == 0) {
      pair = normal_pair(sequence, rand_is_double(kind));
      end_value(sequence);
    }
    double value = request->mean + request->deviation * (i % 2 ? pair.y : pair.x);
    if (kind == RAND_LOG_NORMAL || kind == RAND_LOG_NORMAL_DOUBLE)
      value = exp(value);
    if (i >= skipped && rand_is_double(kind))
      ((double *)output)[i - skipped] = value;
    else if (i >= skipped)
      ((float *)output)[i - skipped] = value;
  }
}

static void fill_other(struct rand_sequence *sequence, const struct rand_request *request,
                       void *output) {
  for (size_t i = 0; i < request->count; i++, end_value(sequence)) {
    if (request->distribution == RAND_BITS)
      ((unsigned *)output)[i] = draw(sequence);
    else if (request->distribution == RAND_POISSON)
      ((unsigned *)output)[i] = __ferry_poisson(request->mean, uniform_double, sequence);
    else if (request->distribution == RAND_UNIFORM)
      ((float *)output)[i] = uniform(sequence);
    else
      ((double *)output)[i] = uniform_double(sequence);
  }
}

void rand_fill(struct rand_sequence *sequence, const struct rand_request *request, void *output) {
  bool is_normal = rand_is_normal(request->distribution);
  size_t skipped = is_philox(sequence) && is_normal ? sequence->offset % 2 : 0;
  if (is_philox(sequence)) {
    sequence->draws_per_value = rand_is_double(request->distribution) ? 2 : 1;
    sequence->position = (sequence->offset - skipped) * sequence->draws_per_value;
    encipher(sequence);
  }
  if (is_normal)
    fill_normal(sequence, request, skipped, output);
  else
    fill_other(sequence, request, output);
  if (is_philox(sequence) && request->distribution == RAND_POISSON)
    sequence->offset = sequence->position;
  else if (is_philox(sequence))
    sequence->offset += request->count;
}
