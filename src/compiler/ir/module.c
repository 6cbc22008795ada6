#include "compiler/ir/module.h"

#include "compiler/ir/edit.h"
#include "compiler/ir/half_conversions.h"
#include "support/alloc.h"
#include "support/text.h"

#include <dlfcn.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Error.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

void ferry_llvm_configure(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *option = ferry_vformat(format, arguments);
  va_end(arguments);
  LLVMParseCommandLineOptions(2, (const char *[]){"ferry-compiler", option}, "");
}

/* Takes `message`. */
static ferry_status fail_with(enum ferry_code code, const char *what, char *message) {
  ferry_status status = ferry_fail(code, "%s: %s", what, message ?: "no reason given");
  LLVMDisposeMessage(message);
  return status;
}

/* Stands in for a context's own handler of diagnostics. */
struct first_error {
  char *message;
  LLVMDiagnosticHandler previous;
  void *previous_argument;
};

static void keep_first_error(LLVMDiagnosticInfoRef diagnostic, void *argument) {
  struct first_error *error = argument;
  if (!error->message && LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    error->message = LLVMGetDiagInfoDescription(diagnostic);
}

static void catch_errors(LLVMContextRef context, struct first_error *error) {
  *error = (struct first_error){.previous = LLVMContextGetDiagnosticHandler(context),
                                .previous_argument = LLVMContextGetDiagnosticContext(context)};
  LLVMContextSetDiagnosticHandler(context, keep_first_error, error);
}

/* Returns the message, or null. */
static char *release_errors(LLVMContextRef context, const struct first_error *error) {
  LLVMContextSetDiagnosticHandler(context, error->previous, error->previous_argument);
  return error->message;
}

/* The plugin mends this one (fixes/constructor_keys.c), so it comes from a clang without that. */
static const char *name_damage(const char *message) {
  if (message && ferry_after_prefix(message, "Incorrect type in struct initializer"))
    return "unreadable bitcode. Clang 22 writes this for AMD when an inline variable, or a static "
           "member of a template, has a constructor that runs on the device; make it constexpr, or "
           "an ordinary variable in one file";
  return "damaged bitcode";
}

ferry_status ferry_module_parse(LLVMContextRef context, struct ferry_bytes bytes, const char *name,
                                bool lazy, LLVMModuleRef *out_module) {
  struct first_error error;
  catch_errors(context, &error);
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRange((const char *)bytes.data, bytes.size, name, false);
  bool failed = lazy ? LLVMGetBitcodeModuleInContext2(context, buffer, out_module)
                     : LLVMParseBitcodeInContext2(context, buffer, out_module);
  if (failed || !lazy)
    LLVMDisposeMemoryBuffer(buffer);
  char *message = release_errors(context, &error);
  if (failed)
    return ferry_status_note(fail_with(FERRY_MALFORMED, name_damage(message), message), "%s", name);
  LLVMDisposeMessage(message);
  return NULL;
}

ferry_status ferry_module_link(LLVMModuleRef into, LLVMModuleRef from) {
  LLVMContextRef context = LLVMGetModuleContext(into);
  struct first_error error;
  catch_errors(context, &error);
  bool failed = LLVMLinkModules2(into, from);
  char *message = release_errors(context, &error);
  if (failed)
    return fail_with(FERRY_MALFORMED, "damaged bitcode", message);
  LLVMDisposeMessage(message);
  return NULL;
}

ferry_status ferry_module_verify(LLVMModuleRef module) {
  char *message = NULL;
  if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
    return fail_with(FERRY_COMPILE, "invalid IR", message);
  LLVMDisposeMessage(message);
  return NULL;
}

/* The functions are looked up by name, since an LLVM may be built without any of the targets. */
static void initialise_target(const char *triple) {
  static const struct {
    const char *prefix, *name;
  } targets[] = {{"nvptx", "NVPTX"},     {"amdgcn", "AMDGPU"}, {"x86_64", "X86"},
                 {"aarch64", "AArch64"}, {"riscv", "RISCV"},   {"powerpc", "PowerPC"}};
  static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter",
                                      "AsmParser"};
  for (size_t i = 0; i < FERRY_COUNT(targets); i++)
    for (size_t j = 0; j < FERRY_COUNT(parts) && ferry_after_prefix(triple, targets[i].prefix);
         j++) {
      FERRY_AUTO_FREE char *name = ferry_format("LLVMInitialize%s%s", targets[i].name, parts[j]);
      void (*initialise)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, name);
      if (initialise)
        initialise();
    }
}

ferry_status ferry_machine_create(const char *triple, const char *cpu, const char *features,
                                  LLVMCodeGenOptLevel level, LLVMTargetMachineRef *out_machine) {
  initialise_target(triple);
  LLVMTargetRef target;
  char *message = NULL;
  if (LLVMGetTargetFromTriple(triple, &target, &message)) {
    LLVMDisposeMessage(message);
    return ferry_fail(FERRY_UNSUPPORTED,
                      "this LLVM was built without the target %s; use one that has it, such as "
                      "Debian's llvm-22",
                      triple);
  }
  *out_machine = LLVMCreateTargetMachine(target, triple, cpu, features, level, LLVMRelocPIC,
                                         LLVMCodeModelDefault);
  return NULL;
}

static bool has_instcombine(const char *pipeline) {
  return strstr(pipeline, "instcombine") || strstr(pipeline, "default<");
}

static void for_each_function(LLVMModuleRef module, void (*action)(LLVMValueRef)) {
  FERRY_EACH_FUNCTION (function, module)
    action(function);
}

ferry_status ferry_module_run(LLVMModuleRef module, LLVMTargetMachineRef machine,
                              const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, true);
  LLVMPassBuilderOptionsSetLoopInterleaving(options, true);
  LLVMPassBuilderOptionsSetSLPVectorization(options, true);
  LLVMPassBuilderOptionsSetLoopUnrolling(options, true);
  if (has_instcombine(pipeline))
    for_each_function(module, ferry_half_conversions_hide);
  LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options);
  if (has_instcombine(pipeline))
    for_each_function(module, ferry_half_conversions_reveal);
  LLVMDisposePassBuilderOptions(options);
  if (!error)
    return NULL;
  char *message = LLVMGetErrorMessage(error);
  ferry_status status =
      ferry_fail(FERRY_COMPILE, "cannot run the passes '%s': %s", pipeline, message);
  LLVMDisposeErrorMessage(message);
  return status;
}

void ferry_function_run(LLVMValueRef function, LLVMTargetMachineRef machine, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  if (has_instcombine(passes))
    ferry_half_conversions_hide(function);
  LLVMCantFail(LLVMRunPassesOnFunction(function, passes, machine, options));
  if (has_instcombine(passes))
    ferry_half_conversions_reveal(function);
  LLVMDisposePassBuilderOptions(options);
}

static void move_to_buffer(LLVMMemoryBufferRef memory, struct ferry_buffer *out) {
  ferry_buffer_append(out, LLVMGetBufferStart(memory), LLVMGetBufferSize(memory));
  LLVMDisposeMemoryBuffer(memory);
}

void ferry_module_write(LLVMModuleRef module, struct ferry_buffer *out) {
  move_to_buffer(LLVMWriteBitcodeToMemoryBuffer(module), out);
}

ferry_status ferry_module_emit(LLVMModuleRef module, LLVMTargetMachineRef machine,
                               LLVMCodeGenFileType type, struct ferry_buffer *out) {
  LLVMMemoryBufferRef code;
  char *message = NULL;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &code))
    return fail_with(FERRY_COMPILE, "cannot generate code", message);
  move_to_buffer(code, out);
  return NULL;
}
