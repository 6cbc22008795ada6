#pragma once

/* Where the device will be virtual, sets the environment so that programs which were built for
 * NVIDIA's driver, compilers and toolkit find ferry's. */
void ferry_serve_cuda_clients(void);

/* The path of ferry's own nvcc, ptxas or nvlink, if that is what `name` means to such a program.
 * Else null. Free it. */
char *ferry_find_cuda_tool(const char *name);
