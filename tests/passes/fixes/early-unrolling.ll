; RUN: pass fix-early-unrolling,optimise -O3 | check --check-prefix=STORED
; RUN: pass fix-early-unrolling,optimise,catch-up-unrolling -O3 | check --check-prefix=NATIVE
; RUN: pass optimise -O3 | check --check-prefix=NATIVE
target triple = "nvptx64-nvidia-cuda"

; STORED: store i32
; STORED-NOT: store i32
; NATIVE-COUNT-3: store i32
define ptx_kernel void @fill(ptr %out, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %out, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
