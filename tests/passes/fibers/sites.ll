; RUN: passes=translation,add-entries,retarget,inline-kernels,flatten-address-spaces,turns,plan
; RUN: pass $passes,keep-in-step,mark-sites,poll-at-waits | check
target triple = "nvptx64-nvidia-cuda"

@word = internal addrspace(3) global i32 poison

; The warp meets round the store, at numbered sites, and the wait calls the scheduler.
; CHECK: store i32 %{{[0-9]+}}, ptr
; CHECK-NEXT: call void @ferry.simt.warp_sync(i64 0)
; CHECK-NEXT: store volatile i32
; CHECK: call void @ferry.simt.warp_sync(i64 0)
; CHECK: call void @ferry.poll()
define ptx_kernel void @kernel(ptr %flag, i32 %value) {
entry:
  store volatile i32 %value, ptr addrspace(3) @word
  br label %loop
loop:
  %seen = load volatile i32, ptr %flag
  %clear = icmp eq i32 %seen, 0
  br i1 %clear, label %loop, label %done
done:
  ret void
}
