#include "commands/contracts/stream.hpp"

#include <randassay/kernel.hpp>

namespace randassay::commands::contract {

#ifdef RANDASSAY_BACKEND_NONE

Stream::Stream() { device::require(); }
void Stream::wait() const {}
std::function<void()> Stream::capture(const std::function<void()>& work) const { return work; }

#else

namespace {

template <class Handle>
std::shared_ptr<void> owning(Handle handle, hipError_t (*destroy)(Handle)) {
  return {handle, [destroy](Handle done) { static_cast<void>(destroy(done)); }};
}

}  // namespace

Stream::Stream() {
  hipStream_t stream = nullptr;
  device::check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), "create a stream");
  handle_ = owning(stream, hipStreamDestroy);
}

void Stream::wait() const {
  device::check(hipStreamSynchronize(static_cast<hipStream_t>(handle())), "finish a stream");
}

std::function<void()> Stream::capture(const std::function<void()>& work) const {
  const auto stream = static_cast<hipStream_t>(handle());
  hipGraph_t graph = nullptr;
  device::check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal), "start a capture");
  try {
    work();
  } catch (...) {  // While a capture is open, nothing else can run.
    if (hipStreamEndCapture(stream, &graph) == hipSuccess) owning(graph, hipGraphDestroy);
    static_cast<void>(hipGetLastError());
    throw;
  }
  device::check(hipStreamEndCapture(stream, &graph), "capture a graph");
  const auto owned_graph = owning(graph, hipGraphDestroy);
  hipGraphExec_t ready = nullptr;
  device::check(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0), "prepare a graph");
  return [stream, ready, owned = owning(ready, hipGraphExecDestroy)] {
    device::check(hipGraphLaunch(ready, stream), "launch a graph");
  };
}

#endif

}  // namespace randassay::commands::contract
