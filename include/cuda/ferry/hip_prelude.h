/* The driver includes this before every .hip file. No header of the user's has its name. */
#include "../hip/hip_runtime.h"
