; RUN: pass neutral,fiber-tier,binary --slice --kernel=reaches | check
; RUN: pass neutral,fiber-tier,binary --slice --kernel=innocent | check --check-prefix=INNOCENT

; CHECK: c"helper uses the inline assembly 'no such{{.*}}, which the virtual GPU does not support
; INNOCENT-NOT: does not support
; INNOCENT: define internal void @innocent
target triple = "amdgcn-amd-amdhsa"

define internal void @helper() {
  call void asm sideeffect "no such instruction", ""()
  ret void
}

define amdgpu_kernel void @reaches() {
  call void @helper()
  ret void
}

define amdgpu_kernel void @innocent() {
  ret void
}
