#pragma once

#include "api/driver/call.h"

/* Whether cuMemMap has put memory at this address. */
bool driver_is_mapped(CUdeviceptr address);
