#pragma once

/* The section in which a cubin from ferry's ptxas keeps its PTX. */
#define FERRY_PTX_SECTION ".ferry.ptx"
