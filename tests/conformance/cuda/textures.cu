/* Arrays, textures and surfaces. The values are those of "Texture Fetching" in NVIDIA's guide, or
 * of an H200 where the two differ. */
#include "check.h"

#include <vector>

static std::vector<cudaArray_t> arrays;

template <class T>
static cudaArray_t array_of(const T *elements, size_t width, size_t height, size_t depth,
                            unsigned flags = 0) {
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  OK(cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), flags));
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(width, height ? height : 1, depth ? depth : 1);
  copy.srcPtr = make_cudaPitchedPtr((void *)elements, width * sizeof(T), width, copy.extent.height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  arrays.push_back(array);
  return array;
}

static cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureFilterMode filter,
                                      cudaTextureAddressMode mode = cudaAddressModeClamp,
                                      bool normalized = false,
                                      cudaTextureReadMode read = cudaReadModeElementType) {
  cudaTextureDesc sampling = {{mode, mode, mode}, filter, read};
  sampling.normalizedCoords = normalized;
  sampling.borderColor[0] = -1;
  sampling.mipmapFilterMode = filter;
  sampling.maxMipmapLevelClamp = 8;
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

/* The line holds 0, 256, 512 and 1024. */
static __global__ void read_line(cudaTextureObject_t texture, float x, float expected) {
  float value = tex1D<float>(texture, x);
  if (value != expected)
    printf("at %g: %g, not %g\n", x, value, expected);
  CHECK(value == expected);
}

static void addressing_and_filtering() {
  const float line[] = {0, 256, 512, 1024};
  cudaResourceDesc resource = resource_of(array_of(line, 4, 0, 0));
  const cudaTextureFilterMode point = cudaFilterModePoint, linear = cudaFilterModeLinear;
  const struct {
    cudaTextureFilterMode filter;
    cudaTextureAddressMode mode;
    bool normalized;
    float x, expected;
  } cases[] = {
      {point, cudaAddressModeClamp, false, 1.99f, 256},
      {point, cudaAddressModeClamp, false, -3, 0},
      {point, cudaAddressModeClamp, false, 1e30f, 1024},
      {point, cudaAddressModeWrap, false, 5, 1024},
      {point, cudaAddressModeWrap, true, 1.3f, 256},
      {point, cudaAddressModeWrap, true, -0.1f, 1024},
      {point, cudaAddressModeMirror, true, 1.3f, 512},
      {point, cudaAddressModeMirror, true, -0.3f, 256},
      {point, cudaAddressModeBorder, false, 4, -1},
      {linear, cudaAddressModeClamp, false, 1.5f, 256},
      {linear, cudaAddressModeClamp, false, 3, 768},
      {linear, cudaAddressModeClamp, false, 0.6f, 26}, /* 25.6, with eight bits of fraction */
      {linear, cudaAddressModeClamp, false, 0.7f, 51},
      {linear, cudaAddressModeWrap, true, 0, 512},
      {linear, cudaAddressModeMirror, true, 1, 1024},
      {linear, cudaAddressModeBorder, false, 4, 255.25f}, /* y is half in the border too */
  };
  for (auto test : cases) {
    cudaTextureObject_t texture = texture_of(resource, test.filter, test.mode, test.normalized);
    read_line<<<1, 1>>>(texture, test.x, test.expected);
    OK(cudaDeviceSynchronize());
    OK(cudaDestroyTextureObject(texture));
  }
}

struct shapes {
  cudaTextureObject_t plane, product, space, layers, cube, bytes, fractions, memory, mipmap;
};

static __global__ void read_shapes(shapes all) {
  CHECK(tex2D<float>(all.plane, 1, 1) == 1.5f && tex2D<float>(all.plane, 1.5f, 0.75f) == 1.5f);
  CHECK(tex2D<float>(all.product, 0.5f + 23 / 256.0f, 0.5f + 17 / 256.0f) == 2); /* not 1.53 */
  float4 corners = tex2Dgather<float4>(all.plane, 1, 1);
  CHECK(corners.x == 2 && corners.y == 3 && corners.z == 1 && corners.w == 0);
  CHECK(tex3D<float>(all.space, 1, 1, 1) == 3.5f && tex3D<float>(all.space, 0.5f, 1.5f, 1.5f) == 6);
  CHECK(tex2DLayered<float>(all.layers, 1, 1, 1) == 5.5f);
  CHECK(texCubemap<float>(all.cube, 1, -0.5f, -0.5f) == 3);
  CHECK(texCubemap<float>(all.cube, -0.5f, -1, 0.5f) == 12);
  CHECK(texCubemap<float>(all.cube, -0.5f, 0.5f, -1) == 21);
  char4 bytes = tex1D<char4>(all.bytes, 0);
  CHECK(bytes.x == -128 && bytes.y == -127 && bytes.z == 0 && bytes.w == 127);
  float4 fractions = tex1D<float4>(all.fractions, 0);
  CHECK(fractions.x == -1 && fractions.y == -1 && fractions.z == 0 && fractions.w == 1);
  CHECK(tex1Dfetch<float>(all.memory, 23) == 23 && tex1Dfetch<float>(all.memory, 24) == 0);
  CHECK(tex2DLod<float>(all.mipmap, 0.25f, 0.25f, 0) == 0);
  CHECK(tex2DLod<float>(all.mipmap, 0.25f, 0.25f, 0.5f) == 4);
  CHECK(tex2DGrad<float>(all.mipmap, 0.25f, 0.25f, make_float2(1, 0), make_float2(0, 1)) == 8);
}

static void shapes_and_formats() {
  float counting[24], *memory;
  for (int i = 0; i < 24; i++)
    counting[i] = i;
  const char4 extremes = make_char4(-128, -127, 0, 127);
  const cudaTextureFilterMode point = cudaFilterModePoint, linear = cudaFilterModeLinear;
  shapes all;
  all.plane = texture_of(resource_of(array_of(counting, 2, 2, 0, cudaArrayTextureGather)), linear);
  const float one_corner[] = {0, 0, 0, 256};
  all.product = texture_of(resource_of(array_of(one_corner, 2, 2, 0)), linear);
  all.space = texture_of(resource_of(array_of(counting, 2, 2, 2)), linear);
  all.layers = texture_of(resource_of(array_of(counting, 2, 2, 3, cudaArrayLayered)), linear);
  all.cube = texture_of(resource_of(array_of(counting, 2, 2, 6, cudaArrayCubemap)), point,
                        cudaAddressModeClamp, true);
  cudaResourceDesc resource = resource_of(array_of(&extremes, 1, 0, 0));
  all.bytes = texture_of(resource, point);
  all.fractions =
      texture_of(resource, point, cudaAddressModeClamp, false, cudaReadModeNormalizedFloat);
  cudaTextureDesc filtered = {{}, linear};
  GIVES(cudaErrorInvalidFilterSetting,
        cudaCreateTextureObject(&all.memory, &resource, &filtered, nullptr));

  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  OK(cudaMalloc(&memory, sizeof counting));
  OK(cudaMemcpy(memory, counting, sizeof counting, cudaMemcpyHostToDevice));
  resource = {cudaResourceTypeLinear};
  resource.res.linear = {memory, format, sizeof counting};
  all.memory = texture_of(resource, point);

  resource = {cudaResourceTypeMipmappedArray};
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, make_cudaExtent(2, 2, 0), 2));
  for (int level = 0; level < 2; level++) {
    cudaArray_t array;
    OK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    OK(cudaMemcpy2DToArray(array, 0, 0, counting + 8 * level, 8, 8 >> level, 2 >> level,
                           cudaMemcpyHostToDevice));
  }
  all.mipmap = texture_of(resource, linear, cudaAddressModeClamp, true);
  read_shapes<<<1, 1>>>(all);
  OK(cudaFree(memory));
  OK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}

static __global__ void double_surface(cudaSurfaceObject_t surface) {
  int x = threadIdx.x * sizeof(int), y = threadIdx.y;
  surf2Dwrite(2 * surf2Dread<int>(surface, x, y, cudaBoundaryModeZero), surface, x, y,
              cudaBoundaryModeZero);
  __syncthreads();
  CHECK(surf2Dread<int>(surface, 40, 40, cudaBoundaryModeClamp) == 12);
  CHECK(surf2Dread<int>(surface, -4, 0, cudaBoundaryModeZero) == 0);
}

static void surfaces() {
  int values[] = {1, 2, 3, 4, 5, 6}, corner[2];
  cudaArray_t array = array_of(values, 3, 2, 0, cudaArraySurfaceLoadStore);
  cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  double_surface<<<1, dim3(4, 4)>>>(surface);
  OK(cudaMemcpy2DFromArray(corner, 4, array, 8, 0, 4, 2, cudaMemcpyDeviceToHost));
  CHECK(corner[0] == 6 && corner[1] == 12);
  GIVES(cudaErrorInvalidValue,
        cudaMemcpy2DFromArray(corner, 8, array, 8, 0, 8, 1, cudaMemcpyDeviceToHost));
  OK(cudaDestroySurfaceObject(surface));
}

/* CUDA 13 has dropped a parameter of this call. */
#if CUDART_VERSION < 13000
/* A box goes from rows with gaps into the middle of an array, and comes back packed. */
static void batches_of_boxes() {
  short given[2][3] = {{1, 2, 0}, {3, 4, 0}}, found[4] = {};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
  cudaArray_t array;
  cudaStream_t stream;
  OK(cudaMallocArray(&array, &format, 4, 4));
  OK(cudaStreamCreate(&stream));
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the types are set below
  cudaMemcpy3DBatchOp copies[2] = {};
  cudaMemcpy3DBatchOp &in = copies[0], &out = copies[1];
  in.extent = out.extent = make_cudaExtent(2, 2, 1);
  in.srcAccessOrder = out.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  in.src.type = out.dst.type = cudaMemcpyOperandTypePointer;
  in.src.op.ptr = {given, 3};
  out.dst.op.ptr = {found};
  in.dst.type = cudaMemcpyOperandTypeArray;
  in.dst.op.array = {array, {1, 2, 0}};
  out.src = in.dst;
  size_t failed;
  OK(cudaMemcpy3DBatchAsync(1, &in, &failed, 0, stream));
  OK(cudaMemcpy3DBatchAsync(1, &out, &failed, 0, stream));
  OK(cudaStreamSynchronize(stream));
  CHECK(found[0] == 1 && found[1] == 2 && found[2] == 3 && found[3] == 4);
  out.src.op.array.offset.y = 3;
  GIVES(cudaErrorInvalidValue, cudaMemcpy3DBatchAsync(2, copies, &failed, 0, stream));
  CHECK(failed == 1);
  OK(cudaStreamSynchronize(stream));
  OK(cudaStreamDestroy(stream));
  OK(cudaFreeArray(array));
}
#else
static void batches_of_boxes() {}
#endif

int main() {
  batches_of_boxes();
  addressing_and_filtering();
  shapes_and_formats();
  surfaces();
  for (cudaArray_t array : arrays)
    OK(cudaFreeArray(array));
  return finish();
}
