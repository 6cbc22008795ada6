; RUN: pass keep-vectors-whole | check
target triple = "nvptx64-nvidia-cuda"

; CHECK: load atomic volatile i128, ptr %from monotonic, align 16
; CHECK: store atomic volatile i128 {{.*}}, ptr %to monotonic, align 16
; CHECK: load <4 x i32>, ptr %from
; CHECK: store volatile <4 x i32> %plain, ptr %to, align 4
define void @copy(ptr %to, ptr %from) {
  %whole = load volatile <4 x i32>, ptr %from, align 16
  store volatile <4 x i32> %whole, ptr %to, align 16
  %plain = load <4 x i32>, ptr %from, align 16
  store volatile <4 x i32> %plain, ptr %to, align 4
  ret void
}
