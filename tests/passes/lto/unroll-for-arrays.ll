; RUN: pass note-unroll-choices,unroll-for-arrays | check

; CHECK-LABEL: @freed
; CHECK-NOT: {{alloca|br }}
; CHECK: ret float
define float @freed(ptr %in, i64 %any) {
entry:
  %array = alloca [64 x float]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile float, ptr %in
  %place = getelementptr [64 x float], ptr %array, i64 0, i64 %i
  store float %value, ptr %place
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  %chosen = getelementptr [64 x float], ptr %array, i64 0, i64 5
  %result = load float, ptr %chosen
  ret float %result
}

; The array would stay in memory all the same.
; CHECK-LABEL: @indexed_at_run_time
; CHECK: phi i64
define float @indexed_at_run_time(ptr %in, i64 %any) {
entry:
  %array = alloca [64 x float]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile float, ptr %in
  %place = getelementptr [64 x float], ptr %array, i64 0, i64 %i
  store float %value, ptr %place
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  %chosen = getelementptr [64 x float], ptr %array, i64 0, i64 %any
  %result = load float, ptr %chosen
  ret float %result
}

; CHECK-LABEL: @pragma_unroll_1
; CHECK: phi i64
define float @pragma_unroll_1(ptr %in, i64 %any) {
entry:
  %array = alloca [64 x float]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile float, ptr %in
  %place = getelementptr [64 x float], ptr %array, i64 0, i64 %i
  store float %value, ptr %place
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  %chosen = getelementptr [64 x float], ptr %array, i64 0, i64 5
  %result = load float, ptr %chosen
  ret float %result
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
