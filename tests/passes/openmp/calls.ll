; RUN: pass wrap-complex-calls --arch=sm_90 | check --check-prefix=COMPLEX
; RUN: pass translate-host-addresses --arch=sm_90 | check --check-prefix=INDIRECT
; RUN: pass size-copyprivate --arch=sm_90 | check --check-prefix=SIZES
; RUN: pass fence-guarded-stores --arch=sm_90 | check --check-prefix=FENCED
target triple = "nvptx64-nvidia-cuda"

@__omp_offloading_1_2_indirect_l3 = constant ptr @indirect

; COMPLEX: store { float, float } %z, ptr %[[ARGUMENT:.*]],
; COMPLEX: call void @__ferry_fortran_cexpf(ptr %[[RESULT:.*]], ptr %[[ARGUMENT]])
; COMPLEX: load { float, float }, ptr %[[RESULT]]
define { float, float } @complex({ float, float } %z) {
  %result = call { float, float } @__ocml_cexp_f32({ float, float } %z)
  ret { float, float } %result
}

; INDIRECT: %[[FOUND:.*]] = call ptr @__llvm_omp_indirect_call_lookup(ptr %function)
; INDIRECT: call void %[[FOUND]]()
define void @indirect(ptr %function) {
  call void %function()
  ret void
}

; SIZES: @sizes = {{.*}} [i64 1, i64 12]
; SIZES: @__kmpc_copyprivate(ptr null, i32 0, i64 ptrtoint {{.*}}@sizes
define void @single() {
  %variable = alloca [3 x i32]
  %list = alloca [1 x ptr]
  store ptr %variable, ptr %list
  call void @__kmpc_copyprivate(ptr null, i32 0, i64 8, ptr %list, ptr null, i32 1)
  ret void
}

; FENCED: call void @__kmpc_barrier_simple_spmd(ptr null, i32 0)
; FENCED-NEXT: br i1 %is_first
define void @guarded(ptr %place) {
  %thread = call i32 @__kmpc_get_hardware_thread_id_in_block()
  %is_first = icmp eq i32 %thread, 0
  br i1 %is_first, label %store, label %after
store:
  store i32 1, ptr %place
  br label %after
after:
  call void @__kmpc_barrier_simple_spmd(ptr null, i32 %thread)
  ret void
}

declare { float, float } @__ocml_cexp_f32({ float, float })
declare void @__kmpc_copyprivate(ptr, i32, i64, ptr, ptr, i32)
declare i32 @__kmpc_get_hardware_thread_id_in_block()
declare void @__kmpc_barrier_simple_spmd(ptr, i32)
