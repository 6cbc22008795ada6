/* Cooperative groups: the grid, clusters, blocks, tiles of a block, and the threads of a warp that
 * are active together. */
#ifndef _COOPERATIVE_GROUPS_H_ /* programs test for this name */
#define _COOPERATIVE_GROUPS_H_

#include "cuda_runtime.h"

#ifdef __FERRY_CUDA__
#include "ferry/groups/algorithms.h"
#include "ferry/groups/blocks.h"
#include "ferry/groups/tiles.h"
#endif

#endif
