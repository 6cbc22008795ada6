#pragma once

#include <stddef.h>
#include <stdint.h>

/* Any text gives valid IR or an error, and a manifest or an error. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
