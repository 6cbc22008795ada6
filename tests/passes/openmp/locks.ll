; RUN: pass fix-locks --arch=gfx90a | check
target triple = "amdgcn-amd-amdhsa"

; Both ways out of the locked code lead back to the loop, and then on to where they went.
; CHECK-LABEL: @two_exits(
; CHECK: turn:
; CHECK: call i32 @__ferry_omp_has_turn
; CHECK: call void @__ferry_omp_set_lock_in_turn(ptr %lock)
; CHECK: call void @omp_unset_lock
; CHECK-NEXT: br label %next_turn
; CHECK: call void @omp_unset_lock
; CHECK-NEXT: br label %next_turn
; CHECK: call i32 @__ferry_omp_any_waits
; CHECK: switch i32
define i32 @two_exits(ptr %lock, i1 %early) {
  call void @omp_set_lock(ptr %lock)
  br i1 %early, label %first, label %second
first:
  call void @omp_unset_lock(ptr %lock)
  ret i32 1
second:
  call void @omp_unset_lock(ptr %lock)
  ret i32 2
}

; CHECK-LABEL: @across_a_barrier(
; CHECK-NOT: turn
; CHECK: call void @omp_set_lock
; CHECK-NOT: turn
; CHECK: ret void
define void @across_a_barrier(ptr %lock) {
  call void @omp_set_lock(ptr %lock)
  call void @__kmpc_barrier(ptr null, i32 0)
  call void @omp_unset_lock(ptr %lock)
  ret void
}

declare void @omp_set_lock(ptr)
declare void @omp_unset_lock(ptr)
declare void @__kmpc_barrier(ptr, i32)
