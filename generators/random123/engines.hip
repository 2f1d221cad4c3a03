// The random123: family: its counter-based engines, with its uniforms and its Box-Muller.
#include "generators/catalog.hpp"

#if __has_include(<Random123/philox.h>)

#include <cstdint>
#include <string>

#include "generators/kernel_api/layouts.hpp"

// Random123 knows CUDA but not HIP; these make it the same code for every compiler and device.
#define R123_CUDA_DEVICE RANDASSAY_HOST_DEVICE
#define R123_ASSERT(condition) static_cast<void>(0)
#define R123_THROW(exception) static_cast<void>(0)
#define R123_USE_SSE 0

#include <Random123/philox.h>
#include <Random123/threefry.h>

#include <Random123/boxmuller.hpp>
#include <Random123/uniform.hpp>

namespace randassay::generators {
namespace counter {

namespace api = kernel_api;

// The library leaves keys and counters to its user. Here the key is the seed, and the counter is
// the block's index and then the subsequence, low words first. Where 64 bits must hold both,
// subsequence s starts at block 2^32 s.
template <class Cipher>
class Stream {
 public:
  using Block = typename Cipher::ctr_type;
  using Word = typename Block::value_type;
  static constexpr unsigned kWords = sizeof(Block) / sizeof(Word);

  RANDASSAY_HOST_DEVICE Stream(std::uint64_t seed, std::uint64_t subsequence, std::uint64_t offset)
      : seed_(seed), subsequence_(subsequence), index_(offset / kWords) {
    for (unsigned i = 0; i < offset % kWords; ++i) next();
  }

  RANDASSAY_HOST_DEVICE Word next() {
    if (left_ == 0) {
      block_ = encrypt(seed_, subsequence_, index_++);
      left_ = kWords;
    }
    // Shifting keeps the block in registers, where an index would put it in memory.
    const Word word = block_.v[0];
    for (unsigned i = 1; i < kWords; ++i) block_.v[i - 1] = block_.v[i];
    --left_;
    return word;
  }

  // Two 32-bit words make one of 64 bits, and a 64-bit word gives its high half for one of 32.
  template <class Wanted>
  RANDASSAY_HOST_DEVICE Wanted next_as() {
    const Word word = next();
    if constexpr (sizeof(Wanted) > sizeof(Word)) {
      return Wanted{word} << 32 | next();
    } else {
      return static_cast<Wanted>(word >> 8 * (sizeof(Word) - sizeof(Wanted)));
    }
  }

 private:
  template <class Array>
  RANDASSAY_HOST_DEVICE static Array spread(std::uint64_t low, std::uint64_t high) {
    Array array{};
    for (unsigned i = 0; i < sizeof(Array) / sizeof(Word); ++i) {
      const unsigned byte = i * sizeof(Word);
      if (byte < 16) array.v[i] = static_cast<Word>((byte < 8 ? low : high) >> 8 * (byte % 8));
    }
    return array;
  }

  __attribute__((noinline)) RANDASSAY_HOST_DEVICE static Block encrypt(std::uint64_t seed,
                                                                       std::uint64_t subsequence,
                                                                       std::uint64_t index) {
    if constexpr (sizeof(Block) == 8) index += subsequence << 32;
    return Cipher{}(spread<Block>(index, subsequence), spread<typename Cipher::key_type>(seed, 0));
  }

  std::uint64_t seed_;
  std::uint64_t subsequence_;
  std::uint64_t index_;
  Block block_{};
  unsigned left_ = 0;
};

struct Init {
  template <class State>
  RANDASSAY_HOST_DEVICE static State at(std::uint64_t seed, std::uint64_t subsequence,
                                        std::uint64_t offset) {
    return State(seed, subsequence, offset);
  }
};

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

struct Word {
  static constexpr const char* kName = "operator()";

  template <class State>
  RANDASSAY_HOST_DEVICE static typename State::Word call(State* state) {
    return state->next();
  }
};

template <class Real, bool kFixedPoint>
struct U01 {
  static constexpr const char* kName = kFixedPoint ? "r123::u01fixedpt" : "r123::u01";

  template <class State>
  RANDASSAY_HOST_DEVICE static Real call(State* state) {
    const auto bits = state->template next_as<BitsOf<Real>>();
    return kFixedPoint ? r123::u01fixedpt<Real>(bits) : r123::u01<Real>(bits);
  }
};

template <class Real>
struct FixedPoint : api::Uniform<U01<Real, true>> {
  static constexpr const char* kVariant = "fixedpt";
  static constexpr Bounds kBounds = Bounds::open;
};

template <class Real>
struct BoxMuller {
  static constexpr const char* kName = "r123::boxmuller";

  template <class State>
  RANDASSAY_HOST_DEVICE static auto call(State* state) {
    const auto angle = state->template next_as<BitsOf<Real>>();
    return r123::boxmuller(angle, state->template next_as<BitsOf<Real>>());
  }
};

using Calls = api::CallList<api::Words<Word>, api::Uniform<U01<float, false>>,
                            api::Uniform<U01<double, false>>, FixedPoint<float>, FixedPoint<double>,
                            api::Normal<BoxMuller<float>>, api::Normal<BoxMuller<double>>>;

template <class Cipher>
Generator engine(const std::string& name) {
  Generator generator{"random123:" + name, "Random123"};
  generator.routines = api::routines_of<api::BySubsequence<Init, Stream<Cipher>>>(Calls{});
  generator.library = [] { return "Random123 (its headers carry no version)"; };
  return generator;
}

}  // namespace counter

std::vector<Generator> random123_generators() {
  std::vector<Generator> all = {
      counter::engine<r123::Philox4x32>("philox4x32_10"),
      counter::engine<r123::Philox2x32>("philox2x32_10"),
      counter::engine<r123::Philox4x64>("philox4x64_10"),
      counter::engine<r123::Philox2x64>("philox2x64_10"),
      counter::engine<r123::Threefry4x32>("threefry4x32_20"),
      counter::engine<r123::Threefry2x32>("threefry2x32_20"),
      counter::engine<r123::Threefry4x64>("threefry4x64_20"),
      counter::engine<r123::Threefry2x64>("threefry2x64_20"),
  };
  return with_main_engines({"philox4x32_10", "threefry4x64_20"}, std::move(all));
}

}  // namespace randassay::generators

#else

std::vector<randassay::generators::Generator> randassay::generators::random123_generators() {
  return {missing_family("random123", "its headers were not found: install librandom123-dev")};
}

#endif
