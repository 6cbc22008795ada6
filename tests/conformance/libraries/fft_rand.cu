// cuFFT against the transform's definition, and cuRAND against values from NVIDIA's library.
// build: -O1 -lcufft -lcurand
// skip: hsa ferry has no cuFFT or cuRAND for AMD's GPUs
// skip: cuda-standin NVIDIA's libraries need NVIDIA's driver
#include "arrays.h"

#include <cufft.h>
#include <curand_kernel.h>

#define WORKS(...) CHECK((__VA_ARGS__) == 0)

static double sample(int i) { return i * 37 % 11 - 4; }

/* One element of the transform of a grid whose elements are at(index). */
template <class At> Complex transformed(const int n[3], int index, int sign, At at) {
  Complex sum = 0;
  for (int i = 0; i < n[0] * n[1] * n[2]; i++) {
    double turns = 0;
    for (int axis = 2, step = 1; axis >= 0; step *= n[axis--]) {
      int product = (i / step % n[axis]) * (index / step % n[axis]);
      turns += (double)product / n[axis];
    }
    sum += at(i) * std::polar(1.0, sign * 2 * M_PI * turns);
  }
  return sum;
}

/* Two transforms, whose inputs are interleaved. */
static void check_complex(int length, int direction) {
  std::vector<Complex> values;
  for (int i = 0; i < 2 * length; i++)
    values.emplace_back(sample(i), sample(i + 3));
  Array<Complex> in(values), out(2 * length);
  cufftHandle plan;
  WORKS(cufftPlanMany(&plan, 1, &length, &length, 2, 1, &length, 1, length, CUFFT_Z2Z, 2));
  WORKS(cufftExecZ2Z(plan, (cuDoubleComplex *)in.at, (cuDoubleComplex *)out.at, direction));
  std::vector<Complex> got = out.read();
  const int n[3] = {1, 1, length};
  for (int i = 0; i < 2 * length; i++) {
    auto at = [&](int j) { return values[2 * j + i / length]; };
    CHECK(abs(got[i] - transformed(n, i % length, direction, at)) < 1e-9);
  }
  WORKS(cufftDestroy(plan));
}

/* There in place, with padded lines, and back to packed ones. */
static void check_real(int x) {
  const int n[3] = {3, 4, x}, half = x / 2 + 1, lines = 12;
  Array<float> data(lines * 2 * half), back(lines * x);
  for (int i = 0; i < lines * x; i++) {
    float value = sample(i);
    data.write(i / x * 2 * half + i % x, &value, 1);
  }
  cufftHandle there, inverse;
  WORKS(cufftPlan3d(&there, 3, 4, x, CUFFT_R2C));
  WORKS(cufftPlan3d(&inverse, 3, 4, x, CUFFT_C2R));
  WORKS(cufftExecR2C(there, data, (cufftComplex *)data.at));
  std::vector<float> got = data.read();
  for (int i = 0; i < lines * half; i++)
    CHECK(abs(Complex(got[2 * i], got[2 * i + 1]) -
              transformed(n, i / half * x + i % half, -1, sample)) < 1e-3);
  WORKS(cufftExecC2R(inverse, (cufftComplex *)data.at, back));
  got = back.read();
  for (int i = 0; i < lines * x; i++)
    CHECK(fabs(got[i] / (lines * x) - sample(i)) < 1e-4);
  WORKS(cufftDestroy(there));
  WORKS(cufftDestroy(inverse));
}

static void check_plans() {
  cufftHandle plan;
  CHECK(cufftPlan1d(&plan, 0, CUFFT_C2C, 1) == CUFFT_INVALID_SIZE);
  WORKS(cufftPlan1d(&plan, 2, CUFFT_C2C, 1));
  Array<cufftComplex> pair(std::vector<cufftComplex>{{1, 2}, {3, 4}});
  capture_and_launch_twice([&](cudaStream_t stream) {
    WORKS(cufftSetStream(plan, stream));
    WORKS(cufftExecC2C(plan, pair, pair, CUFFT_FORWARD));
  });
  CHECK(pair.read()[0].x == 2 && pair.read()[1].y == 8);
  WORKS(cufftDestroy(plan));
  CHECK(cufftExecC2C(plan, pair, pair, CUFFT_FORWARD) == CUFFT_INVALID_PLAN);
}

const unsigned long long SEED = 0x123456789abcdef;

template <class State> __global__ void draw(unsigned bits, float normal, double uniform) {
  State state;
  curand_init(SEED, 0x10000000005, 0x10000000003, &state);
  CHECK(curand(&state) == bits);
  curand_normal(&state);
  CHECK(fabsf(curand_normal(&state) - normal) < 1e-4f);
  skipahead(1001, &state);
  CHECK(fabs(curand_uniform_double(&state) - uniform) < 1e-15);
}

static void check_generator(curandRngType_t type, unsigned bits, float normal, double uniform) {
  curandGenerator_t generator;
  Array<unsigned> words(100000);
  Array<float> normals(6);
  Array<double> uniforms(4);
  WORKS(curandCreateGenerator(&generator, type));
  WORKS(curandSetPseudoRandomGeneratorSeed(generator, SEED));
  WORKS(curandSetGeneratorOffset(generator, 1000000));
  WORKS(curandGenerate(generator, words, words.count));
  WORKS(curandGenerateNormal(generator, normals, 6, 10, 2));
  CHECK(words.read().back() == bits && fabs(normals.read()[5] - normal) < 1e-3);
  bool takes_odd = type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
  CHECK(curandGenerateNormal(generator, normals, 5, 0, 1) ==
        (takes_odd ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LENGTH_NOT_MULTIPLE));

  /* The second launch goes on where the first ended, which NVIDIA's runtime does not promise. */
  WORKS(curandSetGeneratorOffset(generator, 0));
  WORKS(curandGenerateSeeds(generator));
  capture_and_launch_twice([&](cudaStream_t stream) {
    WORKS(curandSetStream(generator, stream));
    WORKS(curandGenerateUniformDouble(generator, uniforms, 4));
  });
  WORKS(curandSetStream(generator, nullptr));
#ifdef __FERRY_CUDA__
  CHECK(fabs(uniforms.read()[3] - uniform) < 1e-15);
#endif

  for (double lambda : {3.0, 500.0}) {
    WORKS(curandGeneratePoisson(generator, words, words.count, lambda));
    double mean = 0, variance = 0;
    for (unsigned count : words.read())
      mean += count / 1e5, variance += (count - lambda) * (count - lambda) / 1e5;
    CHECK(fabs(mean - lambda) < sqrt(lambda) / 50 && fabs(variance / lambda - 1) < 0.03);
  }
  WORKS(curandDestroyGenerator(generator));
}

__global__ void draw_point(const unsigned *directions, unsigned offset, unsigned bits) {
  curandStateSobol32 state;
  curand_init((unsigned *)directions, offset, &state);
  skipahead(8u, &state);
  curand(&state);
  CHECK(curand(&state) == bits);
}

/* The expected values are those of NVIDIA's library. */
static void check_sobol() {
  const unsigned dimensions = 161, offset = 4000000001, last_of_ten = 0x9b5a1867;
  curandGenerator_t generator;
  Array<unsigned long long> words(10 * dimensions);
  Array<double> values(dimensions);
  WORKS(curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL64));
  WORKS(curandSetQuasiRandomGeneratorDimensions(generator, dimensions));
  WORKS(curandSetGeneratorOffset(generator, offset));
  WORKS(curandGenerateLongLong(generator, words, words.count));
  CHECK(words.read().back() >> 32 == last_of_ten);
  WORKS(curandGenerateUniformDouble(generator, values, dimensions));
  CHECK(fabs(values.read().back() - 0.1068435) < 1e-6);
  CHECK(curandGenerateUniformDouble(generator, values, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  WORKS(curandSetGeneratorOffset(generator, offset + 13));
  WORKS(curandGenerateNormalDouble(generator, values, dimensions, 1, 2));
  CHECK(fabs(values.read().back() - 5.18681016783251) < 1e-10);
  WORKS(curandDestroyGenerator(generator));

  curandDirectionVectors32_t *table;
  WORKS(curandGetDirectionVectors32(&table, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  unsigned digest = 0;
  for (int dimension = 0; dimension < 20000; dimension++)
    for (unsigned direction : table[dimension])
      digest = digest * 31 + direction;
  CHECK(digest == 0x3f253474);
  Array<unsigned> directions(32);
  directions.write(0, table[dimensions - 1], 32);
  draw_point<<<1, 1>>>(directions, offset, last_of_ten);
}

int main() {
  check_sobol();
  for (int length : {1, 64, 90, 37 * 2})
    check_complex(length, length % 3 ? CUFFT_FORWARD : CUFFT_INVERSE);
  check_real(6);
  check_real(5);
  check_plans();
  draw<curandStateXORWOW><<<1, 1>>>(0x388a12e3, -2.328825, 0.3925024240780170);
  draw<curandStatePhilox4_32_10><<<1, 1>>>(0xfde05485, -1.371130, 0.1497551214415580);
  draw<curandStateMRG32k3a><<<1, 1>>>(0xc473d6dc, -0.444265, 0.5322802046422295);
  check_generator(CURAND_RNG_PSEUDO_XORWOW, 0x108a3ce9, 11.40057, 0.4688984782322783);
  check_generator(CURAND_RNG_PSEUDO_PHILOX4_32_10, 0x268c2d29, 8.00403, 0.1925000968678218);
  check_generator(CURAND_RNG_PSEUDO_MRG32K3A, 0xed5d4943, 10.51963, 0.8568105865440827);
  return finish();
}
