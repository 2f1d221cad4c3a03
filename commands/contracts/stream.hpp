// A GPU stream that does not wait for the default one.
#pragma once

#include <functional>
#include <memory>

namespace randassay::commands::contract {

class Stream {
 public:
  Stream();

  void* handle() const { return handle_.get(); }

  // Waits for this stream alone.
  void wait() const;

  // Records what `work` puts on this stream, and returns a function that launches the record.
  std::function<void()> capture(const std::function<void()>& work) const;

 private:
  std::shared_ptr<void> handle_;
};

}  // namespace randassay::commands::contract
