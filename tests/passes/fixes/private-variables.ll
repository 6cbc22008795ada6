; RUN: pass fix-private-variables | check
; A device variable's stand-in is hidden. A kernel's handle and the host's own variables are not.
target triple = "nvptx64-nvidia-cuda"
%entry = type { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr }

; CHECK: @shadow = internal global
; CHECK: @handle = constant
; CHECK: @own = global
@shadow = global i32 undef
@handle = constant ptr null
@own = global i32 0
@.offloading.entry.shadow = weak constant %entry { i64 0, i16 1, i16 4, i32 0, ptr @shadow, ptr null, i64 4, i64 0, ptr null }
@.offloading.entry.kernel = weak constant %entry { i64 0, i16 1, i16 4, i32 0, ptr @handle, ptr null, i64 0, i64 0, ptr null }

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"ferry.private", i32 1}
