/* Whatever the PTX, it becomes valid IR or an error that gives the line and the cause. */
#include "compiler/ir/module.h"
#include "compiler/ptx/instruction.h"
#include "compiler/ptx/ptx.h"
#include "ptx/fuzz.h"
#include "ptx/mutate.h"
#include "support/file.h"
#include "support/text.h"

#define DECLARATIONS                                                                               \
  ".reg .pred p; .reg .b16 h; .reg .b32 r; .reg .b64 l; .reg .f32 f; .reg .v2 .b32 v; "            \
  ".shared .b8 s[64]; .local .align 8 .b8 frame[64];"

/* `body` starts on line 5. On success, `out_ir` is the kernel after `passes`. */
static ferry_status translate(const char *body, const char *passes, char **out_ir) {
  FERRY_AUTO_FREE char *text = ferry_format(".version 8.0\n.target sm_80\n.address_size 64\n"
                                            ".entry k(.param .u64 data) { " DECLARATIONS "\n%s }",
                                            body);
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module;
  ferry_status status = ferry_ptx_translate(
      context, (struct ferry_bytes){(const uint8_t *)text, strlen(text)}, "in.ptx", 0, &module);
  if (!status) {
    CHECK_OK(ferry_module_verify(module));
    CHECK_OK(ferry_module_run(module, NULL, passes));
    char *ir = LLVMPrintValueToString(LLVMGetNamedFunction(module, "k"));
    *out_ir = ferry_strdup(ir);
    LLVMDisposeMessage(ir);
  }
  LLVMContextDispose(context);
  return status;
}

static void check_ir(const char *body, const char *wanted, const char *unwanted) {
  FERRY_AUTO_FREE char *ir = NULL;
  CHECK_OK(translate(body, "function(instcombine<no-verify-fixpoint>,sroa)", &ir));
  if (!strstr(ir, wanted) || strstr(ir, unwanted))
    check_failed(__FILE__, __LINE__, body, ir);
}

static void addresses_become_pointers(void) {
  check_ir("mov.u64 l, frame; cvta.local.u64 l, l; or.b64 l, l, 4; st.u32 [l+8], 7;"
           "ld.local.u32 r, [frame+12]; st.shared.u32 [s], r;",
           "store i32 7", "alloca");
  check_ir(
      "mov.u32 r, s; AGAIN: st.shared.u8 [r], 1; add.u32 r, r, 1; ld.volatile.shared.u16 h, [s];"
      "setp.ne.u16 p, h, 0; @p bra AGAIN;",
      "phi ptr addrspace(3)", "inttoptr");
  /* frame + (data - frame) does not point into the frame. */
  check_ir(".reg .b64 a, b; mov.u64 a, frame; ld.param.u64 b, [data]; cvta.global.u64 b, b;"
           "sub.u64 l, b, a; add.u64 l, a, l; st.u32 [l], 7;",
           "store i32 7", "%frame");
}

static void unsupported_instructions_are_refusals(void) {
  check_ir("wgmma.fence.sync.aligned;", "asm sideeffect \"wgmma.fence.sync.aligned\"",
           "unreachable");
  check_ir("mov.u32 r, %current_graph_exec;", "of %current_graph_exec", "unreachable");
}

static void errors_give_line_and_cause(void) {
  static const char *const cases[][2] = {
      {"\nfrob.u32 r, r;", "in.ptx: line 6: frob.u32 r, r: there is no instruction frob"},
      {"add.u32   r,\n r;", "line 5: add.u32 r, r: it takes 3 operands, not 2"},
      {"add.wide.u32 r, r, r;", "add does not take .wide"},
      {"mul.u32 r, r, r;", "mul lacks a type or a modifier"},
      {"add.u64 l, l, r;", "r is a .b32, which cannot stand for a .u64"},
      {"add.u32 r, r, f;", "f is a .f32, which cannot stand for a .u32"},
      {"@r ret;", "r is a .b32, which cannot stand for a .pred"},
      {"atom.local.add.u32 r, [frame], 1;", "atom does not take .local"},
      {"ld.param.u32 r, [data+8];", "the parameter data has only 8 bytes"},
      {"ld.param.u32 r, [data+2];", "the offset into data is misaligned"},
      {"ld.global.u32 r, [s];", "s is not in the space that the instruction names"},
      {"ld.v2.u32 r, [l];", "operand 1 must be a vector of 2"},
      {"cvt.f32.f64 f, l;", "it must round"},
      {"bar.sync 16;", "a block has 16 barriers"},
  };
  for (size_t i = 0; i < FERRY_COUNT(cases); i++)
    CHECK_FAILS(translate(cases[i][0], "", &(char *){0}), FERRY_MALFORMED, cases[i][1]);
}

static void write_any_word(uint64_t *seed, const char *words, struct ferry_buffer *out) {
  struct ferry_strings list = {0};
  ferry_strings_split(&list, words, "|?");
  ferry_buffer_printf(out, "%s", list.items[random_below(seed, list.count)]);
  ferry_strings_free(&list);
}

/* An instruction that has the rule's form, with its modifiers in any order and any operands. */
static void write_instruction(uint64_t *seed, const struct ptx_rule *rule,
                              struct ferry_buffer *out) {
  static const char operands[] =
      "r|r|r|r|$$r|l|l|h|p|!p|f|v|v.y|r.b1|r.h10|-r|_|4|16|-1|1.5|[l]|[r+4]|[s]|s|"
      "{r}|{r,r}|{l,l}|{r,r,r,r}|{r,r,r,r,r,r,r,r}|%laneid|AGAIN|$0|$1|$2";
  struct ferry_strings groups = {0};
  ferry_strings_split(&groups, rule->form, " ");
  write_any_word(seed, rule->opcodes, out);
  size_t first = random_below(seed, 2) ? 0 : random_next(seed) % 16;
  for (size_t i = 0; i < groups.count; i++) {
    const char *group = groups.items[(first + i) % groups.count];
    if (strchr(group, '?') && random_below(seed, 2))
      continue;
    ferry_buffer_printf(out, ".");
    write_any_word(seed, group, out);
  }
  unsigned count =
      rule->min_operands + random_below(seed, rule->max_operands - rule->min_operands + 1);
  for (unsigned i = 0; i < count; i++) {
    ferry_buffer_printf(out, i ? ", " : " ");
    write_any_word(seed, operands, out);
  }
  ferry_buffer_printf(out, ";");
  ferry_strings_free(&groups);
}

static void add_user(LLVMModuleRef module, LLVMBuilderRef builder, struct ferry_buffer text) {
  static const char constraints[] = "=r,r,l";
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef parameters[] = {LLVMInt32TypeInContext(context),
                              LLVMPointerTypeInContext(context, 0)};
  LLVMTypeRef type = LLVMFunctionType(parameters[0], parameters, 2, false);
  LLVMValueRef function = LLVMAddFunction(module, "user", type);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMValueRef assembly =
      LLVMGetInlineAsm(type, text.data, text.size, constraints, strlen(constraints), true, false,
                       LLVMInlineAsmDialectATT, false);
  LLVMValueRef arguments[] = {LLVMGetParam(function, 0), LLVMGetParam(function, 1)};
  LLVMBuildRet(builder, LLVMBuildCall2(builder, type, assembly, arguments, 2, ""));
}

static void every_rule_builds_valid_ir(void) {
  enum { TRIES = 12 };
  static const struct ptx_rule *const tables[] = {
      ptx_memory_rules,     ptx_integer_rules,    ptx_bit_rules,     ptx_float_rules,
      ptx_comparison_rules, ptx_conversion_rules, ptx_control_rules, ptx_thread_rules,
      ptx_atomic_rules,     ptx_async_rules,      ptx_matrix_rules,  ptx_video_rules};
  uint64_t seed = 1;
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("statements", context);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  for (size_t table = 0; table < FERRY_COUNT(tables); table++)
    for (const struct ptx_rule *rule = tables[table]; rule->opcodes; rule++) {
      struct ferry_buffer text = {0};
      ferry_buffer_printf(&text, DECLARATIONS " .reg .b32 $$r; AGAIN: ");
      for (int i = 0; i < TRIES; i++)
        write_instruction(&seed, rule, &text);
      add_user(module, builder, text);
      ferry_buffer_free(&text);
    }
  CHECK_OK(ferry_ptx_expand(module));
  CHECK_OK(ferry_module_verify(module));
  /* Each statement parsed, so what is left names single instructions. */
  char *ir = LLVMPrintModuleToString(module);
  CHECK(!strstr(ir, ".reg ") && strstr(ir, "cannot stand for"));
  LLVMDisposeMessage(ir);
  LLVMDisposeBuilder(builder);
  LLVMContextDispose(context);
}

static void damage_is_survived(void) {
  enum { ROUNDS = 400 };
  struct ferry_buffer sample = {0};
  CHECK_OK(ferry_file_read(SAMPLE, &sample));
  uint64_t seed = 2;
  for (int round = 0; round < ROUNDS; round++) {
    struct ferry_buffer text = mutated(&seed, &sample);
    LLVMFuzzerTestOneInput((const uint8_t *)text.data, text.size);
    ferry_buffer_free(&text);
  }
  ferry_buffer_free(&sample);
}

int main(void) {
  addresses_become_pointers();
  unsupported_instructions_are_refusals();
  errors_give_line_and_cause();
  every_rule_builds_valid_ir();
  damage_is_survived();
  return 0;
}
