; RUN: pass fix-shared-variables --arch=sm_90 | check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @main_thread(
; CHECK: %[[MEMORY:.*]] = call ptr @__kmpc_alloc_shared(i64 4)
; CHECK: store ptr %[[MEMORY]], ptr %captures
; CHECK: call void @__kmpc_free_shared(ptr %[[MEMORY]], i64 4)
; CHECK-NEXT: ret void
define void @main_thread() {
  %total = alloca i32
  %captures = alloca [1 x ptr]
  store ptr %total, ptr %captures
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr @body, ptr %captures, i64 1, i32 0)
  ret void
}

; A region inside another stays on its thread.
; CHECK-LABEL: @body(
; CHECK-NEXT: %own = alloca i32
; CHECK-NOT: alloc_shared
; CHECK: ret void
define internal void @body() {
  %own = alloca i32
  %captures = alloca [1 x ptr]
  store ptr %own, ptr %captures
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @inner, ptr @inner, ptr %captures, i64 1, i32 0)
  ret void
}

declare void @inner()
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
