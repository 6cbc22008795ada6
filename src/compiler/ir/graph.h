/* The call graph of a neutral module, and what each function may do. */
#pragma once

#include "compiler/ir/components.h"
#include "compiler/ir/edit.h"
#include "support/table.h"

enum ferry_effect {
  FERRY_MEETS = 1 << 0,     /* a barrier or a warp operation */
  FERRY_CONVERGES = 1 << 1, /* a warp operation among the lanes that get there together */
  FERRY_POLLS = 1 << 2,     /* a loop that may wait, or a sleep */
  FERRY_SLEEPS = 1 << 3,
};

struct ferry_graph_node {
  LLVMValueRef function;
  bool address_taken, recursive;
  /* A part of the device's libc that one thread can run alone, whatever its block is doing. */
  bool library;
  unsigned effects;        /* with those of all callees */
  unsigned user_effects;   /* without those inside the library */
  size_t size;             /* in instructions, once all that can be has been inlined */
  ferry_value_list shared; /* the shared variables that it names */
};

/* Node 0 has no function. It stands for indirect calls, and calls all whose address is taken. A
 * function that another unit defines may do anything. */
struct ferry_graph {
  struct ferry_graph_node *nodes;
  ferry_index_list *callees;
  size_t count;
  struct ferry_table indices;
};

struct ferry_graph ferry_graph_build(LLVMModuleRef module);
void ferry_graph_free(struct ferry_graph *graph);
struct ferry_graph_node *ferry_graph_node(const struct ferry_graph *graph, LLVMValueRef function);
/* What the instruction may do, through its callees too. */
unsigned ferry_graph_effects(const struct ferry_graph *graph, LLVMValueRef instruction);
/* The nodes that `function` reaches, and its own. The caller frees `items`. */
ferry_index_list ferry_graph_reach(const struct ferry_graph *graph, LLVMValueRef function);
