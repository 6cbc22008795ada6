; RUN: pass fix-independence | check --implicit-check-not=access.group
target triple = "nvptx64-nvidia-cuda"

; CHECK: store i32 1, ptr %place
define void @mark(ptr %place) {
  store i32 1, ptr %place, !llvm.access.group !0
  ret void
}

!0 = distinct !{}
