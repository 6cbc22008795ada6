/* A whole module: its variables, its functions and their source lines. */
#include "compiler/ptx/ptx.h"

#include "compiler/ir/module.h"
#include "compiler/ptx/instruction.h"
#include "compiler/ptx/pointers.h"
#include "support/table.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static const char triple[] = "nvptx64-nvidia-cuda";
enum { NEWEST_VERSION = 90 };

struct translation {
  struct ptx_module syntax;
  struct ptx_body body;
  bool is_alone;
  LLVMDIBuilderRef debug;
  LLVMMetadataRef own_file;  /* the PTX itself */
  struct ferry_table files;  /* by the numbers of .file */
  struct ferry_table scopes; /* of the current function, by file */
};

static LLVMLinkage linkage_of(const struct translation *translation,
                              const struct ptx_symbol *symbol) {
  bool host_can_name = symbol->function ? symbol->function->is_kernel
                                        : translation->is_alone && symbol->space != PTX_SHARED;
  if (symbol->linkage == PTX_WEAK || symbol->linkage == PTX_COMMON)
    return LLVMWeakAnyLinkage;
  return symbol->linkage == PTX_STATIC && !host_can_name ? LLVMInternalLinkage
                                                         : LLVMExternalLinkage;
}

static void describe_kernel(LLVMValueRef kernel, const struct ptx_function *source) {
  LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
  const uint32_t *bound =
      source->required_threads[0] ? source->required_threads : source->max_threads;
  FERRY_AUTO_FREE char *sizes = ferry_format("%u,%u,%u", bound[0], bound[1], bound[2]);
  if (bound[0])
    ferry_attribute_set_text(kernel, "nvvm.maxntid", sizes);
  const uint32_t *blocks = source->cluster_blocks;
  FERRY_AUTO_FREE char *cluster = ferry_format("%u,%u,%u", blocks[0], blocks[1], blocks[2]);
  if (blocks[0])
    ferry_attribute_set_text(kernel, "nvvm.cluster_dim", cluster);
}

static ferry_status add_function(struct translation *translation, struct ptx_symbol *symbol) {
  LLVMTypeRef type = ptx_function_type(translation->body.context, symbol->function);
  if (!type)
    return ferry_fail(
        FERRY_UNSUPPORTED,
        "line %u: %s has more than one result, or a result over 64 KiB or a parameter "
        "over 4 GiB",
        symbol->line, symbol->name);
  /* The link knows some functions by name, such as longjmp. The module's own are not those. */
  bool is_own =
      symbol->function->is_defined && linkage_of(translation, symbol) == LLVMInternalLinkage;
  FERRY_AUTO_FREE char *name = ferry_format("%s%s", symbol->name, is_own ? ".ptx" : "");
  symbol->value = LLVMAddFunction(translation->body.module, name, type);
  ptx_mark_parameters(symbol->value, symbol->function);
  if (symbol->function->is_kernel)
    describe_kernel(symbol->value, symbol->function);
  return NULL;
}

static bool has_shared_variable(const ptx_symbol_list *symbols) {
  for (size_t i = 0; i < symbols->count; i++) {
    const struct ptx_symbol *symbol = symbols->items[i];
    if (symbol->space == PTX_SHARED)
      return true;
    if (symbol->function && has_shared_variable(&symbol->function->variables))
      return true;
  }
  return false;
}

/* Some compilers declare no shared variable, and count on dynamic shared memory starting at 0. */
static void add_shared_origin(struct ptx_body *body) {
  LLVMTypeRef bytes = LLVMArrayType2(LLVMInt8TypeInContext(body->context), 0);
  body->shared_origin =
      LLVMAddGlobalInAddressSpace(body->module, bytes, "__ferry_shared_origin", FERRY_SHARED_SPACE);
}

static ferry_status add_symbols(struct translation *translation) {
  const ptx_symbol_list *symbols = &translation->syntax.symbols;
  for (size_t i = 0; i < symbols->count; i++) {
    if (symbols->items[i]->kind == PTX_FUNCTION)
      FERRY_TRY(add_function(translation, symbols->items[i]));
    else
      ptx_add_global(translation->body.module, symbols->items[i]);
  }
  for (size_t i = 0; i < symbols->count; i++) {
    struct ptx_symbol *symbol = symbols->items[i];
    if (symbol->kind != PTX_VARIABLE || symbol->linkage == PTX_EXTERN)
      continue;
    ptx_initialise_global(symbol);
    LLVMSetLinkage(symbol->value, linkage_of(translation, symbol));
  }
  if (!has_shared_variable(symbols))
    add_shared_origin(&translation->body);
  return NULL;
}

static LLVMMetadataRef add_file(struct translation *translation, const char *path) {
  return LLVMDIBuilderCreateFile(translation->debug, path, strlen(path), "", 0);
}

static void start_debug_information(struct translation *translation, const char *name) {
  static const char flag[] = "Debug Info Version";
  LLVMModuleRef module = translation->body.module;
  LLVMValueRef version = LLVMConstInt(LLVMInt32TypeInContext(translation->body.context),
                                      LLVMDebugMetadataVersion(), false);
  LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, flag, strlen(flag),
                    LLVMValueAsMetadata(version));
  translation->debug = LLVMCreateDIBuilder(module);
  translation->own_file = add_file(translation, name);
  LLVMDIBuilderCreateCompileUnit(translation->debug, LLVMDWARFSourceLanguageC,
                                 translation->own_file, "", 0, true, "", 0, 0, "", 0,
                                 LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
  for (size_t i = 0; i < translation->syntax.files.count; i++) {
    const struct ptx_file *file = &translation->syntax.files.items[i];
    ferry_table_put(&translation->files, &file->number, sizeof file->number,
                    add_file(translation, file->path));
  }
}

struct source_line {
  LLVMMetadataRef file;
  unsigned line, column;
};

static struct source_line source_line_of(struct translation *translation,
                                         const struct ptx_statement *statement) {
  struct ptx_location place = statement->location;
  LLVMMetadataRef file = ferry_table_get(&translation->files, &place.file, sizeof place.file);
  if (file)
    return (struct source_line){file, place.line, place.column};
  return (struct source_line){translation->own_file, statement->line, 0};
}

static void add_subprogram(struct translation *translation, const struct ptx_symbol *symbol) {
  const struct ptx_function *source = symbol->function;
  struct source_line start = {translation->own_file, source->line, 0};
  for (size_t i = 0; i < source->statements.count && start.file == translation->own_file; i++)
    if (source->statements.items[i].location.line)
      start = source_line_of(translation, &source->statements.items[i]);
  FERRY_AUTO_FREE char *name = ferry_value_source_name(symbol->value);
  LLVMMetadataRef type =
      LLVMDIBuilderCreateSubroutineType(translation->debug, start.file, NULL, 0, LLVMDIFlagZero);
  LLVMSetSubprogram(symbol->value, LLVMDIBuilderCreateFunction(
                                       translation->debug, start.file, name, strlen(name),
                                       symbol->name, strlen(symbol->name), start.file, start.line,
                                       type, false, true, start.line, LLVMDIFlagZero, true));
  ferry_table_free(&translation->scopes);
}

static void set_location(struct translation *translation, struct source_line place) {
  struct ptx_body *body = &translation->body;
  LLVMMetadataRef scope = ferry_table_get(&translation->scopes, &place.file, sizeof place.file);
  if (!scope) {
    scope = LLVMDIBuilderCreateLexicalBlockFile(translation->debug,
                                                LLVMGetSubprogram(body->function), place.file, 0);
    ferry_table_put(&translation->scopes, &place.file, sizeof place.file, scope);
  }
  LLVMSetCurrentDebugLocation2(
      body->builder,
      LLVMDIBuilderCreateDebugLocation(body->context, place.line, place.column, scope, NULL));
}

static void receive_parameters(struct ptx_body *body) {
  const ptx_symbol_list *parameters = &body->source->parameters;
  for (size_t i = 0; i < parameters->count; i++) {
    struct ptx_symbol *parameter = parameters->items[i];
    LLVMValueRef value = LLVMGetParam(body->function, i);
    if (ptx_is_passed_in_memory(parameter))
      parameter->value = value;
    else
      LLVMSetAlignment(LLVMBuildStore(body->builder, value, ptx_place_of(body, parameter)),
                       parameter->alignment);
  }
}

static void start_body(struct ptx_body *body, const struct ptx_symbol *symbol) {
  body->function = symbol->value;
  body->source = symbol->function;
  body->carry = NULL;
  LLVMSetCurrentDebugLocation2(body->builder, NULL);
  LLVMPositionBuilderAtEnd(body->builder,
                           LLVMAppendBasicBlockInContext(body->context, body->function, ""));
}

static ferry_status define_function(struct translation *translation,
                                    const struct ptx_symbol *symbol) {
  struct ptx_body *body = &translation->body;
  const struct ptx_function *source = symbol->function;
  start_body(body, symbol);
  add_subprogram(translation, symbol);
  receive_parameters(body);
  for (size_t i = 0; i < source->statements.count; i++) {
    const struct ptx_statement *statement = &source->statements.items[i];
    if (!statement->label)
      set_location(translation, source_line_of(translation, statement));
    ferry_status problem = ptx_translate_statement(body, statement);
    if (ferry_status_code(problem) == FERRY_MALFORMED)
      return ferry_status_note(problem, "line %u", statement->line);
    ferry_status_free(problem);
  }
  ptx_build_return(body);
  LLVMSetLinkage(symbol->value, linkage_of(translation, symbol));
  return NULL;
}

/* A function that calls the other will do, as nothing compares the two addresses. */
static ferry_status define_alias(struct translation *translation, const struct ptx_symbol *alias) {
  struct ptx_body *body = &translation->body;
  LLVMTypeRef type = LLVMGlobalGetValueType(alias->value);
  if (type != LLVMGlobalGetValueType(alias->aliasee->value))
    return ferry_fail(FERRY_MALFORMED, "line %u: %s and its alias %s have different parameters",
                      alias->line, alias->aliasee->name, alias->name);
  start_body(body, alias);
  unsigned count = LLVMCountParams(alias->value);
  FERRY_AUTO_FREE LLVMValueRef *arguments = ferry_alloc(count + 1, sizeof *arguments);
  LLVMGetParams(alias->value, arguments);
  LLVMValueRef result =
      LLVMBuildCall2(body->builder, type, alias->aliasee->value, arguments, count, "");
  ptx_mark_parameters(result, alias->aliasee->function);
  LLVMBuildRet(body->builder, alias->function->results.count ? result : NULL);
  LLVMSetLinkage(alias->value, linkage_of(translation, alias));
  return NULL;
}

static ferry_status define_functions(struct translation *translation) {
  const ptx_symbol_list *symbols = &translation->syntax.symbols;
  for (size_t i = 0; i < symbols->count; i++) {
    const struct ptx_symbol *symbol = symbols->items[i];
    if (symbol->aliasee)
      FERRY_TRY(define_alias(translation, symbol));
    else if (symbol->function && symbol->function->is_defined)
      FERRY_TRY(define_function(translation, symbol));
  }
  return NULL;
}

ferry_status ptx_set_target(LLVMModuleRef module) {
  LLVMTargetMachineRef machine;
  FERRY_TRY(ferry_machine_create(triple, "", "", LLVMCodeGenLevelNone, &machine));
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMSetTarget(module, triple);
  LLVMSetModuleDataLayout(module, layout);
  LLVMDisposeTargetData(layout);
  LLVMDisposeTargetMachine(machine);
  return NULL;
}

static ferry_status translate(struct translation *translation, struct ferry_bytes text,
                              const char *name) {
  struct ptx_module *syntax = &translation->syntax;
  LLVMModuleRef module = translation->body.module;
  FERRY_TRY(ferry_ptx_parse(text, syntax));
  if (syntax->version > NEWEST_VERSION)
    return ferry_fail(FERRY_UNSUPPORTED, "the PTX has version %u.%u; ferry reads up to %d.%d",
                      syntax->version / 10, syntax->version % 10, NEWEST_VERSION / 10,
                      NEWEST_VERSION % 10);
  if (syntax->address_bits != 64)
    return ferry_fail(FERRY_UNSUPPORTED, "the PTX must say .address_size 64");
  translation->body.version = syntax->version;
  FERRY_TRY(ptx_set_target(module));
  FERRY_TRY(add_symbols(translation));
  start_debug_information(translation, name);
  ferry_status status = define_functions(translation);
  LLVMDIBuilderFinalize(translation->debug);
  LLVMDisposeDIBuilder(translation->debug);
  FERRY_TRY(status);
  FERRY_TRY(ptx_inline_rare_routines(module));
  FERRY_TRY(ferry_module_run(module, NULL, "function(unreachableblockelim,sroa)"));
  return ferry_ptx_recover_pointers(module);
}

ferry_status ferry_ptx_translate(LLVMContextRef context, struct ferry_bytes text, const char *name,
                                 unsigned flags, LLVMModuleRef *out_module) {
  struct translation translation = {
      .is_alone = flags & FERRY_PTX_ALONE,
      .body = {.context = context,
               .checks_alignment = flags & FERRY_PTX_CHECK_ALIGNMENT,
               .module = LLVMModuleCreateWithNameInContext(name, context),
               .builder = LLVMCreateBuilderInContext(context)}};
  ferry_status status = translate(&translation, text, name);
  LLVMDisposeBuilder(translation.body.builder);
  ferry_table_free(&translation.files);
  ferry_table_free(&translation.scopes);
  ferry_ptx_free(&translation.syntax);
  if (status)
    LLVMDisposeModule(translation.body.module);
  else
    *out_module = translation.body.module;
  return ferry_status_note(status, "%s", name);
}
