/* CUDA's qualifiers. In plain C and C++ files they vanish, so that one header serves both. */
#ifndef __HOST_DEFINES_H__ /* Thrust tests for this name */
#define __HOST_DEFINES_H__

#ifdef __FERRY_CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#ifdef __AMDGCN__
#define __ferry_launch_bounds(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __launch_bounds__(...) __ferry_launch_bounds(__VA_ARGS__, 0)
#else
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __grid_constant__
#if defined(__FERRY_DEVICE_PASS__) && defined(__NVPTX__)
#define __maxnreg__(count) __attribute__((annotate("ferry.maxnreg", count)))
#else
#define __maxnreg__(count)
#endif
#ifdef __FERRY_DEVICE_PASS__
#define __cluster_dims__(...)                                                                      \
  __VA_OPT__(                                                                                      \
      __attribute__((cluster_dims(__VA_ARGS__), annotate("ferry.cluster_dims", __VA_ARGS__))))
#else
#define __cluster_dims__(...)
#endif
#define __inline_hint__
#define __nv_pure__ __attribute__((pure))
#define __builtin_align__(bytes) __align__(bytes)
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define CUDARTAPI
#define CUDART_CB

/* With `nodebug`, a debugger and the checker point at the caller's line. */
#ifdef __clang__
#define __FERRY_INLINE __forceinline__ __attribute__((nodebug))
#else
#define __FERRY_INLINE __forceinline__
#endif
#define __FERRY_DEVICE static __device__ __FERRY_INLINE
#define __FERRY_BOTH static __host__ __device__ __FERRY_INLINE

#ifdef __cplusplus
#define __FERRY_DEFAULT(value) = value
#else
#define __FERRY_DEFAULT(value)
#endif

#define __FERRY_QUOTE(...) __FERRY_QUOTE_AS_IS(__VA_ARGS__)
#define __FERRY_QUOTE_AS_IS(...) #__VA_ARGS__

#if __has_attribute(unavailable)
#define __FERRY_LEFT_OUT(feature) __attribute__((unavailable("ferry does not support " feature)))
#else
#define __FERRY_LEFT_OUT(feature) __attribute__((deprecated("ferry does not support " feature)))
#endif

#endif
