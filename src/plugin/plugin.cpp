// The plugin that the driver loads into clang for every source that has device code. It runs the
// mends that apply, in the order of their files' names.
#include "plugin/mend.h"

#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>

namespace ferry {
namespace {

std::vector<MendFactory> factories;

class Action : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    std::vector<std::unique_ptr<ASTConsumer>> mends;
    for (MendFactory factory : factories)
      if (std::unique_ptr<Mend> mend = factory(compiler))
        mends.push_back(std::move(mend));
    return std::make_unique<MultiplexConsumer>(std::move(mends));
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): exceptions are off
const FrontendPluginRegistry::Add<Action> action("ferry", "mends faults of clang in device code");

} // namespace

void add_mend(MendFactory factory) noexcept { factories.push_back(factory); }

} // namespace ferry

#include "mends.inc"
