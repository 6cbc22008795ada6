/* -static-libferry: the output carries ferry's libraries and libomp inside itself.
 *
 * They stay shared libraries, which registration/carried.c loads from memory. That is because
 * distributions have no archive of libomp, and a process must have one runtime even if several of
 * its parts carry one. */
#pragma once

#include "linker/link.h"

/* Appends a word of the host linker's command, or what takes the compiler's libraries from their
 * archives in its place. */
void ferry_carry_add_word(struct ferry_strings *command, const char *word);

/* Takes the output of the host link `command`, which shows what it needs, and links it again. */
ferry_status ferry_carry_libraries(struct ferry_link *link, const struct ferry_strings *command);
