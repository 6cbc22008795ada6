/* The tables of passes. Each is defined in the folder of its passes. Only jobs/ names them all. */
#pragma once

#include "compiler/ir/pass.h"

/* link_passes.c: from the merged inputs to the bitcode that an image keeps; the checks on that,
 * once no symbol is missing; and on to the IR that PTX or an AMD object is made from. */
extern const struct ferry_pass ferry_link_passes[], ferry_link_checks[], ferry_emit_passes[];

/* lower_passes.c: from a slice to the neutral form, which starts with the translation of what only
 * a GPU has; on to code for either tier; and from there to a binary. */
extern const struct ferry_pass ferry_translation_passes[], ferry_neutral_passes[],
    ferry_fiber_tier_passes[], ferry_lane_tier_passes[], ferry_binary_passes[];

/* The first is in compiler/fixes, and the others in compiler/lto/language_passes.c. */
extern const struct ferry_pass ferry_fixes_file_passes[];     /* one file, as clang left it */
extern const struct ferry_pass ferry_fixes_merged_passes[];   /* before the libraries join */
extern const struct ferry_pass ferry_fixes_symbol_passes[];   /* whenever libraries have joined */
extern const struct ferry_pass ferry_fixes_legalise_passes[]; /* once dead code has gone */
extern const struct ferry_pass ferry_fixes_call_passes[];     /* once nothing unwinds */
extern const struct ferry_pass ferry_fixes_late_passes[];     /* after the optimiser */

/* OpenMP: before the libraries join, before the optimiser, and after it. */
extern const struct ferry_pass ferry_openmp_prepare_passes[], ferry_openmp_optimise_passes[],
    ferry_openmp_late_passes[];

/* For hardware alone, after the bitcode has been written. */
extern const struct ferry_pass ferry_native_passes[];

/* compiler/instrument: on the GPU's own module, before its intrinsics are translated, and on code
 * that is ready for fibers. */
extern const struct ferry_pass ferry_instrument_first_passes[], ferry_instrument_gpu_passes[],
    ferry_instrument_passes[];

/* Counts the turns of loops that may wait, for both tiers. */
extern const struct ferry_pass ferry_turns_passes[];
/* compiler/fibers: what the scheduler needs, and the ties to the back end. */
extern const struct ferry_pass ferry_fibers_passes[], ferry_bind_passes[];
/* compiler/lanes: from the code of one thread to that of a block. */
extern const struct ferry_pass ferry_lanes_passes[];
