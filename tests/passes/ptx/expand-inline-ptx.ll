; RUN: pass expand-inline-ptx | check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @scopes
; CHECK: load atomic i32, {{.*}} syncscope("block") acquire
; CHECK: atomicrmw add {{.*}} syncscope("device") monotonic
; CHECK: store atomic i32 {{[^(]*}} release
; CHECK: fence syncscope("device") acq_rel
; CHECK: fence seq_cst
define void @scopes(ptr %p) {
  %a = call i32 asm sideeffect "ld.acquire.cta.u32 $0, [$1];", "=r,l"(ptr %p)
  call void asm sideeffect "red.add.u32 [$0], $1; st.release.sys.u32 [$0+4], 1;", "l,r"(ptr %p, i32 %a)
  call void asm sideeffect "fence.gpu; membar.sys;", ""()
  ret void
}

; A register lasts from one statement to the next, and a constant operand becomes text.
; CHECK-LABEL: @across
; CHECK: ret i32 4080
define i32 @across() {
  call void asm sideeffect "{ .reg .b32 t<5000>; bmsk.clamp.b32 t4999, $0, 8;", "n"(i32 4)
  %mask = call i32 asm sideeffect "mov.b32 $0, t4999; }", "=r"()
  ret i32 %mask
}

; CHECK-LABEL: @copies
; CHECK: store i32 {{.*}} addrspace(3) {{.*}} !ferry.async
; CHECK: @llvm.nvvm.cp.async.wait.group(i32 1)
; CHECK: atomicrmw add {{.*}} syncscope("block") release{{.*}} !ferry.mbarrier
define void @copies(i32 %to, ptr %from) {
  call void asm sideeffect "cp.async.ca.shared.global [$0], [$1], 4; cp.async.wait_group 1; mbarrier.arrive.shared.b64 _, [$0+8];", "r,l"(i32 %to, ptr %from)
  ret void
}

; Clang's built-ins for these instructions take the same way.
; CHECK-LABEL: @builtins
; CHECK: store i32 {{.*}} addrspace(3) %to{{.*}} !ferry.async
; CHECK: ret i32 -1040137280
define i32 @builtins(ptr addrspace(3) %to, ptr addrspace(1) %from) {
  call void @llvm.nvvm.cp.async.ca.shared.global.4(ptr addrspace(3) %to, ptr addrspace(1) %from)
  %pair = call <2 x bfloat> @llvm.nvvm.ff2bf16x2.rz(float -32.0, float -384.0)
  %bits = bitcast <2 x bfloat> %pair to i32
  ret i32 %bits
}

; CHECK-LABEL: @refused
; CHECK: asm sideeffect "wgmma.fence.sync.aligned"
; CHECK: asm sideeffect "add.u32 $0, $0: it takes 3 operands, not 2"
; CHECK: asm sideeffect "mov.u32 t, [;: expected a number, not ';'"
define void @refused(i32 %x) {
  call void asm sideeffect "wgmma.fence.sync.aligned; add.u32 $0, $0;", "r"(i32 %x)
  call void asm sideeffect "mov.u32 t, [;", ""()
  ret void
}
