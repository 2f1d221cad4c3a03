// Turns a sampler, which runs on the host and the device alike, into a Source. For .hip files.
//
// A stream is cut into segments, so that threads can make them apart. A sampler has:
//   Value                            its element type
//   kStep                            how many values it draws at a time: 1, 2 or 4
//   open(segment) -> Stream          the generator's state at the start of that segment
//   draw(Stream&, Value (&)[kStep])  the next values
// and may have kSameEverywhere, true if the host and the device give it the same values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <randassay/kernel.hpp>

#include "sources/source.hpp"

// Each copy of a library's sampler costs time to compile.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define RANDASSAY_DO_NOT_UNROLL _Pragma("unroll 1")
#else
#define RANDASSAY_DO_NOT_UNROLL
#endif

namespace randassay::generators {

inline constexpr std::uint64_t kSegment = 1 << 14;

// On the host, writes those values of a segment whose index i lies in [first, end) to
// out[i - first].
template <class Sampler>
void fill_segment(const Sampler& sampler, std::uint64_t segment, std::uint64_t first,
                  std::uint64_t end, typename Sampler::Value* out) {
  constexpr int kStep = Sampler::kStep;
  const std::uint64_t start = segment * kSegment;
  const std::uint64_t stop = start + std::min(kSegment, end - start);
  auto stream = sampler.open(segment);
  for (std::uint64_t index = start; index < stop; index += kStep) {
    typename Sampler::Value values[kStep];
    sampler.draw(stream, values);
    const bool are_all_wanted = index >= first && index + kStep <= stop;
    for (int i = 0; i < kStep; ++i) {
      if (are_all_wanted || (index + i >= first && index + i < stop))
        out[index + i - first] = values[i];
    }
  }
}

// A cache line of one thread's values, in shared memory. A GPU's threads are a segment apart, so
// they hand their lines to each other, and each line then reaches memory in one store.
template <class Value>
struct Line {
  static constexpr unsigned kValues = 128 / sizeof(Value);

  Value values[kValues];
  Value padding[sizeof(Value) < 4 ? 4 / sizeof(Value) : 1];  // Puts neighbours in other banks.
};

// Stores the block's lines. Thread t's starts at the value numbered `start` + t * kSegment.
template <class Value>
__device__ __attribute__((noinline)) void store_lines(std::uint64_t start, std::uint64_t first,
                                                      std::uint64_t end, Value* out) {
  constexpr unsigned kValues = Line<Value>::kValues;
  constexpr unsigned kInVector = 16 / sizeof(Value);
  struct alignas(16) Vector {
    Value values[kInVector];
  };
  const Line<Value>* lines = device::shared_memory<Line<Value>>();
  if (start >= first && start + (blockDim.x - 1) * kSegment + kValues <= end &&
      reinterpret_cast<std::uintptr_t>(out + (start - first)) % sizeof(Vector) == 0) {
    RANDASSAY_UNROLL
    for (unsigned turn = 0; turn < kValues / kInVector; ++turn) {
      const unsigned at = (turn * blockDim.x + threadIdx.x) * kInVector;
      Vector vector;
      RANDASSAY_UNROLL
      for (unsigned i = 0; i < kInVector; ++i)
        vector.values[i] = lines[at / kValues].values[at % kValues + i];
      *reinterpret_cast<Vector*>(out + (start - first) + at / kValues * kSegment + at % kValues) =
          vector;
    }
    return;
  }
  for (unsigned at = threadIdx.x; at < blockDim.x * kValues; at += blockDim.x) {
    const std::uint64_t index = start + at / kValues * kSegment + at % kValues;
    if (index >= end) break;
    if (index >= first) out[index - first] = lines[at / kValues].values[at % kValues];
  }
}

template <class Sampler, class Value = typename Sampler::Value>
__global__ void fill_segments(Sampler sampler, std::uint64_t first, std::uint64_t end, Value* out) {
  constexpr unsigned kValues = Line<Value>::kValues;
  const std::uint64_t first_segment = first / kSegment + blockIdx.x * blockDim.x;
  const auto length_of = [end](std::uint64_t segment) -> unsigned {
    if (segment * kSegment >= end) return 0;
    return end - segment * kSegment < kSegment ? end - segment * kSegment : kSegment;
  };
  const unsigned longest = length_of(first_segment);
  const unsigned length = length_of(first_segment + threadIdx.x);
  // The compiler keeps a copy in registers, but not what a call that is not inlined has written.
  const auto opened = sampler.open(first_segment + (length != 0 ? threadIdx.x : 0));
  auto stream = opened;
  Value* line = device::shared_memory<Line<Value>>()[threadIdx.x].values;
  for (unsigned done = 0; done < longest; done += kValues) {
    const unsigned stop = done + kValues < length ? done + kValues : length;
    RANDASSAY_DO_NOT_UNROLL
    for (unsigned at = done; at < stop; at += Sampler::kStep) {
      Value values[Sampler::kStep];
      sampler.draw(stream, values);
      RANDASSAY_UNROLL
      for (int i = 0; i < Sampler::kStep; ++i) line[at - done + i] = values[i];
    }
    __syncthreads();
    store_lines(first_segment * kSegment + done, first, end, out);
    __syncthreads();
  }
}

template <class Sampler>
void launch_segments(const Sampler& sampler, const Call& call) {
  using Value = typename Sampler::Value;
  if (call.count == 0) return;
  const unsigned threads = call.threads != 0 ? call.threads : 64;
  const unsigned segments = device::blocks_for(call.first % kSegment + call.count, kSegment);
  device::launch(fill_segments<Sampler>,
                 {device::blocks_for(segments, threads), threads, threads * sizeof(Line<Value>)},
                 sampler, call.first, call.first + call.count, static_cast<Value*>(call.out));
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
    launch_segments(sampler_, {first, count, scratch});
    return {scratch, count, info().type, Memory::device};
  }

  void call(const Call& call) override {
    if (info().on_device) return launch_segments(sampler_, call);
    read(call.first, call.count, call.out);
  }

  std::any sampler() const override { return sampler_; }

 private:
  static SourceInfo with_contract(SourceInfo info) {
    info.contract.takes_threads = info.on_device;
    return info;
  }

  Sampler sampler_;
  std::shared_ptr<void> owned_;
};

}  // namespace randassay::generators
