; Each access gets a hook, with a site whose flags say what it is for. The last four numbers of a site are
; its size, its alignment, its flags (enum ferry_site_flag) and its serial number.
; RUN: pass mark-order,instrument-for-checker --observer=check | check
target triple = "nvptx64-nvidia-cuda"

; A volatile read that ends a loop: READS | VOLATILE | WAITS.
; CHECK-DAG: [[WAIT:@ferry.data[.0-9]*]] = {{.*}} i32 4, i32 4, i32 6145, i32 0 }
; The two halves of a volatile update: READS | VOLATILE | DATA, and WRITES | VOLATILE | UPDATES.
; CHECK-DAG: i32 2, i32 2, i32 12289, i32 0 }
; CHECK-DAG: i32 2, i32 2, i32 20482, i32 0 }
; A sum of block scope: READS | WRITES | SCALAR | BLOCK_SCOPE | COMMUTES.
; CHECK-DAG: i32 8, i32 8, i32 1291, i32 0 }

; CHECK-LABEL: define void @waits(
; CHECK: [[FOUND:%[0-9]+]] = call { ptr, i64 } %{{[0-9]+}}(ptr [[WAIT]], ptr %flag)
; CHECK: [[ADDRESS:%[0-9]+]] = extractvalue { ptr, i64 } [[FOUND]], 0
; CHECK: load volatile i32, ptr [[ADDRESS]]
; An acquire fence: ACQUIRES.
; CHECK: call void %{{[0-9]+}}(i32 128)
; CHECK-NEXT: fence acquire
define void @waits(ptr %flag, ptr %total, ptr %sum) {
entry:
  br label %loop
loop:
  %seen = load volatile i32, ptr %flag, align 4
  %unset = icmp eq i32 %seen, 0
  br i1 %unset, label %loop, label %done
done:
  fence acquire
  %old = load volatile i16, ptr %total, align 2
  %new = add i16 %old, 1
  store volatile i16 %new, ptr %total, align 2
  %ignored = atomicrmw add ptr %sum, i64 1 syncscope("block") monotonic, align 8
  ret void
}

; A local that is always set leaves no trace, and one that may not be asks for a taint.
; CHECK-LABEL: define i32 @always_set(
; CHECK-NOT: {{alloca|ferry.check.unset}}
; CHECK-LABEL: define i32 @set_if(
; CHECK: [[TWIN:%[.a-z0-9]+]] = phi i32 [ 0, %set ], [ -1, %entry ]
; CHECK: [[UNSET:%[0-9]+]] = icmp eq i32 [[TWIN]], -1
; CHECK: call i64 @ferry.check.unset(i1 [[UNSET]]
define i32 @always_set(i1 %wanted) {
entry:
  %local = alloca i32
  br label %set
set:
  store i32 1, ptr %local
  %value = load i32, ptr %local
  ret i32 %value
}

define i32 @set_if(i1 %wanted) {
entry:
  %local = alloca i32
  br i1 %wanted, label %set, label %done
set:
  store i32 1, ptr %local
  br label %done
done:
  %value = load i32, ptr %local
  ret i32 %value
}
