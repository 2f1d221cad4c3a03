// An engine that cannot jump steps to its offset when it is opened, which can take minutes. The run
// that opens it shows that as progress, and can be stopped meanwhile.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>

#include <randassay/error.hpp>

namespace randassay {

// While it exists, the calling thread's skips follow these two, which are as in Options.
class SkipScope {
 public:
  using Callback = std::function<void(std::uint64_t done, std::uint64_t total)>;

  SkipScope(const std::atomic<bool>* stop, Callback progress)
      : stop_(stop), progress_(std::move(progress)), outer_(std::exchange(innermost, this)) {}
  ~SkipScope() { innermost = outer_; }
  SkipScope(const SkipScope&) = delete;
  SkipScope& operator=(const SkipScope&) = delete;

  static void advance(std::uint64_t done, std::uint64_t total) {
    if (innermost == nullptr) return;
    if (innermost->stop_ != nullptr && *innermost->stop_) throw Interrupted();
    if (innermost->progress_) innermost->progress_(done, total);
  }

 private:
  static inline thread_local const SkipScope* innermost = nullptr;

  const std::atomic<bool>* stop_;
  Callback progress_;
  const SkipScope* outer_;
};

// Calls discard(words) until `count` words are gone. Throws Interrupted if the run is stopped.
template <class Discard>
void skip_in_steps(std::uint64_t count, Discard discard) {
  constexpr std::uint64_t kStep = 1 << 20;
  for (std::uint64_t done = 0; done < count; done += kStep) {
    if (done != 0) SkipScope::advance(done, count);
    discard(std::min(kStep, count - done));
  }
}

}  // namespace randassay
