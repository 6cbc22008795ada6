/* The work that kernels add themselves (ferry/child_launches.h). */
#pragma once

#include "api/cuda/registry.h"

ferry_status cuda_program_adds_children(struct ferry_program *program, bool *out_adds);
/* Launches a kernel of such a program. It ends when all the work that came of it has. */
cudaError_t cuda_launch_with_children(struct ferry_queue *queue,
                                      const struct cuda_instance *instance,
                                      const struct ferry_launch *launch);
