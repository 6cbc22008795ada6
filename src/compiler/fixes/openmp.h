/* The mends for OpenMP's device code, and what they share. */
#pragma once

#include "compiler/ir/values.h"
#include "support/status.h"

#define FERRY_OPENMP_PARALLEL "__kmpc_parallel_60"
enum ferry_parallel_operand {
  FERRY_PARALLEL_CONDITION = 2,
  FERRY_PARALLEL_THREADS = 3,
  FERRY_PARALLEL_BODY = 5,
  FERRY_PARALLEL_WRAPPER = 6, /* null in a kernel that clang made SPMD */
  FERRY_PARALLEL_CAPTURES = 7,
};

#define FERRY_OPENMP_TEAMS_REDUCE "__kmpc_nvptx_teams_reduce_nowait_v2"
#define FERRY_OPENMP_PARALLEL_REDUCE "__kmpc_nvptx_parallel_reduce_nowait_v2"
/* The operands that hold their lists of private copies. Callbacks follow. */
enum { FERRY_TEAMS_REDUCE_LIST = 4, FERRY_PARALLEL_REDUCE_LIST = 2 };

/* The device runtime's lock for a reduction whose threads combine their copies in turn. */
#define FERRY_OPENMP_BEGIN_COMBINING "__ferry_omp_begin_combining"
#define FERRY_OPENMP_END_COMBINING "__ferry_omp_end_combining"

/* The files openmp_*.c have these. */
ferry_status ferry_fix_openmp_data_branches(LLVMModuleRef module);
ferry_status ferry_fix_openmp_expose_hidden_variables(LLVMModuleRef module);
ferry_status ferry_fix_openmp_list_hidden_variables(LLVMModuleRef module);
ferry_status ferry_fix_openmp_reduction_pieces(LLVMModuleRef module);
ferry_status ferry_fix_openmp_reference_members(LLVMModuleRef module);
ferry_status ferry_fix_openmp_shared_references(LLVMModuleRef module);
ferry_status ferry_fix_openmp_struct_ranges(LLVMModuleRef module);
ferry_status ferry_fix_openmp_wrapper_casts(LLVMModuleRef module);
ferry_status ferry_fix_openmp_locks(LLVMModuleRef module);
ferry_status ferry_fix_openmp_reduction_lengths(LLVMModuleRef module);
ferry_status ferry_fix_openmp_shared_variables(LLVMModuleRef module);

/* Has every thread combine its own copies under that lock, in place of this call to reduce. */
void ferry_openmp_combine_in_turn(LLVMBuilderRef builder, LLVMValueRef call, unsigned list);

/* openmp_stack.c: these work on unoptimised IR. */
/* The allocas that the pointers in a list on the stack may point into. The caller frees `items`. */
ferry_value_list ferry_openmp_listed_variables(LLVMValueRef list);
/* The alloca that `pointer` points into, if nothing needs that to be on the stack; else null. */
LLVMValueRef ferry_openmp_movable_variable(LLVMValueRef pointer);
/* Gives a local variable memory that the team's other threads can reach, until its function ends.
 */
void ferry_openmp_move_off_stack(LLVMBuilderRef builder, LLVMValueRef variable);
/* The call that starts a kernel, if `function` has it. */
LLVMValueRef ferry_openmp_kernel_start(LLVMValueRef function);
