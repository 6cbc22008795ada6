/* The functions that an OpenMP kernel can reach, and in which parts of it. */
#pragma once

#include "compiler/fixes/openmp.h"
#include "support/table.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

enum ferry_openmp_level { FERRY_OUTSIDE_PARALLEL = 1 << 0, FERRY_INSIDE_PARALLEL = 1 << 1 };

struct ferry_openmp_edge {
  struct ferry_openmp_node *to;
  bool starts_parallel;
};

/* A function with a body. */
struct ferry_openmp_node {
  LLVMValueRef function;
  FERRY_LIST(struct ferry_openmp_edge) edges; /* what it calls or takes the address of */
  FERRY_LIST(LLVMValueRef) outside_calls;     /* calls to functions without a body here */
  bool scanned, opaque; /* opaque: it calls through a pointer, or holds assembly */
  /* These hold for the kernel that was last explored. */
  unsigned levels;
  bool shared; /* something besides that kernel may run it */
};

/* Starts zeroed. Each function is read once, however many kernels reach it. */
struct ferry_openmp_graph {
  struct ferry_table nodes;
  FERRY_LIST(struct ferry_openmp_node *) reached;
};

/* Sets `reached`, and those nodes' `levels` and `shared`. */
void ferry_openmp_explore(struct ferry_openmp_graph *graph, LLVMValueRef kernel);
void ferry_openmp_graph_free(struct ferry_openmp_graph *graph);
