// The parts of the plugin that do not read the AST.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace clang {
class CodeGenOptions;
}

namespace ferry {

// crashes.cpp: from now on, a crash of clang gives a message in place of a stack dump.
void explain_crashes(llvm::StringRef source);
// Ends the compile with such a message, and leaves no output behind.
[[noreturn]] void give_up(llvm::StringRef cause);

// fresh_ir.cpp: has clang run src/compiler/fixes on the IR that it generates. `unit` is the
// identifier that they need.
void fix_fresh_ir(clang::CodeGenOptions &options, bool is_private, const std::string &unit);

} // namespace ferry
