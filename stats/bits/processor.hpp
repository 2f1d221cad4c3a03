// The two operations of the battery, on the CPU or the GPU. Both give the same counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <randassay/buffer.hpp>

#include "stats/bits/battery.hpp"

namespace randassay::stats::bits {

// Equal runs of bytes, evenly spaced, and aligned for the widest word read from them.
struct Stretches {
  const std::uint8_t* data = nullptr;
  std::size_t bytes = 0;
  std::size_t count = 1;
  std::size_t stride = 0;
  std::uint64_t start =
      0;  // The first one's place in the stream, if they are of the stream itself.

  RANDASSAY_HOST_DEVICE const std::uint8_t* operator[](std::size_t i) const {
    return data + i * stride;
  }
  bool operator==(const Stretches&) const = default;
};

// Working memory that grows to the largest size asked of it.
class Scratch {
 public:
  explicit Scratch(Memory memory) : memory_(memory) {}

  template <class T>
  T* get(std::size_t count) {
    if (buffer_.size() < count * sizeof(T)) {
      buffer_ = {};
      buffer_ = Buffer<std::byte>(count * sizeof(T), memory_);
    }
    return reinterpret_cast<T*>(buffer_.data());
  }

 private:
  Memory memory_;
  Buffer<std::byte> buffer_;
};

// All pointers are into memory(). One thread uses a processor at a time.
class Processor {
 public:
  virtual ~Processor() = default;

  virtual Memory memory() const = 0;
  // Writes each stretch's view, of output_bytes(), straight after the one before.
  virtual void derive(const Step& step, const Stretches& in, std::uint8_t* out) = 0;
  // Adds each stretch, as one sample, to the statistic's counts.
  virtual void count(const Statistic& statistic, const Stretches& view, std::uint64_t* tally) = 0;
};

std::unique_ptr<Processor> make_cpu_processor();
std::unique_ptr<Processor> make_gpu_processor();

}  // namespace randassay::stats::bits
