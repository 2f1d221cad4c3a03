// Turns a sampler, which runs on the host and the device alike, into a Source. For .hip files.
//
// A stream is cut into segments, so that threads can make them apart. A sampler has:
//   Value                          its element type
//   open(segment) -> Stream        the generator's state at the start of that segment
//   draw(Stream&, Value (&)[N])    the next N values, for any N that is a multiple of 4
// and may have kSameEverywhere, true if the host and the device give it the same values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <randassay/kernel.hpp>

#include "sources/source.hpp"

namespace randassay::generators {

inline constexpr std::uint64_t kSegment = 1 << 14;

// Writes those values of a segment whose index i lies in [first, end) to out[i - first].
template <class Sampler>
RANDASSAY_HOST_DEVICE void fill_segment(const Sampler& sampler, std::uint64_t segment,
                                        std::uint64_t first, std::uint64_t end,
                                        typename Sampler::Value* out) {
  constexpr int kBatch = 4;
  struct alignas(kBatch * sizeof *out < 16 ? kBatch * sizeof *out : 16) Batch {
    typename Sampler::Value values[kBatch];
  };
  const std::uint64_t start = segment * kSegment;
  const std::uint64_t stop = end - start < kSegment ? end : start + kSegment;
  const bool aligned =
      (reinterpret_cast<std::uintptr_t>(out) - first * sizeof *out) % alignof(Batch) == 0;
  auto stream = sampler.open(segment);
  for (std::uint64_t index = start; index < stop; index += kBatch) {
    Batch batch;
    sampler.draw(stream, batch.values);
    if (aligned && index >= first && index + kBatch <= stop) {
      *reinterpret_cast<Batch*>(out + (index - first)) = batch;
      continue;
    }
    RANDASSAY_UNROLL
    for (int i = 0; i < kBatch; ++i) {
      if (index + i >= first && index + i < stop) out[index + i - first] = batch.values[i];
    }
  }
}

template <class Sampler>
__global__ void fill_segments(Sampler sampler, std::uint64_t first, std::uint64_t end,
                              typename Sampler::Value* out) {
  const std::uint64_t segment = first / kSegment + blockIdx.x * blockDim.x + threadIdx.x;
  if (segment * kSegment < end) fill_segment(sampler, segment, first, end, out);
}

template <class Sampler>
concept is_same_everywhere = Sampler::kSameEverywhere;

template <class Sampler>
class SamplerSource final : public Source {
 public:
  using Value = typename Sampler::Value;

  // `owned` is whatever the sampler points to.
  SamplerSource(SourceInfo info, const Sampler& sampler, std::shared_ptr<void> owned = {})
      : Source(with_contract(std::move(info))), sampler_(sampler), owned_(std::move(owned)) {}

  // A source that runs on the GPU gives the GPU's values here too: its sines are not the host's.
  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    if (info().on_device && !is_same_everywhere<Sampler>) {
      Buffer<Value> made(count);
      device::copy(scratch, produce_on_device(first, count, made.data()).data(), made.bytes());
    } else {
      for (std::uint64_t segment = first / kSegment; segment * kSegment < first + count;
           ++segment) {
        fill_segment(sampler_, segment, first, first + count, static_cast<Value*>(scratch));
      }
    }
    return {scratch, count, info().type};
  }

  View produce_on_device(std::uint64_t first, std::size_t count, void* scratch) override {
    launch({first, count, scratch});
    return {scratch, count, info().type, Memory::device};
  }

  void call(const Call& call) override {
    if (info().on_device) return launch(call);
    read(call.first, call.count, call.out);
  }

  std::any sampler() const override { return sampler_; }

 private:
  static SourceInfo with_contract(SourceInfo info) {
    info.contract.takes_threads = info.on_device;
    return info;
  }

  void launch(const Call& call) const {
    if (call.count == 0) return;
    const unsigned threads = call.threads != 0 ? call.threads : 64;
    const unsigned segments = device::blocks_for(call.first % kSegment + call.count, kSegment);
    device::launch(fill_segments<Sampler>, {device::blocks_for(segments, threads), threads},
                   sampler_, call.first, call.first + call.count, static_cast<Value*>(call.out));
  }

  Sampler sampler_;
  std::shared_ptr<void> owned_;
};

}  // namespace randassay::generators
