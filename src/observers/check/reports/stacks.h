/* The call stacks that reports show, of kernels and of the host. */
#pragma once

#include "observers/check/places.h"

/* The innermost frame comes first. `user` is the index of the first that is in the user's code. */
struct stack {
  struct ferry_source_frame *items;
  size_t count, capacity, user;
};
void ferry_stack_add_trail(struct stack *stack, struct trail trail);

/* Whether host code belongs to the system or to ferry. */
bool ferry_is_in_runtime_library(const void *code);
