// Serves a 16-bit float that a library lacks, by rounding its f32.
#include <mutex>
#include <utility>

#include <randassay/kernel.hpp>

#include "generators/routines.hpp"

namespace randassay::generators {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kInBlock = 8 * kThreads;

template <class Narrow>
__global__ void round_values(const float* __restrict__ wide, std::size_t count,
                             Narrow* __restrict__ out) {
  const std::size_t first = std::size_t{blockIdx.x} * kInBlock + threadIdx.x;
  RANDASSAY_UNROLL
  for (unsigned turn = 0; turn < kInBlock / kThreads; ++turn) {
    const std::size_t i = first + turn * kThreads;
    if (i < count) out[i] = Narrow(wide[i]);
  }
}

template <class Narrow>
class RoundedSource final : public Source {
 public:
  explicit RoundedSource(std::unique_ptr<Source> wide)
      : Source(describe(wide->info())), wide_(std::move(wide)) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    Buffer<float> staging(count, Memory::host);
    const View wide = wide_->read(first, count, staging.data());
    for (std::size_t i = 0; i < wide.size(); ++i) {
      static_cast<Narrow*>(scratch)[i] = Narrow(wide.as<float>()[i]);
    }
    return {scratch, wide.size(), info().type};
  }

  View produce_on_device(std::uint64_t first, std::size_t count, void* scratch) override {
    const std::scoped_lock lock(mutex_);
    if (on_device_.size() < count) {
      on_device_ = {};
      on_device_ = Buffer<float>(count);
    }
    const View wide = wide_->read_device(first, count, on_device_.data());
    if (!wide.empty()) {
      device::launch(round_values<Narrow>, {device::blocks_for(wide.size(), kInBlock), kThreads},
                     wide.as<float>(), wide.size(), static_cast<Narrow*>(scratch));
      device::synchronize();
    }
    return {scratch, wide.size(), info().type, Memory::device};
  }

 private:
  static SourceInfo describe(SourceInfo info) {
    info.type = type_of<Narrow>();
    info.bounds.reset();  // Rounding can reach an end that the f32 never does.
    return info;
  }

  std::unique_ptr<Source> wide_;
  std::mutex mutex_;
  Buffer<float> on_device_;  // It is kept between reads, since allocating takes longer than they.
};

}  // namespace

std::unique_ptr<Source> open_rounded(std::unique_ptr<Source> wide, Type type) {
  if (type == Type::f16) return std::make_unique<RoundedSource<Half>>(std::move(wide));
  return std::make_unique<RoundedSource<BFloat16>>(std::move(wide));
}

}  // namespace randassay::generators
