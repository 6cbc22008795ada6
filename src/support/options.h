/* The option parser of ferry's own commands. */
#pragma once

#include "support/text.h"

/* A row has a name, such as "--arch" or "-o", and one of the four places for its result. A value
 * follows as the next word, after "=", or straight after a name of one letter. A row without a name
 * ends the table. */
struct ferry_option {
  const char *name;
  bool *flag;         /* takes no value */
  const char **value; /* the last one given; points into argv */
  uint64_t *number;
  struct ferry_strings *list; /* all that are given */
};

/* Appends the words that are no options to `out_operands`, as well as all words after "--". */
ferry_status ferry_options_parse(const struct ferry_option *table, int argc, char *const *argv,
                                 struct ferry_strings *out_operands);
/* Stops at the first word that is no option, or after "--", and gives its index. This suits a
 * command whose operands are another program and its options. */
ferry_status ferry_options_parse_leading(const struct ferry_option *table, int argc,
                                         char *const *argv, int *out_index);

/* The reverse: appends the words that would give the places the values that they have now. */
void ferry_options_write(const struct ferry_option *table, struct ferry_strings *out_words);
/* Parses the option at `*index`, and moves past it and its value. This suits a command that passes
 * some options on. */
ferry_status ferry_options_parse_one(const struct ferry_option *table, int argc, char *const *argv,
                                     int *index);
