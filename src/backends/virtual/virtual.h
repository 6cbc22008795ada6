/* The virtual GPU: a back end that compiles GPU bitcode for the host's CPU. */
#pragma once

#include "runtime/backend.h"

extern const struct ferry_backend ferry_virtual_backend;
