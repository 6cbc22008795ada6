/* Compiles a unit and links it into a shared object. */
#include "compiler/jobs/lower.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/process.h"

#include <dlfcn.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

/* The code generator calls these, and libgcc has them only since GCC 13. A double is first rounded
 * to an odd float, so that rounding twice does no harm. */
static const char bfloat_helpers[] = "define hidden bfloat @__truncsfbf2(float %value) {\n"
                                     "  %bits = bitcast float %value to i32\n"
                                     "  %high = lshr i32 %bits, 16\n"
                                     "  %odd = and i32 %high, 1\n"
                                     "  %half = add i32 %odd, 32767\n"
                                     "  %sum = add i32 %bits, %half\n"
                                     "  %rounded = lshr i32 %sum, 16\n"
                                     "  %quiet = or i32 %high, 64\n"
                                     "  %nan = fcmp uno float %value, 0.0\n"
                                     "  %wide = select i1 %nan, i32 %quiet, i32 %rounded\n"
                                     "  %narrow = trunc i32 %wide to i16\n"
                                     "  %result = bitcast i16 %narrow to bfloat\n"
                                     "  ret bfloat %result\n"
                                     "}\n"
                                     "define hidden bfloat @__truncdfbf2(double %value) {\n"
                                     "  %near = fptrunc double %value to float\n"
                                     "  %back = fpext float %near to double\n"
                                     "  %size = call double @llvm.fabs.f64(double %value)\n"
                                     "  %back_size = call double @llvm.fabs.f64(double %back)\n"
                                     "  %grew = fcmp ogt double %back_size, %size\n"
                                     "  %inexact = fcmp one double %back, %value\n"
                                     "  %step = zext i1 %grew to i32\n"
                                     "  %sticky = zext i1 %inexact to i32\n"
                                     "  %bits = bitcast float %near to i32\n"
                                     "  %cut = sub i32 %bits, %step\n"
                                     "  %odd = or i32 %cut, %sticky\n"
                                     "  %float = bitcast i32 %odd to float\n"
                                     "  %result = call bfloat @__truncsfbf2(float %float)\n"
                                     "  ret bfloat %result\n"
                                     "}\n";

static bool uses_bfloat(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (instruction, function) {
      LLVMTypeRef type = LLVMTypeOf(instruction);
      if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
      if (LLVMGetTypeKind(type) == LLVMBFloatTypeKind)
        return true;
    }
  return false;
}

static ferry_status add_bfloat_helpers(struct ferry_lowering *lowering) {
  LLVMMemoryBufferRef text =
      LLVMCreateMemoryBufferWithMemoryRange(bfloat_helpers, sizeof bfloat_helpers - 1, "", true);
  LLVMModuleRef helpers;
  if (LLVMParseIRInContext(lowering->context, text, &helpers, NULL) ||
      LLVMLinkModules2(lowering->module, helpers))
    return ferry_fail(FERRY_COMPILE, "cannot add the conversions to bfloat");
  return NULL;
}

/* Generated code may call into libc, libm and libgcc_s, which this process has loaded as well. */
static void add_host_libraries(struct ferry_strings *command) {
  static const char *const samples[] = {"getpid", "fmod", "__divti3"};
  for (size_t i = 0; i < FERRY_COUNT(samples); i++) {
    Dl_info library;
    if (dladdr(dlsym(RTLD_NEXT, samples[i]), &library))
      ferry_strings_add(command, library.dli_fname);
  }
}

static ferry_status link_object(const char *object, const char *path) {
  FERRY_AUTO_FREE char *linker = ferry_layout_llvm_tool("ld.lld");
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, linker, "-shared", "--threads=1", "--no-undefined", "--as-needed",
                    "--eh-frame-hdr", "--build-id", "--no-rosegment", "-znorelro", "-znow", object,
                    "-o", path);
  add_host_libraries(&command);
  ferry_status status = ferry_process_run(&(struct ferry_process){.argv = command.items});
  ferry_strings_free(&command);
  return status;
}

ferry_status ferry_lower_emit(struct ferry_lowering *lowering, const char *path) {
  if (uses_bfloat(lowering->module))
    FERRY_TRY(add_bfloat_helpers(lowering));
  struct ferry_buffer code = {0};
  FERRY_TRY(ferry_module_emit(lowering->module, lowering->machine, LLVMObjectFile, &code));
  FERRY_AUTO_FREE char *object = ferry_format("%s.o", path);
  ferry_status status = ferry_file_write(object, code.data, code.size, 0600);
  ferry_buffer_free(&code);
  if (!status)
    status = link_object(object, path);
  remove(object);
  return status;
}
