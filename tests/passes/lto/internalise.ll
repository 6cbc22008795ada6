; RUN: pass internalise --closed-world | check --check-prefixes=CHECK,CLOSED
; RUN: pass internalise | check --check-prefixes=CHECK,OPEN

; CHECK: @named = protected addrspace(1) global
@named = addrspace(1) global i32 0
; CHECK: @tile = internal addrspace(3)
@tile = addrspace(3) global i32 undef

; CLOSED: define internal void @helper
; OPEN: define protected void @helper
define void @helper() {
  ret void
}

; CHECK: define protected ptx_kernel void @kernel
define linkonce_odr ptx_kernel void @kernel() {
  ret void
}
