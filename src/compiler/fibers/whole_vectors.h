#pragma once

#include "compiler/simt/lowering.h"

/* Makes each aligned volatile access of 16 bytes one that other cores see whole. */
ferry_status ferry_lower_keep_vectors_whole(struct ferry_lowering *lowering);
