; RUN: pass add-entries,inline-kernels,find-pure-addresses | check
target triple = "nvptx64-nvidia-cuda"

; The words are: followed; followed after a test of its alignment; followed but also stored;
; compared with a loaded pointer; an index; followed in a callee; and, in the struct, a count and a pointer.
; CHECK: "ferry-pure-addresses"="aa---a-a"
define ptx_kernel void @kernel(ptr %out, ptr %aligned, ptr %stored, ptr %key, i64 %index,
                               ptr %passed, ptr byval({i64, ptr}) align 8 %view) {
  %at = getelementptr ptr, ptr %out, i64 %index
  store ptr %stored, ptr %at
  %bits = ptrtoint ptr %aligned to i64
  %low = and i64 %bits, 15
  store i64 %low, ptr %aligned
  %found = load ptr, ptr %stored
  %same = icmp eq ptr %found, %key
  store i1 %same, ptr %out
  call void @clear(ptr %passed)
  %field = getelementptr i8, ptr %view, i64 8
  %data = load ptr, ptr %field
  %count = load i64, ptr %view
  store i64 %count, ptr %data
  ret void
}

define internal void @clear(ptr %pointer) noinline optnone {
  %slot = alloca ptr
  store ptr %pointer, ptr %slot
  %again = load ptr, ptr %slot
  store i32 0, ptr %again
  ret void
}
