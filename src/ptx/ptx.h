/* The PTX parser. It turns text into a tree in which every name is resolved and every operand has
 * a kind. It knows the syntax of NVIDIA's "Parallel Thread Execution ISA", but not which
 * instructions exist or what they do: that is for compiler/ptx. */
#pragma once

#include "support/alloc.h"
#include "support/buffer.h"

#include <stdbool.h>

enum {
  PTX_MAX_TEXT_BYTES = 256 << 20,
  PTX_MAX_INITIAL_BYTES = 256 << 20, /* of all initial values together */
  PTX_MAX_NESTING = 200,             /* of blocks, of brackets and of operators */
  PTX_MAX_MODIFIERS = 16,
};
#define PTX_MAX_VARIABLE_BYTES (UINT64_C(1) << 40)

enum ptx_kind { PTX_BITS, PTX_UNSIGNED, PTX_SIGNED, PTX_FLOAT, PTX_PREDICATE, PTX_HANDLE };

struct ptx_type {
  const char *name; /* "f16x2" */
  enum ptx_kind kind;
  unsigned bits;
  unsigned elements; /* 2 for a packed pair, else 1 */
  unsigned exponent_bits;
};

/* Null if `name`, which has no dot, is not a type. */
const struct ptx_type *ferry_ptx_type(const char *name);

enum ptx_space { PTX_GENERIC, PTX_REG, PTX_GLOBAL, PTX_CONST, PTX_SHARED, PTX_LOCAL, PTX_PARAM };
enum ptx_linkage { PTX_STATIC, PTX_EXTERN, PTX_VISIBLE, PTX_WEAK, PTX_COMMON };

enum ptx_symbol_kind {
  PTX_UNDECLARED, /* only in inline assembly, where the program may define the name */
  PTX_VARIABLE,   /* registers and parameters too */
  PTX_FUNCTION,
  PTX_LABEL,
  PTX_PROTOTYPE, /* .callprototype */
  PTX_TARGETS,   /* .branchtargets or .calltargets */
};

enum ptx_operand_kind {
  PTX_REGISTER,
  PTX_SPECIAL, /* %tid.x; `name` and `selector` have no punctuation */
  PTX_INTEGER,
  PTX_REAL,
  PTX_SYMBOL,  /* any other name, plus `integer` bytes */
  PTX_ADDRESS, /* [symbol + integer], where `symbol` may be null; a texture's has `items` too */
  PTX_VECTOR,  /* {items} */
  PTX_LIST,    /* (items) */
  PTX_PAIR,    /* items[0]|items[1] */
  PTX_SINK,    /* _ */
};

struct ptx_operands {
  struct ptx_operand *items;
  size_t count;
};

struct ptx_operand {
  enum ptx_operand_kind kind;
  bool negated;   /* by ! or - */
  bool is_single; /* a real that was written as 0f, whose bits are in `integer` */
  union {
    struct ptx_symbol *symbol;
    const char *name;
    double real;
  };
  uint64_t integer;
  const char *selector; /* as in r.b0 or v.x; else null */
  struct ptx_operands parts;
};

/* Eight bytes of an initial value that hold an address. */
struct ptx_relocation {
  uint64_t offset, addend;
  struct ptx_symbol *symbol;
};

struct ptx_symbol {
  const char *name;
  enum ptx_symbol_kind kind;
  enum ptx_linkage linkage;
  unsigned line;

  /* Of a variable. */
  enum ptx_space space;
  const struct ptx_type *type;
  unsigned vector; /* 1, 2, 4 or 8 */
  bool is_array, is_pointer, is_managed;
  uint64_t size, alignment;    /* in bytes; the size of `name[]` is 0 */
  struct ferry_buffer initial; /* the bytes past its end are zero */
  FERRY_LIST(struct ptx_relocation) relocations;

  struct ptx_function *function; /* of a function or a prototype */
  struct ptx_symbol *aliasee;    /* of a function that .alias defines */
  struct ptx_operands targets;

  void *value; /* for whoever reads the tree */
};

typedef FERRY_LIST(struct ptx_symbol *) ptx_symbol_list;

/* From .loc; `line` is 0 before the first. */
struct ptx_location {
  unsigned file, line, column;
};

/* A label or an instruction. */
struct ptx_statement {
  struct ptx_symbol *label;
  const char *opcode;
  const char **modifiers; /* types too, without their dots */
  unsigned modifier_count;
  unsigned line;
  struct ptx_location location;
  struct ptx_operands operands;
  struct ptx_symbol *guard;
  bool guard_negated;
  struct ferry_bytes text; /* borrowed from the input */
};

struct ptx_function {
  bool is_kernel, is_defined;
  unsigned line;
  ptx_symbol_list results, parameters;
  ptx_symbol_list variables; /* that the body declares, but for registers */
  FERRY_LIST(struct ptx_statement) statements;
  uint32_t max_threads[3], required_threads[3], cluster_blocks[3]; /* 0 where not stated */
};

struct ptx_file {
  unsigned number;
  const char *path;
};

struct ptx_module {
  unsigned version;   /* times ten */
  const char *target; /* "sm_90a" */
  unsigned address_bits;
  ptx_symbol_list symbols; /* the functions and variables outside any function */
  FERRY_LIST(struct ptx_file) files;
  struct ptx_parser *parser; /* owns the memory */
};

/* Whether the text starts with .version, after any comments. */
bool ferry_is_ptx(struct ferry_bytes text);

/* The text must outlive the module, and may end early with a NUL. An error reads "line 3: CAUSE".
 * Free the module also after a failure. */
ferry_status ferry_ptx_parse(struct ferry_bytes text, struct ptx_module *out_module);
/* Reads no further than the version and the target. */
ferry_status ferry_ptx_parse_header(struct ferry_bytes text, struct ptx_module *out_module);
void ferry_ptx_free(struct ptx_module *module);

/* Inline assembly. The asm statements of one function are parsed in order into one module, which
 * starts zeroed, because one may use a register that another has declared. */
struct ptx_symbol *ferry_ptx_declare_register(struct ptx_module *module, const char *name,
                                              const struct ptx_type *type);
ferry_status ferry_ptx_parse_inline(struct ptx_module *module, struct ferry_bytes text,
                                    const struct ptx_function **out_body);
