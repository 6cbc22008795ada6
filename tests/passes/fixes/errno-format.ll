; RUN: fails match-formats | check
; CHECK: printf's %m is not supported
target triple = "nvptx64-nvidia-cuda"
@format = constant [7 x i8] c"%d: %m\00"

define i32 @printf(ptr %format, ...) "ferry-library" {
  ret i32 0
}

define void @caller() {
  call i32 (ptr, ...) @printf(ptr @format, i32 1)
  ret void
}
