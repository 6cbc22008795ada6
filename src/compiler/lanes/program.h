/* A kernel and the functions that it calls in vector form, and the steps that work on them all. */
#pragma once

#include "compiler/lanes/kernel.h"

struct lanes_program {
  struct ferry_lowering *lowering;
  struct lanes_kernel *kernels; /* the entry, and then each function after one that calls it */
  size_t count;
};

static inline unsigned lanes_block_threads(const struct ferry_lowering *lowering) {
  return lowering->block[0] * lowering->block[1] * lowering->block[2];
}

/* The functions that return text give null for success, else why the kernel is declined. */

/* program.c */
struct lanes_program lanes_program_open(struct ferry_lowering *lowering);
void lanes_program_close(struct lanes_program *program);
/* Runs all analyses. It uses the gang that lanes_plan chose, if that has run. */
const char *lanes_program_analyse(struct lanes_program *program);
/* Chooses the gang, and how barriers are handled. */
const char *lanes_plan(struct lanes_program *program);

/* indirect.c: calls directly those targets of indirect calls that must run as vector code. */
const char *lanes_expose_calls(struct ferry_lowering *lowering);

/* specialise.c. Marks each function that the kernel calls: to be inlined, to get a vector form, or
 * to be called for one lane after another. */
const char *lanes_choose_inlining(struct ferry_lowering *lowering);
/* Inlines, and folds what the block's shape makes constant. */
ferry_status lanes_specialise(struct ferry_lowering *lowering);

/* prepare.c: leaves scalar code with two-way branches, simple loops and isolated barriers. */
const char *lanes_prepare(struct lanes_program *program);

/* exits.c: makes one exit of the several that unrolling gives a loop. */
const char *lanes_join_exits(struct lanes_program *program);
/* words.c: joins the accesses to narrow elements of one word. */
const char *lanes_access_words(struct lanes_program *program);
/* unpacking.c: converts narrow floats before they are shuffled, and not after. */
const char *lanes_unpack_before_shuffles(struct lanes_program *program);
/* arrivals.c: lets all threads arrive first, where they are likely to wait for each other. */
const char *lanes_arrive_before_waits(struct lanes_program *program);
/* tiles.c: these two keep the sums of a thread's tile in registers. */
const char *lanes_unroll_tiles(struct lanes_program *program);
const char *lanes_order_tiles(struct lanes_program *program);
/* private.c: interleaves the threads' arrays. */
const char *lanes_interleave_arrays(struct lanes_program *program);

/* recompute.c: copies cheap instructions to their users. */
const char *lanes_recompute(struct lanes_program *program);

/* functions.c: makes the vector code, and sets the lowering's `entry` and `remark`. */
const char *lanes_emit(struct lanes_program *program);
