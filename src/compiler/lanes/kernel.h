/* What the analyses know about a kernel, and the steps that find it out. */
#pragma once

#include "compiler/ir/module.h"
#include "compiler/ir/simt.h"
#include "compiler/ir/values.h"
#include "compiler/simt/lowering.h"
#include "support/alloc.h"
#include "support/table.h"

#include <llvm-c/Target.h>

enum {
  LANES_MAX_NODES = UINT16_MAX - 1,
  LANES_MAX_PARTS = 16,
  LANES_MAX_GANG = 128,  /* threads */
  LANES_MAX_FIELDS = 16, /* of a struct or a vector that differs between threads */
  LANES_NONE = -1,
  LANES_AXIS_LANE = 3, /* an axis of our own for thread ids: the place in the gang */
};

/* An attribute of the functions that are called for a whole gang at once. */
#define LANES_VECTOR_FORM_KEY "ferry-vector-form"
/* Beside that, on a routine (compiler/ir/simt.h). It runs with no mask and cannot part the gang, so
 * its calls need no basic blocks of their own. */
#define LANES_ROUTINE_KEY "ferry-vector-routine"
/* Metadata on a return that stands for the end of the thread. */
#define LANES_EXIT_KIND "ferry.exit"

#define LANES_EACH_INSTRUCTION(name, block)                                                        \
  for (LLVMValueRef name = LLVMGetFirstInstruction(block); name;                                   \
       name = LLVMGetNextInstruction(name))
#define LANES_EACH_PHI(name, block)                                                                \
  for (LLVMValueRef name = LLVMGetFirstInstruction(block); LLVMIsAPHINode(name);                   \
       name = LLVMGetNextInstruction(name))

/* How a value differs between threads. */
struct lanes_shape {
  enum {
    LANES_UNSET,
    LANES_UNIFORM, /* the same in all threads of the block that compute it */
    LANES_AFFINE,  /* a scalar for the first lane of a span, plus `stride` for each lane after it */
    LANES_VARYING,
  } kind;
  int64_t stride;
  unsigned zeros; /* the low bits known to be 0 in that scalar */
  bool whole;     /* the span is the gang, not a part */
  bool no_wrap;   /* as signed numbers, the lanes of a span do not wrap round */
  /* False for what comes from a 32-bit number that might wrap round within the span before it is
   * extended. The scalar then serves only for addresses, where both sides of the wrap would have to
   * lie in one array of 2^32 elements. Other users get a vector computed the long way. A program
   * that may have such an array gets no such shape. */
  bool exact;
  bool local; /* points into memory that only this block can reach */
};

struct lanes_value {
  LLVMValueRef ir;
  int node;
  struct lanes_shape shape;
  uint64_t *table;   /* its number in each thread, or null if thread ids do not decide it */
  bool repeats;      /* the table is the same for all gangs */
  bool escapes;      /* used in another node, or by a phi */
  bool carried;      /* live across a barrier */
  bool needs_vector; /* for an inexact shape */
  /* A value that a loop carries round may be kept between regions where its phi is. */
  const struct lanes_value *stored_with;
};

/* A basic block. A barrier has one to itself, and so has a call of a vector form. */
struct lanes_node {
  LLVMBasicBlockRef block;
  int successors[2], successor_count; /* a return leads to the end, whose number is `node_count` */
  FERRY_LIST(int) predecessors;
  int loop, outer; /* the header of its innermost loop; for a header, that of the loop around it */
  int latch;       /* for a header: the loop's last node */
  size_t first_value, value_end;
  bool barrier, reaches_barrier; /* of those that end regions, as a block's calls do too */
  bool meets;                    /* it has a warp operation */
  bool crosses;     /* in which its lanes may meet lanes that took the other side of a branch */
  bool pauses;      /* its lanes may have to wait while the gang's other lanes go on */
  bool after_pause; /* it may run after such a node, with no barrier between */
  bool after_wait;  /* likewise, for a pause that may order the thread after another */
  bool calls;       /* its gang calls a vector form */
  bool doomed;      /* it is sure to end in a trap */
  bool merges;      /* threads that took different paths may meet here */
  bool partial;     /* a barrier that some threads may have left the kernel before */
  FERRY_LIST(struct lanes_value *) live; /* across a barrier */
};

/* The function of one thread: the kernel itself, or one that it calls in vector form. */
struct lanes_kernel {
  const struct ferry_lowering *lowering;
  LLVMValueRef function;
  LLVMTargetDataRef layout;
  bool is_called, is_routine;
  bool has_vector_calls, has_routines; /* both are about the whole program */
  struct lanes_shape *parameters;      /* of a function that is called */
  bool result_varies;                  /* between the threads of the block */
  const struct lanes_kernel *all;      /* the program's functions */
  unsigned threads;
  unsigned width, parts; /* lanes in a part, and parts in a gang */
  unsigned gang_size, gang_count;
  bool mask_registers; /* the CPU has them */
  bool has_barriers, has_pauses;
  bool whole_warps; /* the threads of a warp may rely on each other without a barrier */
  bool by_warps;    /* each warp has a fiber, and there are no regions */
  bool too_tangled; /* a schedule has overflowed */
  /* In an order where each loop is one run, and only a loop's back edge leads backwards. */
  struct lanes_node *nodes;
  int node_count;
  struct lanes_value *values; /* the instructions */
  size_t value_count;
  struct ferry_table index; /* from blocks to nodes and from instructions to values */
};

/* A bit for each lane of a gang. */
typedef unsigned __int128 lanes_gang_bits;

static inline lanes_gang_bits lanes_first_lanes(unsigned count) {
  return count ? ~(lanes_gang_bits)0 >> (LANES_MAX_GANG - count) : 0;
}

static inline lanes_gang_bits lanes_whole_gang(const struct lanes_kernel *kernel) {
  return lanes_first_lanes(kernel->gang_size);
}

/* Whether the time to compile forbids second copies of its code for special cases. */
static inline bool lanes_is_large(const struct lanes_kernel *kernel) {
  return kernel->value_count * kernel->parts > 2500;
}

/* Whether a gang calls the function, perhaps with only some of its lanes. */
static inline bool lanes_is_gang_function(const struct lanes_kernel *kernel) {
  return kernel->is_called && kernel->by_warps;
}

#define LANES_EACH_PARAMETER(value, kernel)                                                        \
  for (const struct lanes_value *value = (kernel)->values;                                         \
       value < (kernel)->values + (kernel)->nodes[0].value_end; value++)                           \
    if (lanes_parameter_of(value->ir) != LANES_NONE)

/* kernel.c. The first returns null for success, else why the kernel is declined. */
const char *lanes_kernel_index(struct lanes_kernel *kernel);
void lanes_kernel_forget(struct lanes_kernel *kernel);
/* Sets the nodes' `pauses`, `after_pause` and `after_wait`. */
void lanes_find_pauses(struct lanes_kernel *kernel);
/* Whether a gang may be split at this instruction, whatever went before. */
bool lanes_pauses(const struct lanes_kernel *kernel, LLVMValueRef instruction);
/* Null for what is not an instruction. */
struct lanes_value *lanes_value_of(const struct lanes_kernel *kernel, LLVMValueRef value);
int lanes_node_of(const struct lanes_kernel *kernel, LLVMBasicBlockRef block);
bool lanes_loop_contains(const struct lanes_kernel *kernel, int header, int node);
/* The function whose vector form an instruction calls. */
const struct lanes_kernel *lanes_kernel_of_callee(const struct lanes_kernel *kernel,
                                                  LLVMValueRef call);
/* Null unless the node ends in a conditional branch. */
LLVMValueRef lanes_condition(const struct lanes_node *node);

/* instructions.c */
bool lanes_is_barrier(LLVMValueRef instruction);
bool lanes_is_named_barrier(LLVMValueRef instruction);
bool lanes_is_warp_operation(LLVMValueRef instruction);
/* A warp operation among the lanes that get there together. */
bool lanes_converges(LLVMValueRef instruction);
/* The bits of enum ferry_wait, if it is a wait; else 0. */
unsigned lanes_waits_of(LLVMValueRef instruction);
/* The function whose vector form it calls, or null. For the first, that is not a routine. */
LLVMValueRef lanes_vector_callee(LLVMValueRef instruction);
LLVMValueRef lanes_routine_callee(LLVMValueRef instruction);
/* In a function that is called, each parameter is used only by a freeze that stands for it. This
 * gives that parameter's number, or LANES_NONE for any other instruction. */
int lanes_parameter_of(LLVMValueRef instruction);
/* A thread id or a thread's own memory, which can be worked out anywhere from the gang's number. */
bool lanes_is_identity(LLVMValueRef instruction);
/* Whether it neither touches memory nor depends on other threads. */
bool lanes_is_pure(LLVMValueRef instruction);
/* An atomic or volatile access. */
bool lanes_is_ordered(LLVMValueRef instruction);
/* Whether it calls an intrinsic with one of these names, which omit "llvm." and the types. */
bool lanes_calls(LLVMValueRef instruction, const char *const *null_terminated);
#define LANES_CALLS(instruction, ...)                                                              \
  lanes_calls(instruction, (const char *const[]){__VA_ARGS__, NULL})
/* What a pointer is an offset from. */
LLVMValueRef lanes_base_of(LLVMValueRef pointer);
/* If a pointer is its first operand plus a constant, adds that to `offset` and returns true. */
bool lanes_add_offset(LLVMTargetDataRef layout, LLVMValueRef pointer, int64_t *offset);
/* Whether a pointer plainly comes from an alloca. */
bool lanes_is_private(LLVMValueRef pointer);
/* Whether a type is a number or a pointer. */
bool lanes_is_plain(LLVMTypeRef type);
/* The number of operands, without a call's callee. */
unsigned lanes_input_count(LLVMValueRef instruction);
/* The bits of an integer or a pointer, else 0. */
unsigned lanes_bits(LLVMTypeRef type);
/* A constant of an integer type, or of a vector of one. */
LLVMValueRef lanes_number(LLVMTypeRef type, int64_t number);
bool lanes_constant(LLVMValueRef value, int64_t *out_number);
/* The bytes between the copies of an alloca that neighbouring threads have. */
uint64_t lanes_private_size(LLVMTargetDataRef layout, LLVMValueRef alloca);

/* shapes.c: sets each value's shape, and each node's `merges` and `partial`. */
void lanes_find_shapes(struct lanes_kernel *kernel);
struct lanes_shape lanes_shape_of(const struct lanes_kernel *kernel, LLVMValueRef value);
/* Allows for one more argument of a parameter. Returns whether its shape changed. */
bool lanes_add_argument(struct lanes_kernel *callee, unsigned index, struct lanes_shape shape);
/* Whether all lanes of a span hold the same value. */
static inline bool lanes_is_flat(struct lanes_shape shape) {
  return shape.kind != LANES_VARYING && shape.stride == 0;
}
/* How many threads lie between two whose ids along `axis` differ by one. */
unsigned lanes_axis_step(const struct lanes_kernel *kernel, unsigned axis);

/* strides.c: whether neighbouring lanes will mostly have pointers this many bytes apart. */
bool lanes_is_likely_stride(const struct lanes_kernel *kernel, LLVMValueRef pointer, int64_t bytes);
/* How many bytes past a gang's run of elements lies what a later gang or block will want, if the
 * CPU would not fetch that in time by itself; else 0. */
int64_t lanes_prefetch_distance(const struct lanes_kernel *kernel, LLVMValueRef access);
/* Whether an access moves up by a few elements in each turn of its loop. */
bool lanes_is_walk(const struct lanes_kernel *kernel, LLVMValueRef access);

/* tables.c: sets each value's `table` and `repeats`. */
void lanes_find_tables(struct lanes_kernel *kernel);
/* What a condition can be in a complete gang. */
enum { LANES_ALL_TRUE = 1, LANES_ALL_FALSE = 2, LANES_MIXED = 4 };
unsigned lanes_outcomes(const struct lanes_kernel *kernel, LLVMValueRef condition);
/* Whether a value needs no code, because its only form is a constant. */
static inline bool lanes_is_constant_vector(const struct lanes_value *value) {
  return value->repeats && value->shape.kind == LANES_VARYING;
}

/* gangs.c */

void lanes_set_gang(struct lanes_kernel *kernel, unsigned width, unsigned parts);
void lanes_choose_gang(struct lanes_kernel *kernel);
/* Whether the gang has more parts than fit in the registers, because it must be a warp. */
bool lanes_is_crowded(const struct lanes_kernel *kernel);
/* Thinks again once shapes are known. Returns whether they must be found anew. */
bool lanes_revise_gang(struct lanes_kernel *kernel);

/* liveness.c: sets `escapes`, `carried`, `needs_vector`, `stored_with` and the barriers' `live`. */
void lanes_find_liveness(struct lanes_kernel *kernel);

/* crossings.c: sets each node's `crosses`. */
void lanes_find_crossings(struct lanes_kernel *kernel);

/* admit.c. Whether loops over gangs can stand for the kernel's barriers. */
bool lanes_has_regions(const struct lanes_kernel *kernel);
/* Null, or why the function cannot become vector code. */
const char *lanes_admit(const struct lanes_kernel *kernel);
