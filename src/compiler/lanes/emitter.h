/* The state of code generation, and what its files offer each other. */
#pragma once

#include "compiler/ir/edit.h"
#include "compiler/lanes/schedule.h"

/* A value is held in forms: scalars first, then vectors, at most one of each for each part. */
enum { LANES_MAX_FORMS = 2 * LANES_MAX_PARTS, LANES_FIRST_VECTOR = LANES_MAX_PARTS };

/* About the most instructions that one function is given. */
enum { LANES_MAX_WORK = 250000 };

struct lanes_parts {
  LLVMValueRef at[LANES_MAX_PARTS];
};

/* Variables and storage are allocas, made on first use. LLVM turns most into registers. */
struct lanes_slot {
  LLVMValueRef defined[LANES_MAX_FORMS];  /* in the node at hand */
  LLVMValueRef variable[LANES_MAX_FORMS]; /* between the nodes of the region at hand */
  LLVMValueRef storage[LANES_MAX_FORMS];  /* between regions, for each gang */
  bool is_loaded;                         /* ahead of its turn, along with an earlier load */
};

/* A node's code in the region at hand. */
struct lanes_place {
  LLVMBasicBlockRef together, apart;
  struct lanes_parts mask;  /* variables: the lanes that wait to run it */
  struct lanes_parts fixed; /* that mask, if it is the same whenever the node runs */
};

/* What slows the kernel, for its remark. */
struct lanes_notes {
  struct ferry_strings texts;
  bool overflows;
};

struct lanes_emitter {
  const struct lanes_kernel *kernel;
  struct lanes_emitter *all; /* one for each function of the program */
  struct lanes_notes *notes;
  LLVMContextRef context;
  LLVMValueRef function;
  LLVMBuilderRef builder, alloca_builder;
  LLVMTypeRef i1, i8, i32, i64;
  /* Without mask registers, a vector of i1 is held as one of i32 with all bits alike. */
  LLVMTypeRef mask_type;
  /* An integer with a bit for each lane: an i64, unless the gang has more lanes. */
  LLVMTypeRef bits_type;
  struct lanes_slot *slots; /* by value */
  bool is_crowded;          /* the parts together need many more registers than there are */
  uint64_t stack_bytes;
  size_t work; /* about the number of instructions made */

  /* If gangs can pause in a region: the memory that is common to all fibers of the block. */
  LLVMValueRef frame;
  uint64_t frame_bytes;
  unsigned frame_alignment;

  /* Variables of a kernel with regions. */
  LLVMValueRef stop;  /* the barrier node that was reached, or LANES_NONE */
  LLVMValueRef votes; /* the count for that barrier */
  LLVMValueRef alive; /* for each gang, the bits of the lanes at a partial barrier */
  LLVMValueRef gang_counter;
  LLVMValueRef gang_limit;           /* the number of gangs to run */
  LLVMValueRef has_paused;           /* whether any has, in this region */
  ferry_value_list *block_arguments; /* by node, for the call that it makes */

  /* Variables of a function that a gang calls: the lanes that wait in its callers, and those that
   * have returned.
   */
  LLVMValueRef outer_lanes, returned_lanes;
  LLVMValueRef depth; /* the number of calls of vector forms that are open */

  LLVMValueRef *result_places; /* by the function that a gang calls */

  /* The region at hand. */
  struct lanes_schedule schedule;
  struct lanes_place *places; /* by node; that of the end has only `together` */
  LLVMValueRef gang;          /* its number */
  bool ends_in_partial_barrier, region_pauses;

  /* The node at hand. Some lane is always active. */
  int node;
  bool masked;
  struct lanes_parts mask;
};

#define LANES_EACH_PART(name, emitter)                                                             \
  for (unsigned name = 0; name < (emitter)->kernel->parts; name++)

static inline struct lanes_slot *lanes_slot_of(struct lanes_emitter *emitter,
                                               const struct lanes_value *value) {
  return &emitter->slots[value - emitter->kernel->values];
}

static inline struct lanes_emitter *lanes_emitter_of_callee(const struct lanes_emitter *emitter,
                                                            LLVMValueRef call) {
  return emitter->all + (lanes_kernel_of_callee(emitter->kernel, call) - emitter->kernel->all);
}

/* build.c: small pieces of code. */
/* The vector 0, stride, 2 * stride... */
LLVMValueRef lanes_steps(struct lanes_emitter *emitter, LLVMTypeRef type, int64_t stride);
LLVMValueRef lanes_splat(struct lanes_emitter *emitter, LLVMValueRef scalar);
/* Adds to an integer, or bytes to a pointer. */
LLVMValueRef lanes_offset(struct lanes_emitter *emitter, LLVMValueRef base, int64_t amount);
LLVMValueRef lanes_element(struct lanes_emitter *emitter, LLVMTypeRef type, LLVMValueRef array,
                           LLVMValueRef index);
LLVMValueRef lanes_alloca(struct lanes_emitter *emitter, LLVMTypeRef type, uint64_t count);
/* For what must outlive a region, whichever fiber wrote it. */
LLVMValueRef lanes_block_memory(struct lanes_emitter *emitter, LLVMTypeRef type, uint64_t count,
                                unsigned alignment);
LLVMBasicBlockRef lanes_block(struct lanes_emitter *emitter, const char *name);
/* Goes to `target` if `condition` is `when`, and otherwise on in a new block. */
void lanes_leave_if(struct lanes_emitter *emitter, LLVMValueRef condition, bool when,
                    LLVMBasicBlockRef target);
/* Says that the branch just made by lanes_leave_if is rarely taken. */
void lanes_favour_staying(struct lanes_emitter *emitter);
/* A part made of elements of `count` vectors of its width. `sources` counts through them all. */
LLVMValueRef lanes_pick(struct lanes_emitter *emitter, const LLVMValueRef *vectors, unsigned count,
                        const unsigned *sources);
/* A copy of an instruction with other inputs. */
LLVMValueRef lanes_clone(struct lanes_emitter *emitter, LLVMValueRef ir, LLVMValueRef *inputs);

/* masks.c. A mask is in the held form; `lanes_truth` gives a vector of i1. */
LLVMValueRef lanes_hold(struct lanes_emitter *emitter, LLVMValueRef vector);
LLVMValueRef lanes_truth(struct lanes_emitter *emitter, LLVMValueRef mask);
LLVMValueRef lanes_part_any(struct lanes_emitter *emitter, LLVMValueRef mask);
LLVMValueRef lanes_part_all(struct lanes_emitter *emitter, LLVMValueRef mask);
/* The number in its part of a mask's first lane, or of the part's last lane if the mask is empty.
 */
LLVMValueRef lanes_part_first(struct lanes_emitter *emitter, LLVMValueRef mask);
LLVMValueRef lanes_any(struct lanes_emitter *emitter, const struct lanes_parts *mask);
LLVMValueRef lanes_all(struct lanes_emitter *emitter, const struct lanes_parts *mask);
/* Between a mask and an integer of `bits_type`. */
LLVMValueRef lanes_mask_to_bits(struct lanes_emitter *emitter, const struct lanes_parts *mask);
struct lanes_parts lanes_bits_to_mask(struct lanes_emitter *emitter, LLVMValueRef bits);
LLVMValueRef lanes_constant_bits(struct lanes_emitter *emitter, lanes_gang_bits bits);
/* The number of the lowest lane in `bits`, which has one, as an i64. */
LLVMValueRef lanes_lowest_bit(struct lanes_emitter *emitter, LLVMValueRef bits);
/* The active lanes in which the kernel's `condition` is `wanted`. */
struct lanes_parts lanes_where(struct lanes_emitter *emitter, LLVMValueRef condition, bool wanted);
/* The number of the first active lane, as an i64. */
LLVMValueRef lanes_first_active(struct lanes_emitter *emitter);
/* Takes a part's lanes in `mask` from `inside`, and the others from `outside`. */
LLVMValueRef lanes_choose(struct lanes_emitter *emitter, LLVMValueRef mask, LLVMValueRef inside,
                          LLVMValueRef outside);
/* Stores the active lanes of a part, in memory that no other core sees. */
void lanes_store_active(struct lanes_emitter *emitter, LLVMValueRef vector, LLVMValueRef place,
                        unsigned part);

/* values.c: the forms of the kernel's values, at the builder's position. */
LLVMTypeRef lanes_vector_type(struct lanes_emitter *emitter, LLVMTypeRef type);
bool lanes_has_form(const struct lanes_emitter *emitter, const struct lanes_value *value,
                    unsigned form);
#define LANES_EACH_FORM(name, emitter, value)                                                      \
  for (unsigned name = 0; name < LANES_MAX_FORMS; name++)                                          \
    if (lanes_has_form(emitter, value, name))
LLVMTypeRef lanes_form_type(struct lanes_emitter *emitter, const struct lanes_value *value,
                            unsigned form);
/* What the first lane of a part has; not for a varying value. */
LLVMValueRef lanes_scalar(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part);
LLVMValueRef lanes_held(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part);
LLVMValueRef lanes_vector(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part);
LLVMValueRef lanes_form(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned form);
/* A vector of i1 may be given in either form. */
void lanes_define(struct lanes_emitter *emitter, const struct lanes_value *value, unsigned form,
                  LLVMValueRef result);
void lanes_define_vectors(struct lanes_emitter *emitter, const struct lanes_value *value,
                          const struct lanes_parts *results);
/* The array in which a form is kept between regions, and how many elements that has. */
LLVMValueRef lanes_storage_array(struct lanes_emitter *emitter, const struct lanes_value *value,
                                 unsigned form);
unsigned lanes_storage_count(const struct lanes_emitter *emitter, const struct lanes_value *value);
/* The element of the gang at hand. */
LLVMValueRef lanes_storage(struct lanes_emitter *emitter, const struct lanes_value *value,
                           unsigned form);
LLVMValueRef lanes_restore(struct lanes_emitter *emitter, const struct lanes_value *value,
                           unsigned form);

/* identity.c: for what `lanes_is_identity` accepts. */
LLVMValueRef lanes_identity_scalar(struct lanes_emitter *emitter, const struct lanes_value *value,
                                   unsigned part);
LLVMValueRef lanes_identity_vector(struct lanes_emitter *emitter, const struct lanes_value *value,
                                   unsigned part);
/* The number in the block of the gang's first thread. */
LLVMValueRef lanes_first_thread(struct lanes_emitter *emitter);

/* operations.c */
void lanes_emit_instruction(struct lanes_emitter *emitter, const struct lanes_value *value);
/* One part of a varying value that is sure to have a vector form. */
void lanes_emit_arithmetic_part(struct lanes_emitter *emitter, const struct lanes_value *value,
                                unsigned part);

/* runs.c: emits the instructions from `first` on, if they make a long run. Returns how many. */
size_t lanes_emit_run(struct lanes_emitter *emitter, const struct lanes_value *first);

/* intrinsics.c: null if the call has no vector form. */
LLVMValueRef lanes_vector_call(struct lanes_emitter *emitter, LLVMValueRef call, unsigned part);

/* x86.c: each lane takes the word of the gang's lane that it names. Null if the CPU cannot. */
LLVMValueRef lanes_x86_permute(struct lanes_emitter *emitter, const struct lanes_parts *values,
                               LLVMValueRef lanes);

/* serial.c: runs `action` for each active lane in turn, on the lane's own inputs of `ir`, and
 * collects its results. `brief` allows it to be unrolled. */
struct lanes_turn {
  LLVMValueRef ir, lane, *inputs;
  void *data;
};
typedef LLVMValueRef lanes_action(struct lanes_emitter *emitter, const struct lanes_turn *turn);
struct lanes_parts lanes_each_lane(struct lanes_emitter *emitter, LLVMValueRef ir,
                                   lanes_action *action, void *data, bool brief);
/* The action that runs the instruction as it is. */
lanes_action lanes_as_it_is;
/* Puts vectors in an array with an element for each lane. */
LLVMValueRef lanes_stash(struct lanes_emitter *emitter, const struct lanes_parts *vectors);
/* Likewise for one of the kernel's integers, extended to `type`. */
LLVMValueRef lanes_stash_as(struct lanes_emitter *emitter, LLVMValueRef ir, LLVMTypeRef type);

/* addresses.c: a varying pointer as base + index * scale, with 32-bit indexes. */
struct lanes_address {
  struct lanes_parts base, index;
  int64_t scale;
  bool one_base; /* for all parts */
};
bool lanes_split_address(struct lanes_emitter *emitter, LLVMValueRef pointer,
                         struct lanes_address *out_address);
/* What a pointer is a constant distance from, as far as that is at hand. Adds to `offset`. */
LLVMValueRef lanes_strip_offset_here(const struct lanes_emitter *emitter, LLVMValueRef pointer,
                                     int64_t *offset);
/* As lanes_split_address, if the lanes of each part have its run of elements in the order `lane ^
 * bits`. */
bool lanes_split_butterfly(struct lanes_emitter *emitter, LLVMValueRef pointer, int64_t size,
                           struct lanes_address *out_address);

/* records.c: for a store whose lanes are `count` elements apart. Returns whether it
 * has been done, or will be by a later store. */
bool lanes_store_record(struct lanes_emitter *emitter, LLVMValueRef store, int64_t count);
/* For a load of a word. Under a mask, its lanes must be four words apart. Returns whether it has
 * defined the load's value. */
bool lanes_load_quad(struct lanes_emitter *emitter, LLVMValueRef load);

/* clusters.c: for a load without a mask from a varying pointer. Returns whether it has been done.
 */
bool lanes_load_clusters(struct lanes_emitter *emitter, LLVMValueRef load,
                         struct lanes_parts *out_values);

/* memory.c, atomics.c, warp.c */
void lanes_emit_access(struct lanes_emitter *emitter, const struct lanes_value *value);
void lanes_emit_atomic(struct lanes_emitter *emitter, const struct lanes_value *value);
void lanes_emit_warp_operation(struct lanes_emitter *emitter, const struct lanes_value *value);
/* Whether it is a shuffle of a whole warp, in a pattern that is known. */
bool lanes_is_plain_shuffle(const struct lanes_emitter *emitter, const struct lanes_value *value);
void lanes_emit_shuffle_part(struct lanes_emitter *emitter, const struct lanes_value *value,
                             unsigned part);

/* conditions.c */
/* An i1 that is true only if `condition` is `wanted` in every lane, and always then if it has a
 * table. */
LLVMValueRef lanes_unanimous(struct lanes_emitter *emitter, LLVMValueRef condition, bool wanted);
/* Gives the lanes in which `condition` is `wanted`, if all gangs that it splits have the same. */
bool lanes_fixed_mask(struct lanes_emitter *emitter, LLVMValueRef condition, bool wanted,
                      struct lanes_parts *out_mask);

/* branches.c */
/* Ends the node at hand. */
void lanes_emit_exit(struct lanes_emitter *emitter);
/* Starts the region with the lanes in `bits`, of which there is at least one. */
void lanes_emit_partial_start(struct lanes_emitter *emitter, LLVMValueRef bits);
struct lanes_parts lanes_waiting_mask(struct lanes_emitter *emitter, int node);
/* Whether any lane may be waiting elsewhere while the node at hand runs. */
bool lanes_has_others(const struct lanes_emitter *emitter);
/* These go on as if the active lanes, or all others, had finished. */
void lanes_drop_active_unless(struct lanes_emitter *emitter, LLVMValueRef kept);
void lanes_drop_others_unless(struct lanes_emitter *emitter, LLVMValueRef kept);
/* After a call: leaves the node at hand with the lanes in `bits`, unless they are all `active`. */
void lanes_go_on_with(struct lanes_emitter *emitter, LLVMValueRef bits, LLVMValueRef active);

/* nodes.c. The functions that return a bool give false if the code would be too large. */
/* Makes the region after `barrier`, or at the start, the one at hand. */
bool lanes_open_schedule(struct lanes_emitter *emitter, int barrier);
/* The bits of the gang's lanes that have a thread. */
LLVMValueRef lanes_existing_lanes(struct lanes_emitter *emitter);
/* Runs the region with these lanes, and leaves the builder at the gang's end. */
void lanes_emit_nodes(struct lanes_emitter *emitter, LLVMValueRef lanes);
/* `gang_start` is the header of the loop over gangs, or null. */
void lanes_close_schedule(struct lanes_emitter *emitter, LLVMBasicBlockRef gang_start);
/* The whole function, for a kernel that runs by warps. */
bool lanes_emit_warp(struct lanes_emitter *emitter);

/* regions.c: the whole function for any other kernel, and a gang's arrival at a barrier. */
bool lanes_emit_regions(struct lanes_emitter *emitter);
void lanes_emit_region_end(struct lanes_emitter *emitter, const struct lanes_node *barrier);

/* pauses.c */
/* The address of a member of the struct ferry_thread_state. */
LLVMValueRef lanes_state_place(struct lanes_emitter *emitter, size_t offset);
LLVMValueRef lanes_call_service(struct lanes_emitter *emitter, size_t offset, LLVMTypeRef result,
                                LLVMValueRef *arguments, unsigned count);
#define LANES_SERVICE(emitter, name, result, ...)                                                  \
  lanes_call_service(emitter, offsetof(struct ferry_services, gang.name), result,                  \
                     FERRY_VALUES(__VA_ARGS__))
/* The bits of the fiber's lanes that are neither active nor finished. */
LLVMValueRef lanes_other_lanes(struct lanes_emitter *emitter);
/* Whether other fibers have some of the gang's lanes. */
LLVMValueRef lanes_is_split(struct lanes_emitter *emitter);
/* The number of active lanes in which `vote` is true, as an i32. */
LLVMValueRef lanes_count_votes(struct lanes_emitter *emitter, LLVMValueRef vote);
void lanes_emit_wait(struct lanes_emitter *emitter, LLVMValueRef wait);
void lanes_emit_warp_barrier(struct lanes_emitter *emitter, const struct lanes_value *value);
/* A warp operation, in a gang that may have been split. */
void lanes_emit_meeting(struct lanes_emitter *emitter, const struct lanes_value *value);

/* gang_calls.c */
LLVMTypeRef lanes_gang_function_type(struct lanes_emitter *emitter);
/* Returns the bits of the lanes that make the call. */
LLVMValueRef lanes_enter_gang_function(struct lanes_emitter *emitter);
void lanes_leave_gang_function(struct lanes_emitter *emitter);
void lanes_emit_gang_parameter(struct lanes_emitter *emitter, const struct lanes_value *parameter);
void lanes_emit_gang_return(struct lanes_emitter *emitter, LLVMValueRef end);
void lanes_emit_gang_call(struct lanes_emitter *emitter, const struct lanes_value *call);
void lanes_emit_routine_call(struct lanes_emitter *emitter, const struct lanes_value *call);

/* block_calls.c */
LLVMTypeRef lanes_block_function_type(struct lanes_emitter *emitter);
void lanes_enter_block_function(struct lanes_emitter *emitter);
void lanes_emit_block_return(struct lanes_emitter *emitter, LLVMValueRef end);
/* Each gang saves its arguments, and the call follows when all have. */
void lanes_save_arguments(struct lanes_emitter *emitter, const struct lanes_value *call);
void lanes_emit_block_call(struct lanes_emitter *emitter, const struct lanes_value *call);

/* variables.c: does most of the work of mem2reg, in less time. */
void lanes_promote_variables(LLVMBuilderRef builder, LLVMValueRef function);

/* remarks.c. `what` is a noun, such as "a gather". The caller frees the remark. */
void lanes_note(struct lanes_emitter *emitter, LLVMValueRef ir, const char *what);
char *lanes_remark(const struct lanes_kernel *kernel, const struct lanes_notes *notes);

/* guards.c: whether, when a whole gang takes this edge of the node at hand, the later gangs have
 * nothing to do in the region. */
bool lanes_ends_region(const struct lanes_emitter *emitter, int edge);

/* Whether the first gang does all that the region at hand has to do. */
bool lanes_is_uniform_region(const struct lanes_emitter *emitter);

/* streams.c: reorders the code before `stores`, which are one for each part and in a row. */
void lanes_order_stream(struct lanes_emitter *emitter, const struct lanes_parts *stores);
