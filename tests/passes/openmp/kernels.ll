; RUN: pass wrap-parallel-bodies --arch=sm_90 | check --check-prefix=WRAPPED
; RUN: pass wrap-parallel-bodies,specialise-kernels --arch=sm_90 | check --check-prefix=PLAIN
; RUN: pass wrap-parallel-bodies,specialise-kernels,split-into-rows --arch=sm_90 | check --check-prefix=ROWS
; RUN: pass drop-simd-hints --arch=sm_90 | check --check-prefix=HINTS
target triple = "nvptx64-nvidia-cuda"

; PLAIN: @kernel_traits = {{.*}} [i32 128, i32 0]
@kernel_kernel_environment = constant { { i8, i8, i8, i32, i32 } } { { i8, i8, i8, i32, i32 } { i8 0, i8 0, i8 2, i32 1, i32 128 } }

; WRAPPED: @__kmpc_parallel_60({{.*}} ptr @body_spread,
; PLAIN: call i32 @__ferry_omp_plain_target_init
; PLAIN: call void @__ferry_omp_contiguous_distribute_static_init_8u
; PLAIN: call void @__ferry_omp_plain_parallel_60
define ptx_kernel void @kernel(ptr %captures) {
  %flag = alloca i32
  call i32 @__kmpc_target_init(ptr @kernel_kernel_environment, ptr null)
  call void @__kmpc_distribute_static_init_8u(ptr null, i32 0, i32 91, ptr %flag, ptr null, ptr null, ptr null, i64 1, i64 1)
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr %captures, i64 4, i32 0)
  ret void
}

; ROWS-LABEL: define internal void @body(
; ROWS: %[[IN_ROW:.*]] = icmp ne ptr %bound, null
; ROWS: %[[ONCE:.*]] = udiv i64 %first,
; ROWS: %[[ROW:.*]] = select i1 %[[IN_ROW]], i64 %[[ONCE]], i64 %row
; ROWS: store i64 %[[ROW]], ptr %out
; HINTS: br i1 %more, label %loop, label %done{{$}}
define internal void @body(ptr %thread, ptr %bound, i64 %first, i64 %last, i64 %width, ptr %out) {
entry:
  %lower = alloca i64
  store i64 %first, ptr %lower
  call void @__kmpc_for_static_init_8u(ptr null, i32 0, i32 33, ptr null, ptr %lower, ptr null, ptr null, i64 1, i64 1)
  %start = load i64, ptr %lower
  br label %loop
loop:
  %counter = phi i64 [ %start, %entry ], [ %next, %loop ]
  %row = udiv i64 %counter, %width
  store i64 %row, ptr %out
  %next = add i64 %counter, 128
  %more = icmp ule i64 %next, %last
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; WRAPPED-LABEL: define internal void @body_spread(ptr %0, ptr %1, ptr %2)
; WRAPPED: call void @body(ptr %0, ptr %1, i64 %{{.*}}, i64 %{{.*}}, i64 %{{.*}}, ptr %{{.*}})
; ROWS-LABEL: define internal void @body_spread(
; ROWS: in_row:
; ROWS: call void @body(ptr %0, ptr inttoptr (i64 1 to ptr),
; ROWS: as_before:
; ROWS: call void @body(ptr %0, ptr null,

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_distribute_static_init_8u(ptr, i32, i32, ptr, ptr, ptr, ptr, i64, i64)
declare void @__kmpc_for_static_init_8u(ptr, i32, i32, ptr, ptr, ptr, ptr, i64, i64)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
