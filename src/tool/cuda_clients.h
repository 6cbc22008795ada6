#pragma once

/* Where the device will be virtual, sets the environment so that programs which were built for
 * NVIDIA's driver, compilers and toolkit find ferry's. */
void ferry_serve_cuda_clients(void);
