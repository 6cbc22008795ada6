; RUN: pass hide-frame-selects --arch=gfx90a | check
target triple = "amdgcn-amd-amdhsa"

; CHECK: %[[HIDDEN:.*]] = call ptr addrspace(5) asm "", "=v,0"(ptr addrspace(5) %slot)
; CHECK: select i1 %own, ptr addrspace(5) %[[HIDDEN]], ptr addrspace(5) %other
define void @store(i1 %own, ptr addrspace(5) %other) {
  %slot = alloca i32, addrspace(5)
  %at = select i1 %own, ptr addrspace(5) %slot, ptr addrspace(5) %other
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
