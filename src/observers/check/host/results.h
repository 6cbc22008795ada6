/* Reads the machine code after a call, to learn what becomes of the call's result. */
#pragma once

/* A later one outweighs an earlier. Whatever cannot be followed counts as a use. */
enum ferry_fate { FERRY_DROPPED, FERRY_RETURNED, FERRY_USED };

enum ferry_fate ferry_result_fate(const void *return_address);
