/* Generates the machine code of a lowered module, and links it into a shared object.
 *
 * A large module is cut into shares, which child processes compile on idle cores. The shares depend
 * on the code alone, so the result is the same on any number of cores. */
#include "compiler/jobs/lower.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHARE_INSTRUCTIONS = 8000, SHARE_LIMIT = 8 };

static size_t count_shares(const struct ferry_lowering *lowering) {
  /* The lane tier makes one function, and a debugger should see each source file once. */
  if (lowering->block[0] || lowering->observer & FERRY_DEBUGGER)
    return 1;
  size_t total = 0, largest = 0;
  FERRY_EACH_FUNCTION (function, lowering->module) {
    const struct ferry_outline_symbol *symbol = ferry_lower_core_symbol(lowering, function);
    size_t size = symbol && !lowering->holds_core ? 0 : ferry_function_size(function);
    total += size;
    largest = FERRY_MAX(largest, size);
  }
  size_t shares = total / FERRY_MAX(largest, SHARE_INSTRUCTIONS);
  return FERRY_MAX(1, FERRY_MIN(shares, SHARE_LIMIT));
}

/* Generated code may call into libc, libm and libgcc_s, which this process has loaded as well. */
static void add_host_libraries(struct ferry_strings *command) {
  static const char *const samples[] = {"getpid", "fmod", "__divti3"};
  FERRY_AUTO_FREE char *helpers = ferry_layout_path("lib/ferry/libhost-helpers.a");
  ferry_strings_add(command, helpers);
  for (size_t i = 0; i < FERRY_COUNT(samples); i++) {
    Dl_info library;
    if (dladdr(dlsym(RTLD_NEXT, samples[i]), &library))
      ferry_strings_add(command, library.dli_fname);
  }
}

void ferry_shared_object_begin(struct ferry_shared_object *object,
                               const struct ferry_lowering *lowering, const char *path) {
  for (size_t i = count_shares(lowering); i > 0; i--)
    ferry_strings_addf(&object->objects, "%s.%zu.o", path, i);
  FERRY_AUTO_FREE char *linker = ferry_layout_llvm_tool("ld.lld");
  FERRY_STRINGS_ADD(&object->command, linker, "-shared", "--threads=1", "--no-undefined",
                    "--as-needed", "--eh-frame-hdr", "--build-id", "--no-rosegment", "-znorelro",
                    "-znow", "-o", path);
  ferry_strings_extend(&object->command, &object->objects);
  add_host_libraries(&object->command);
  object->process = (struct ferry_process){
      .argv = object->command.items, .output = &object->messages, .errors = &object->messages};
  if (ferry_usable_cores() > 1)
    ferry_status_free(
        ferry_process_hold(&object->process, &object->linker)); /* it is tried again */
}

void ferry_shared_object_abandon(struct ferry_shared_object *object) {
  if (object->linker.id)
    ferry_process_abandon(&object->process, &object->linker);
}

static ferry_status write_object(struct ferry_lowering *lowering, const char *path) {
  struct ferry_buffer code = {0};
  FERRY_TRY(ferry_module_emit(lowering->module, lowering->machine, LLVMObjectFile, &code));
  ferry_status status = ferry_file_write(path, code.data, code.size, 0600);
  ferry_buffer_free(&code);
  return status;
}

static void show_to_other_shares(LLVMValueRef global) {
  if (!ferry_value_is_local(global))
    return;
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
}

/* Each function goes to the share that has least so far. The first share has the variables. */
static void keep_share(LLVMModuleRef module, size_t share, size_t count) {
  size_t loads[SHARE_LIMIT] = {0};
  FERRY_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    size_t lightest = 0;
    for (size_t i = 1; i < count; i++)
      if (loads[i] < loads[lightest])
        lightest = i;
    loads[lightest] += ferry_function_size(function);
    show_to_other_shares(function);
    if (lightest != share)
      ferry_delete_body(function);
  }
  FERRY_EACH_VARIABLE (variable, module) {
    show_to_other_shares(variable);
    if (share > 0) {
      LLVMSetInitializer(variable, NULL);
      LLVMSetLinkage(variable, LLVMExternalLinkage);
    }
  }
}

static _Noreturn void compile_share(struct ferry_lowering *lowering,
                                    const struct ferry_strings *objects, size_t share) {
  /* Only the parent replies. */
  close(STDOUT_FILENO);
  keep_share(lowering->module, share, objects->count);
  _exit(write_object(lowering, objects->items[share]) ? EXIT_FAILURE : EXIT_SUCCESS);
}

static bool has_succeeded(pid_t child) {
  int how;
  return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &how, 0)) == child && how == 0;
}

static bool compile_shares(struct ferry_lowering *lowering, const struct ferry_strings *objects) {
  /* A user's program may ignore this signal, and then no child would leave a status. */
  signal(SIGCHLD, SIG_DFL);
  pid_t children[SHARE_LIMIT] = {0};
  size_t cores = ferry_usable_cores(), ended = 0;
  bool succeeded = true;
  for (size_t share = 0; share < objects->count; share++) {
    if (share - ended == cores)
      succeeded &= has_succeeded(children[ended++]);
    children[share] = fork();
    if (children[share] == 0)
      compile_share(lowering, objects, share);
  }
  while (ended < objects->count)
    succeeded &= has_succeeded(children[ended++]);
  return succeeded;
}

static ferry_status write_objects(struct ferry_lowering *lowering,
                                  const struct ferry_strings *objects) {
  if (objects->count > 1) {
    FERRY_TRY(ferry_module_run(lowering->module, NULL, "name-anon-globals"));
    if (compile_shares(lowering, objects))
      return NULL;
  }
  /* After a child has failed, this either works or says why not. lld takes an empty input. */
  for (size_t i = 1; i < objects->count; i++)
    FERRY_TRY(ferry_file_write(objects->items[i], "", 0, 0600));
  return write_object(lowering, objects->items[0]);
}

ferry_status ferry_shared_object_finish(struct ferry_shared_object *object,
                                        struct ferry_lowering *lowering) {
  ferry_status status = write_objects(lowering, &object->objects);
  if (status)
    ferry_shared_object_abandon(object);
  else if (object->linker.id)
    status = ferry_process_release(&object->process, &object->linker);
  else
    status = ferry_process_run(&object->process);
  for (size_t i = 0; i < object->objects.count; i++)
    unlink(object->objects.items[i]);
  return object->messages.size ? ferry_status_note(status, "%s", object->messages.data) : status;
}
