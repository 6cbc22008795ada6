; RUN: pass match-callees,match-formats | check
target triple = "nvptx64-nvidia-cuda"
@format = constant [7 x i8] c"%d %ld\00"

define i32 @two(i32 %first, ptr %second) {
  ret i32 %first
}

define i32 @printf(ptr %format, ...) "ferry-library" {
  ret i32 0
}

; CHECK: call i32 @two(i32 7, ptr null)
; CHECK: @printf(ptr @format, i32 1, i64 -1)
define void @caller() {
  call void @two(i64 7)
  call i32 (ptr, ...) @printf(ptr @format, i64 1, i32 -1)
  ret void
}
