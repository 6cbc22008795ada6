/* Finds the rule whose form an instruction has, or says why there is none. */
#include "compiler/ptx/instruction.h"

#include <string.h>

static const struct ptx_rule *const tables[] = {
    ptx_memory_rules,     ptx_integer_rules,    ptx_bit_rules,     ptx_float_rules,
    ptx_comparison_rules, ptx_conversion_rules, ptx_control_rules, ptx_thread_rules,
    ptx_atomic_rules,     ptx_async_rules,      ptx_matrix_rules,  ptx_video_rules};

/* Parts of the instruction set that no rule covers. One of these words makes an instruction
 * unsupported, where it would otherwise be malformed. */
static const char unsupported_opcodes[] =
    "tex|tld4|txq|istypep|suld|sust|sured|suq|wgmma|multimem|tensormap|tcgen05|"
    "clusterlaunchcontrol";
static const char unsupported_modifiers[] =
    "tensor|tensormap|reduce|async|bulk|multicast::cluster|sp|sp::ordered_metadata|const|param|"
    "block_scale|kind::f8f6f4|oob|rs|f32x2|e2m1x2|e2m3x2|e3m2x2|ue8m0x2|m16n16|m8n16|m16n8";

/* `words` ends at a space, a question mark or its NUL. */
int ptx_index_of(const char *word, const char *words) {
  for (int index = 0;; index++) {
    size_t same = 0;
    while (word[same] && word[same] == words[same])
      same++;
    size_t rest = strcspn(words + same, "|? ");
    if (!word[same] && !rest)
      return index;
    words += same + rest;
    if (*words++ != '|')
      return -1;
  }
}

int ptx_choice(const struct ptx_instruction *in, const char *words) {
  for (unsigned i = 0; i < in->statement->modifier_count; i++) {
    int index = ptx_index_of(in->statement->modifiers[i], words);
    if (index >= 0)
      return index;
  }
  return -1;
}

bool ptx_has(const struct ptx_instruction *in, const char *words) {
  return ptx_choice(in, words) >= 0;
}

bool ptx_is(const struct ptx_instruction *in, const char *opcodes) {
  return ptx_index_of(in->statement->opcode, opcodes) >= 0;
}

void ptx_reject(struct ptx_instruction *in, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *cause = ferry_vformat(format, arguments);
  va_end(arguments);
  if (!in->problem)
    in->problem = ferry_fail(FERRY_MALFORMED, "%s", cause);
}

void ptx_refuse(struct ptx_instruction *in, const char *why) {
  struct ferry_buffer name = {0};
  ferry_buffer_printf(&name, "%s", in->statement->opcode);
  for (unsigned i = 0; i < in->statement->modifier_count; i++)
    ferry_buffer_printf(&name, ".%s", in->statement->modifiers[i]);
  if (why)
    ferry_buffer_printf(&name, " %s", why);
  if (!in->problem)
    in->problem = ferry_fail(FERRY_UNSUPPORTED, "%s", name.data);
  ferry_buffer_free(&name);
}

static const char *next_group(const char *group) {
  group += strcspn(group, " ");
  return group + strspn(group, " ");
}

/* Each group takes the first modifier that it has and that no earlier group took. */
static bool has_form(const struct ptx_statement *statement, const char *form) {
  unsigned count = statement->modifier_count, taken = 0;
  for (const char *group = form; *group; group = next_group(group)) {
    unsigned i = 0;
    while (i < count && (taken >> i & 1 || ptx_index_of(statement->modifiers[i], group) < 0))
      i++;
    bool is_optional = group[strcspn(group, "? ")] == '?';
    if (i < count)
      taken |= 1u << i;
    else if (!is_optional)
      return false;
  }
  return taken == (1u << count) - 1;
}

/* The next rule for the instruction's opcode. Start with a zeroed cursor. */
struct cursor {
  size_t table, row;
};

static const struct ptx_rule *next_rule(const struct ptx_instruction *in, struct cursor *cursor) {
  while (cursor->table < FERRY_COUNT(tables)) {
    const struct ptx_rule *rule = &tables[cursor->table][cursor->row++];
    if (!rule->opcodes)
      *cursor = (struct cursor){.table = cursor->table + 1};
    else if (ptx_is(in, rule->opcodes))
      return rule;
  }
  return NULL;
}

static bool any_form_takes(const struct ptx_instruction *in, const char *modifier) {
  struct cursor cursor = {0};
  for (const struct ptx_rule *rule; (rule = next_rule(in, &cursor));)
    for (const char *group = rule->form; *group; group = next_group(group))
      if (ptx_index_of(modifier, group) >= 0)
        return true;
  return false;
}

static void explain_missing_form(struct ptx_instruction *in) {
  const struct ptx_statement *statement = in->statement;
  bool is_known = next_rule(in, &(struct cursor){0});
  if (!is_known && !ptx_is(in, unsupported_opcodes))
    return ptx_reject(in, "there is no instruction %s", statement->opcode);
  if (!is_known)
    return ptx_refuse(in, NULL);
  for (unsigned i = 0; i < statement->modifier_count; i++) {
    const char *modifier = statement->modifiers[i];
    if (!any_form_takes(in, modifier) && ptx_index_of(modifier, unsupported_modifiers) >= 0)
      return ptx_refuse(in, NULL);
  }
  for (unsigned i = 0; i < statement->modifier_count; i++)
    if (!any_form_takes(in, statement->modifiers[i]))
      return ptx_reject(in, "%s does not take .%s", statement->opcode, statement->modifiers[i]);
  ptx_reject(in, "%s lacks a type or a modifier, or has some that do not go together",
             statement->opcode);
}

static void note_types(struct ptx_instruction *in) {
  size_t count = 0;
  for (unsigned i = 0; i < in->statement->modifier_count && count < FERRY_COUNT(in->types); i++) {
    const struct ptx_type *type = ferry_ptx_type(in->statement->modifiers[i]);
    if (type)
      in->types[count++] = type;
  }
  in->type = in->types[0];
}

const struct ptx_rule *ptx_find_rule(struct ptx_instruction *in) {
  struct cursor cursor = {0};
  const struct ptx_rule *nearest = NULL;
  for (const struct ptx_rule *rule; (rule = next_rule(in, &cursor));) {
    if (!has_form(in->statement, rule->form))
      continue;
    if (in->operand_count >= rule->min_operands && in->operand_count <= rule->max_operands) {
      note_types(in);
      return rule;
    }
    nearest = rule;
  }
  if (!nearest)
    explain_missing_form(in);
  else if (nearest->min_operands == nearest->max_operands)
    ptx_reject(in, "it takes %u operands, not %zu", nearest->min_operands, in->operand_count);
  else
    ptx_reject(in, "it takes %u to %u operands, not %zu", nearest->min_operands,
               nearest->max_operands, in->operand_count);
  return NULL;
}
