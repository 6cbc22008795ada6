/* Compiles a slice of an image for the virtual GPU. */
#include "compiler/jobs/lower.h"

#include "compiler/jobs/jobs.h"
#include "compiler/jobs/tables.h"
#include "compiler/slices/slices.h"
#include "support/file.h"
#include "support/symbols.h"

#include <stdio.h>

enum { REMARK_BLOCK = 256 };

ferry_status ferry_lower_open_slice(struct ferry_lowering *lowering,
                                    const struct ferry_request *request, struct ferry_bytes bitcode,
                                    const struct ferry_outline *outline) {
  const struct ferry_lower_request *asked = &request->lower;
  struct ferry_strings kernels = {0};
  ferry_strings_extend(&kernels, &asked->kernels);
  for (size_t i = 0; asked->all_kernels && i < outline->kernels.count; i++)
    ferry_strings_add(&kernels, outline->kernels.items[i].name);
  LLVMModuleRef slice;
  ferry_status status = ferry_slice_extract(bitcode, outline, asked->core, &kernels, &slice);
  ferry_strings_free(&kernels);
  FERRY_TRY(status);

  struct ferry_arch arch;
  FERRY_TRY(ferry_arch_parse(LLVMGetTarget(slice), request->arch, &arch));
  FERRY_TRY(ferry_lower_open(lowering, slice, &arch));
  lowering->outline = outline;
  lowering->warp_size = outline->header.warp_size;
  lowering->holds_core = asked->core;
  lowering->kernel_name = asked->kernels.count ? asked->kernels.items[0] : NULL;
  for (int axis = 0; axis < 3; axis++)
    lowering->block[axis] = asked->block[axis];
  lowering->lane_width = asked->lane_width;
  lowering->huge_arrays = asked->huge_arrays;
  lowering->bypass_caches = asked->bypass_caches;
  return ferry_lower_set_observer(lowering, asked->observer);
}

/* The reply says if the lane tier declines the kernel, and why. */
static ferry_status run_passes(struct ferry_lowering *lowering, struct ferry_reply *reply) {
  struct ferry_pipeline pipeline = ferry_lower_pipeline(lowering);
  FERRY_TRY(ferry_passes_run(&pipeline, ferry_neutral_passes));
  if (!lowering->block[0]) {
    FERRY_TRY(ferry_passes_run(&pipeline, ferry_fiber_tier_passes));
    return ferry_passes_run(&pipeline, ferry_binary_passes);
  }
  FERRY_TRY(ferry_lower_choose_kernel(lowering));
  const char *refusal = lowering->kernel->refusal;
  if (!refusal)
    FERRY_TRY(ferry_passes_run(&pipeline, ferry_lane_tier_passes));
  reply->message = ferry_strdup(refusal ?: lowering->remark);
  if (refusal || !lowering->entry) {
    reply->outcome = FERRY_OUTCOME_DECLINED;
    return NULL;
  }
  return ferry_passes_run(&pipeline, ferry_binary_passes);
}

static ferry_status remark_on(struct ferry_request request, struct ferry_bytes bitcode,
                              const struct ferry_outline *outline,
                              const struct ferry_outline_kernel *kernel) {
  uint32_t threads = FERRY_MIN(kernel->facts.max_threads, REMARK_BLOCK);
  request.lower = (struct ferry_lower_request){.block = {threads, 1, 1}};
  ferry_strings_add(&request.lower.kernels, kernel->name);
  struct ferry_lowering lowering;
  struct ferry_reply reply = {.outcome = FERRY_OUTCOME_DONE};
  FERRY_TRY(ferry_lower_open_slice(&lowering, &request, bitcode, outline));
  FERRY_TRY(run_passes(&lowering, &reply));
  FERRY_AUTO_FREE char *name = ferry_source_name(kernel->name);
  const char *tier = reply.outcome == FERRY_OUTCOME_DONE ? "lanes" : "fibers";
  fprintf(stderr, FERRY_REMARK_FORMAT, name, threads, 1, 1, tier, reply.message);
  ferry_reply_free(&reply);
  ferry_strings_free(&request.lower.kernels);
  LLVMContextDispose(lowering.context);
  return NULL;
}

ferry_status ferry_job_lower(const struct ferry_request *request, struct ferry_reply *reply) {
  static struct ferry_outline outline;
  static struct ferry_lowering lowering;
  static struct ferry_shared_object object;
  struct ferry_bytes bitcode;
  ferry_lower_configure_llvm();
  FERRY_TRY(ferry_file_map(request->input, &bitcode));
  if (!ferry_outline_read(bitcode, &outline))
    return ferry_fail(FERRY_MALFORMED, "%s has no outline", request->input);
  if (request->lower.remarks_only) {
    for (size_t i = 0; i < outline.kernels.count; i++)
      FERRY_TRY(remark_on(*request, bitcode, &outline, &outline.kernels.items[i]));
    return NULL;
  }

  FERRY_TRY(ferry_lower_open_slice(&lowering, request, bitcode, &outline));
  ferry_shared_object_begin(&object, &lowering, request->output);
  ferry_status status = run_passes(&lowering, reply);
  if (!status && reply->outcome == FERRY_OUTCOME_DONE)
    return ferry_shared_object_finish(&object, &lowering);
  ferry_shared_object_abandon(&object);
  return status;
}
