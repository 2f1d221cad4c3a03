// Tests between parallel streams. Null: all words of all streams are independent and uniform.
// Each p-value is exact or a proven bound, and allows for every comparison that its check makes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include <randassay/device.hpp>
#include <randassay/report.hpp>

namespace randassay::stats::streams {

// The first draws of each stream, one stream after another.
struct Draws {
  Draws(std::size_t stream_count, std::size_t draw_count, std::size_t bytes_in_word,
        std::vector<std::uint8_t> words = {})
      : streams(stream_count),
        length(draw_count),
        word_bytes(bytes_in_word),
        bytes(std::move(words)) {
    const std::size_t size = streams * length * word_bytes + sizeof(std::uint64_t);
    bytes.reserve(size);
    device::prefer_huge_pages(bytes.data(), size);
    bytes.resize(size);
  }

  unsigned word_bits() const { return 8 * word_bytes; }
  std::uint8_t* of(std::size_t stream) { return &bytes[stream * length * word_bytes]; }
  const std::uint8_t* of(std::size_t stream) const { return &bytes[stream * length * word_bytes]; }

  // 64 bits from that draw on.
  std::uint64_t window(std::size_t stream, std::size_t draw) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, of(stream) + draw * word_bytes, sizeof bits);
    return bits;
  }
  // The word as a fraction of 2^64.
  std::uint64_t fraction(std::size_t stream, std::size_t draw) const {
    return window(stream, draw) << (64 - word_bits());
  }
  std::uint64_t word(std::size_t stream, std::size_t draw) const {
    return fraction(stream, draw) >> (64 - word_bits());
  }

  std::size_t streams;
  std::size_t length;
  std::size_t word_bytes;
  std::vector<std::uint8_t> bytes;  // With room for a window at the last draw.
};

// Each bit of each draw across the streams, and its agreement between streams 1, 2, 4 ... apart.
// Tails are binomial, and draw j gets a share 1 / (j + 1)(j + 2) of the chance of a false alarm.
Check check_bits_across(const Draws& draws, unsigned workers);

// The correlation of every pair of streams. Given one stream, the sum of products is a weighted sum
// of uniforms, whose tail is below that of the normal with the same variance.
Check check_correlations(const Draws& draws, unsigned workers);

// The longest run of words that occurs twice, at any two places in `draws` and `next_run`. A run of
// b bits occurs at two given places with chance 2^-b, even if they overlap. `next_run` holds
// streams of the next seed, or none.
Check check_shared_blocks(const Draws& draws, const Draws& next_run, unsigned workers);

// Sums of four neighbouring streams with coefficients up to 3, and their exclusive ors, from every
// first stream. Each draw's sum is near the first draw's with chance 1/16: a binomial tail.
Check check_combinations(const Draws& draws, unsigned workers);

// Defects that a check with that chance of a false alarm would have caught.
std::vector<PowerClaim> power(const Draws& draws, double alpha);

// Writes the first `length` draws of the streams, each `group` of streams interleaved word by word.
void interleave(const Draws& draws, std::size_t group, std::size_t length, unsigned workers,
                std::uint8_t* out);

}  // namespace randassay::stats::streams
