; RUN: pass remove-unwinding | check --implicit-check-not=landingpad

declare void @may_throw()
declare i32 @personality(...)

; CHECK: define void @caller() {
; CHECK-NEXT: call void @may_throw()
define void @caller() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}
