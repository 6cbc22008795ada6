/* Reading textures, and reading and writing surfaces. ferry does the addressing and the filtering
 * in code, as "Texture Fetching" in NVIDIA's programming guide defines them, so they are the same
 * on every device. All are templates, and cost nothing in a file that does not use them. */
#pragma once

#include "api/formats.h"

namespace __ferry {

/* The channels of one element, as floats or integers of 32 bits. */
template <int Channels> struct sample {
  unsigned bits[Channels];
};

template <class T> __FERRY_DEVICE const __ferry_image &image_of(T object) {
  return *(const __ferry_image *)object;
}

template <class T> __FERRY_DEVICE T between(T least, T value, T greatest) {
  value = value > least ? value : least; /* also for a NaN */
  return value < greatest ? value : greatest;
}

template <class T>
__FERRY_DEVICE unsigned read_channel(const __ferry_image &image, const T *at, int channel) {
  if (channel >= image.channels)
    return 0;
  if (image.channel_bytes == 4)
    return ((const unsigned *)at)[channel];
  int bits = 8 * image.channel_bytes;
  int value =
      bits == 16 ? ((const unsigned short *)at)[channel] : ((const unsigned char *)at)[channel];
  if (image.is_float)
    return __builtin_bit_cast(unsigned, (float)__builtin_bit_cast(_Float16, (unsigned short)value));
  int greatest = (1 << (bits - image.is_signed)) - 1;
  if (value > greatest)
    value -= 1 << bits;
  if (!image.as_fraction)
    return value;
  float fraction = (float)(value < -greatest ? -greatest : value) / greatest;
  if (image.from_srgb && channel < 3)
    fraction = image.from_srgb[value];
  return __builtin_bit_cast(unsigned, fraction);
}

/* An index of -1 is outside the texture, and gives the border. */
template <int Channels>
__FERRY_DEVICE sample<Channels> read(const __ferry_image &image, const __ferry_image_level &level,
                                     int x, int y, int z, int first_channel = 0) {
  sample<Channels> result;
  const char *at = level.base + z * level.slice_pitch + y * level.pitch +
                   (size_t)x * (image.channels * image.channel_bytes);
  for (int i = 0; i < Channels; i++) {
    int channel = first_channel + i;
    result.bits[i] = (x | y | z) < 0 ? image.border[channel] : read_channel(image, at, channel);
  }
  return result;
}

/* The two elements on one axis that a coordinate lies between. Without filtering, only the first.
 */
struct neighbours {
  int index[2];
  float weight; /* of the second */
};

/* `index` is at most one period outside. */
template <class T> __FERRY_DEVICE T address(T index, T size, int mode) {
  if (mode == cudaAddressModeBorder)
    return index >= 0 && index < size ? index : -1;
  if (mode == cudaAddressModeWrap)
    return index + (index < 0 ? size : 0) - (index >= size ? size : 0);
  return between(0, index, size - 1);
}

template <class T>
__FERRY_DEVICE neighbours locate(const __ferry_image &image, T coordinate, int size, int mode,
                                 bool linear) {
  if (mode == cudaAddressModeWrap)
    coordinate = between(0.0f, coordinate - __builtin_floorf(coordinate), 1.0f);
  if (mode == cudaAddressModeMirror) {
    float in_period = coordinate - 2 * __builtin_floorf(coordinate / 2);
    coordinate = 1 - __builtin_fabsf(in_period - 1);
  }
  if (image.normalized)
    coordinate *= size;
  coordinate = between(-2.0f, coordinate, size + 2.0f);
  /* The hardware keeps eight bits of the fraction. */
  int fixed = (int)__builtin_floorf(linear ? coordinate * 256 - 127.5f : coordinate * 256);
  int first = fixed >> 8;
  neighbours result = {{address(first, size, mode), address(first + 1, size, mode)},
                       (fixed & 255) / 256.0f};
  return result;
}

template <int Channels>
__FERRY_DEVICE void add_weighted(float *sums, sample<Channels> part, float weight) {
  /* An element that has no weight must not bring in its infinity or NaN. */
  for (int channel = 0; channel < Channels; channel++)
    sums[channel] += weight != 0 ? weight * __builtin_bit_cast(float, part.bits[channel]) : 0.0f;
}

template <int Channels> __FERRY_DEVICE sample<Channels> sample_of(const float *values) {
  sample<Channels> result;
  for (int channel = 0; channel < Channels; channel++)
    result.bits[channel] = __builtin_bit_cast(unsigned, values[channel]);
  return result;
}

/* Where to read: coordinates on the first `Axes` axes, and for fewer than three a slice. */
template <int Axes> struct position {
  float coordinates[Axes];
  int slice;
  bool on_cube;
};

template <int Channels, int Axes>
__FERRY_DEVICE sample<Channels> filter(const __ferry_image &image, int level_index,
                                       position<Axes> place) {
  const __ferry_image_level &level = image.levels[level_index];
  neighbours on[Axes];
  for (int axis = 0; axis < Axes; axis++) {
    int mode = place.on_cube ? (int)cudaAddressModeClamp : image.address_modes[axis];
    on[axis] = locate(image, place.coordinates[axis], level.size[axis], mode, image.linear);
  }
  /* On a plane, NVIDIA's GPUs also round the product of the two weights to eight bits. */
  float product = on[0].weight * on[Axes - 1].weight;
  float rounding = Axes == 2 ? __builtin_floorf(product * 256 + 0.5f) / 256 - product : 0;
  /* One loop serves both modes, so that a fetch has one copy of the code that reads. */
  float sums[Channels] = {};
  sample<Channels> element = {};
#pragma clang loop unroll(disable)
  for (int corner = 0; corner < (image.linear ? 1 << Axes : 1); corner++) {
    int index[3] = {0, 0, place.slice};
    float weight = 1;
    for (int axis = 0; axis < Axes; axis++) {
      bool second = corner >> axis & 1;
      index[axis] = second ? on[axis].index[1] : on[axis].index[0];
      weight *= second ? on[axis].weight : 1 - on[axis].weight;
    }
    weight += corner == 0 || corner == 3 ? rounding : -rounding;
    element = read<Channels>(image, level, index[0], index[1], index[2]);
    add_weighted(sums, element, weight);
  }
  /* They read a line as a plane of one row, at y = 0, which is half in the border if y has one. */
  if (Axes == 1 && image.address_modes[1] == cudaAddressModeBorder)
    for (int channel = 0; channel < Channels; channel++)
      sums[channel] = (sums[channel] + __builtin_bit_cast(float, image.border[channel])) / 2;
  return image.linear ? sample_of<Channels>(sums) : element;
}

template <class T> __FERRY_DEVICE T value_of(sample<texel<T>::channels> from) {
  typedef typename texel<T>::channel channel;
  struct {
    channel values[texel<T>::channels];
  } parts;
  for (int i = 0; i < texel<T>::channels; i++)
    __builtin_memcpy(&parts.values[i], &from.bits[i], sizeof(channel));
  return __builtin_bit_cast(T, parts);
}

template <class T, int Axes>
__FERRY_DEVICE T fetch(cudaTextureObject_t texture, position<Axes> place) {
  return value_of<T>(filter<texel<T>::channels>(image_of(texture), 0, place));
}

template <class T, int Axes>
__FERRY_DEVICE T fetch_at_level(cudaTextureObject_t texture, position<Axes> place, float level) {
  const int Channels = texel<T>::channels;
  const __ferry_image &image = image_of(texture);
  level = between(image.least_level, level + image.level_bias, image.greatest_level);
  level = between(0.0f, level, image.level_count - 1.0f);
  int fixed = (int)(image.linear_levels ? level * 256 : level * 256 + 128), first = fixed >> 8;
  float weight = image.linear_levels ? (fixed & 255) / 256.0f : 0, sums[Channels] = {};
  sample<Channels> part = {};
#pragma clang loop unroll(disable)
  for (int second = 0; second <= (weight != 0); second++) {
    part = filter<Channels>(image, first + second, place);
    add_weighted(sums, part, second ? weight : 1 - weight);
  }
  return value_of<T>(weight != 0 ? sample_of<Channels>(sums) : part);
}

/* The level at which the longer of two steps covers one element. */
template <int Axes, class Step>
__FERRY_DEVICE float level_of_steps(cudaTextureObject_t texture, Step along_x, Step along_y) {
  float squares[2] = {};
  for (int axis = 0; axis < Axes; axis++) {
    float size = image_of(texture).levels[0].size[axis];
    float x = ((const float *)&along_x)[axis] * size, y = ((const float *)&along_y)[axis] * size;
    squares[0] += x * x;
    squares[1] += y * y;
  }
  return log2f(squares[0] > squares[1] ? squares[0] : squares[1]) / 2;
}

template <class T> __FERRY_DEVICE int layer_of(T texture, int layer, int faces) {
  return faces * between(0, layer, image_of(texture).levels[0].size[2] / faces - 1);
}

template <class T> __FERRY_DEVICE position<1> on_line(T x, int slice) {
  position<1> place = {{x}, slice, false};
  return place;
}

template <class T> __FERRY_DEVICE position<2> on_plane(T x, T y, int slice) {
  position<2> place = {{x, y}, slice, false};
  return place;
}

template <class T> __FERRY_DEVICE position<3> in_space(T x, T y, T z) {
  position<3> place = {{x, y, z}, 0, false};
  return place;
}

/* The longest component of the direction chooses the face. */
template <class T>
__FERRY_DEVICE position<2> on_cube(cudaTextureObject_t texture, T x, T y, T z, int layer) {
  float along_x = __builtin_fabsf(x), along_y = __builtin_fabsf(y), along_z = __builtin_fabsf(z);
  float longest = along_z, s = z >= 0 ? x : -x, t = -y;
  int face = 4 + (z < 0);
  if (along_y > along_z && along_y >= along_x) {
    longest = along_y;
    s = x;
    t = y >= 0 ? z : -z;
    face = 2 + (y < 0);
  } else if (along_x > along_z && along_x > along_y) {
    longest = along_x;
    s = x >= 0 ? -z : z;
    face = x < 0;
  }
  const __ferry_image &image = image_of(texture);
  float radius = image.normalized ? 0.5f : 0.5f * image.levels[0].size[0];
  position<2> place = {{(s / longest + 1) * radius, (t / longest + 1) * radius},
                       layer_of(texture, layer, 6) + face,
                       true};
  return place;
}

template <class T> __FERRY_DEVICE T value_at(const char *at) { return at ? *(const T *)at : T(); }

/* Null if there is nothing to read or write. `x` is in bytes. */
template <class T>
__FERRY_DEVICE char *on_surface(cudaSurfaceObject_t surface, int x, int y, int z,
                                cudaSurfaceBoundaryMode mode) {
  const __ferry_image_level &level = image_of(surface).levels[0];
  int inside_x = between(0, x, (int)(level.pitch - sizeof(T)));
  int inside_y = between(0, y, level.size[1] - 1), inside_z = between(0, z, level.size[2] - 1);
  bool outside = inside_x != x || inside_y != y || inside_z != z || level.pitch < sizeof(T);
  if (outside && mode == cudaBoundaryModeZero)
    return 0;
  if ((outside && mode == cudaBoundaryModeTrap) || x % __alignof__(T))
    __builtin_trap();
  return level.base + inside_z * level.slice_pitch + inside_y * level.pitch + inside_x;
}

} // namespace __ferry

/* Each function returns its result, and has a twin that stores it. */
#define __FERRY_LIST(...) __VA_ARGS__
#define __FERRY_READER(name, parameters, ...)                                                      \
  template <class T> __FERRY_DEVICE T name(cudaTextureObject_t __from, __FERRY_LIST parameters) {  \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  template <class T>                                                                               \
  __FERRY_DEVICE void name(T *__out, cudaTextureObject_t __from, __FERRY_LIST parameters) {        \
    *__out = __VA_ARGS__;                                                                          \
  }
#define __FERRY_TEXTURE(name, place, ...)                                                          \
  __FERRY_READER(name, (__VA_ARGS__), __ferry::fetch<T>(__from, __ferry::place))                   \
  __FERRY_READER(name##Lod, (__VA_ARGS__, float __level),                                          \
                 __ferry::fetch_at_level<T>(__from, __ferry::place, __level))
#define __FERRY_GRADED_TEXTURE(name, axes, Step, place, ...)                                       \
  __FERRY_TEXTURE(name, place, __VA_ARGS__)                                                        \
  __FERRY_READER(                                                                                  \
      name##Grad, (__VA_ARGS__, Step __along_x, Step __along_y),                                   \
      __ferry::fetch_at_level<T>(__from, __ferry::place,                                           \
                                 __ferry::level_of_steps<axes>(__from, __along_x, __along_y)))

/* clang-format off */
__FERRY_GRADED_TEXTURE(tex1D, 1, float, on_line(__x, 0), float __x)
__FERRY_GRADED_TEXTURE(tex2D, 2, float2, on_plane(__x, __y, 0), float __x, float __y)
__FERRY_GRADED_TEXTURE(tex3D, 3, float4, in_space(__x, __y, __z), float __x, float __y, float __z)
__FERRY_GRADED_TEXTURE(tex1DLayered, 1, float, on_line(__x, __ferry::layer_of(__from, __layer, 1)),
                       float __x, int __layer)
__FERRY_GRADED_TEXTURE(tex2DLayered, 2, float2,
                       on_plane(__x, __y, __ferry::layer_of(__from, __layer, 1)),
                       float __x, float __y, int __layer)
__FERRY_TEXTURE(texCubemap, on_cube(__from, __x, __y, __z, 0), float __x, float __y, float __z)
__FERRY_TEXTURE(texCubemapLayered, on_cube(__from, __x, __y, __z, __layer),
                float __x, float __y, float __z, int __layer)
/* clang-format on */

namespace __ferry {

template <class T> __FERRY_DEVICE T fetch_by_index(cudaTextureObject_t texture, int index) {
  const int Channels = texel<T>::channels;
  const __ferry_image &image = image_of(texture);
  sample<Channels> result = {};
  if (index >= 0 && index < image.levels[0].size[0])
    result = read<Channels>(image, image.levels[0], index, 0, 0);
  return value_of<T>(result);
}

/* One channel of the four elements that filtering would mix, anticlockwise from the upper left. */
template <class T>
__FERRY_DEVICE T gather(cudaTextureObject_t texture, float x, float y, int channel) {
  const __ferry_image &image = image_of(texture);
  const __ferry_image_level &level = image.levels[0];
  neighbours on_x = locate(image, x, level.size[0], image.address_modes[0], true);
  neighbours on_y = locate(image, y, level.size[1], image.address_modes[1], true);
  sample<4> result;
  for (int corner = 0; corner < 4; corner++) {
    sample<1> element = read<1>(image, level, on_x.index[corner == 1 || corner == 2],
                                on_y.index[corner < 2], 0, channel & 3);
    result.bits[corner] = element.bits[0];
  }
  return value_of<T>(result);
}

} // namespace __ferry

__FERRY_READER(tex1Dfetch, (int __index), __ferry::fetch_by_index<T>(__from, __index))
__FERRY_READER(tex2Dgather, (float __x, float __y, int __channel = 0),
               __ferry::gather<T>(__from, __x, __y, __channel))

#define __FERRY_BOUNDARY cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap
#define __FERRY_SURFACE(name, y, z, ...)                                                           \
  __FERRY_READER(name##read, (__VA_ARGS__, __FERRY_BOUNDARY),                                      \
                 __ferry::value_at<T>(__ferry::on_surface<T>(__from, __x, y, z, __mode)))          \
  template <class T>                                                                               \
  __FERRY_DEVICE void name##write(T __value, cudaSurfaceObject_t __to, __VA_ARGS__,                \
                                  __FERRY_BOUNDARY) {                                              \
    if (char *__at = __ferry::on_surface<T>(__to, __x, y, z, __mode))                              \
      *(T *)__at = __value;                                                                        \
  }
__FERRY_SURFACE(surf1D, 0, 0, int __x)
__FERRY_SURFACE(surf2D, __y, 0, int __x, int __y)
__FERRY_SURFACE(surf3D, __y, __z, int __x, int __y, int __z)
__FERRY_SURFACE(surf1DLayered, 0, __layer, int __x, int __layer)
__FERRY_SURFACE(surf2DLayered, __y, __layer, int __x, int __y, int __layer)
__FERRY_SURFACE(surfCubemap, __y, __face, int __x, int __y, int __face)
__FERRY_SURFACE(surfCubemapLayered, __y, __face, int __x, int __y, int __face)

#undef __FERRY_LIST
#undef __FERRY_READER
#undef __FERRY_TEXTURE
#undef __FERRY_GRADED_TEXTURE
#undef __FERRY_BOUNDARY
#undef __FERRY_SURFACE
