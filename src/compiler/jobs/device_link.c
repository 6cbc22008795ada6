/* Turns one architecture's bitcode into its final bitcode, and into PTX or an AMD object. */
#include "compiler/jobs/jobs.h"
#include "compiler/jobs/tables.h"
#include "compiler/lto/link.h"
#include "compiler/simt/lowering.h"
#include "compiler/slices/slices.h"
#include "support/file.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static ferry_status checkpoint(struct ferry_device_link *link) {
  if (!link->errors.size)
    return NULL;
  return ferry_fail(FERRY_COMPILE, "%.*s", (int)link->errors.size - 1, link->errors.data);
}

static ferry_status emit(struct ferry_device_link *link, bool with_lines,
                         struct ferry_buffer *out) {
  if (!with_lines)
    LLVMStripModuleDebugInfo(link->module);
  struct ferry_pipeline pipeline = ferry_link_pipeline(link);
  FERRY_TRY(ferry_passes_run(&pipeline, ferry_emit_passes));
  FERRY_TRY(ferry_module_emit(link->module, link->machine,
                              link->arch.vendor == FERRY_AMD ? LLVMObjectFile : LLVMAssemblyFile,
                              out));
  return checkpoint(link);
}

/* With this mark, ptxas and the driver refuse to optimise. The lines are still there without it. */
static void unmark_debug_target(struct ferry_buffer *ptx) {
  static const char mark[] = ", debug";
  char *line = strstr(ptx->data ?: "", "\n.target ");
  char *found = line ? memmem(line, strcspn(line + 1, "\n") + 1, mark, strlen(mark)) : NULL;
  if (found)
    memset(found, ' ', strlen(mark));
}

static ferry_status write_code(struct ferry_device_link *link, struct ferry_bytes bitcode,
                               const char *path) {
  static struct ferry_buffer code;
  ferry_status status = emit(link, link->debug, &code);
  if (status && link->errors.size && !link->debug) {
    /* Fail again with the line tables in place, so that the message has a source line. */
    ferry_buffer_free(&link->errors);
    ferry_status located = ferry_module_parse(link->context, bitcode, path, false, &link->module);
    status = ferry_status_first(located ?: emit(link, true, &code), status);
  }
  FERRY_TRY(status);
  if (link->arch.vendor == FERRY_NVIDIA && link->level != '0')
    unmark_debug_target(&code);
  return ferry_file_write(path, code.data, code.size, 0666);
}

/* What decides whether the virtual GPU supports a call: the callee and the constant arguments. */
static void describe_operation(LLVMValueRef call, struct ferry_buffer *out) {
  for (int i = 0; i < LLVMGetNumOperands(call); i++) {
    LLVMValueRef operand = LLVMGetOperand(call, i);
    if (operand != LLVMGetCalledValue(call) && !LLVMIsAConstantInt(operand))
      operand = NULL;
    ferry_buffer_append(out, (void *)&operand, sizeof operand);
  }
}

/* An unrolled kernel has thousands of copies of an operation, and one tells as much as all. */
static void drop_repeated_operations(LLVMValueRef function) {
  struct ferry_table seen = {0};
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(function)));
  FERRY_EACH_INSTRUCTION (call, function) {
    if (!LLVMIsACallInst(call) || !(LLVMIsAIntrinsicInst(call) || ferry_value_is_assembly(call)))
      continue;
    struct ferry_buffer key = {0};
    describe_operation(call, &key);
    if (!ferry_table_get(&seen, key.data, key.size)) {
      ferry_table_put(&seen, key.data, key.size, call);
    } else if (LLVMGetFirstUse(call)) {
      ferry_builder_place(builder, call);
      ferry_replace(call, LLVMBuildFreeze(builder, LLVMGetPoison(LLVMTypeOf(call)), ""));
    } else {
      ferry_replace(call, NULL);
    }
    ferry_buffer_free(&key);
  }
  LLVMDisposeBuilder(builder);
  ferry_table_free(&seen);
}

/* Hardware may well run these operations, so they are no error. */
static ferry_status warn_of_unsupported(const struct ferry_device_link *link) {
  enum { WARNING_LIMIT = 10 };
  /* Then the image will have no bitcode for the virtual GPU. */
  if (link->native_definitions.count)
    return NULL;
  static struct ferry_lowering lowering;
  FERRY_TRY(ferry_lower_open(&lowering, LLVMCloneModule(link->module), &link->arch));
  FERRY_EACH_FUNCTION (function, lowering.module)
    drop_repeated_operations(function);
  struct ferry_pipeline pipeline = ferry_lower_pipeline(&lowering);
  ferry_status status = ferry_passes_run(&pipeline, ferry_translation_passes);
  if (status)
    ferry_warn("%s", ferry_status_message(status));
  ferry_status_free(status);
  struct ferry_strings shown = {0};
  FERRY_EACH_FUNCTION (function, lowering.module) {
    const char *message = ferry_unsupported_message(function);
    if (!message || shown.count == WARNING_LIMIT || ferry_strings_has(&shown, message))
      continue;
    ferry_warn("%s; a kernel that reaches it will run only on hardware", message);
    ferry_strings_add(&shown, message);
  }
  ferry_strings_free(&shown);
  LLVMDisposeModule(lowering.module);
  return NULL;
}

static ferry_status open_link(const struct ferry_request *request, struct ferry_device_link *link) {
  const struct ferry_link_request *asked = &request->link;
  *link = (struct ferry_device_link){.level = asked->level ? asked->level[0] : '2',
                                     .ptx_version = asked->ptx_version,
                                     .whole_program = asked->whole_program,
                                     .closed_world = asked->closed_world,
                                     .debug = asked->debug,
                                     .remarks = asked->remarks,
                                     .input_names = asked->input_names,
                                     .nvvm_options = asked->nvvm_options,
                                     .native_needs = asked->native_needs,
                                     .native_definitions = asked->native_definitions};
  FERRY_TRY(ferry_arch_parse(NULL, request->arch, &link->arch));
  for (size_t i = 0; i < asked->llvm_options.count; i++)
    link->has_inline_threshold |= strstr(asked->llvm_options.items[i], "-inline-threshold") != NULL;
  ferry_link_configure_llvm(&asked->llvm_options);
  ferry_link_open(link, LLVMContextCreate());

  struct ferry_bytes inputs;
  FERRY_TRY(ferry_file_map(request->input, &inputs));
  if (inputs.size)
    FERRY_TRY(ferry_images_parse(inputs, &link->inputs));
  if (link->inputs.count != link->input_names.count)
    return ferry_fail(FERRY_INVALID, "each image of %s needs a --name", request->input);
  FERRY_TRY(ferry_merge_inputs(link));
  return ferry_target_create(link);
}

ferry_status ferry_job_link(const struct ferry_request *request, struct ferry_reply *reply) {
  static struct ferry_device_link link;
  FERRY_TRY(open_link(request, &link));
  struct ferry_pipeline pipeline = ferry_link_pipeline(&link);
  FERRY_TRY(ferry_passes_run(&pipeline, ferry_link_passes));
  if (ferry_unresolved_report(&link, reply))
    return NULL;
  FERRY_TRY(ferry_passes_run(&pipeline, ferry_link_checks));

  static struct ferry_buffer bitcode;
  FERRY_TRY(ferry_slices_write_outlined(link.module, &link.arch, &bitcode));
  FERRY_TRY(warn_of_unsupported(&link));
  FERRY_TRY(ferry_file_write(request->output, bitcode.data, bitcode.size, 0666));
  if (!request->link.code)
    return NULL;
  return write_code(&link, ferry_buffer_bytes(&bitcode), request->link.code);
}
