; RUN: fails refuse-undefined | check

declare extern_weak void @optional()
declare void @unused()
; CHECK: the image uses missing, and does not define it
declare void @missing()

define void @user() {
  call void @optional()
  call void @missing()
  ret void
}
