/* The driver includes this before every .cu file. No header of the user's has its name. */
#include "../cuda_runtime.h"
