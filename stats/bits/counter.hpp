// Runs a battery over pieces of a stream, which may come in any order and from several threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "stats/bits/battery.hpp"
#include "stats/bits/processor.hpp"

namespace randassay::stats::bits {

// Gathers the views of samples that are longer than a piece. All counters of a stream share one.
class Pools {
 public:
  struct Place {
    std::uint64_t test;
    std::uint64_t sample;  // Where it starts in the stream.
    std::uint64_t offset;  // In its view.
  };
  using Taker = std::function<void(const Place&, std::span<const std::uint8_t>)>;

  // Where to write a part of a view of so many bytes.
  std::uint8_t* open(const Place& place, std::size_t bytes, Memory memory);
  // Records that so many bytes are written. Gives the whole view to the caller that completes it.
  Buffer<std::uint8_t> fill(const Place& place, std::size_t bytes);
  // Shows the parts of all incomplete views, on the host, while no counter is at work.
  void for_each_part(const Taker& take) const;
  void clear();
  // Keeps a view's memory for the next of its size, since fresh pages are slow to touch.
  void recycle(Buffer<std::uint8_t> view);

 private:
  struct Pool {
    Buffer<std::uint8_t> view;
    std::size_t filled = 0;
    std::map<std::size_t, std::size_t> parts;  // Their sizes, by offset.
  };
  std::mutex mutex_;
  std::map<std::pair<std::size_t, std::uint64_t>, Pool> pools_;
  std::multimap<std::size_t, Buffer<std::uint8_t>> spare_;
};

// One thread's counts.
class Counter {
 public:
  Counter(const Battery& battery, std::unique_ptr<Processor> processor, Pools& pools);

  // Takes the piece of the stream from byte `start`. Either it starts the stream and holds a block
  // at most, or it is a power of two of blocks, aligned to its size, unless the stream ends in it.
  // Indivisible samples within the stream's first `done` bytes were counted before, and are left
  // out.
  void count(std::uint64_t start, const std::uint8_t* data, std::size_t bytes,
             std::uint64_t done = 0);

  // Takes a part of the view of a long sample, and counts the sample once it is whole.
  void pool(const Pools::Place& place, const Stretches& part);

  // Adds the counts to `total`, and starts afresh.
  void drain(BatteryCounts& total);

 private:
  struct Level {
    Step step;
    Stretches input;
    Scratch output;
  };

  void count_samples(std::size_t index, const Stretches& samples);
  void count_part(std::size_t index, std::uint64_t start, const Stretches& part);
  Stretches view_of(const Test& test, Stretches stretches);
  void add(std::size_t index, Stretches view, std::uint64_t stream_bytes);

  const Battery& battery_;
  std::unique_ptr<Processor> processor_;
  Pools& pools_;
  Buffer<std::uint64_t> counters_;  // A test's are cleared when its first bytes come.
  std::vector<std::uint64_t> bytes_;
  // The last view and those it came from, since the next test's view often begins alike.
  std::vector<Level> levels_;
  std::size_t valid_levels_ = 0;
  Scratch last_view_;  // What a test's last_step makes.
};

}  // namespace randassay::stats::bits
