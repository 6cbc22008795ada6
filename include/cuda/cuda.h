/* Many programs include this header and use only the runtime API. The driver API is left out. */
#pragma once

#include "host_defines.h"

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12080

typedef int CUresult __FERRY_LEFT_OUT("the CUDA driver API");
typedef int CUdevice __FERRY_LEFT_OUT("the CUDA driver API");
typedef int CUdeviceptr __FERRY_LEFT_OUT("the CUDA driver API");
typedef int CUcontext __FERRY_LEFT_OUT("the CUDA driver API");
typedef int CUmodule __FERRY_LEFT_OUT("the CUDA driver API");
typedef int CUfunction __FERRY_LEFT_OUT("the CUDA driver API");
int cuInit(unsigned) __FERRY_LEFT_OUT("the CUDA driver API");
