; The passes that work from debug information.
; RUN: pass instrument-for-coverage --observer=coverage | check --check-prefix=COVERED
; RUN: pass flatten-locations --observer=debug | check --check-prefix=FLAT
; RUN: pass expose-ids --observer=debug | check --check-prefix=IDS
target triple = "amdgcn-amd-amdhsa"

; One counter for each stretch with a line, and one for each way of a branch.
; COVERED-LABEL: define void @choose(
; COVERED: atomicrmw add {{.*}}@ferry.data
; COVERED: [[WAY:%[0-9]+]] = select i1 %wanted, {{.*}}@ferry.data{{.*}}@ferry.data
; COVERED-NEXT: atomicrmw add {{.*}}[[WAY]], i64 1
; COVERED: set:
; COVERED-NEXT: atomicrmw add
; COVERED: done:
; COVERED-NEXT: ret void

; FLAT: [[MOVED:%[0-9]+]] = alloca i32
; FLAT-NOT: #dbg_declare(ptr addrspace(5) [[MOVED]], {{.*}}xderef
; FLAT: #dbg_declare(ptr addrspace(5) [[MOVED]], !{{[0-9]+}}, !DIExpression(),
; FLAT: store i32 1, ptr addrspace(5) [[MOVED]]

; IDS: define internal void @ferry.debug.publish()
; IDS: !DIGlobalVariable(name: "threadIdx"
define void @choose(i1 %wanted) !dbg !3 {
entry:
  %local = alloca i32, addrspace(5)
  #dbg_declare(ptr addrspace(5) %local, !5, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !7)
  br i1 %wanted, label %set, label %done, !dbg !7
set:
  store i32 1, ptr addrspace(5) %local, !dbg !DILocation(line: 3, scope: !3)
  br label %done
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "choose.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "choose", file: !1, line: 1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "local", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
