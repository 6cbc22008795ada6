/* A program learns of a failure from the call's result, or by asking for its thread's last error.
 * Only its machine code shows whether it uses the result. That is read at exit, and only for calls
 * that have failed. */
#include "observers/check/host/errors.h"
#include "support/symbols.h"

#include "image/elf.h"
#include "observers/check/reports/findings.h"

#include <pthread.h>

enum {
  FAILURE_LIMIT = 64, /* that are not yet read, each from another call site */
  CODE_BYTES = 256,   /* that are read after each call */
  STEP_LIMIT = 64,
};

struct failure {
  pthread_t thread;
  struct trail trail;
  const char *error;
  bool has_result;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FERRY_LIST(struct failure) failures;

void ferry_errors_call_failed(const struct ferry_origin *origin, const char *error,
                              bool has_result) {
  struct failure failure = {pthread_self(), ferry_trail_here(origin), error, has_result};
  pthread_mutex_lock(&lock);
  bool known = failures.count == FAILURE_LIMIT;
  for (size_t i = 0; i < failures.count; i++)
    known |= failures.items[i].trail.callers == failure.trail.callers;
  if (!known)
    FERRY_PUSH(&failures, failure);
  pthread_mutex_unlock(&lock);
}

void ferry_errors_read(void) {
  pthread_mutex_lock(&lock);
  size_t kept = 0;
  for (size_t i = 0; i < failures.count; i++)
    if (!pthread_equal(failures.items[i].thread, pthread_self()))
      failures.items[kept++] = failures.items[i];
  failures.count = kept;
  pthread_mutex_unlock(&lock);
}

/* What becomes of the register that holds a call's result. A later one outweighs an earlier. */
enum fate { DROPPED, RETURNED, USED };

/* The lines are x86-64 instructions as llvm-objdump prints them: "1139: movl %eax, -0x4(%rbp)". */
static size_t find_line(const struct ferry_strings *lines, uintptr_t address) {
  for (size_t i = 0; i < lines->count; i++) {
    char *end;
    if (strtoul(lines->items[i], &end, 16) == address && *end == ':')
      return i;
  }
  return lines->count;
}

static bool names_result(const char *text) {
  return strstr(text, "%eax") || strstr(text, "%rax") || strstr(text, "%ax") || strstr(text, "%al");
}

static bool overwrites_result(const char *instruction) {
  static const char *const moves[] = {"mov", "lea", NULL};
  if (ferry_after_prefix(instruction, "xor") && strstr(instruction, "%eax, %eax"))
    return true;
  const char *last = strrchr(instruction, ',');
  if (!last || !ferry_has_any_prefix(instruction, moves) || !ferry_after_prefix(last, ", %"))
    return false;
  FERRY_AUTO_FREE char *sources = ferry_strndup(instruction, last - instruction);
  return names_result(last) && !names_result(sources);
}

/* Whatever cannot be followed counts as a use. */
static enum fate follow(const struct ferry_strings *lines, size_t index, unsigned *steps) {
  enum fate fate = DROPPED;
  for (; index < lines->count && (*steps)--; index++) {
    const char *instruction = strchr(lines->items[index], ':');
    if (!instruction || ferry_has_suffix(lines->items[index], ">:"))
      break;
    instruction += 1 + strspn(instruction + 1, " \t");
    if (overwrites_result(instruction))
      return fate;
    if (names_result(instruction) || ferry_after_prefix(instruction, "cltq"))
      break;
    if (ferry_after_prefix(instruction, "call"))
      return fate;
    if (ferry_after_prefix(instruction, "ret"))
      return FERRY_MAX(fate, RETURNED);
    if (*instruction != 'j')
      continue;
    uintptr_t target = strtoul(instruction + strcspn(instruction, " \t"), NULL, 16);
    enum fate there = follow(lines, find_line(lines, target), steps);
    fate = FERRY_MAX(fate, there);
    if (fate == USED || ferry_after_prefix(instruction, "jmp"))
      return fate;
  }
  return USED;
}

static enum fate fate_after(const void *return_address) {
  uintptr_t address;
  FERRY_AUTO_FREE char *file = ferry_file_of_code(return_address, &address);
  if (!file || ferry_elf_host_machine() != EM_X86_64)
    return USED;
  struct ferry_strings arguments = {0}, lines = {0};
  FERRY_STRINGS_ADD(&arguments, "--disassemble", "--no-show-raw-insn", "--no-debuginfod", file);
  ferry_strings_addf(&arguments, "--start-address=%#zx", (size_t)address);
  ferry_strings_addf(&arguments, "--stop-address=%#zx", (size_t)address + CODE_BYTES);
  ferry_ask_llvm_tool("llvm-objdump", &arguments, &lines);
  unsigned steps = STEP_LIMIT;
  enum fate fate = follow(&lines, find_line(&lines, address), &steps);
  ferry_strings_free(&arguments);
  ferry_strings_free(&lines);
  return fate;
}

static bool is_dropped(const struct failure *failure) {
  if (!failure->has_result)
    return true;
  const struct callers *callers = failure->trail.callers;
  size_t at = 0;
  while (at < callers->count && callers->items[at] != failure->trail.origin->caller)
    at++;
  enum fate fate = RETURNED;
  for (; at < callers->count && fate == RETURNED; at++)
    fate = ferry_is_in_runtime_library(callers->items[at]) ? USED : fate_after(callers->items[at]);
  return fate == DROPPED;
}

/* One failure tends to bring on others, so only the first is reported. */
void ferry_errors_conclude(void) {
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < failures.count; i++)
    if (is_dropped(&failures.items[i]) &&
        ferry_found_unread_error(failures.items[i].trail, failures.items[i].error,
                                 failures.items[i].has_result))
      break;
  pthread_mutex_unlock(&lock);
}
