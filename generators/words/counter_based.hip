// The counter-based engines by name, on the CPU and the GPU.
#include "generators/words/counter_based.hpp"

#include <utility>

#include <randassay/kernel.hpp>

#include "generators/words/words.hpp"

namespace randassay::generators::words {
namespace {

// Words [first, first + count) of a stream, where `first` is `skipped` words into `first_block`.
template <class Engine>
struct Range {
  using Word = typename Engine::Word;
  Key key;
  uint64_t first_block;
  uint64_t skipped;
  uint64_t count;
  Word* out;

  RANDASSAY_HOST_DEVICE uint64_t blocks() const {
    return (skipped + count + Engine::kWords - 1) / Engine::kWords;
  }

  RANDASSAY_HOST_DEVICE void fill(uint64_t block) const {
    const uint64_t start = block * Engine::kWords - skipped;  // Wraps for words that are skipped.
    Engine::block(key, first_block + block, [&](unsigned i, Word word) {
      if (start + i < count) out[start + i] = word;
    });
  }
};

template <class Engine>
__global__ void fill_blocks(Range<Engine> range) {
  const uint64_t block = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (block < range.blocks()) range.fill(block);
}

template <class Engine>
class CounterSource final : public Source {
 public:
  CounterSource(SourceInfo info, const SourceSpec& spec)
      : Source(std::move(info)), key_{spec.seed, spec.subsequence}, offset_(spec.offset) {}

  View produce(uint64_t first, std::size_t count, void* scratch) override {
    const Range<Engine> range = range_of(first, count, scratch);
    for (uint64_t block = 0; block < range.blocks(); ++block) range.fill(block);
    return {scratch, count, info().type};
  }

  View produce_on_device(uint64_t first, std::size_t count, void* scratch) override {
    constexpr unsigned kThreads = 128;
    const Range<Engine> range = range_of(first, count, scratch);
    if (count != 0) {
      device::launch(fill_blocks<Engine>, {device::blocks_for(range.blocks(), kThreads), kThreads},
                     range);
    }
    return {scratch, count, info().type, Memory::device};
  }

 private:
  Range<Engine> range_of(uint64_t first, std::size_t count, void* out) const {
    const uint64_t place = offset_ % Engine::kWords + first;
    return {key_, offset_ / Engine::kWords + place / Engine::kWords, place % Engine::kWords, count,
            static_cast<typename Engine::Word*>(out)};
  }

  Key key_;
  uint64_t offset_;
};

template <class Engine>
std::unique_ptr<Source> open_engine(const Request& request) {
  SourceInfo info =
      describe_words(request, type_of<typename Engine::Word>(), Engine::kHasSubsequences);
  info.on_device = uses_gpu(request.device);
  return std::make_unique<CounterSource<Engine>>(std::move(info), request.spec);
}

template <class Engine>
Generator engine(const char* name, const char* summary) {
  return {name, summary, open_engine<Engine>};
}

}  // namespace

std::vector<Generator> counter_based_generators() {
  // clang-format off
  return {
      engine<Philox4x32<10>>("reference:philox4x32_10", "words: Philox4x32-10"),
      engine<ChaCha8>("reference:chacha8", "words: ChaCha with 8 rounds"),
      engine<Philox4x32<4>>("flawed:philox4x32_4", "words: Philox4x32 with 4 rounds"),
      engine<Philox4x32<5>>("flawed:philox4x32_5", "words: Philox4x32 with 5 rounds"),
      engine<Philox4x32<6>>("flawed:philox4x32_6", "words: Philox4x32 with 6 rounds"),
      engine<Threefry2x32<8>>("flawed:threefry2x32_8", "words: Threefry2x32 with 8 rounds"),
      engine<Threefry2x32<10>>("flawed:threefry2x32_10", "words: Threefry2x32 with 10 rounds"),
      engine<Tea<4>>("flawed:tea4", "words: TEA with 4 rounds, on a counter"),
      engine<Hashed<WangHash>>("flawed:wang_hash", "words: Wang's hash of a counter"),
      engine<Hashed<PcgHash>>("flawed:pcg_hash", "words: the PCG hash of a 32-bit counter"),
      engine<Hashed<Murmur3Finaliser, 0x9E3779B9>>("flawed:murmur3_weyl",
          "words: Murmur3's finaliser on a 32-bit Weyl sequence"),
      engine<RekeyedRc4>("flawed:rc4", "words: RC4, with a new key for each 64 KiB"),
      engine<MislaidPhilox<StreamFault::subsequence_as_offset>>("flawed:subsequence_as_offset",
          "streams: subsequence t starts t blocks into one stream"),
      engine<MislaidPhilox<StreamFault::subsequence_in_seed>>("flawed:seed_plus_subsequence",
          "streams: subsequence c is the stream of seed + c"),
      engine<MislaidPhilox<StreamFault::short_counter>>("flawed:short_counter",
          "streams: a counter cut to 32 bits"),
  };
  // clang-format on
}

}  // namespace randassay::generators::words
