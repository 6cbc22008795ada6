#pragma once

#include "compiler/simt/lowering.h"

/* Keeps later reads behind a read that may be of a flag, on hosts that would not by themselves. */
ferry_status ferry_lower_order_reads(struct ferry_lowering *lowering);
