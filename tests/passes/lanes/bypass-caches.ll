; RUN: passes=translation,add-entries,retarget,inline-kernels,turns,plan,lanes
; RUN: vectorise() { pass $passes --block=64,1,1 --lane-width=8 --kernel "$@"; }
; RUN: vectorise copy --bypass-caches | check --check-prefix=BYPASSES
; RUN: vectorise copy | check --check-prefix=CACHES
; RUN: vectorise update --bypass-caches | check --check-prefix=CACHES
; RUN: vectorise publish --bypass-caches | check --check-prefix=CACHES
target triple = "nvptx64-nvidia-cuda"

; BYPASSES-DAG: store <8 x float> {{.*}}, align 32, !nontemporal
; BYPASSES-DAG: store <8 x float> {{.*}}, align 1{{$}}
; CACHES-NOT: !nontemporal
; CACHES: store <8 x float>
; CACHES-NOT: !nontemporal

define ptx_kernel void @copy(ptr %out, ptr %in) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %from = getelementptr float, ptr %in, i32 %t
  %to = getelementptr float, ptr %out, i32 %t
  %value = load float, ptr %from
  store float %value, ptr %to
  ret void
}

; The load has brought the line into the cache.
define ptx_kernel void @update(ptr %array) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr float, ptr %array, i32 %t
  %value = load float, ptr %at
  %negated = fneg float %value
  store float %negated, ptr %at
  ret void
}

; Another block that sees the count must see the store.
define ptx_kernel void @publish(ptr %out, ptr %count) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr float, ptr %out, i32 %t
  store float 1.0, ptr %to
  %before = atomicrmw add ptr %count, i32 1 release
  ret void
}
