; RUN: passes=translation,add-entries,retarget,inline-kernels,turns,plan,specialise-for-block,prepare-lanes
; RUN: pass $passes,arrive-before-waits --block=256,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; All threads add before any looks. They enter the loop only if the first look fails for some.
; CHECK: atomicrmw add
; CHECK-DAG: call void @ferry.simt.barrier()
; CHECK-DAG: call i32 @ferry.simt.barrier_count(
; CHECK-DAG: call void @ferry.simt.wait(
define ptx_kernel void @kernel(ptr %count) {
entry:
  %old = atomicrmw add ptr %count, i32 1 release
  br label %poll
poll:
  %seen = load atomic i32, ptr %count acquire, align 4
  %is_early = icmp ult i32 %seen, 256
  br i1 %is_early, label %poll, label %done
done:
  ret void
}
