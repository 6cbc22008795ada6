/* The few operations that differ between NVIDIA and AMD. The host pass reads one vendor's too, but
 * emits none of them.
 *
 * CUDA programs assume warps of 32 threads, so in a .cu file each half of a 64-wide AMD wave acts
 * as a warp. HIP programs get the whole wave, and masks of 64 bits. */
#pragma once

#include "../vector_types.h"

namespace __ferry {

#ifdef __FERRY_HIP__
typedef unsigned long long lanes;
#else
typedef unsigned lanes;
#endif

enum shuffle_mode { from_index, from_below, from_above, from_xor };

#ifdef __NVPTX__

#define __FERRY_POSITION(axis)                                                                     \
  __FERRY_DEVICE unsigned threadIdx_##axis() { return __nvvm_read_ptx_sreg_tid_##axis(); }         \
  __FERRY_DEVICE unsigned blockIdx_##axis() { return __nvvm_read_ptx_sreg_ctaid_##axis(); }        \
  __FERRY_DEVICE unsigned blockDim_##axis() { return __nvvm_read_ptx_sreg_ntid_##axis(); }         \
  __FERRY_DEVICE unsigned gridDim_##axis() { return __nvvm_read_ptx_sreg_nctaid_##axis(); }
#define __FERRY_WARP_SIZE 32

#else

#define __FERRY_POSITION(axis)                                                                     \
  __FERRY_DEVICE unsigned threadIdx_##axis() { return __builtin_amdgcn_workitem_id_##axis(); }     \
  __FERRY_DEVICE unsigned blockIdx_##axis() { return __builtin_amdgcn_workgroup_id_##axis(); }     \
  __FERRY_DEVICE unsigned blockDim_##axis() { return __builtin_amdgcn_workgroup_size_##axis(); }   \
  __FERRY_DEVICE unsigned gridDim_##axis() {                                                       \
    return __builtin_amdgcn_grid_size_##axis() / __builtin_amdgcn_workgroup_size_##axis();         \
  }
#ifdef __FERRY_HIP__
#define __FERRY_WARP_SIZE __FERRY_WAVE_SIZE
#else
#define __FERRY_WARP_SIZE 32
#endif

#endif

__FERRY_POSITION(x)
__FERRY_POSITION(y)
__FERRY_POSITION(z)

__FERRY_DEVICE unsigned thread_in_block() {
  return threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
}

#ifdef __NVPTX__

__FERRY_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__FERRY_DEVICE lanes active() { return __nvvm_activemask(); }
__FERRY_DEVICE lanes ballot(lanes mask, bool vote) { return __nvvm_vote_ballot_sync(mask, vote); }
__FERRY_DEVICE void sync_warp(lanes mask) { __nvvm_bar_warp_sync(mask); }
__FERRY_DEVICE int count_in_block(bool vote) { return __nvvm_bar0_popc(vote); }

__FERRY_DEVICE unsigned shuffle(shuffle_mode mode, lanes mask, unsigned value, int by, int width) {
  int bounds = (32 - width) << 8 | (mode == from_below ? 0 : 31);
  return mode == from_index   ? __nvvm_shfl_sync_idx_i32(mask, value, by, bounds)
         : mode == from_below ? __nvvm_shfl_sync_up_i32(mask, value, by, bounds)
         : mode == from_above ? __nvvm_shfl_sync_down_i32(mask, value, by, bounds)
                              : __nvvm_shfl_sync_bfly_i32(mask, value, by, bounds);
}

__FERRY_DEVICE lanes match(lanes mask, unsigned value) {
  return __nvvm_match_any_sync_i32(mask, value);
}

__FERRY_DEVICE void fence_block() { __nvvm_membar_cta(); }
__FERRY_DEVICE void fence_device() { __nvvm_membar_gl(); }
__FERRY_DEVICE void fence_system() { __nvvm_membar_sys(); }
__FERRY_DEVICE void sleep(unsigned nanoseconds) { __nvvm_nanosleep(nanoseconds); }
__FERRY_DEVICE bool is_shared(const void *address) { return __nvvm_isspacep_shared(address); }
__FERRY_DEVICE bool is_local(const void *address) { return __nvvm_isspacep_local(address); }

#else

__FERRY_DEVICE unsigned wave_lane() {
  unsigned low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return __FERRY_WAVE_SIZE == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}
__FERRY_DEVICE unsigned lane() { return wave_lane() % __FERRY_WARP_SIZE; }
__FERRY_DEVICE unsigned long long wave_ballot(bool vote) {
  return __builtin_amdgcn_ballot_w64(vote);
}
__FERRY_DEVICE unsigned wave_read(unsigned value, unsigned from) {
  return __builtin_amdgcn_ds_bpermute(from * 4, value);
}
__FERRY_DEVICE lanes ballot(lanes mask, bool vote) {
  return (lanes)(wave_ballot(vote) >> (wave_lane() - lane())) & mask;
}
__FERRY_DEVICE lanes active() { return ballot(~(lanes)0, true); }

__FERRY_DEVICE void sync_warp(lanes) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__FERRY_DEVICE void sync_block() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__FERRY_DEVICE int count_in_block(bool vote) {
  __shared__ int count;
  /* All threads clear it, because any one of them may have left the kernel. */
  __scoped_atomic_store_n(&count, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  sync_block();
  if (vote)
    __scoped_atomic_fetch_add(&count, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  sync_block();
  int result = count;
  sync_block();
  return result;
}

__FERRY_DEVICE unsigned shuffle(shuffle_mode mode, lanes, unsigned value, int by, int width) {
  int self = wave_lane(), first = self & -width;
  by &= __FERRY_WARP_SIZE - 1;
  int from = mode == from_index   ? first + (by & (width - 1))
             : mode == from_below ? self - by
             : mode == from_above ? self + by
                                  : self ^ by;
  bool inside = mode == from_below ? from >= first : from < first + width;
  return wave_read(value, inside ? from : self);
}

/* Each turn settles the lanes that agree with the first unsettled one. */
__FERRY_DEVICE lanes match(lanes mask, unsigned value) {
  lanes result = 0;
  for (unsigned long long left = wave_ballot(true); left;) {
    bool same = wave_read(value, __builtin_ctzll(left)) == value;
    lanes group = ballot(mask, same);
    result = same ? group : result;
    left &= ~wave_ballot(same);
  }
  return result;
}

__FERRY_DEVICE void fence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__FERRY_DEVICE void fence_device() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__FERRY_DEVICE void fence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

/* One unit of s_sleep is 64 cycles. */
__FERRY_DEVICE void sleep(unsigned nanoseconds) {
  for (unsigned turns = (nanoseconds < 1000000 ? nanoseconds : 1000000) / 256 + 1; turns; turns--)
    __builtin_amdgcn_s_sleep(4);
}
__FERRY_DEVICE bool is_shared(const void *address) { return __builtin_amdgcn_is_shared(address); }
__FERRY_DEVICE bool is_local(const void *address) { return __builtin_amdgcn_is_private(address); }

#endif

} // namespace __ferry

#ifndef __NVPTX__ /* where clang has it built in */
__FERRY_DEVICE void __syncthreads() { __ferry::sync_block(); }
#endif
