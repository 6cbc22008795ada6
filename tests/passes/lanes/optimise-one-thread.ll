; RUN: pass translation,add-entries,retarget,inline-kernels,turns,plan,lanes --block=1,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; CHECK: store <{{[0-9]+}} x i32>
define ptx_kernel void @kernel(ptr %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 7, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
