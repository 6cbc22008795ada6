; RUN: pass fence-updates,spell-updates | check
; Once llc keeps the scope and the ordering, and adds pairs of halves, the passes can go.
; RUN: llc -mcpu=sm_90 %s -o - | check --check-prefix=STOCK
target triple = "nvptx64-nvidia-cuda"

; STOCK-LABEL: system(
; STOCK-NOT: {{fence|membar}}
; STOCK: atom.global.add.u32
; CHECK-LABEL: @system(
; CHECK: fence acq_rel
; CHECK: sub i32 0, %value
; CHECK: asm sideeffect "atom.relaxed.sys.global.add.u32
; CHECK: fence acquire
define ptx_kernel void @system(ptr %at, i32 %value) {
  %old = atomicrmw sub ptr %at, i32 %value acq_rel
  ret void
}

; CHECK-LABEL: @device(
; CHECK-NEXT: atomicrmw add
define void @device(ptr %at) {
  %old = atomicrmw add ptr %at, i32 1 syncscope("device") monotonic
  ret void
}

; STOCK-LABEL: halves(
; STOCK: atom{{.*}}.cas
; CHECK-LABEL: @halves(
; CHECK: "atom.relaxed.gpu.add.noftz.f16x2
define void @halves(ptr %at, <2 x half> %value) {
  %old = atomicrmw fadd ptr %at, <2 x half> %value syncscope("device") monotonic
  ret void
}

; CHECK-LABEL: @becomes_a_loop(
; CHECK-NEXT: %[[LANES:.*]] = call i32 @llvm.nvvm.activemask()
; CHECK-NEXT: atomicrmw fmax
; CHECK-NEXT: call void @llvm.nvvm.bar.warp.sync(i32 %[[LANES]])
define void @becomes_a_loop(ptr %at) {
  %old = atomicrmw fmax ptr %at, double 1.0 monotonic
  ret void
}
