/* The algebra of shapes: how the shape of a result follows from those of its operands. */
#pragma once

#include "compiler/lanes/kernel.h"

static const struct lanes_shape lanes_varying = {.kind = LANES_VARYING};

/* 64 for the number 0. */
unsigned lanes_trailing_zeros(uint64_t number);
struct lanes_shape lanes_uniform(unsigned zeros);
struct lanes_shape lanes_affine(int64_t stride, unsigned zeros, bool whole);
/* What holds for the sum or product of two values, or a choice between them. The stride is 0. */
struct lanes_shape lanes_common(const struct lanes_kernel *kernel, struct lanes_shape a,
                                struct lanes_shape b);
/* The shape of a value that is one of two, and the same one in all lanes. */
struct lanes_shape lanes_either(const struct lanes_kernel *kernel, struct lanes_shape a,
                                struct lanes_shape b);
/* The shape of an integer or address computation that has no varying operand. */
struct lanes_shape lanes_arithmetic(const struct lanes_kernel *kernel, LLVMValueRef ir);
/* Cuts the stride down to a type's `bits`, and draws what follows from that. */
struct lanes_shape lanes_normalise(const struct lanes_kernel *kernel, struct lanes_shape shape,
                                   unsigned bits);
