// Lets Ctrl-C end a run while the GIL is released.
//
// Python's own handler only notes the signal, and the interpreter acts on that later. For the time
// of a run, ours comes before it and sets Options::stop.
#pragma once

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "binding.hpp"

namespace randassay::python {

class Interruption {
 public:
  // As in Python, only the main thread is interrupted, and only if there is a handler.
  explicit Interruption(std::atomic<bool>& stop) {
    if (::gettid() != ::getpid()) return;
    struct sigaction action {};
    ::sigaction(SIGINT, nullptr, &action);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
        (action.sa_flags & SA_SIGINFO) != 0) {
      return;
    }
    is_active_ = true;
    outer_stop_ = current_stop.exchange(&stop);
    if (action.sa_handler == on_signal) return;  // A callback has started a run of its own.
    pythons_handler = std::exchange(action.sa_handler, on_signal);
    ::sigaction(SIGINT, &action, nullptr);
  }

  ~Interruption() {
    if (!is_active_) return;
    current_stop = outer_stop_;
    struct sigaction action {};
    ::sigaction(SIGINT, nullptr, &action);
    if (outer_stop_ != nullptr || action.sa_handler != on_signal) return;
    action.sa_handler = pythons_handler;
    ::sigaction(SIGINT, &action, nullptr);
  }

  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

 private:
  static void on_signal(int signal) {
    pythons_handler.load()(signal);
    if (std::atomic<bool>* stop = current_stop) *stop = true;
  }

  static inline std::atomic<std::atomic<bool>*> current_stop = nullptr;
  static inline std::atomic<void (*)(int)> pythons_handler = nullptr;
  bool is_active_ = false;
  std::atomic<bool>* outer_stop_ = nullptr;
};

// Does the work without the GIL. What Python's handler raises comes before its result or its error.
template <class Work>
auto interruptibly(std::atomic<bool>& stop, Work work) {
  const auto run_handlers = [&] {
    stop = false;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
  std::optional<decltype(work())> result;
  try {
    const Interruption interruption(stop);
    const py::gil_scoped_release released;
    result = work();
  } catch (const Error&) {
    run_handlers();
    throw;
  }
  run_handlers();
  return std::move(*result);
}

}  // namespace randassay::python
