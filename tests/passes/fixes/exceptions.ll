; RUN: pass lower-exceptions | check
target triple = "nvptx64-nvidia-cuda"

@type = global i8 0
declare i32 @personality(...)
declare i1 @__ferry_is_unwinding()
declare i32 @__ferry_try_clause(i32, ptr, ptr, i32)
declare void @__ferry_miss_handler()
declare void @__ferry_unwind(ptr)
define ptr @__ferry_land_exception() {
  ret ptr null
}

; CHECK-LABEL: @throws(
; CHECK: call i1 @__ferry_is_unwinding()
; CHECK: ret i32 0
define internal i32 @throws() noreturn {
  call void @__ferry_unwind(ptr null)
  unreachable
}

; CHECK-LABEL: @kernel(
; CHECK: call i32 @throws()
; CHECK-NEXT: %[[THROWN:.*]] = call i1 @__ferry_is_unwinding()
; CHECK-NEXT: br i1 %[[THROWN]], label %pad, label %done
; CHECK: %[[FLIGHT:.*]] = call ptr @__ferry_land_exception()
; CHECK-NEXT: call i32 @__ferry_try_clause(i32 0, ptr %[[FLIGHT]], ptr @type, i32 1)
; CHECK: icmp eq i32 %selector, 1
; CHECK: call void @__ferry_unwind(
; CHECK-NEXT: call void @__ferry_miss_handler()
define ptx_kernel void @kernel() personality ptr @personality {
  %value = invoke i32 @throws() to label %done unwind label %pad
pad:
  %landed = landingpad { ptr, i32 } catch ptr @type
  %selector = extractvalue { ptr, i32 } %landed, 1
  %wanted = call i32 @llvm.eh.typeid.for.p0(ptr @type)
  %matches = icmp eq i32 %selector, %wanted
  br i1 %matches, label %done, label %onward
onward:
  resume { ptr, i32 } %landed
done:
  ret void
}
