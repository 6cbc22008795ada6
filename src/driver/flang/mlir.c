#include "driver/flang/mlir.h"

#include "support/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* "%5:2" defines "%5#0" and "%5#1". */
static size_t name_length(const char *value) { return 1 + strcspn(value + 1, " :#)"); }

static void define(struct ferry_mlir *module, const char *name, size_t line) {
  ferry_table_put(&module->definitions, name, name_length(name), (void *)(line + 1));
}

void ferry_mlir_open(const char *text, struct ferry_mlir *out_module) {
  *out_module = (struct ferry_mlir){0};
  ferry_strings_split(&out_module->lines, text, "\n");
  out_module->added = ferry_alloc(out_module->lines.count + 1, sizeof *out_module->added);
  /* Most locations are defined after their uses. */
  for (size_t line = 0; line < out_module->lines.count; line++)
    if (*out_module->lines.items[line] == '#')
      define(out_module, out_module->lines.items[line], line);
}

void ferry_mlir_print(const struct ferry_mlir *module, struct ferry_buffer *out_text) {
  for (size_t i = 0; i < module->lines.count; i++)
    ferry_buffer_printf(out_text, "%s%s\n", ferry_buffer_text(&module->added[i]),
                        module->lines.items[i]);
}

void ferry_mlir_close(struct ferry_mlir *module) {
  for (size_t i = 0; i < module->lines.count; i++)
    ferry_buffer_free(&module->added[i]);
  free(module->added);
  ferry_strings_free(&module->lines);
  ferry_table_free(&module->definitions);
}

static const char *start_of(const struct ferry_mlir *module, size_t line) {
  return module->lines.items[line] + strspn(module->lines.items[line], " ");
}

void ferry_mlir_visit(struct ferry_mlir *module, size_t line) {
  const char *start = start_of(module, line);
  if (*start == '%')
    define(module, start, line);
}

/* The bracket that opens the operands, or null if the line is not such an operation. */
static const char *operands_of(const struct ferry_mlir *module, size_t line, const char *name) {
  const char *start = start_of(module, line);
  if (*start == '%')
    start += strcspn(start, "\"");
  const char *rest = *start == '"' ? ferry_after_prefix(start + 1, name) : NULL;
  return rest && ferry_after_prefix(rest, "\"(") ? rest + 1 : NULL;
}

bool ferry_mlir_line_is(const struct ferry_mlir *module, size_t line, const char *name) {
  return operands_of(module, line, name) != NULL;
}

size_t ferry_mlir_end_of(const struct ferry_mlir *module, size_t line) {
  size_t indent = strspn(module->lines.items[line], " "), end = line;
  while (end + 1 < module->lines.count && !(strspn(module->lines.items[end], " ") == indent &&
                                            ferry_after_prefix(start_of(module, end), "})")))
    end++;
  return end;
}

static const char *closing_quote(const char *quote) {
  const char *at = quote + 1;
  while (*at && *at != '"')
    at += at[0] == '\\' && at[1] ? 2 : 1;
  return *at ? at : at - 1;
}

const char *ferry_mlir_split(const char *text, struct ferry_strings *out_items) {
  const char *item = text + 1, *at = item;
  for (int depth = 1; depth && *at; at++) {
    if (*at == '"')
      at = closing_quote(at);
    else if (strchr("([{<", *at))
      depth++;
    else if (strchr(")]}>", *at) && !ferry_after_prefix(at - 1, "->"))
      depth--;
    if (!depth || (depth == 1 && *at == ',')) {
      item += strspn(item, " ");
      if (item < at)
        ferry_strings_addf(out_items, "%.*s", (int)(at - item), item);
      item = at + 1;
    }
  }
  return at;
}

bool ferry_mlir_read(const struct ferry_mlir *module, size_t line, const char *name,
                     struct ferry_mlir_operation *out) {
  const char *text = module->lines.items[line], *at = operands_of(module, line, name);
  if (!at)
    return false;
  ferry_mlir_operation_free(out);
  out->line = line;
  out->head = ferry_format("%.*s", (int)(at - text), text);
  at = ferry_mlir_split(at, &out->operands);
  if (ferry_after_prefix(at, " <{")) {
    at = ferry_mlir_split(at + strlen(" <"), &out->properties);
    at += *at == '>';
  }
  const char *types = strstr(at, " : (");
  if (!types) {
    out->attributes = ferry_strdup(at);
    return ferry_after_prefix(at, " ({") != NULL;
  }
  out->attributes = ferry_format("%.*s", (int)(types - at), at);
  out->tail = ferry_strdup(ferry_mlir_split(types + strlen(" : "), &out->types));
  return out->types.count == out->operands.count;
}

bool ferry_mlir_read_definition(const struct ferry_mlir *module, const char *value,
                                const char *name, struct ferry_mlir_operation *out) {
  size_t found = (size_t)ferry_table_get(&module->definitions, value, name_length(value));
  return found && ferry_mlir_read(module, found - 1, name, out);
}

static void write_list(const char *open, const struct ferry_strings *items, const char *close,
                       struct ferry_buffer *out) {
  ferry_buffer_printf(out, "%s", open);
  for (size_t i = 0; i < items->count; i++)
    ferry_buffer_printf(out, "%s%s", i ? ", " : "", items->items[i]);
  ferry_buffer_printf(out, "%s", close);
}

void ferry_mlir_write(struct ferry_mlir *module, const struct ferry_mlir_operation *operation) {
  struct ferry_buffer text = {0};
  ferry_buffer_printf(&text, "%s", operation->head);
  write_list("(", &operation->operands, ")", &text);
  if (operation->properties.count)
    write_list(" <{", &operation->properties, "}>", &text);
  ferry_buffer_printf(&text, "%s", operation->attributes);
  if (operation->tail) {
    write_list(" : (", &operation->types, ")", &text);
    ferry_buffer_printf(&text, "%s", operation->tail);
  }
  free(module->lines.items[operation->line]);
  module->lines.items[operation->line] = text.data;
  module->is_changed = true;
}

void ferry_mlir_write_block(struct ferry_mlir *module, size_t line,
                            const struct ferry_strings *arguments) {
  struct ferry_buffer text = {0};
  write_list("^bb0(", arguments, "):", &text);
  free(module->lines.items[line]);
  module->lines.items[line] = text.data;
}

void ferry_mlir_operation_free(struct ferry_mlir_operation *operation) {
  free(operation->head);
  free(operation->attributes);
  free(operation->tail);
  ferry_strings_free(&operation->operands);
  ferry_strings_free(&operation->types);
  ferry_strings_free(&operation->properties);
  *operation = (struct ferry_mlir_operation){0};
}

static char **find_property(const struct ferry_mlir_operation *operation, const char *name) {
  for (size_t i = 0; i < operation->properties.count; i++) {
    const char *rest = ferry_after_prefix(operation->properties.items[i], name);
    if (rest && ferry_after_prefix(rest, " = "))
      return &operation->properties.items[i];
  }
  return NULL;
}

const char *ferry_mlir_property(const struct ferry_mlir_operation *operation, const char *name) {
  char **property = find_property(operation, name);
  return property ? *property + strlen(name) + strlen(" = ") : "";
}

void ferry_mlir_set_property(struct ferry_mlir_operation *operation, const char *name,
                             const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *value = ferry_vformat(format, arguments);
  va_end(arguments);
  char **property = find_property(operation, name);
  free(*property);
  *property = ferry_format("%s = %s", name, value);
}

void ferry_mlir_set_operand(struct ferry_mlir_operation *operation, size_t index, const char *value,
                            const char *type) {
  FERRY_AUTO_FREE char *old_value = operation->operands.items[index];
  FERRY_AUTO_FREE char *old_type = operation->types.items[index];
  operation->operands.items[index] = ferry_strdup(value);
  operation->types.items[index] = ferry_strdup(type);
}

static void remove_string(struct ferry_strings *list, size_t index) {
  free(list->items[index]);
  memmove((void *)&list->items[index], (void *)&list->items[index + 1],
          (list->count-- - index) * sizeof *list->items);
}

void ferry_mlir_remove_operand(struct ferry_mlir_operation *operation, size_t index) {
  remove_string(&operation->operands, index);
  remove_string(&operation->types, index);
}

/* The quote that opens the file or the name in the operation's location, or null. */
static const char *location_of(const struct ferry_mlir *module,
                               const struct ferry_mlir_operation *operation) {
  const char *last_line =
      operation->tail ?: module->lines.items[ferry_mlir_end_of(module, operation->line)];
  const char *name = strrchr(last_line, '#');
  size_t found = name ? (size_t)ferry_table_get(&module->definitions, name, name_length(name)) : 0;
  const char *start = found ? strstr(module->lines.items[found - 1], "= loc(\"") : NULL;
  return start ? strchr(start, '"') : NULL;
}

char *ferry_mlir_place(const struct ferry_mlir *module,
                       const struct ferry_mlir_operation *operation) {
  const char *quote = location_of(module, operation);
  const char *end = quote ? closing_quote(quote) : NULL;
  if (!end || end[1] != ':')
    return ferry_strdup("a directive");
  return ferry_format("%.*s:%ld", (int)(end - quote - 1), quote + 1, strtol(end + 2, NULL, 10));
}

bool ferry_mlir_has_named_location(const struct ferry_mlir *module,
                                   const struct ferry_mlir_operation *operation) {
  const char *quote = location_of(module, operation);
  return quote && closing_quote(quote)[1] != ':';
}

size_t ferry_mlir_group_size(const struct ferry_mlir_operation *operation, size_t group) {
  /* As in "array<i32: 1, 0, 2>". */
  const char *at = strchr(ferry_mlir_property(operation, "operandSegmentSizes"), ':');
  for (; at && group; group--)
    at = strchr(at + 1, ',');
  return at ? strtoul(at + 1, NULL, 10) : 0;
}

struct ferry_mlir_value ferry_mlir_value(const char *name) {
  struct ferry_mlir_value value;
  snprintf(value.name, sizeof value.name, "%s", name);
  return value;
}

bool ferry_mlir_is_added(const char *value) { return ferry_after_prefix(value, "%added") != NULL; }

/* As " loc(#loc3)". An operation with regions has its own after them. */
static const char *next_location(const struct ferry_mlir *module, size_t line) {
  for (; line < module->lines.count; line++) {
    const char *last_word = strrchr(module->lines.items[line], ' ');
    if (last_word && ferry_after_prefix(last_word, " loc(#") && ferry_has_suffix(last_word, ")"))
      return last_word;
  }
  return "";
}

struct ferry_mlir_value ferry_mlir_add(struct ferry_mlir *module, size_t line, int results,
                                       const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *statement = ferry_vformat(format, arguments);
  va_end(arguments);
  struct ferry_mlir_value value;
  snprintf(value.name, sizeof value.name, "%%added%u", module->added_values++);
  if (results)
    ferry_buffer_printf(&module->added[line], "%s:%d = ", value.name, results);
  ferry_buffer_printf(&module->added[line], "%s%s\n", statement, next_location(module, line));
  module->is_changed = true;
  return value;
}
