/* cuRAND's host generators on the CPU. They give NVIDIA's numbers in NVIDIA's order. */
#pragma once

#include "support/status.h"

#include <curand.h>
#include <stdbool.h>
#include <stdint.h>

struct rand_settings {
  curandRngType_t type;
  curandOrdering_t ordering;
  uint64_t seed;
  unsigned dimensions;
};

static inline bool rand_is_quasi(curandRngType_t type) { return type >= CURAND_RNG_QUASI_DEFAULT; }

enum rand_distribution {
  RAND_BITS,
  RAND_LONG_BITS,
  RAND_POISSON,
  RAND_UNIFORM,
  RAND_NORMAL,
  RAND_LOG_NORMAL,
  RAND_UNIFORM_DOUBLE,
  RAND_NORMAL_DOUBLE,
  RAND_LOG_NORMAL_DOUBLE,
};

static inline bool rand_is_double(enum rand_distribution kind) {
  return kind >= RAND_UNIFORM_DOUBLE;
}

static inline bool rand_is_normal(enum rand_distribution kind) {
  return kind >= RAND_NORMAL && kind != RAND_UNIFORM_DOUBLE;
}

struct rand_request {
  enum rand_distribution distribution;
  size_t count; /* even for normal values, unless they are Philox's */
  double mean, deviation;
};

/* Zeroed, it is ready for rand_start. */
struct rand_sequence {
  struct rand_settings settings;
  union rand_lane *lanes; /* the caller frees them */
  unsigned lane_count;
  unsigned draws_per_value; /* of the request in progress */
  uint64_t position;        /* the next lane's or, for Philox, the next draw's */
  /* Counts the values so far, in which a pair of normal ones is one unless they are Philox's. A new
   * seed leaves it alone. */
  uint64_t offset;
};

/* Seeds the sequence, and skips to its offset. */
ferry_status rand_start(struct rand_sequence *sequence, const struct rand_settings *settings);
void rand_fill(struct rand_sequence *sequence, const struct rand_request *request, void *output);
