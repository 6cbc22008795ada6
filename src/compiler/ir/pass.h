/* A pipeline is a table of named passes. A row can name another table, so each folder lists its own
 * passes. jobs/link_passes.c and jobs/lower_passes.c hold the tables that include all others. */
#pragma once

#include "support/buffer.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

struct ferry_device_link;
struct ferry_lowering;

/* Facts about a job that a row can depend on. */
enum ferry_condition {
  FERRY_FOR_NVIDIA = 1 << 0,
  FERRY_FOR_AMD = 1 << 1,
  FERRY_IF_OPTIMISING = 1 << 2, /* a link above -O0 */
  FERRY_IF_CLOSED_WORLD = 1 << 3,
  FERRY_IF_CHECKED = 1 << 4,
  FERRY_IF_DEBUGGED = 1 << 5,
  FERRY_IF_OBSERVED = 1 << 6, /* by the checker, a debugger or any other observer */
  FERRY_IF_UNOBSERVED = 1 << 7,
  FERRY_IF_PROFILED = 1 << 8,
  FERRY_IF_COVERED = 1 << 9,
};

/* A row has a name and one of the five ways to run. A row without a name ends the table. */
struct ferry_pass {
  const char *name;
  ferry_status (*module)(LLVMModuleRef); /* needs nothing but the IR */
  ferry_status (*link)(struct ferry_device_link *);
  ferry_status (*lower)(struct ferry_lowering *);
  const char *llvm; /* LLVM's own passes, in the syntax of opt -passes */
  const struct ferry_pass *table;
  unsigned only; /* the row is skipped unless all these conditions hold */
};

/* What the passes work on. The pointers lead into the job, so a pass may replace the module. */
struct ferry_pipeline {
  LLVMModuleRef *module;
  LLVMTargetMachineRef *machine; /* may be null */
  struct ferry_device_link *link;
  struct ferry_lowering *lowering;
  unsigned conditions;
  /* May be null. A pass can note many errors here, a line each. The run stops after that pass. */
  const struct ferry_buffer *errors;
  const char *last;       /* the name of a row to stop after, or null */
  bool stopped, is_valid; /* for the runner */
};

/* With FERRY_VERIFY=1, as in the tests, these verify the IR after each pass. With
 * FERRY_TIME_PASSES=1 they print the processor time of each. */
ferry_status ferry_pass_run(struct ferry_pipeline *pipeline, const struct ferry_pass *pass);
ferry_status ferry_passes_run(struct ferry_pipeline *pipeline, const struct ferry_pass *table);

/* The first row of that name in `table` or in the tables that it includes; else null. */
const struct ferry_pass *ferry_pass_find(const struct ferry_pass *table, const char *name);
