; RUN: pass fix-kernel-attributes | check
target triple = "nvptx64-nvidia-cuda"

@text = private constant [14 x i8] c"ferry.maxnreg\00"
@arguments = private constant { i32 } { i32 24 }
; CHECK-NOT: llvm.global.annotations
@llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }]
  [{ ptr, ptr, ptr, i32, ptr } { ptr @own_limit, ptr @text, ptr null, i32 1, ptr @arguments }]

; CHECK: @plain() #[[PLAIN:[0-9]]]
define ptx_kernel void @plain() "ferry-max-registers"="40" {
  ret void
}

; CHECK: @own_limit() #[[OWN:[0-9]]]
define ptx_kernel void @own_limit() "ferry-max-registers"="40" {
  ret void
}

; CHECK: @bounded() #[[BOUNDED:[0-9]]]
define ptx_kernel void @bounded() "ferry-max-registers"="40" "nvvm.maxntid"="64" {
  ret void
}

; CHECK: #[[PLAIN]] = { "ferry-max-registers"="40" "nvvm.maxnreg"="40" }
; CHECK: #[[OWN]] = { "ferry-max-registers"="40" "nvvm.maxnreg"="24" }
; CHECK: #[[BOUNDED]] = { "ferry-max-registers"="40" "nvvm.maxntid"="64" }
