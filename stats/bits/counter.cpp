#include "stats/bits/counter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

namespace randassay::stats::bits {

std::uint8_t* Pools::open(const Place& place, std::size_t bytes, Memory memory) {
  const std::scoped_lock lock(mutex_);
  Pool& pool = pools_[{place.test, place.sample}];
  if (pool.view.empty()) {
    auto spare = spare_.extract(bytes);
    pool.view = spare ? std::move(spare.mapped()) : Buffer<std::uint8_t>(bytes, memory);
  }
  return pool.view.data() + place.offset;
}

Buffer<std::uint8_t> Pools::fill(const Place& place, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto found = pools_.find({place.test, place.sample});
  Pool& pool = found->second;
  pool.filled += bytes;
  pool.parts[place.offset] = bytes;
  if (pool.filled < pool.view.size()) return {};
  return std::move(pools_.extract(found).mapped().view);
}

void Pools::for_each_part(const Taker& take) const {
  std::vector<std::uint8_t> copied;
  for (const auto& [key, pool] : pools_) {
    for (auto part = pool.parts.begin(); part != pool.parts.end();) {
      const std::size_t first = part->first;
      std::size_t end = first;
      for (; part != pool.parts.end() && part->first == end; ++part) end += part->second;
      std::span<const std::uint8_t> bytes(pool.view.data() + first, end - first);
      if (is_on_device(pool.view.memory())) {
        copied.resize(bytes.size());
        device::copy(copied.data(), bytes.data(), bytes.size());
        bytes = copied;
      }
      take({key.first, key.second, first}, bytes);
    }
  }
}

void Pools::clear() {
  for (auto& [key, pool] : std::exchange(pools_, {})) recycle(std::move(pool.view));
}

void Pools::recycle(Buffer<std::uint8_t> view) {
  const std::scoped_lock lock(mutex_);
  const std::size_t bytes = view.size();
  spare_.emplace(bytes, std::move(view));
}

Counter::Counter(const Battery& battery, std::unique_ptr<Processor> processor, Pools& pools)
    : battery_(battery),
      processor_(std::move(processor)),
      pools_(pools),
      counters_(battery.counters, processor_->memory()),
      bytes_(battery.tests.size()),
      last_view_(processor_->memory()) {}

void Counter::count(std::uint64_t start, const std::uint8_t* data, std::size_t bytes,
                    std::uint64_t done) {
  if (bytes == 0) return;
  valid_levels_ = 0;
  for (std::size_t index = 0; index < battery_.tests.size(); ++index) {
    const Schedule& schedule = battery_.tests[index].schedule;
    if (start >= schedule.end) continue;
    const std::uint64_t span = schedule.span;
    if (span > std::max(bytes, kBlock) || start % span != 0) {
      const std::uint64_t sample = start / span * span;
      if (bytes % kBlock == 0 && schedule.next_start(sample) == sample) {
        count_part(index, start, {data, bytes});
      }
      continue;
    }
    const std::uint64_t first = schedule.divisible ? start : std::max(start, done / span * span);
    // The spacing changes only where the stream doubles.
    for (std::uint64_t from = first, to = 0; from < start + bytes; from = to) {
      to = std::min(start + bytes,
                    std::max(2 * std::bit_floor(from), schedule.closest * schedule.per_doubling));
      const std::uint64_t spacing = schedule.spacing(from);
      std::uint64_t at = schedule.next_start(from);
      if (at >= to) continue;
      if (at + span <= to) {
        const std::size_t whole = (to - at - span) / spacing + 1;
        count_samples(index, {data + (at - start), span, whole, spacing, at});
        at += whole * spacing;
      }
      if (at < to) count_samples(index, {data + (at - start), to - at, 1, 0, at});
    }
  }
}

void Counter::count_samples(std::size_t index, const Stretches& samples) {
  const Test& test = battery_.tests[index];
  if (!test.can_use(samples.bytes)) return;
  add(index, view_of(test, samples), samples.bytes * samples.count);
}

void Counter::count_part(std::size_t index, std::uint64_t start, const Stretches& part) {
  const Test& test = battery_.tests[index];
  const std::uint64_t offset = start % test.schedule.span;
  pool({index, start - offset, test.view_bytes(offset)}, view_of(test, part));
}

void Counter::pool(const Pools::Place& place, const Stretches& part) {
  const Test& test = battery_.tests[place.test];
  const Memory memory = processor_->memory();
  std::uint8_t* to = pools_.open(place, test.view_bytes(test.schedule.span), memory);
  if (memory == Memory::host) {
    std::memcpy(to, part.data, part.bytes);
  } else {
    device::copy(to, part.data, part.bytes);
  }
  Buffer<std::uint8_t> whole = pools_.fill(place, part.bytes);
  if (whole.empty()) return;
  add(place.test, {whole.data(), whole.size()}, test.schedule.span);
  pools_.recycle(std::move(whole));
}

void Counter::add(std::size_t index, Stretches view, std::uint64_t stream_bytes) {
  const Test& test = battery_.tests[index];
  std::uint64_t* counters = counters_.data() + test.first_counter;
  if (bytes_[index] == 0) {
    if (is_on_device(counters_.memory())) {
      device::set(counters, 0, test.counters() * sizeof *counters);
    } else {
      std::fill_n(counters, test.counters(), 0);
    }
  }
  if (test.last_step) {
    const std::size_t bytes = output_bytes(*test.last_step, view.bytes);
    auto* out = last_view_.get<std::uint8_t>(bytes * view.count);
    processor_->derive(*test.last_step, view, out);
    view = {out, bytes, view.count, bytes};
  }
  processor_->count(test.statistic, view, counters);
  bytes_[index] += stream_bytes;
}

Stretches Counter::view_of(const Test& test, Stretches stretches) {
  if (stretches.count == 1) stretches.stride = 0;
  for (std::size_t depth = 0; depth < test.view.size(); ++depth) {
    const Step& step = test.view[depth];
    if (depth == levels_.size()) levels_.push_back({step, {}, Scratch(processor_->memory())});
    Level& level = levels_[depth];
    const std::size_t bytes = output_bytes(step, stretches.bytes);
    const bool ready = depth < valid_levels_ && level.step == step && level.input == stretches;
    auto* out = level.output.get<std::uint8_t>(bytes * stretches.count);
    if (!ready) {
      processor_->derive(step, stretches, out);
      level.step = step;
      level.input = stretches;
      valid_levels_ = depth + 1;
    }
    stretches = {out, bytes, stretches.count, bytes};
  }
  return stretches;
}

void Counter::drain(BatteryCounts& total) {
  const bool on_device = is_on_device(counters_.memory());
  std::vector<std::uint64_t> copied;
  // Neighbouring tests that have counted anything are taken together.
  for (std::size_t index = 0; index < bytes_.size(); ++index) {
    const std::size_t first = battery_.tests[index].first_counter;
    std::size_t size = 0;
    for (; index < bytes_.size() && bytes_[index] != 0; ++index) {
      size += battery_.tests[index].counters();
      total.bytes[index] += std::exchange(bytes_[index], 0);
    }
    const std::uint64_t* counters = counters_.data() + first;
    if (on_device) {
      copied.resize(size);
      device::copy(copied.data(), counters, size * sizeof *counters);
      counters = copied.data();
    }
    std::transform(counters, counters + size, &total.counters[first], &total.counters[first],
                   std::plus{});
  }
}

}  // namespace randassay::stats::bits
