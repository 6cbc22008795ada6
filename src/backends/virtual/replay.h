/* Finds the thread of a fault in vector code, which only knows the block. */
#pragma once

#include "backends/virtual/job.h"

/* `job` describes the same launch for fibers. If running the block again gives the same fault, this
 * replaces `fault` by that one. The run changes nothing in the process. */
void ferry_replay_fault(struct ferry_job *job, struct ferry_fault *fault);
