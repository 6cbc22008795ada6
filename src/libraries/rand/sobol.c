/* Each dimension but the first has a primitive polynomial over GF(2), in the order of their values.
 * Its direction numbers follow from that and from some starting values, as many as its degree. */
#include "libraries/rand/sobol.h"

#include "support/status.h"

#include <ferry/sobol.h>
#include <pthread.h>

/* The starting values of dimensions 2 to 20,000, which cuRAND uses too. They are from S. Joe and
 * F. Y. Kuo, "Constructing Sobol sequences with better two-dimensional projections", SIAM J. Sci.
 * Comput. 30 (2008), in the set new-joe-kuo-6.21201; see sobol_starts.LICENSE.
 *
 * A dimension's Nth value is odd and has N bits. The file has all but the last bit of each, highest
 * first, with no padding. */
__asm__(".pushsection .rodata\n"
        "sobol_starts: .incbin \"libraries/rand/sobol_starts.bin\"\n"
        ".popsection");
extern const unsigned char sobol_starts[] __attribute__((visibility("hidden")));

/* The tables are filled on demand, and a dimension never changes after that. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static curandDirectionVectors64_t wide[SOBOL_DIMENSIONS];
static curandDirectionVectors32_t narrow[SOBOL_DIMENSIONS];
static unsigned filled, bits_used, last_polynomial = 1;

static int degree_of(unsigned polynomial) { return 31 - __builtin_clz(polynomial); }

static unsigned multiply(unsigned a, unsigned b, unsigned modulus) {
  unsigned product = 0, top = 1u << degree_of(modulus);
  for (; b; b >>= 1) {
    product ^= b & 1 ? a : 0;
    a <<= 1;
    a ^= a & top ? modulus : 0;
  }
  return product;
}

static unsigned power_of_x(unsigned exponent, unsigned modulus) {
  unsigned power = 1;
  for (unsigned square = multiply(1, 2, modulus); exponent; exponent >>= 1) {
    if (exponent & 1)
      power = multiply(power, square, modulus);
    square = multiply(square, square, modulus);
  }
  return power;
}

/* It is primitive if x has the greatest order that it can have. */
static bool is_primitive(unsigned polynomial) {
  unsigned order = (1u << degree_of(polynomial)) - 1;
  if (power_of_x(order, polynomial) != 1)
    return false;
  for (unsigned factor = 3; factor * factor <= order; factor += 2)
    if (order % factor == 0 &&
        (power_of_x(factor, polynomial) == 1 || power_of_x(order / factor, polynomial) == 1))
      return false;
  return true;
}

static uint64_t next_start(int bits) {
  uint64_t value = 0;
  for (int i = 1; i < bits; i++, bits_used++)
    value = value << 1 | (sobol_starts[bits_used / 8] >> (7 - bits_used % 8) & 1);
  return value << 1 | 1;
}

static void fill_next_dimension(unsigned long long directions[64]) {
  do
    last_polynomial += 2;
  while (!is_primitive(last_polynomial));
  int degree = degree_of(last_polynomial);
  for (int i = 0; i < degree; i++)
    directions[i] = next_start(i + 1) << (63 - i);
  for (int i = degree; i < 64; i++) {
    directions[i] = directions[i - degree] >> degree;
    for (int back = 1; back <= degree; back++)
      if (last_polynomial >> (degree - back) & 1)
        directions[i] ^= directions[i - back];
  }
}

static void fill_tables(unsigned dimensions) {
  pthread_mutex_lock(&lock);
  for (; filled < dimensions; filled++) {
    if (filled)
      fill_next_dimension(wide[filled]);
    else
      for (int i = 0; i < 64; i++)
        wide[0][i] = 1ull << (63 - i);
    for (int i = 0; i < 32; i++)
      narrow[filled][i] = wide[filled][i] >> 32;
  }
  pthread_mutex_unlock(&lock);
}

#define GET_DIRECTIONS(bits, table)                                                                \
  curandStatus_t curandGetDirectionVectors##bits(curandDirectionVectors##bits##_t **out_vectors,   \
                                                 curandDirectionVectorSet_t set) {                 \
    if (set == CURAND_SCRAMBLED_DIRECTION_VECTORS_##bits##_JOEKUO6)                                \
      ferry_warn("%s: ferry does not support scrambled Sobol generators", __func__);               \
    if (set != CURAND_DIRECTION_VECTORS_##bits##_JOEKUO6 || !out_vectors)                          \
      return CURAND_STATUS_OUT_OF_RANGE;                                                           \
    fill_tables(SOBOL_DIMENSIONS);                                                                 \
    *out_vectors = table;                                                                          \
    return CURAND_STATUS_SUCCESS;                                                                  \
  }
GET_DIRECTIONS(32, narrow)
GET_DIRECTIONS(64, wide)

static void store(const struct rand_request *request, bool is_wide, uint64_t bits, void *output,
                  size_t index) {
  enum rand_distribution kind = request->distribution;
  unsigned high = bits >> 32;
  if (kind == RAND_BITS) {
    ((unsigned *)output)[index] = high;
    return;
  }
  if (kind == RAND_LONG_BITS) {
    ((uint64_t *)output)[index] = bits;
    return;
  }
  double value = __ferry_uniform(high);
  if (kind == RAND_UNIFORM_DOUBLE)
    value = is_wide ? __ferry_uniform_of_64(bits) : __ferry_uniform_of_32(high);
  if (rand_is_normal(kind))
    value = request->mean + request->deviation * (is_wide && rand_is_double(kind)
                                                      ? __ferry_normal_of_64(bits)
                                                      : __ferry_normal_of_32(high));
  if (kind == RAND_LOG_NORMAL || kind == RAND_LOG_NORMAL_DOUBLE)
    value = exp(value);
  if (rand_is_double(kind))
    ((double *)output)[index] = value;
  else
    ((float *)output)[index] = value;
}

void sobol_fill(const struct rand_settings *settings, uint64_t first,
                const struct rand_request *request, void *output) {
  bool is_wide = settings->type == CURAND_RNG_QUASI_SOBOL64;
  size_t points = request->count / settings->dimensions;
  fill_tables(settings->dimensions);
  for (unsigned dimension = 0; dimension < settings->dimensions; dimension++) {
    curandStateSobol32 of_32;
    curandStateSobol64 of_64;
    __ferry_sobol32_start(&of_32, narrow[dimension], first);
    __ferry_sobol64_start(&of_64, wide[dimension], first);
    for (size_t i = 0; i < points; i++) {
      uint64_t bits =
          is_wide ? __ferry_sobol64_next(&of_64) : (uint64_t)__ferry_sobol32_next(&of_32) << 32;
      store(request, is_wide, bits, output, dimension * points + i);
    }
  }
}
