// Serves a 16-bit float that a library lacks, by rounding its f32.
#include <utility>

#include <randassay/kernel.hpp>

#include "generators/routines.hpp"

namespace randassay::generators {
namespace {

template <class Narrow>
__global__ void round_values(const float* wide, std::size_t count, Narrow* out) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = Narrow(wide[i]);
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
    constexpr unsigned kThreads = 256;
    Buffer<float> staging(count);
    const View wide = wide_->read_device(first, count, staging.data());
    if (!wide.empty()) {
      device::launch(round_values<Narrow>, {device::blocks_for(wide.size(), kThreads), kThreads},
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
};

}  // namespace

std::unique_ptr<Source> open_rounded(std::unique_ptr<Source> wide, Type type) {
  if (type == Type::f16) return std::make_unique<RoundedSource<Half>>(std::move(wide));
  return std::make_unique<RoundedSource<BFloat16>>(std::move(wide));
}

}  // namespace randassay::generators
