/* Names, files and lines as an observer shows them. All of this is thread-safe. */
#pragma once

#include "abi/observed.h"
#include "support/symbols.h"
#include "support/text.h"

/* Copies that outlive the code that they describe. Equal values give the same pointer, and null
 * passes through. */
const void *ferry_keep_bytes(const void *data, size_t size);
const char *ferry_keep_text(const char *text);
const struct ferry_source_frame *ferry_keep_frame(const struct ferry_source_frame *frame);
/* Formats a text, and keeps it. */
const char *ferry_phrase(const char *format, ...) FERRY_PRINTF(1, 2);

/* A symbol as a user would say it. */
const char *ferry_plain_name(const char *symbol);
/* Such a name without its types: "my::scan" for "void my::scan<int>(int*)". */
const char *ferry_short_name(const char *name);
/* Whether a shell pattern matches such a name: whole, short, or without its namespace too. A target
 * region also goes by the name of its function. */
bool ferry_matches_function(const char *pattern, const char *name);
/* Whether the file, which may be null, is a header of ferry, of clang or of the system. */
bool ferry_is_system_header(const char *file);
/* `path` without the working directory, as that was at the first call. */
const char *ferry_short_path(const char *path);

/* Appends the lines of a text file, without their ends or a byte order mark. */
ferry_status ferry_read_lines(const char *path, struct ferry_strings *out_lines);
/* Turns control characters into blanks, so that a line of source cannot command a terminal. */
void ferry_blank_controls(char *text);
