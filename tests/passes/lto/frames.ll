; RUN: pass keep-large-frames-apart | check
; RUN: fails check-functions | check --check-prefix=ERROR

; CHECK: define void @small() {
define void @small() {
  %array = alloca [100 x i8]
  ret void
}

; CHECK: define void @large() #[[APART:[0-9]+]]
; CHECK: attributes #[[APART]] = { noinline }
; ERROR: the local variables of 'large' take 600000 bytes
define void @large() {
  %array = alloca [600000 x i8]
  ret void
}
