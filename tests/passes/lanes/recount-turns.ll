; RUN: pass translation,add-entries,retarget,inline-kernels,turns,plan | check --check-prefix=BEFORE
; RUN: pass translation,add-entries,retarget,inline-kernels,turns,plan,specialise-for-block,recount-turns --block=64,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; The loop is seen to end once its test is inlined.
; BEFORE: call void @ferry.simt.wait
; CHECK-NOT: call void @ferry.simt.wait
define ptx_kernel void @kernel(ptr %out, i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %out
  %next = add nsw i32 %i, 1
  %more = call i1 @is_below(i32 %next, i32 %limit)
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal i1 @is_below(i32 %a, i32 %b) {
  %below = icmp slt i32 %a, %b
  ret i1 %below
}
