; RUN: pass optimise-openmp --arch=sm_90 | check
target triple = "nvptx64-nvidia-cuda"

; CHECK: {{^}}  call void @use(
define ptx_kernel void @kernel() {
  %shared = call ptr @__kmpc_alloc_shared(i64 4)
  tail call void @use(ptr %shared)
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
declare ptr @__kmpc_alloc_shared(i64)
declare void @use(ptr)
