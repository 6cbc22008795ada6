; RUN: pass track-detached-tasks | check
declare ptr @__kmpc_task_allow_completion_event(ptr, i32, ptr)
declare i32 @__kmpc_omp_task(ptr, i32, ptr)
declare i32 @__kmpc_omp_taskwait(ptr, i32)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

; CHECK-LABEL: define void @body
; CHECK: call i32 @__ferry_omp_detach_omp_task(
; CHECK-NEXT: call void @__ferry_omp_detach_await_children()
; CHECK-NEXT: call i32 @__kmpc_omp_taskwait
; CHECK-NEXT: call void @__ferry_omp_detach_await_region()
; CHECK-NEXT: ret void
define void @body(ptr %task, ptr %unused) {
  %event = call ptr @__kmpc_task_allow_completion_event(ptr null, i32 0, ptr %task)
  %made = call i32 @__kmpc_omp_task(ptr null, i32 0, ptr %task)
  %waited = call i32 @__kmpc_omp_taskwait(ptr null, i32 0)
  ret void
}

define void @region() {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr null, i64 0, i32 0)
  ret void
}
