// The fixes must see the IR before any pass does, even when the driver turns the optimiser off and
// the only pass is the one that writes the bitcode. So they run ahead of whichever pass is first.
#include "plugin/hooks.h"

#include <clang/Basic/CodeGenOptions.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/PrettyStackTrace.h>

extern "C" {
#include "compiler/fixes/fixes.h"
}

namespace ferry {
namespace {

void fix(llvm::Module &module, bool is_private, const std::string &unit) {
  llvm::PrettyStackTraceString note("generating LLVM IR");
  if (is_private)
    module.setModuleFlag(llvm::Module::Max, FERRY_PRIVATE_FLAG, 1U);
  std::string identifier = module.getModuleIdentifier();
  module.setModuleIdentifier(unit);
  if (ferry_status status = ferry_fixes_run(llvm::wrap(&module)))
    give_up(ferry_status_message(status));
  module.setModuleIdentifier(identifier);
}

} // namespace

void fix_fresh_ir(clang::CodeGenOptions &options, bool is_private, const std::string &unit) {
  options.PassBuilderCallbacks.emplace_back([=](llvm::PassBuilder &builder) {
    builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
        [=, is_fixed = false](llvm::StringRef, const llvm::Any &code) mutable {
          const auto *module = llvm::any_cast<const llvm::Module *>(&code);
          if (module && !std::exchange(is_fixed, true))
            fix(const_cast<llvm::Module &>(**module), is_private, unit);
        });
  });
}

} // namespace ferry
