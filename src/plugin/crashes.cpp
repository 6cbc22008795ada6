// Clang keeps a stack of notes on what it is doing, for its stack dump. The innermost one that
// starts with a place in the source says where it failed.
#include "plugin/hooks.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstring>
#include <unistd.h>

namespace ferry {
namespace {

std::string source_path;

struct Activity {
  std::string place, what;
};

Activity current_activity() {
  Activity activity = {source_path, ""};
  const llvm::Regex located("^([^<].*:[0-9]+:[0-9]+)( <.*>)?: (.*)$");
  const auto *note = static_cast<const llvm::PrettyStackTraceEntry *>(llvm::SavePrettyStackState());
  // The outermost note is the command line.
  for (; note && note->getNextEntry(); note = note->getNextEntry()) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    note->print(stream);
    llvm::StringRef line = llvm::StringRef(text).trim();
    llvm::SmallVector<llvm::StringRef> parts;
    if (located.match(line, &parts))
      return {parts[1].str(), parts[3].str()};
    if (activity.what.empty())
      activity.what = line.str();
  }
  return activity;
}

// This allocates, which a signal handler should not do. But clang's own handler does too.
void on_signal(int number) { give_up(strsignal(number)); }

void on_fatal_error(void *, const char *reason, bool) { give_up(reason); }

} // namespace

void give_up(llvm::StringRef cause) {
  Activity activity = current_activity();
  llvm::errs() << activity.place
               << ": error: clang 22 failed on this code: " << cause.split('\n').first << "\n";
  if (!activity.what.empty())
    llvm::errs() << "note: it was at this step: " << activity.what << "\n";
  llvm::errs() << "note: this is a fault of clang that ferry does not mend; write the construct in "
                  "another way, or try another -O level\n";
  llvm::sys::RunInterruptHandlers();
  _exit(1);
}

void explain_crashes(llvm::StringRef source) {
  source_path = source.str();
  // Clang installs its handlers when it first opens an output. This call has it do so now, and it
  // also makes the stack on which a handler can run after an overflow.
  llvm::sys::SetInterruptFunction(nullptr);
  struct sigaction action = {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (int number : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
    sigaction(number, &action, nullptr);
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler(on_fatal_error);
}

} // namespace ferry
