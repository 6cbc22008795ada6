/* Thrust 1 includes this header, but uses nothing of NVIDIA's occupancy calculator. */
#pragma once

#include "cuda_runtime.h"

#define __FERRY_NO_CALCULATOR                                                                      \
  __FERRY_LEFT_OUT("the occupancy calculator; use cudaOccupancyMaxActiveBlocksPerMultiprocessor")
typedef int cudaOccDeviceProp __FERRY_NO_CALCULATOR;
typedef int cudaOccFuncAttributes __FERRY_NO_CALCULATOR;
typedef int cudaOccResult __FERRY_NO_CALCULATOR;
