/* One PTX instruction on its way to IR. The semantics are those of NVIDIA's "Parallel Thread
 * Execution ISA".
 *
 * Registers and operands are integers, whatever their PTX type. Each register lives in a stack
 * slot, so that guards and branches need no phis.
 *
 * An operand that is wrong sets `problem` and reads as zero, so a handler needs no check after each
 * step. It must still build valid IR. */
#pragma once

#include "compiler/ir/edit.h"
#include "compiler/ir/values.h"
#include "ptx/ptx.h"

/* The function that statements are added to. */
struct ptx_body {
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMValueRef function;
  const struct ptx_function *source; /* null for inline assembly */
  unsigned version;                  /* of the module, times ten; 0 for inline assembly */
  LLVMValueRef carry;                /* a slot, made on first use */
  /* In a module with no shared variable, the dynamic shared memory: addresses count from it. */
  LLVMValueRef shared_origin;
  bool for_amd, checks_alignment;
};

struct ptx_instruction {
  struct ptx_body *body;
  LLVMBuilderRef builder;
  const struct ptx_statement *statement;
  size_t operand_count;
  const struct ptx_type *type;     /* the first that it names */
  const struct ptx_type *types[4]; /* all, in order */
  int detail;                      /* from the rule */
  ferry_status problem;
};

/* A `form` lists the modifiers, types included. Spaces separate groups, of which the instruction
 * has one word each, in any order. A group that ends in ? may be left out. */
struct ptx_rule {
  const char *opcodes, *form;
  unsigned min_operands, max_operands;
  void (*translate)(struct ptx_instruction *in);
  int detail;
};

#define PTX_INTEGERS "u16|u32|u64|s16|s32|s64"
#define PTX_WORDS "b16|b32|b64"
#define PTX_ROUNDINGS "rn|rz|rm|rp"
#define PTX_HALVES "f16|f16x2"
#define PTX_BFLOATS "bf16|bf16x2"
#define PTX_SCOPES "cta|cluster|gpu|sys"
#define PTX_PREFETCH_SIZES "L2::64B|L2::128B|L2::256B"
#define PTX_SHARED_SPACES "shared|shared::cta|shared::cluster"

/* Each ends with a zeroed rule. */
extern const struct ptx_rule ptx_integer_rules[], ptx_bit_rules[], ptx_float_rules[],
    ptx_conversion_rules[], ptx_comparison_rules[], ptx_memory_rules[], ptx_atomic_rules[],
    ptx_async_rules[], ptx_thread_rules[], ptx_control_rules[], ptx_matrix_rules[],
    ptx_video_rules[];

/* --- module.c */

/* Gives a module the triple and the data layout of nvptx64. */
ferry_status ptx_set_target(LLVMModuleRef module);

/* --- statements.c */

/* Adds a label or an instruction. FERRY_UNSUPPORTED gives the instruction's name; any other failure
 * says what is wrong. Either way the function stays valid, with a refusal in its place. */
ferry_status ptx_translate_statement(struct ptx_body *body, const struct ptx_statement *statement);
void ptx_build_refusal(struct ptx_body *body, const char *text);
bool ptx_is_refusal(LLVMValueRef call);
LLVMBasicBlockRef ptx_new_block(struct ptx_body *body);
LLVMBasicBlockRef ptx_block_of(struct ptx_body *body, struct ptx_symbol *label);
/* What is built between these two runs only if `condition` holds. */
LLVMBasicBlockRef ptx_begin_if(struct ptx_instruction *in, LLVMValueRef condition);
void ptx_end_if(struct ptx_instruction *in, LLVMBasicBlockRef after);
void ptx_trap_if(struct ptx_instruction *in, LLVMValueRef condition);

/* --- forms.c */

/* Finds the rule, and fills the types. Null after a problem. */
const struct ptx_rule *ptx_find_rule(struct ptx_instruction *in);
/* The index of `word` in "a|b|c", or -1. */
int ptx_index_of(const char *word, const char *words);
/* The index in `words` of the first modifier that is among them, or -1. */
int ptx_choice(const struct ptx_instruction *in, const char *words);
bool ptx_has(const struct ptx_instruction *in, const char *words);
bool ptx_is(const struct ptx_instruction *in, const char *opcodes);
/* The instruction is malformed. */
void ptx_reject(struct ptx_instruction *in, const char *format, ...) FERRY_PRINTF(2, 3);
/* The instruction may be valid, but is not supported. `why` may be null. */
void ptx_refuse(struct ptx_instruction *in, const char *why);

/* --- operands.c */

/* A sink past the last. */
const struct ptx_operand *ptx_operand(const struct ptx_instruction *in, size_t index);
/* One of the `count` items in an operand's braces, or of a vector register. A scalar needs no
 * braces. */
struct ptx_operand ptx_item(struct ptx_instruction *in, size_t index, size_t item, size_t count);
/* The type .bN. */
const struct ptx_type *ptx_bits_type(unsigned bits);
LLVMValueRef ptx_read_operand(struct ptx_instruction *in, const struct ptx_operand *operand,
                              const struct ptx_type *type);
/* These read an operand as the instruction's type, as 32 bits, and as a predicate. */
LLVMValueRef ptx_read(struct ptx_instruction *in, size_t index);
LLVMValueRef ptx_read_word(struct ptx_instruction *in, size_t index);
LLVMValueRef ptx_read_flag(struct ptx_instruction *in, size_t index);
/* An operand that must be an integer constant. */
uint64_t ptx_read_constant(struct ptx_instruction *in, size_t index);
/* `value` has as many bits as `type`. */
void ptx_write_operand(struct ptx_instruction *in, const struct ptx_operand *operand,
                       const struct ptx_type *type, LLVMValueRef value);
/* These write the first operand, which for the second may be `value|flag`. */
void ptx_write(struct ptx_instruction *in, LLVMValueRef value);
void ptx_write_pair(struct ptx_instruction *in, LLVMValueRef value, LLVMValueRef flag);

/* --- variables.c */

LLVMValueRef ptx_new_slot(struct ptx_body *body, LLVMTypeRef type);
/* The address of a register, a variable or a function. A variable of the body is made on first use.
 */
LLVMValueRef ptx_place_of(struct ptx_body *body, struct ptx_symbol *symbol);
/* Declares a .global, .const or .shared variable, and then gives it its initial value. */
void ptx_add_global(LLVMModuleRef module, struct ptx_symbol *variable);
void ptx_initialise_global(const struct ptx_symbol *variable);

/* --- memory.c */

/* The space that the instruction names. */
enum ptx_space ptx_space_of(const struct ptx_instruction *in);
/* The pointer that an operand in brackets gives, for an access of `size` bytes. */
LLVMValueRef ptx_read_address(struct ptx_instruction *in, size_t index, enum ptx_space space,
                              uint64_t size);
/* The integer that stands for a symbol. */
LLVMValueRef ptx_address_of(struct ptx_instruction *in, struct ptx_symbol *symbol);
/* 2, 4 or 8 for .v2 and so on, else 1. */
unsigned ptx_vector_length(const struct ptx_instruction *in);
LLVMValueRef ptx_load(struct ptx_instruction *in, LLVMValueRef pointer, unsigned bits);
LLVMValueRef ptx_store(struct ptx_instruction *in, LLVMValueRef pointer, LLVMValueRef value);

/* --- atomics.c */

/* The ordering that the instruction names, else `otherwise`. */
LLVMAtomicOrdering ptx_ordering(const struct ptx_instruction *in, LLVMAtomicOrdering otherwise);
/* Gives an atomic access the scope that the instruction names, else `otherwise`, such as "gpu". */
void ptx_set_scope(const struct ptx_instruction *in, LLVMValueRef access, const char *otherwise);

/* --- reals.c. A real is a float or a double; its bits are those of one element of a PTX type. */

enum ptx_rounding { PTX_TO_NEAREST, PTX_TO_ZERO, PTX_DOWNWARD, PTX_UPWARD, PTX_TO_ODD };

enum ptx_rounding ptx_rounding_of(const struct ptx_instruction *in);
/* The type of each half of a packed type; any other type itself. */
const struct ptx_type *ptx_element_type(const struct ptx_type *type);
/* One element of an operand. Under .ftz, a subnormal one becomes zero. */
LLVMValueRef ptx_read_element(struct ptx_instruction *in, size_t index, const struct ptx_type *type,
                              unsigned element);
/* Exact: a double for f64, else a float. */
LLVMValueRef ptx_to_real(struct ptx_instruction *in, LLVMValueRef bits,
                         const struct ptx_type *type);
LLVMValueRef ptx_from_real(struct ptx_instruction *in, LLVMValueRef real,
                           const struct ptx_type *type, enum ptx_rounding rounding);
/* As ptx_from_real, and applies .sat, .relu, .satfinite and .ftz. */
LLVMValueRef ptx_result_bits(struct ptx_instruction *in, LLVMValueRef real,
                             const struct ptx_type *type, enum ptx_rounding rounding);
/* Calls NVVM's `operation`, such as "fma", on floats or doubles. */
LLVMValueRef ptx_round_directed(struct ptx_instruction *in, const char *operation,
                                LLVMValueRef *reals, unsigned count);

/* --- threads.c */

/* Calls llvm.nvvm.NAME, whose result is an integer of `bits` bits, or void for 0. */
LLVMValueRef ptx_nvvm(struct ptx_instruction *in, const char *name, unsigned bits,
                      LLVMValueRef *arguments, unsigned count);
LLVMValueRef ptx_nvvm_typed(struct ptx_instruction *in, const char *name, LLVMTypeRef result,
                            LLVMValueRef *arguments, unsigned count);
LLVMValueRef ptx_read_special(struct ptx_instruction *in, const char *name, const char *axis);

/* --- routines.c */

enum { PTX_MAX_ROUTINE_RESULTS = 8 };

/* The long code of an instruction that a whole warp runs together, and that touches no memory. */
struct ptx_routine {
  void (*build)(struct ptx_instruction *in, const void *context, const LLVMValueRef *inputs,
                LLVMValueRef *out_results);
  const void *context;
  unsigned result_count, result_bits;
};

/* Calls the function that all instructions of this form share, and builds that on first use. */
void ptx_call_routine(struct ptx_instruction *in, const struct ptx_routine *routine,
                      LLVMValueRef *inputs, unsigned count, LLVMValueRef *out_results);
ferry_status ptx_inline_rare_routines(LLVMModuleRef module);

/* --- control.c */

/* Null if ferry cannot express it. */
LLVMTypeRef ptx_function_type(LLVMContextRef context, const struct ptx_function *function);
/* Whether a parameter is passed as a pointer to a copy. */
bool ptx_is_passed_in_memory(const struct ptx_symbol *parameter);
/* Marks those parameters of a function, or of a call of it. */
void ptx_mark_parameters(LLVMValueRef owner, const struct ptx_function *function);
void ptx_build_return(struct ptx_body *body);
