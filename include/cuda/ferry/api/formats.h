/* The format that a C++ type has as an element of a texture. */
#pragma once

#ifdef __cplusplus
extern "C++" {
namespace __ferry {

/* How textures see a type: as `channels` values of type `channel`. */
template <class T> struct texel {
  enum { channels = 0, bits = 0, kind = cudaChannelFormatKindNone };
};
#define __FERRY_TEXEL(Type, Channel, count)                                                        \
  template <> struct texel<Type> {                                                                 \
    typedef Channel channel;                                                                       \
    enum { channels = count, bits = 8 * sizeof(Channel), kind = __FERRY_KIND_OF(Channel) };        \
  };
#define __FERRY_TEXELS(name, Channel)                                                              \
  __FERRY_TEXEL(Channel, Channel, 1)                                                               \
  __FERRY_TEXEL(name##1, Channel, 1)                                                               \
  __FERRY_TEXEL(name##2, Channel, 2) __FERRY_TEXEL(name##4, Channel, 4)
/* clang-format off */
#define __FERRY_KIND_OF(T) ((T)-1 < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
__FERRY_TEXEL(char, char, 1)
__FERRY_TEXELS(char, signed char)
__FERRY_TEXELS(uchar, unsigned char)
__FERRY_TEXELS(short, short)
__FERRY_TEXELS(ushort, unsigned short)
__FERRY_TEXELS(int, int)
__FERRY_TEXELS(uint, unsigned)
#undef __FERRY_KIND_OF
#define __FERRY_KIND_OF(T) cudaChannelFormatKindFloat
__FERRY_TEXELS(float, float)
/* clang-format on */
#undef __FERRY_KIND_OF
#undef __FERRY_TEXEL
#undef __FERRY_TEXELS

inline cudaChannelFormatDesc channel_format(int channels, int bits, int kind) {
  cudaChannelFormatDesc format = {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                                  channels > 3 ? bits : 0, (cudaChannelFormatKind)kind};
  return format;
}

} // namespace __ferry
}
#endif
