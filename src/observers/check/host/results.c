#include "observers/check/host/results.h"

#include "image/elf.h"
#include "observers/check/reports/findings.h"
#include "support/symbols.h"

#include <ctype.h>
#include <dlfcn.h>

enum {
  CODE_BYTES = 256, /* that are read after each call */
  STEP_LIMIT = 64,
};

/* What an instruction means for the register that holds the result. */
enum effect { NONE, MAY_READ, OVERWRITES, RETURNS, BRANCHES, JUMPS };

#define STARTS_AS(text, ...) ferry_has_any_prefix(text, (const char *const[]){__VA_ARGS__, NULL})

static bool names_eax(const char *text) {
  return strstr(text, "%eax") || strstr(text, "%rax") || strstr(text, "%ax") || strstr(text, "%al");
}

static bool overwrites_eax(const char *instruction) {
  if (STARTS_AS(instruction, "xor") && strstr(instruction, "%eax, %eax"))
    return true;
  const char *last = strrchr(instruction, ',');
  if (!last || !STARTS_AS(instruction, "mov", "lea") || !STARTS_AS(last, ", %"))
    return false;
  FERRY_AUTO_FREE char *sources = ferry_strndup(instruction, last - instruction);
  return names_eax(last) && !names_eax(sources);
}

/* As in "movl %eax, -0x4(%rbp)". */
static enum effect x86_effect(const char *instruction) {
  if (overwrites_eax(instruction))
    return OVERWRITES;
  if (names_eax(instruction) || STARTS_AS(instruction, "cltq"))
    return MAY_READ;
  if (STARTS_AS(instruction, "call"))
    return OVERWRITES;
  if (STARTS_AS(instruction, "ret"))
    return RETURNS;
  if (STARTS_AS(instruction, "jmp"))
    return JUMPS;
  return STARTS_AS(instruction, "j") ? BRANCHES : NONE;
}

/* The first mention of w0 or x0 after the start of `text`, or null. */
static const char *find_w0(const char *text) {
  for (const char *at = text + 1; *at && *at != '<'; at++)
    if (STARTS_AS(at, "w0", "x0") && !isalnum((unsigned char)at[-1]))
      return at;
  return NULL;
}

/* On AArch64, a result that is left alone becomes the next call's first argument. That is a use,
 * unless the callee is a function of the C library or of ferry that takes no error code. */
static bool may_take_error(const char *call) {
  const char *start = strchr(call, '<'), *end = strstr(call, "@plt>");
  if (!start || !end)
    return true;
  FERRY_AUTO_FREE char *name = ferry_strndup(start + 1, end - start - 1);
  const void *callee = dlsym(RTLD_DEFAULT, name);
  return !callee || !ferry_is_in_runtime_library(callee) || strcasestr(name, "exit") ||
         strstr(name, "GetError") || strstr(name, "GetStatus");
}

/* As in "str w0, [sp, #0xc]". */
static enum effect aarch64_effect(const char *instruction) {
  const char *operands = instruction + strcspn(instruction, "\t");
  const char *mention = find_w0(instruction);
  if (mention == operands + 1 && !find_w0(mention) &&
      STARTS_AS(instruction, "mov\t", "adr", "ldr", "ldur", "add", "sub", "cset"))
    return OVERWRITES;
  if (mention || STARTS_AS(instruction, "br\t", "blr"))
    return MAY_READ;
  if (STARTS_AS(instruction, "bl\t"))
    return may_take_error(instruction) ? MAY_READ : OVERWRITES;
  if (STARTS_AS(instruction, "ret"))
    return RETURNS;
  if (STARTS_AS(instruction, "b\t"))
    return JUMPS;
  return STARTS_AS(instruction, "b.", "cbz", "cbnz", "tbz", "tbnz") ? BRANCHES : NONE;
}

/* A direct branch ends in its target, as in "0x1149 <main+0x10>". */
static uintptr_t target_of(const char *branch) {
  const char *start = strstr(branch, " <") ?: branch;
  while (start > branch && !isspace((unsigned char)start[-1]))
    start--;
  return strtoul(start, NULL, 16);
}

/* The lines are as llvm-objdump prints them: an address, a colon and an instruction. */
static size_t find_line(const struct ferry_strings *lines, uintptr_t address) {
  for (size_t i = 0; i < lines->count; i++) {
    char *end;
    if (strtoul(lines->items[i], &end, 16) == address && *end == ':')
      return i;
  }
  return lines->count;
}

static enum ferry_fate follow(const struct ferry_strings *lines, size_t index, unsigned *steps) {
  enum ferry_fate fate = FERRY_DROPPED;
  for (; index < lines->count && (*steps)--; index++) {
    const char *instruction = strchr(lines->items[index], ':');
    if (!instruction || ferry_has_suffix(lines->items[index], ">:"))
      break;
    instruction += 1 + strspn(instruction + 1, " \t");
    enum effect effect = ferry_elf_host_machine() == EM_AARCH64 ? aarch64_effect(instruction)
                                                                : x86_effect(instruction);
    if (effect == NONE)
      continue;
    if (effect == MAY_READ)
      break;
    if (effect == OVERWRITES)
      return fate;
    if (effect == RETURNS)
      return FERRY_MAX(fate, FERRY_RETURNED);
    enum ferry_fate there = follow(lines, find_line(lines, target_of(instruction)), steps);
    fate = FERRY_MAX(fate, there);
    if (fate == FERRY_USED || effect == JUMPS)
      return fate;
  }
  return FERRY_USED;
}

enum ferry_fate ferry_result_fate(const void *return_address) {
  uintptr_t address;
  FERRY_AUTO_FREE char *file = ferry_file_of_code(return_address, &address);
  if (!file)
    return FERRY_USED;
  struct ferry_strings arguments = {0}, lines = {0};
  FERRY_STRINGS_ADD(&arguments, "--disassemble", "--no-show-raw-insn", "--no-debuginfod", file);
  ferry_strings_addf(&arguments, "--start-address=%#zx", (size_t)address);
  ferry_strings_addf(&arguments, "--stop-address=%#zx", (size_t)address + CODE_BYTES);
  ferry_ask_llvm_tool("llvm-objdump", &arguments, &lines);
  unsigned steps = STEP_LIMIT;
  enum ferry_fate fate = follow(&lines, find_line(&lines, address), &steps);
  ferry_strings_free(&arguments);
  ferry_strings_free(&lines);
  return fate;
}
