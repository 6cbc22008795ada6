; RUN: pass neutral,binding --slice --kernel=kernel | check

; What a function in the core uses comes first, whatever its name.
; CHECK-LABEL: define {{.*}}@target
; CHECK: getelementptr inbounds i8, ptr {{.*}}, i32 0
; CHECK-LABEL: define void @kernel
; CHECK: getelementptr inbounds i8, ptr {{.*}}, i32 12
@a_own = internal addrspace(3) global i32 undef, align 4
@z_common = internal addrspace(3) global [3 x i32] undef, align 4
@slot = global ptr @target

define internal void @target() {
  store i32 1, ptr addrspace(3) @z_common
  ret void
}

define ptx_kernel void @kernel(ptr %callee) {
  store i32 2, ptr addrspace(3) @a_own
  call void %callee()
  ret void
}
