/* The device functions that begin with sm_90: clusters, dependent launches and vector atomics. The
 * host's pass must read code that uses them, but emits none. */
#pragma once

#include "atomics.h"
#include "language.h"

#ifndef __FERRY_DEVICE_PASS__
#define __FERRY_SM_90(...)                                                                         \
  {                                                                                                \
  }
#elif defined(__NVPTX__) && __CUDA_ARCH__ >= 900
#define __FERRY_SM_90(...) __VA_ARGS__
#endif

#ifdef __FERRY_SM_90

#define __FERRY_CLUSTER_AXES(function, name)                                                       \
  __FERRY_DEVICE dim3 function() {                                                                 \
    return __FERRY_SM_90(dim3(__nvvm_read_ptx_sreg_##name##_x(),                                   \
                              __nvvm_read_ptx_sreg_##name##_y(),                                   \
                              __nvvm_read_ptx_sreg_##name##_z()));                                 \
  }
__FERRY_CLUSTER_AXES(__clusterDim, cluster_nctaid)
__FERRY_CLUSTER_AXES(__clusterRelativeBlockIdx, cluster_ctaid)
__FERRY_CLUSTER_AXES(__clusterGridDimInClusters, nclusterid)
__FERRY_CLUSTER_AXES(__clusterIdx, clusterid)
__FERRY_DEVICE unsigned __clusterDimIsSpecified() {
  return __FERRY_SM_90(__nvvm_is_explicit_cluster());
}
__FERRY_DEVICE unsigned __clusterRelativeBlockRank() {
  return __FERRY_SM_90(__nvvm_read_ptx_sreg_cluster_ctarank());
}
__FERRY_DEVICE unsigned __clusterSizeInBlocks() {
  return __FERRY_SM_90(__nvvm_read_ptx_sreg_cluster_nctarank());
}
__FERRY_DEVICE void *__cluster_map_shared_rank(const void *__at, unsigned __rank) {
  return __FERRY_SM_90(__nvvm_mapa((void *)__at, __rank));
}
__FERRY_DEVICE unsigned __cluster_query_shared_rank(const void *__at) {
  return __FERRY_SM_90(__nvvm_getctarank((void *)__at));
}

#define __FERRY_SM_90_STEP(function, instruction)                                                  \
  __FERRY_DEVICE void function() { __FERRY_SM_90(asm volatile(instruction :: : "memory")); }
__FERRY_SM_90_STEP(__cluster_barrier_arrive, "barrier.cluster.arrive;")
__FERRY_SM_90_STEP(__cluster_barrier_arrive_relaxed, "barrier.cluster.arrive.relaxed;")
__FERRY_SM_90_STEP(__cluster_barrier_wait, "barrier.cluster.wait;")
__FERRY_SM_90_STEP(__threadfence_cluster, "fence.sc.cluster;")
__FERRY_SM_90_STEP(cudaGridDependencySynchronize, "griddepcontrol.wait;")
__FERRY_SM_90_STEP(cudaTriggerProgrammaticLaunchCompletion, "griddepcontrol.launch_dependents;")

__FERRY_DEVICE unsigned __isCtaShared(const void *__at) { return __isShared(__at); }
__FERRY_DEVICE unsigned __isClusterShared(const void *__at) {
  unsigned __is = 0;
#ifdef __FERRY_DEVICE_PASS__
  asm("{ .reg .pred is; isspacep.shared::cluster is, %1; selp.u32 %0, 1, 0, is; }"
      : "=r"(__is)
      : "l"(__at));
#endif
  return __is;
}

/* Each part of a vector is atomic on its own. Older programs define these for themselves, and their
 * functions win over a template. */
#define __FERRY_VECTOR_ADDS(name)                                                                  \
  template <class = void> __FERRY_DEVICE float2 name(float2 *__at, float2 __value) {               \
    return {name(&__at->x, __value.x), name(&__at->y, __value.y)};                                 \
  }                                                                                                \
  template <class = void> __FERRY_DEVICE float4 name(float4 *__at, float4 __value) {               \
    return {name(&__at->x, __value.x), name(&__at->y, __value.y), name(&__at->z, __value.z),       \
            name(&__at->w, __value.w)};                                                            \
  }
__FERRY_VECTOR_ADDS(atomicAdd)
__FERRY_VECTOR_ADDS(atomicAdd_block)
__FERRY_VECTOR_ADDS(atomicAdd_system)

#endif

/* A kernel gets a copy of a __grid_constant__ parameter whose address it takes. */
__FERRY_DEVICE unsigned __isGridConstant(const void *) { return 0; }
