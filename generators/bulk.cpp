#include "generators/bulk.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace randassay::generators {
namespace {

class BulkSource final : public Source {
 public:
  BulkSource(SourceInfo info, Generate generate, std::size_t call_size)
      : Source(std::move(info)), generate_(std::move(generate)), call_size_(call_size) {}

  View produce(std::uint64_t /*first*/, std::size_t count, void* scratch) override {
    fill(static_cast<std::byte*>(scratch), count, false);
    return {scratch, count, info().type};
  }

  View produce_on_device(std::uint64_t /*first*/, std::size_t count, void* scratch) override {
    fill(static_cast<std::byte*>(scratch), count, true);
    return {scratch, count, info().type, Memory::device};
  }

  void call(const Call& call) override { generate_(call); }

 private:
  void fill(std::byte* out, std::size_t count, bool to_device) {
    const std::size_t width = size_of(info().type);
    while (count != 0) {
      const std::size_t size = call_size_ != 0 ? call_size_ : count;
      // Some libraries store whole vectors, and want their alignment.
      const bool aligned = reinterpret_cast<std::uintptr_t>(out) % 32 == 0 || call_size_ == 0;
      std::size_t taken = size;
      if (left_ == 0 && size <= count && aligned && to_device == info().on_device) {
        generate(out, size);
      } else {
        if (left_ == 0) refill(size);
        taken = std::min(count, left_);
        const std::byte* next = buffer_.data() + (size - left_) * width;
        if (to_device || info().on_device) {
          device::copy(out, next, taken * width);
        } else {
          std::memcpy(out, next, taken * width);
        }
        left_ -= taken;
      }
      out += taken * width;
      count -= taken;
    }
  }

  void refill(std::size_t size) {
    const std::size_t bytes = size * size_of(info().type);
    if (buffer_.size() < bytes) {
      buffer_ =
          Buffer<std::byte>(bytes, info().on_device ? device::default_memory() : Memory::host);
    }
    generate(buffer_.data(), size);
    left_ = size;
  }

  void generate(void* out, std::size_t count) {
    generate_({made_, count, out});
    made_ += count;
  }

  Generate generate_;
  std::size_t call_size_;
  Buffer<std::byte> buffer_;
  std::size_t left_ = 0;  // The values at the end of the buffer that no read has taken.
  std::uint64_t made_ = 0;
};

// Joins words of fewer bits into 32-bit ones, low bits first.
class Packer {
 public:
  Packer(std::unique_ptr<Source> words, unsigned bits) : words_(std::move(words)), bits_(bits) {}

  void fill(std::uint32_t* out, std::size_t count) {
    const std::size_t needed =
        (count * 32 + bits_ - 1 - std::min<std::size_t>(held_, count * 32)) / bits_;
    std::vector<std::uint64_t> scratch(needed);
    const View words = words_->read(read_, needed, scratch.data());
    read_ += needed;
    for (std::size_t i = 0, next = 0; i < count; ++i, pool_ >>= 32, held_ -= 32) {
      for (; held_ < 32; held_ += bits_, ++next) {
        const Wide word = words.type() == Type::u32 ? words.as<std::uint32_t>()[next]
                                                    : words.as<std::uint64_t>()[next];
        pool_ |= word << held_;
      }
      out[i] = static_cast<std::uint32_t>(pool_);
    }
  }

 private:
  using Wide = unsigned __int128;

  std::unique_ptr<Source> words_;
  unsigned bits_;
  std::uint64_t read_ = 0;
  Wide pool_ = 0;
  unsigned held_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_bulk(SourceInfo info, Generate generate, std::size_t call_size) {
  info.sequential = true;
  return std::make_unique<BulkSource>(std::move(info), std::move(generate), call_size);
}

std::string why_not_on_gpu(Device device) {
  return device == Device::gpu ? "it runs on the CPU only" : "";
}

void check_serial_start(const SourceSpec& spec, bool jumps) {
  if (spec.subsequence != 0) throw Unsupported(spec.name + " has no subsequences");
  if (!jumps && spec.offset > std::uint64_t{1} << 33) {
    throw Unsupported(spec.name + " cannot jump ahead, so its offset must be 2^33 or less");
  }
}

Routine packed_routine(const Routine& words, unsigned bits) {
  const auto open = [words, bits](SourceInfo info, Request request) {
    SourceInfo narrow = info;
    narrow.type = words.type;
    request.device = Device::cpu;
    const auto packer = std::make_shared<Packer>(words.open(std::move(narrow), request), bits);
    return open_bulk(std::move(info), [packer](const Call& call) {
      packer->fill(static_cast<std::uint32_t*>(call.out), call.count);
    });
  };
  return {"", Type::u32, "packed",
          words.call + ", its " + std::to_string(bits) + "-bit words end to end", open};
}

}  // namespace randassay::generators
