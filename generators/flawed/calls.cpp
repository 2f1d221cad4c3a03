// Known-bad controls for `contracts`: a sound engine behind a generate call with one fault.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "generators/bulk.hpp"

namespace randassay::generators {
namespace {

enum class Fault : std::uint8_t {
  offset_in_seed,
  offset_32_bits,
  launch_shape,
  counter_lag,
  short_write,
  long_write,
  aligned_write,
  stuck_tail,
};

constexpr std::size_t kVector = 4;
constexpr std::size_t kStuckFrom = 1 << 16;
constexpr std::size_t kCallSize = 1 << 18;

// Murmur3's 64-bit finaliser.
std::uint64_t mix(std::uint64_t z) {
  z = (z ^ z >> 33) * 0xFF51AFD7ED558CCD;
  z = (z ^ z >> 33) * 0xC4CEB9FE1A85EC53;
  return z ^ z >> 33;
}

class FaultyCall {
 public:
  FaultyCall(Fault fault, const SourceSpec& spec, bool uniform)
      : fault_(fault), uniform_(uniform), key_(mix(spec.seed)), counter_(spec.offset) {
    if (fault == Fault::offset_in_seed) key_ = mix(spec.seed + std::exchange(counter_, 0));
    if (fault == Fault::offset_32_bits) counter_ = static_cast<std::uint32_t>(counter_);
  }

  void operator()(const Call& call) {
    auto* out = static_cast<char*>(call.out);
    std::size_t count = call.count;
    if (fault_ == Fault::short_write) count -= count % kVector;
    if (fault_ == Fault::long_write) count += (kVector - count % kVector) % kVector;
    if (fault_ == Fault::aligned_write) out -= reinterpret_cast<std::uintptr_t>(out) % 16;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t word = word_at(i, call.threads != 0 ? call.threads : 256);
      const float u = static_cast<float>(word >> 8) * 0x1p-24F;
      std::memcpy(out + i * sizeof word, uniform_ ? static_cast<const void*>(&u) : &word,
                  sizeof word);
    }
    // As if the counter counted vectors, where it counts words.
    counter_ += fault_ == Fault::counter_lag ? call.count / kVector : call.count;
  }

 private:
  std::uint32_t word_at(std::size_t i, unsigned threads) const {
    std::uint64_t index = counter_ + (fault_ == Fault::stuck_tail ? std::min(i, kStuckFrom) : i);
    // Each thread draws from a subsequence of its own, and they write in turn.
    if (fault_ == Fault::launch_shape) index = index / threads + (index % threads << 56);
    return static_cast<std::uint32_t>(mix(mix(index) + key_) >> 32);
  }

  Fault fault_;
  bool uniform_;
  std::uint64_t key_;
  std::uint64_t counter_;
};

Generator control(Fault fault, const std::string& name, const std::string& summary) {
  const auto open = [fault](SourceInfo info, const Request& request) {
    check_serial_start(request.spec, true);
    if (request.distribution && !is_standard_uniform(request)) {
      throw Unsupported(info.name + " has no uniform but uniform(0,1)");
    }
    info.contract.takes_threads = true;
    info.contract.farthest_offset = UINT64_MAX;
    return open_bulk(std::move(info),
                     FaultyCall(fault, request.spec, request.distribution.has_value()), kCallSize);
  };
  Generator generator{"flawed:" + name, "contracts, " + summary};
  generator.routines = {{"", Type::u32, "", summary, open},
                        {"uniform", Type::f32, "", summary, open}};
  generator.obstacle = why_not_on_gpu;
  return generator;
}

}  // namespace

std::vector<Generator> flawed_calls() {
  return {
      control(Fault::offset_in_seed, "offset_in_seed", "the offset is added to the seed"),
      control(Fault::offset_32_bits, "offset_32_bits", "the offset is cut to 32 bits"),
      control(Fault::launch_shape, "launch_shape", "the values depend on the size of a block"),
      control(Fault::counter_lag, "counter_lag", "a call moves the counter less than it drew"),
      control(Fault::short_write, "short_write", "only whole vectors of four are written"),
      control(Fault::long_write, "long_write", "the last vector of four is written whole"),
      control(Fault::aligned_write, "aligned_write", "the pointer is rounded down to 16 bytes"),
      control(Fault::stuck_tail, "stuck_tail", "a call's values are constant from index 65,536"),
  };
}

}  // namespace randassay::generators
