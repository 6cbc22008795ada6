; RUN: pass fix-reduction-lengths --arch=sm_90 | check --implicit-check-not=@shuffle
target triple = "nvptx64-nvidia-cuda"

; CHECK: %[[BYTES:.*]] = mul i64 %count, 4
; CHECK: call ptr @__ferry_omp_allocate(i64 %[[BYTES]])
; CHECK: call void @__ferry_omp_begin_combining()
; CHECK: icmp eq i32 1, 1
; CHECK: done:
; CHECK-NEXT: call void @__ferry_omp_end_combining()
; CHECK: call void @__ferry_omp_free
define void @region(i64 %count, ptr %original) {
  %list = alloca [1 x ptr]
  %copy = alloca i32, i64 %count
  store ptr %copy, ptr %list
  %result = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 4, ptr %list, ptr @shuffle, ptr @gather)
  %combines = icmp eq i32 %result, 1
  br i1 %combines, label %combine, label %done
combine:
  store i32 0, ptr %original
  br label %done
done:
  ret void
}

define internal void @shuffle() {
  ret void
}

define internal void @gather() {
  ret void
}

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)
