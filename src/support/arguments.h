/* Command lines with @response files. */
#pragma once

#include "support/text.h"

/* Appends `argv` to `out`, replacing each @FILE by the words in it, with GNU quoting. As with GCC,
 * an @word that names no file stays as it is. */
ferry_status ferry_arguments_expand(int argc, char *const *argv, struct ferry_strings *out);

/* Appends the words of `text`, with the same quoting. */
void ferry_arguments_split(const char *text, struct ferry_strings *out);

/* Writes `count` words as a response file. */
ferry_status ferry_arguments_write(const char *path, char *const *words, size_t count);
