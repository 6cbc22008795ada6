/* jobs/tables.h says when each of these tables runs. */
#include "compiler/lto/language.h"

const struct ferry_pass ferry_fixes_merged_passes[] = {
    {"require-jumps", .link = ferry_jumps_require_helpers},
    {"choose-variadic-layout", .link = ferry_variadic_choose_layout},
    {0},
};

const struct ferry_pass ferry_fixes_symbol_passes[] = {
    {"legalise-symbols", .link = ferry_legalise_names},
    {0},
};

const struct ferry_pass ferry_fixes_legalise_passes[] = {
    {"legalise-builtins", .link = ferry_legalise_calls},
    {"legalise-computed-goto", .link = ferry_legalise_gotos},
    {"lower-constructors", .link = ferry_initialisers_lower},
    {0},
};

const struct ferry_pass ferry_fixes_call_passes[] = {
    {"lower-jumps", .link = ferry_jumps_lower_to_returns},
    {"match-callees", .link = ferry_calls_match},
    {"match-formats", .link = ferry_formats_match},
    {"lay-out-variadic-arguments", .link = ferry_variadic_lay_out},
    {0},
};

const struct ferry_pass ferry_fixes_late_passes[] = {
    {"match-callees-again", .link = ferry_calls_match},
    {0},
};
