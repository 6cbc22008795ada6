; RUN: pass unroll-update-loops | check
target triple = "nvptx64-nvidia-cuda"

; Four copies in the loop, and one for the turns that are left over.
; CHECK-COUNT-5: atomicrmw add
; CHECK-NOT: atomicrmw
define void @count(ptr %keys, ptr %bins, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %keys, i32 %i
  %key = load i32, ptr %at
  %bin = getelementptr i32, ptr %bins, i32 %key
  %old = atomicrmw add ptr %bin, i32 1 monotonic
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}
