// The plugin that the driver loads into clang for every source that has device code. It runs the
// mends that apply, in the order of their files' names, and then the fixes of the IR.
#include "plugin/hooks.h"
#include "plugin/mend.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace ferry {
namespace {

std::vector<MendFactory> factories;
std::vector<Mend *> running;

// Clang tells a plugin of a declaration that is not finished only through an attribute. So a pragma
// gives this one to all of them.
class DeclaredAttribute : public ParsedAttrInfo {
public:
  DeclaredAttribute() {
    static constexpr Spelling spellings[] = {{ParsedAttr::AS_GNU, "ferry_declared"}};
    Spellings = spellings;
    IsSupportedByPragmaAttribute = true;
  }

  AttrHandling handleDeclAttribute(Sema &, Decl *declaration, const ParsedAttr &) const override {
    for (Mend *mend : running)
      mend->declared(declaration);
    return AttributeApplied;
  }
};

void watch_declarations(CompilerInstance &compiler) {
  predefine(compiler, "#pragma clang attribute ferry.push(__attribute__((ferry_declared)), "
                      "apply_to = any(function, variable(unless(is_parameter))))\n");
  // There is no place after the source for the matching pop.
  compiler.getDiagnostics().setSeverity(diag::err_pragma_attribute_no_pop_eof,
                                        diag::Severity::Ignored, {});
}

void watch_tokens(CompilerInstance &compiler) {
  compiler.getPreprocessor().setTokenWatcher([](const Token &token) {
    for (Mend *mend : running)
      mend->lexed(const_cast<Token &>(token));
  });
}

// A program may have one file twice, with different macros. Those that start with two underscores
// are left out, since clang's driver gives each pass its own.
std::string name_unit(const CompilerInstance &compiler, StringRef source) {
  SmallString<256> path(source);
  compiler.getFileManager().makeAbsolutePath(path);
  std::string name(path);
  for (const auto &[macro, is_undefined] : compiler.getPreprocessorOpts().Macros)
    if (!StringRef(macro).starts_with("__"))
      name += " " + macro;
  return name;
}

class Action : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef source) override {
    explain_crashes(source);
    fix_fresh_ir(compiler.getCodeGenOpts(), option(compiler, "private").has_value(),
                 name_unit(compiler, source));
    if (compiler.getLangOpts().CUDA) {
      watch_declarations(compiler);
      watch_tokens(compiler);
    }

    std::vector<std::unique_ptr<ASTConsumer>> mends;
    running.clear();
    for (MendFactory factory : factories) {
      if (std::unique_ptr<Mend> mend = factory(compiler)) {
        running.push_back(mend.get());
        mends.push_back(std::move(mend));
      }
    }
    return std::make_unique<MultiplexConsumer>(std::move(mends));
  }
};

// NOLINTBEGIN(bugprone-throwing-static-initialization): exceptions are off
const FrontendPluginRegistry::Add<Action> action("ferry", "mends faults of clang in device code");
const ParsedAttrInfoRegistry::Add<DeclaredAttribute> attribute("ferry_declared", "");
// NOLINTEND(bugprone-throwing-static-initialization)

} // namespace

void add_mend(MendFactory factory) noexcept { factories.push_back(factory); }

std::optional<std::string> option(const CompilerInstance &compiler, StringRef name) {
  const auto &by_plugin = compiler.getFrontendOpts().PluginArgs;
  auto own = by_plugin.find("ferry");
  if (own == by_plugin.end())
    return std::nullopt;
  for (StringRef argument : own->second)
    if (auto [key, value] = argument.split('='); key == name)
      return value.str();
  return std::nullopt;
}

void predefine(CompilerInstance &compiler, StringRef lines) {
  // The marker makes them part of a system header, about which clang does not warn.
  Preprocessor &preprocessor = compiler.getPreprocessor();
  preprocessor.setPredefines("# 1 \"<built-in>\" 3\n" + lines.str() + preprocessor.getPredefines());
}

} // namespace ferry

#include "mends.inc"
