#include "cli/crashes.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <randassay/report.hpp>

#include "cli/command.hpp"

namespace randassay::cli {
namespace {

constexpr std::array kFatalSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
constexpr int kExitWasCalled = 0;

// By signal. They are written in advance, since a handler may not allocate.
std::array<std::array<char, 512>, 32> messages;
std::atomic<bool> is_reporting = false;

[[noreturn]] void report_and_exit(int signal) {
  // Several threads may crash at once, and one line is enough.
  static std::atomic_flag has_reported;
  while (has_reported.test_and_set()) ::pause();
  const char* message = messages[signal].data();
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message, std::strlen(message));
  ::_exit(kExitError);
}

}  // namespace

CrashReporter::CrashReporter(const std::string& generator) {
  const auto prepare = [name = printable(generator)](int signal, const char* cause) {
    std::snprintf(messages[signal].data(), messages[signal].size(),
                  "randassay: the run crashed while it was testing %.400s: %s\n", name.c_str(),
                  cause);
  };
  prepare(kExitWasCalled, "exit() was called");
  is_reporting = true;
  std::atexit([] {
    if (is_reporting) report_and_exit(kExitWasCalled);
  });

  // The handler needs a stack of its own, where this thread's has overflowed.
  static std::array<char, 1 << 16> stack;
  if (stack_t spare{}; ::sigaltstack(nullptr, &spare) == 0 && spare.ss_flags == SS_DISABLE) {
    spare = {stack.data(), 0, stack.size()};
    ::sigaltstack(&spare, nullptr);
  }
  for (const int signal : kFatalSignals) {
    struct sigaction action {};
    if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    prepare(signal, ::strsignal(signal));
    action.sa_handler = report_and_exit;
    action.sa_flags = SA_ONSTACK;
    ::sigaction(signal, &action, nullptr);
  }
}

CrashReporter::~CrashReporter() { is_reporting = false; }

}  // namespace randassay::cli
