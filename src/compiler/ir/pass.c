#include "compiler/ir/pass.h"

#include "compiler/ir/module.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static ferry_status call(struct ferry_pipeline *pipeline, const struct ferry_pass *pass) {
  if (pass->module)
    return pass->module(*pipeline->module);
  if (pass->link)
    return pass->link(pipeline->link);
  if (pass->lower)
    return pass->lower(pipeline->lowering);
  if (pass->table)
    return ferry_passes_run(pipeline, pass->table);
  LLVMTargetMachineRef machine = pipeline->machine ? *pipeline->machine : NULL;
  return ferry_module_run(*pipeline->module, machine, pass->llvm);
}

/* Clang writes invalid IR for some programs that a later pass refuses, and no pass is to blame. */
static bool wants_verifying(struct ferry_pipeline *pipeline, const struct ferry_pass *pass) {
  if (pass->table || pass->llvm || !ferry_env_flag("FERRY_VERIFY"))
    return false;
  if (!pipeline->is_valid) {
    ferry_status status = ferry_module_verify(*pipeline->module);
    pipeline->is_valid = !status;
    ferry_status_free(status);
  }
  return pipeline->is_valid;
}

static ferry_status run_and_check(struct ferry_pipeline *pipeline, const struct ferry_pass *pass) {
  bool verifies = wants_verifying(pipeline, pass);
  clock_t start = clock();
  FERRY_TRY(call(pipeline, pass));
  if (!pass->table && ferry_env_flag("FERRY_TIME_PASSES"))
    fprintf(stderr, "%9.1f ms  %s\n", (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC, pass->name);
  const struct ferry_buffer *errors = pipeline->errors;
  if (errors && errors->size)
    return ferry_fail(FERRY_COMPILE, "%.*s", (int)errors->size - 1, errors->data);
  if (verifies)
    return ferry_status_note(ferry_module_verify(*pipeline->module), "after the pass %s",
                             pass->name);
  return NULL;
}

ferry_status ferry_pass_run(struct ferry_pipeline *pipeline, const struct ferry_pass *pass) {
  if ((pipeline->conditions & pass->only) == pass->only)
    FERRY_TRY(run_and_check(pipeline, pass));
  if (pipeline->last && strcmp(pipeline->last, pass->name) == 0)
    pipeline->stopped = true;
  return NULL;
}

ferry_status ferry_passes_run(struct ferry_pipeline *pipeline, const struct ferry_pass *table) {
  for (const struct ferry_pass *pass = table; pass->name && !pipeline->stopped; pass++)
    FERRY_TRY(ferry_pass_run(pipeline, pass));
  return NULL;
}

const struct ferry_pass *ferry_pass_find(const struct ferry_pass *table, const char *name) {
  for (const struct ferry_pass *pass = table; pass->name; pass++) {
    if (strcmp(pass->name, name) == 0)
      return pass;
    const struct ferry_pass *inner = pass->table ? ferry_pass_find(pass->table, name) : NULL;
    if (inner)
      return inner;
  }
  return NULL;
}
