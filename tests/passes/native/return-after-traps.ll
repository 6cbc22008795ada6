; RUN: pass return-after-traps --arch=gfx1100 | llc -filetype=obj -o code.o
; RUN: pass return-after-traps --arch=gfx1100 | check
; When this fails, LLVM no longer needs the pass.
; RUN: pass verify-binary --arch=gfx1100 | llc -asm-show-inst | check --check-prefix=UNMENDED
; UNMENDED: V_ADD_U64_PSEUDO
target triple = "amdgcn-amd-amdhsa"

; CHECK: call void @llvm.trap()
; CHECK-NEXT: ret void
define amdgpu_kernel void @kernel(i1 %fails, ptr addrspace(1) %out) "target-cpu"="gfx1100" {
  br i1 %fails, label %stop, label %work

stop:
  call void @llvm.trap()
  unreachable

work:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %t to i64
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %wide
  %far = getelementptr i8, ptr addrspace(1) %own, i64 327680
  store i32 0, ptr addrspace(1) %far
  ret void
}
