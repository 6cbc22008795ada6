// What goes round the optimiser of clang and of flang. A compile may optimise in a process of its
// own, which reads no source, so this part is loaded with -fpass-plugin.
#include <llvm-c/Core.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

extern "C" {
#include "compiler/fixes/fixes.h"
#include "compiler/ir/half_conversions.h"
}

namespace ferry {
namespace {

struct ForEachFunction : llvm::PassInfoMixin<ForEachFunction> {
  void (*action)(LLVMValueRef);

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) const {
    for (llvm::Function &function : module)
      action(llvm::wrap(&function));
    return llvm::PreservedAnalyses::none();
  }
};

// Clang's mends run from its own plugin, which flang cannot load.
struct MendFlang : llvm::PassInfoMixin<MendFlang> {
  static llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) {
    if (ferry_status status = ferry_fixes_run_for_flang(llvm::wrap(&module)))
      llvm::reportFatalUsageError(ferry_status_message(status));
    return llvm::PreservedAnalyses::none();
  }
};

void add_passes(llvm::PassBuilder &builder) {
  builder.registerPipelineStartEPCallback([](llvm::ModulePassManager &passes, auto) {
    passes.addPass(MendFlang{});
    passes.addPass(ForEachFunction{{}, ferry_half_conversions_hide});
  });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager &passes, auto, auto) {
    passes.addPass(ForEachFunction{{}, ferry_half_conversions_reveal});
  });
}

} // namespace
} // namespace ferry

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ferry", "1", ferry::add_passes};
}
