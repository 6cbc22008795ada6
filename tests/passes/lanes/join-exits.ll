; RUN: passes=translation,add-entries,retarget,inline-kernels,turns,plan,choose-kernel,prepare-lanes
; RUN: pass $passes,join-exits --block=64,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; The count of the second exit is worked out in the loop, and all three ways out lead to one block.
; CHECK: br i1 %{{.*}}, label %[[EXIT:[^,]*]], label
; CHECK: add i32 %{{.*}}, 1
; CHECK-NEXT: br i1 %{{.*}}, label %[[EXIT]], label
; CHECK: br i1 %{{.*}}, label %[[EXIT]], label
define ptx_kernel void @kernel(ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %turns = phi i32 [ 0, %entry ], [ %next, %latch ]
  %value = phi i32 [ %t, %entry ], [ %twice, %latch ]
  %ends = icmp ugt i32 %value, 1000
  br i1 %ends, label %end, label %second
second:
  %once = mul i32 %value, 3
  %ends_later = icmp ugt i32 %once, 1000
  br i1 %ends_later, label %count, label %latch
latch:
  %twice = mul i32 %once, 3
  %next = add i32 %turns, 2
  %is_last = icmp eq i32 %next, 40
  br i1 %is_last, label %end, label %loop
count:
  %odd = add i32 %turns, 1
  br label %end
end:
  %result = phi i32 [ %turns, %loop ], [ %odd, %count ], [ 40, %latch ]
  %at = getelementptr i32, ptr %out, i32 %t
  store i32 %result, ptr %at
  ret void
}
