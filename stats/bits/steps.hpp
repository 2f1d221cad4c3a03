// Views of a stream of bits: low bits, Hamming weights, differences and so on.
//
// Every step but Residue and Distance turns independent fair bits into independent fair bits,
// exactly. So steps compose, and each statistic has one null distribution on all views. A step
// gives its output one element at a time, as a function of the element's index: a loop to vectorise
// on the CPU, a thread on the GPU.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <variant>

#include <randassay/portability.hpp>

namespace randassay::stats::bits {

// Element i of aligned bytes.
template <class T>
RANDASSAY_HOST_DEVICE inline T load(const std::uint8_t* bytes, std::size_t i) {
  using Aliasing [[gnu::may_alias]] = T;
  return reinterpret_cast<const Aliasing*>(bytes)[i];
}

// The number of ones.
template <class Word>
RANDASSAY_HOST_DEVICE inline Word weight(Word word) {
#if defined(__CUDA_ARCH__)
  return sizeof(Word) == 8 ? __popcll(word) : __popc(word);
#elif defined(__HIP_DEVICE_COMPILE__)
  return std::popcount(word);
#else
  if constexpr (sizeof(Word) == 8) return std::popcount(word);
  // AVX2 has no population count, and for narrow words these sums in vectors beat the scalar one.
  constexpr Word kBytes = static_cast<Word>(-1) / 255;
  const Word pairs = word - ((word >> 1) & 0x55 * kBytes);
  const Word nibbles = (pairs & 0x33 * kBytes) + ((pairs >> 2) & 0x33 * kBytes);
  Word sums = static_cast<Word>(nibbles + (nibbles >> 4)) & 0x0F * kBytes;
  for (unsigned shift = 8; shift < 8 * sizeof(Word); shift *= 2) sums += sums >> shift;
  return sums & 0xFF;
#endif
}

// A field of each word, as wide as Out.
template <class Word, class Out>
struct Field {
  using Element = Out;
  unsigned shift;

  std::size_t elements(std::size_t bytes) const { return bytes / sizeof(Word); }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    return static_cast<Element>(load<Word>(in, i) >> shift);
  }
  bool operator==(const Field&) const = default;
};

// The first `kept` bytes in every `stride`. Both are powers of two, and 8 at least.
struct Excerpts {
  using Element = std::uint64_t;
  std::size_t kept;
  std::size_t stride;

  std::size_t elements(std::size_t bytes) const { return bytes / stride * kept / 8; }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    const std::size_t within = i & (kept / 8 - 1);
    return load<Element>(in, (i - within) * (stride / kept) + within);
  }
  bool operator==(const Excerpts&) const = default;
};

// A field of 1, 2 or 4 bits from each byte.
template <unsigned Bits>
struct Packed {
  using Element = std::uint8_t;
  unsigned shift;

  std::size_t elements(std::size_t bytes) const { return bytes * Bits / 8; }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    // A product moves each byte's field to its place in the top byte, without carries.
    if constexpr (Bits == 1) {
      return (load<std::uint64_t>(in, i) >> shift & 0x0101010101010101) * 0x0102040810204080 >> 56;
    } else if constexpr (Bits == 2) {
      return (load<std::uint32_t>(in, i) >> shift & 0x03030303) * 0x01041040 >> 24;
    } else {
      return static_cast<std::uint16_t>((load<std::uint16_t>(in, i) >> shift & 0x0F0F) * 0x110) >>
             8;
    }
  }
  bool operator==(const Packed&) const = default;
};

template <class Word>
struct WeightAndValue {
  Word weight;
  Word value;
};

// The word at that place when all words are sorted by weight, and then by value.
template <class Word>
constexpr WeightAndValue<Word> word_of_rank(std::uint64_t rank) {
  constexpr int kBits = 8 * sizeof(Word);
  std::uint64_t choose[kBits + 1][kBits + 1] = {{1}};
  for (int n = 1; n <= kBits; ++n) {
    for (int k = 0; k <= n; ++k)
      choose[n][k] = choose[n - 1][k] + (k > 0 ? choose[n - 1][k - 1] : 0);
  }
  int ones = 0;
  while (rank >= choose[kBits][ones]) rank -= choose[kBits][ones++];
  WeightAndValue<Word> word{static_cast<Word>(ones), 0};
  for (int bit = kBits - 1; bit >= 0; --bit) {
    if (rank < choose[bit][ones]) continue;
    rank -= choose[bit][ones--];
    word.value |= Word{1} << bit;
  }
  return word;
}

template <class Word, unsigned Quarter>
inline constexpr auto kQuartile = word_of_rank<Word>(std::uint64_t{Quarter}
                                                     << (8 * sizeof(Word) - 2));

// The quartile of each word's Hamming weight, one to a byte: fair in its low two bits, since the
// word's value breaks ties.
template <class Word>
struct WeightQuartile {
  using Element = std::uint8_t;

  std::size_t elements(std::size_t bytes) const { return bytes / sizeof(Word); }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    const auto word = load<Word>(in, i);
    const Word ones = weight(word);
    return reaches<1>(word, ones) + reaches<2>(word, ones) + reaches<3>(word, ones);
  }
  bool operator==(const WeightQuartile&) const = default;

 private:
  template <unsigned Quarter>
  RANDASSAY_HOST_DEVICE static Word reaches(Word word, Word ones) {
    constexpr WeightAndValue<Word> kEdge = kQuartile<Word, Quarter>;
    // By the sign bit, since compilers turn two comparisons into branches.
    const Word margin = kEdge.weight - ones - static_cast<Word>(word >= kEdge.value);
    return margin >> (8 * sizeof(Word) - 1);
  }
};

// Whether most bits of each block are ones, one to a byte. The first bit breaks a tie.
template <unsigned Bytes>
struct Majority {
  using Element = std::uint8_t;

  std::size_t elements(std::size_t bytes) const { return bytes / Bytes; }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    constexpr std::size_t kWords = Bytes / 8;
    std::uint64_t ones = load<std::uint64_t>(in, i * kWords) & 1;
    for (std::size_t k = 0; k < kWords; ++k)
      ones += weight(load<std::uint64_t>(in, i * kWords + k));
    return ones > 4 * Bytes ? 1 : 0;
  }
  bool operator==(const Majority&) const = default;
};

// Each word modulo 3, one to a byte, or 3 for the word of all ones: the rest are equally many.
template <class Word>
struct Residue {
  using Element = std::uint8_t;

  std::size_t elements(std::size_t bytes) const { return bytes / sizeof(Word); }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    const auto word = load<Word>(in, i);
    return word % 3 + 3 * static_cast<Word>(word == static_cast<Word>(-1));
  }
  bool operator==(const Residue&) const = default;
};

// The exclusive or of the words whose indices differ in one bit. For a generator that hashes a
// counter, that is the hash's response to one flipped input bit.
template <class Word>
struct Flips {
  using Element = Word;
  std::size_t lag;  // In words; a power of two.

  std::size_t elements(std::size_t bytes) const { return bytes / sizeof(Word) / (2 * lag) * lag; }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    const std::size_t first = i + (i & ~(lag - 1));
    return load<Word>(in, first) ^ load<Word>(in, first + lag);
  }
  bool operator==(const Flips&) const = default;
};

// The number of bits in which the two words of Flips differ, one to a byte.
struct Distance {
  using Element = std::uint8_t;
  Flips<std::uint64_t> flips;

  std::size_t elements(std::size_t bytes) const { return flips.elements(bytes); }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    return weight(flips(in, i));
  }
  bool operator==(const Distance&) const = default;
};

// x[i] - 2 x[i - 1] + x[i - 2], which rids words of a counter or a Weyl sequence that was added to
// them. A linear recurrence among them holds for these too.
template <class Word>
struct SecondDifference {
  using Element = Word;

  std::size_t elements(std::size_t bytes) const { return bytes / sizeof(Word); }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    if (i < 2) return load<Word>(in, i);
    return load<Word>(in, i) - 2 * load<Word>(in, i - 1) + load<Word>(in, i - 2);
  }
  bool operator==(const SecondDifference&) const = default;
};

// The index of the first word whose top bits are zero, or else `words`, a multiple of 64.
template <class Word, unsigned Zeros>
RANDASSAY_HOST_DEVICE inline std::size_t first_tiny(const std::uint8_t* in, std::size_t words) {
  const auto top = [in](std::size_t i) { return load<Word>(in, i) >> (8 * sizeof(Word) - Zeros); };
  std::size_t at = 0;
  for (; at < words; at += 64) {
    Word borrows = 0;  // A loop without an exit is vectorised.
    for (std::size_t k = 0; k < 64; ++k) borrows |= top(at + k) - 1;
    if (borrows >> Zeros != 0) break;
  }
  while (at < words && top(at) != 0) ++at;
  return at;
}

// For each window of the stream, the 64 bits after its first tiny word. The content chooses the
// place, so a stretch that comes twice gives many of the same keys, however far it is shifted.
// They are fair because the search is a stopping time.
struct Fingerprint {
  using Element = std::uint64_t;
  static constexpr std::size_t kWindow = 1 << 16;

  std::size_t elements(std::size_t bytes) const { return bytes / kWindow; }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    const std::uint8_t* window = in + i * kWindow;
    const std::size_t at = first_tiny<std::uint32_t, 12>(window, kWindow / 4 - 64);
    return Element{load<std::uint32_t>(window, at + 1)} << 32 | load<std::uint32_t>(window, at + 2);
  }
  bool operator==(const Fingerprint&) const = default;
};

// The top byte of a finite difference of words `stride` apart. It is fair because the last word has
// coefficient 1. At a long even stride, a congruential sequence modulo a power of two is a
// polynomial of low degree, and its differences vanish.
template <class Word>
struct Difference {
  using Element = std::uint8_t;
  static constexpr int kOrder = sizeof(Word) >= 4 ? 16 : sizeof(Word) * 4;
  std::size_t stride;

  std::size_t elements(std::size_t bytes) const { return bytes / sizeof(Word) - kOrder * stride; }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    Word sum = 0;
    int coefficient = 1;
    for (int k = 0; k <= kOrder; ++k) {
      sum += static_cast<Word>(coefficient * std::uint64_t{load<Word>(in, i + k * stride)});
      coefficient = -coefficient * (kOrder - k) / (k + 1);
    }
    return sum >> (8 * sizeof(Word) - 8);
  }
  bool operator==(const Difference&) const = default;
};

// A point whose coordinates are fields of words `stride` apart, as a key of bits × dimensions bits.
// Each point takes a power of two of words, so that none straddles two blocks.
template <class Word>
struct Point {
  using Element = std::uint64_t;
  unsigned shift;
  unsigned bits;
  unsigned dimensions;
  std::size_t stride;
  std::size_t words = std::bit_ceil(dimensions) * stride;

  std::size_t elements(std::size_t bytes) const { return bytes / sizeof(Word) / words; }
  RANDASSAY_HOST_DEVICE Element operator()(const std::uint8_t* in, std::size_t i) const {
    const Element mask = ~Element{0} >> (64 - bits);
    Element key = 0;
    for (unsigned d = 0; d < dimensions; ++d) {
      key = key << (bits % 64) | (load<Word>(in, i * words + d * stride) >> shift & mask);
    }
    return key;
  }
  bool operator==(const Point&) const = default;
};

// clang-format off
using Step = std::variant<
    Field<std::uint16_t, std::uint8_t>, Field<std::uint32_t, std::uint8_t>,
    Field<std::uint64_t, std::uint8_t>, Field<std::uint64_t, std::uint16_t>,
    Excerpts, Packed<1>, Packed<2>, Packed<4>,
    WeightQuartile<std::uint8_t>, WeightQuartile<std::uint32_t>, WeightQuartile<std::uint64_t>,
    Majority<16>, Majority<32>, Majority<64>, Majority<256>, Majority<1024>,
    Residue<std::uint8_t>, Residue<std::uint16_t>, Residue<std::uint32_t>, Residue<std::uint64_t>,
    Flips<std::uint32_t>, Flips<std::uint64_t>, Distance,
    SecondDifference<std::uint32_t>, SecondDifference<std::uint64_t>, Fingerprint,
    Difference<std::uint8_t>, Difference<std::uint16_t>, Difference<std::uint32_t>,
    Difference<std::uint64_t>,
    Point<std::uint32_t>, Point<std::uint64_t>>;
// clang-format on

// The bytes that a step makes of so many: whole 32-bit words, which keeps every view aligned.
inline std::size_t output_bytes(const Step& step, std::size_t bytes) {
  return std::visit(
      [&]<class S>(const S& each) {
        return each.elements(bytes) * sizeof(typename S::Element) / 4 * 4;
      },
      step);
}

}  // namespace randassay::stats::bits
