// The views, the bounds and the counting, each against an independent calculation.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "generators/catalog.hpp"
#include "generators/words/counter_based.hpp"
#include "generators/words/serial.hpp"
#include "stats/bits/counter.hpp"
#include "tests/gpu.hpp"
#include "tests/slow.hpp"

namespace randassay::stats::bits {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Stream = std::vector<std::uint8_t>;
namespace words = generators::words;

Stream stream_of(const char* generator, std::size_t bytes, std::uint64_t seed = 1) {
  SourceSpec spec(generator);
  spec.seed = seed;
  const auto source = open_source({spec, std::nullopt, Device::cpu});
  Stream stream(bytes + 8);
  source->read(0, stream.size() / size_of(source->info().type), stream.data());
  stream.resize(bytes);
  return stream;
}

Stream sound(std::size_t bytes, std::uint64_t seed = 1) {
  return stream_of("reference:sfc64", bytes, seed);
}

std::vector<std::uint64_t> count(const Statistic& statistic, const Stream& view) {
  std::vector<std::uint64_t> tally(bits::Test{"", "", {}, statistic, {}}.counters());
  make_cpu_processor()->count(statistic, {view.data(), view.size()}, tally.data());
  return tally;
}

BatteryCounts tally_of(const Battery& battery, const Stream& stream, bool on_gpu = false) {
  const Buffer<std::uint8_t> held(stream, on_gpu ? device::default_memory() : Memory::host);
  Pools pools;
  Counter counter(battery, on_gpu ? make_gpu_processor() : make_cpu_processor(), pools);
  for (std::size_t start = 0, piece = 0; start < stream.size(); start += piece) {
    piece = std::min(on_gpu ? std::max(start, kBlock) : kBlock, stream.size() - start);
    counter.count(start, held.data() + start, piece);
  }
  BatteryCounts tally(battery);
  counter.drain(tally);
  return tally;
}

void expect_equal(const Battery& battery, const BatteryCounts& a, const BatteryCounts& b) {
  EXPECT_EQ(a.bytes, b.bytes);
  for (const bits::Test& test : battery.tests) {
    const auto* first = &a.counters[test.first_counter];
    EXPECT_TRUE(std::equal(first, first + test.counters(), &b.counters[test.first_counter]))
        << test.check << ", " << test.variant;
  }
}

template <class Engine>
std::vector<std::uint32_t> block_of(words::Key key, std::uint64_t index) {
  std::vector<std::uint32_t> block(Engine::kWords);
  Engine::block(key, index, [&](unsigned i, std::uint32_t word) { block[i] = word; });
  return block;
}

template <class Engine>
auto first_four(Engine engine) {
  return std::vector{engine(), engine(), engine(), engine()};
}

TEST(Engines, GivePublishedAnswers) {
  // pcg-c's check of pcg64; Zig's test of SFC64, and NumPy; rand_xoshiro's test.
  EXPECT_THAT(
      first_four(words::Pcg64(42, 54)),
      ElementsAre(0x86b1da1d72062b68, 0x1304aa46c9853d39, 0xa3670e9e0dd50358, 0xf9090e529a7dae00));
  EXPECT_THAT(first_four(words::Sfc64(0)), ElementsAre(0x3acfa029e3cc6041, 0xf5b6515bf2ee419c,
                                                       0x1259635894a29b61, 0x0b6ae75395f8ebd6));
  words::Xoshiro256<words::Scrambler::star_star> xoshiro(0);
  xoshiro.s = {1, 2, 3, 4};
  EXPECT_THAT(first_four(xoshiro), ElementsAre(11520, 0, 1509978240, 1215971899390074240));

  // Random123 1.14, on digits of pi.
  EXPECT_THAT(
      block_of<words::Philox4x32<10>>({0x299f31d0a4093822, 0x0370734413198a2e}, 0x85a308d3243f6a88),
      ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
  EXPECT_THAT(block_of<words::Threefry2x32<20>>({0x0370734413198a2e, 0}, 0x85a308d3243f6a88),
              ElementsAre(0xc4923a9c, 0x483df7a0));
  EXPECT_THAT(block_of<words::Threefry2x32<10>>({1, 0}, 0), ElementsAre(0x6d1ba40a, 0x482b3fd3));

  // The zero key and nonce, from Strömbergson's ChaCha vectors: the ends of block 0, and block 1.
  const auto chacha = block_of<words::ChaCha8>({0, 0}, 0);
  EXPECT_THAT(
      (std::array{chacha[0], chacha[7], chacha[15], block_of<words::ChaCha8>({0, 0}, 1)[0]}),
      ElementsAre(0x2fef003e, 0x1e1a71ef, 0x42fe0c0e, 0x0dfaaed2));
  // TEA's zero key and block, and RC4's first vector in RFC 6229.
  EXPECT_THAT(block_of<words::Tea<32>>({0, 0}, 0), ElementsAre(0x41ea3a0a, 0x94baa940));
  const std::uint8_t key[] = {1, 2, 3, 4, 5};
  EXPECT_THAT(first_four(words::Rc4(key, 5)), ElementsAre(0xb2, 0x39, 0x63, 0x05));
}

TEST(Engines, ReadsAndOffsetsCutOneStream) {
  for (const char* name : {"reference:chacha8", "reference:pcg64", "flawed:rc4"}) {
    const Stream whole = stream_of(name, 1 << 17);
    SourceSpec spec(name);
    spec.offset = 16301;
    const auto source = open_source({spec, std::nullopt, Device::automatic});
    const std::size_t width = size_of(source->info().type);
    Stream part(83 * width);
    source->read(0, 2, part.data());
    source->read(2, 81, &part[2 * width]);
    EXPECT_TRUE(std::equal(part.begin(), part.end(), &whole[spec.offset * width])) << name;
  }
}

TEST(Views, QuartilesAreExactlyFair) {
  std::array<int, 4> sizes{};
  for (int byte = 0; byte < 256; ++byte) {
    const auto value = static_cast<std::uint8_t>(byte);
    ++sizes.at(WeightQuartile<std::uint8_t>{}(&value, 0));
  }
  EXPECT_THAT(sizes, ElementsAre(64, 64, 64, 64));
  // By bisection on the number of smaller words, in Python's integers.
  EXPECT_EQ((kQuartile<std::uint32_t, 1>.value), 0x7d950b10);
  EXPECT_EQ((kQuartile<std::uint32_t, 3>.value), 0x826af4f7);
  EXPECT_EQ((kQuartile<std::uint64_t, 1>.value), 0xba60e1da67053231);
  EXPECT_EQ((kQuartile<std::uint64_t, 3>.value), 0x459f1e2598facdd3);
}

TEST(Views, PackingKeepsOrderAndMajoritiesAreSymmetric) {
  const Stream stream = sound(4096);
  Stream inverted = stream;
  for (std::uint8_t& byte : inverted) byte = ~byte;
  for (std::size_t i = 0; i < 256; ++i) {
    EXPECT_EQ(Packed<1>{7}(stream.data(), i / 8) >> i % 8 & 1, stream[i] >> 7);
    EXPECT_EQ(Packed<2>{6}(stream.data(), i / 4) >> i % 4 * 2 & 3, stream[i] >> 6);
    EXPECT_EQ(Packed<4>{0}(stream.data(), i / 2) >> i % 2 * 4 & 15, stream[i] & 15);
    EXPECT_NE(Majority<16>{}(stream.data(), i), Majority<16>{}(inverted.data(), i));
  }
}

TEST(Bounds, MatchHighPrecision) {
  // mpmath at 50 digits, taking the best of the whole grid.
  EXPECT_NEAR(Table(std::vector{90.0, 3.0, 4.0, 3.0}, 4).log_p_too_uneven(), -84.583627, 1e-5);
  EXPECT_NEAR(
      Table(std::vector{1e12 + 9e6, 1e12 - 9e6, 1e12 + 1e6, 1e12 - 1e6}, 4).log_p_too_uneven(),
      -70.3346, 0.01);
  EXPECT_NEAR(log_p_of_rates(std::vector<Exposed>{{12, 0.25}}), -26.038454, 1e-5);
  EXPECT_NEAR(log_p_of_rates(std::vector<Exposed>{{1e10 - 1e6, 1e10}}), -43.6973, 1e-3);
  // Each of 64 symbols once, from an urn with one of each: 256 × 64! / 64^64.
  EXPECT_NEAR(Table(std::vector(64, 1.0), 64).log_p_too_even(),
              std::log(256) + std::lgamma(65) - 64 * std::log(64), 1e-6);
}

TEST(Bounds, HoldOverEverySequenceOfOverlappingPatterns) {
  constexpr int kLength = 17;
  std::map<std::vector<std::uint64_t>, double> chances;
  for (unsigned sequence = 0; sequence < 1U << kLength; ++sequence) {
    std::vector<std::uint64_t> tally(8);
    for (int i = 0; i + 3 <= kLength; ++i) ++tally[sequence >> i & 7];
    chances[tally] += std::ldexp(1, -kLength);
  }
  std::map<double, double> by_p;
  for (const auto& [tally, chance] : chances)
    by_p[std::exp(judge_patterns(tally, 1, 1).log_p)] += chance;
  EXPECT_LT(by_p.begin()->first, 0.01);
  double at_most = 0;
  for (const auto& [p, chance] : by_p) EXPECT_LE(at_most += chance, p);
}

TEST(Bounds, HoldForEveryTestOnSoundWords) {
  const Battery battery(4);
  int judged = 0;
  int below_one_percent = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const BatteryCounts tally = tally_of(battery, sound(kBlock >> seed % 6 * 2, seed));
    for (std::size_t i = 0; i < battery.tests.size(); ++i) {
      if (tally.bytes[i] == 0) continue;
      ++judged;
      below_one_percent +=
          judge(battery.tests[i], tally, tally.bytes[i]).log_p < std::log(0.01) ? 1 : 0;
    }
  }
  EXPECT_GT(judged, 500);
  EXPECT_LE(below_one_percent, judged / 50);
}

TEST(Gaps, CountEveryWaitThatTheDefinitionDoes) {
  const Stream stream = sound(1 << 19);
  const std::size_t values = stream.size() / 2;
  std::vector<std::uint64_t> due(Gaps::counters());
  std::vector<std::size_t> next(Gaps::kValues);
  for (std::size_t i = values; i-- > 0;) {
    const std::size_t end = std::exchange(next[load<std::uint16_t>(stream.data(), i)], i);
    const std::size_t length = (end != 0 ? end : values - 1) - i;
    if (length == 0) continue;
    const int octave = std::ilogb(length);
    const std::size_t bin = 128 * octave + (length * 128 >> octave) - 128;
    ++due[bin + (end != 0 ? 0 : Gaps::kCutOff)];
    due[Gaps::kReach + bin] += length % (std::size_t{1} << std::max(0, octave - 7));
  }
  EXPECT_EQ(count(Gaps{}, stream), due);
  EXPECT_GT(Gaps{}.judge(due, 1).log_p, -5);
}

TEST(Gaps, FindRareRepeatsAtOneLag) {
  Stream stream = sound(kBlock);
  for (std::size_t at = 1000; at < stream.size(); at += 30000)
    std::memcpy(&stream[at], &stream[at - 2 * 77], 2);
  const TestOutcome evidence = Gaps{}.judge(count(Gaps{}, stream), 1);
  EXPECT_LT(evidence.log_p, -60);
  EXPECT_THAT(evidence.detail, HasSubstr("a gap of 77 between"));
}

TEST(Patterns, FindTooGoodAFit) {
  // Rounds of all 256 bytes, each in a random order.
  Stream stream(1 << 15);
  std::iota(stream.begin(), stream.end(), 0);
  std::mt19937 engine(1);
  for (auto at = stream.begin(); at != stream.end(); at += 256) std::shuffle(at, at + 256, engine);
  const TestOutcome evidence = Bytes{}.judge(count(Bytes{}, stream), 1);
  EXPECT_LT(evidence.log_p, -60);
  EXPECT_THAT(evidence.detail, HasSubstr("more even than chance allows"));
}

TEST(Residues, NameARelation) {
  // One time in ten, a word's residue is made that of the word 2 before less the word 5 before.
  std::vector<std::uint32_t> x(1 << 16);
  std::mt19937 engine(1);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = engine() / 2;
    if (i >= 5 && i % 10 == 0) x[i] += (x[i - 2] % 3 + 2 * (x[i - 5] % 3) + 2 * (x[i] % 3)) % 3;
  }
  Stream stream(4 * x.size());
  std::memcpy(stream.data(), x.data(), stream.size());
  const Battery battery(4);
  const auto checks = judge(battery, tally_of(battery, stream), 1);
  const Check& check = *std::ranges::find(checks, "residues/all", &Check::name);
  EXPECT_LT(check.log_p, -100);
  EXPECT_THAT(check.detail, HasSubstr("coefficients 0 0 1 0 0 2 0 1 is 0"));
}

// Massey's algorithm, as his paper gives it.
std::size_t textbook_complexity(const std::vector<int>& s) {
  std::vector<int> c(s.size() + 1);
  c[0] = 1;
  std::vector<int> b = c;
  std::size_t length = 0;
  for (std::size_t n = 0, shift = 1; n < s.size(); ++n, ++shift) {
    int discrepancy = 0;
    for (std::size_t i = 0; i <= length; ++i) discrepancy ^= c[i] & s[n - i];
    if (discrepancy == 0) continue;
    const std::vector<int> before = c;
    for (std::size_t i = shift; i < c.size(); ++i) c[i] ^= b[i - shift];
    if (2 * length > n) continue;
    length = n + 1 - length;
    b = before;
    shift = 0;
  }
  return length;
}

TEST(Linear, ComplexityIsTheTextbooks) {
  const Complexity complexity{256, 64};
  Stream stream = sound(complexity.least_bytes());
  for (std::size_t i = 0; i < 200; ++i)
    stream[8 * i] = 0;  // Eight lanes start with a long run of zeros.
  std::vector<std::uint64_t> due(complexity.counters());
  for (std::size_t lane = 0; lane < 64; ++lane) {
    std::vector<int> sequence(256);
    for (std::size_t i = 0; i < 256; ++i)
      sequence[i] = load<std::uint64_t>(stream.data(), i) >> lane & 1;
    ++due[textbook_complexity(sequence)];
  }
  EXPECT_EQ(count(complexity, stream), due);
}

TEST(Linear, RanksFollowTheirLawUnlessRowsDepend) {
  const Rank many{64, 8000};
  const auto tally = count(many, sound(many.least_bytes()));
  // The limits are 0.2888, 0.5776 and 0.1284; a standard deviation is 45 at most.
  EXPECT_NEAR(tally[64], 2310, 200);
  EXPECT_NEAR(tally[63], 4621, 200);
  EXPECT_NEAR(tally[62], 1027, 200);
  EXPECT_GT(many.judge(tally, 1).log_p, -8);

  const Rank one{256, 1};
  Stream rows = sound(one.least_bytes());
  for (std::size_t i = 200 * 32; i < rows.size(); ++i)
    rows[i] = rows[i - 7 * 32] ^ rows[i - 200 * 32];
  EXPECT_EQ(count(one, rows)[200], 1);

  std::vector<std::uint64_t> all_full(65);
  all_full[64] = 100;
  EXPECT_NEAR(many.judge(all_full, 1).log_p, 100 * std::log(0.2887880951) + std::log(4), 1e-6);
}

TEST(Repeats, BirthdayPairsAreDisjointAndNonZero) {
  // The spacings are 0, 0, 0, 5, 5, 7, 9, 9, 9, 9, 9, 9, 11, 11, 11.
  const std::array<std::uint64_t, 16> keys = {1,  1,  1,  1,  6,  11, 18, 27,
                                              36, 45, 54, 63, 72, 83, 94, 105};
  Stream view(sizeof keys);
  std::memcpy(view.data(), keys.data(), sizeof keys);
  EXPECT_THAT(count(Birthday{16, 32}, view), ElementsAre(1 + 3 + 1, 3));
  EXPECT_THAT(count(Collisions{16, 64}, view), ElementsAre(3));
}

TEST(Battery, EveryCheckFailsOnSomeWeakStream) {
  const Battery battery(4);
  Stream periodic = sound(2 * kBlock);
  for (std::size_t i = 4000; i < periodic.size(); ++i) periodic[i] = periodic[i - 4000];
  std::set<std::string> passing;
  for (const Check& check : judge(battery, tally_of(battery, sound(2 * kBlock)), 1)) {
    if (check.name == "avalanche/low1" || check.name == "residues/decimated") continue;
    EXPECT_EQ(check.verdict, Verdict::pass) << check.name;
    EXPECT_GT(check.log_p, -12) << check.name;
    passing.insert(check.name);
  }
  for (const Stream& weak : {periodic, stream_of("flawed:lcg69069", 2 * kBlock)}) {
    for (const Check& check : judge(battery, tally_of(battery, weak), 1)) {
      if (check.log_p < -40) passing.erase(check.name);
    }
  }
  // These have tests of their own.
  EXPECT_THAT(passing, testing::IsSubsetOf({"constant/all", "followers/high"}));
}

// The battery with just the tests of one check, which must be neighbours in it.
Battery only(std::string_view check, std::size_t word_bytes = 4) {
  Battery battery(word_bytes);
  std::erase_if(battery.tests, [&](const bits::Test& test) { return test.check != check; });
  return battery;
}

Check judged(const Battery& battery, const Stream& stream) {
  return judge(battery, tally_of(battery, stream), 1).at(0);
}

template <class Word, class Next>
Stream stream_from(std::size_t bytes, Next next) {
  Stream stream(bytes);
  for (std::size_t at = 0; at < bytes; at += sizeof(Word)) {
    const Word word = next();
    std::memcpy(&stream[at], &word, sizeof word);
  }
  return stream;
}

TEST(Battery, TheGpuCountsLongSamplesAsTheCpuDoes) {
  SKIP_WITHOUT_GPU();
  Stream stream = sound(128 * kBlock + 1000);
  std::copy_n(&stream[12], kBlock, &stream[5 * kBlock]);
  std::fill_n(&stream[7 * kBlock + 100], 4096, 0);
  for (const std::size_t word_bytes : {4, 8}) {
    Battery battery(word_bytes);
    battery.tests.erase(battery.tests.begin(), battery.tests.begin() + battery.first_tests);
    expect_equal(battery, tally_of(battery, stream, true), tally_of(battery, stream));
  }
}

TEST(Constants, AreFoundAtEveryPlaceAndWordSize) {
  const Stream whole = sound(200);
  EXPECT_EQ(Constants{}.judge(count(Constants{}, whole), 1).log_p, 0);
  for (const std::size_t width : {1, 2, 4, 8, 16}) {
    for (std::size_t at = 0; at + 64 <= whole.size(); ++at) {
      Stream stream = whole;
      for (std::size_t i = at + width; i < at + 64; ++i) stream[i] = stream[i - width];
      std::vector<std::uint64_t> tally = count(Constants{}, stream);
      tally[Constants::kChunks] = 1ULL << 45;  // As in 1 PiB.
      const TestOutcome outcome = Constants{}.judge(tally, 1);
      EXPECT_LT(outcome.log_p, -55);
      EXPECT_GE(outcome.bytes.value().first, at);
      EXPECT_LE(outcome.bytes.value().second, at + 64);
    }
  }
  // Chunks 0, 1 and 5 have the mean of 1, 2 and 3.
  Stream apart = whole;
  std::fill_n(&apart[0], 64, 0);
  std::fill_n(&apart[160], 32, 0);
  EXPECT_EQ(Constants{}.judge(count(Constants{}, apart), 1).detail,
            "several stretches, of 96 bytes in all, are all zero");
}

TEST(Replays, AreFoundAtAnyDistance) {
  Stream stream = sound(4 * kBlock);
  // The shift is an odd number of words, and about half a window, which is the hardest.
  std::copy_n(&stream[0], 2 * kBlock - 32772, &stream[2 * kBlock + 32772]);
  EXPECT_LT(judged(only("replay/all"), stream).log_p, -100);
}

TEST(Followers, NameTheLagOfAMultiplyWithCarry) {
  constexpr std::size_t kLag = 1234;
  std::vector<std::uint32_t> x(kLag);
  std::generate(x.begin(), x.end(), words::Sfc64(1));
  std::uint64_t carry = 1;
  std::size_t n = 0;
  const auto next = [&] {
    std::uint32_t& oldest = x[n++ % kLag];
    carry = 20001 * std::uint64_t{oldest} + (carry >> 32);
    return oldest = carry;
  };
  const Check check = judged(only("followers/high"), stream_from<std::uint32_t>(12 * kBlock, next));
  EXPECT_LT(check.log_p, -30);
  EXPECT_THAT(check.detail, HasSubstr("at a lag of 1,234 after"));
}

TEST(Distances, FindAHashWhoseBitsFlipTogether) {
  // SplitMix64's finaliser is sound on its Weyl sequence, but not on a plain counter.
  std::uint64_t counter = 0;
  const auto hashed = [&] { return words::SplitMix64{++counter}(); };
  const Battery battery = only("distances/all", 8);
  EXPECT_LT(judged(battery, stream_from<std::uint64_t>(16 * kBlock, hashed)).log_p,
            std::log(1e-9 / 41 * 16 / 250));  // Its share of the default alpha.

  // mpmath at 50 digits: 2 × 2 × Chernoff's bound, for counts with a variance
  // of 16.3.
  std::vector<std::uint64_t> tally(Distances::counters());
  const std::uint64_t counts[] = {99347, 96394, 88047, 75696, 61234, 46590, 33323, 22389, 14120,
                                  8350,  4625,  2396,  1160,  523,   220,   86,    31,    10};
  for (std::size_t i = 0; i < std::size(counts); ++i)
    tally[32 + i] = tally[256 + 32 - i] = counts[i];
  tally[256 + 32] = 0;
  EXPECT_NEAR(Distances{}.judge(tally, 1).log_p, -91.0463333, 1e-4);
}

TEST(FarAvalanche, FindsTheShortPeriodOfALowBit) {
  // The lowest bit comes back inverted after 8 MiB, so its sample is pooled from four blocks.
  Stream stream = sound(4 * kBlock);
  for (std::size_t at = 0; at < 2 * kBlock; at += 4)
    stream[at + 2 * kBlock] = (stream[at + 2 * kBlock] & 0xFE) | (~stream[at] & 1);
  const Check check = judged(only("avalanche/far"), stream);
  EXPECT_LT(check.log_p, -1000);
  EXPECT_THAT(check.detail, HasSubstr("words 8 MiB apart"));
}

// The first 512 MiB of a stream that is zero but for `kept` bytes in every `stride`, which is all
// that these checks read. change() may alter the sound bytes that are to lie there.
template <class Change>
Check judged_sparse(std::string_view check, std::size_t kept, std::size_t stride, Change change) {
  Battery battery = only(check);
  battery.tests.erase(battery.tests.begin() + 1, battery.tests.end());
  constexpr std::size_t kLength = 128 * kBlock;
  Stream excerpts = sound(kLength / stride * kept);
  change(excerpts);
  Pools pools;
  Counter counter(battery, make_cpu_processor(), pools);
  Stream block(kBlock);
  for (std::size_t at = 0; at < kLength; at += stride) {
    std::copy_n(&excerpts[at / stride * kept], kept, &block[at % kBlock]);
    if ((at + stride) % kBlock == 0) counter.count(at + stride - kBlock, block.data(), kBlock);
  }
  BatteryCounts tally(battery);
  counter.drain(tally);
  return judge(battery, tally, 1).at(0);
}

TEST(FarAvalanche, SeesThroughAShuffle) {
  const auto judged_after = [](auto change) {
    return judged_sparse("avalanche/low1", 1 << 16, kBlock, change);
  };
  EXPECT_GT(judged_after([](Stream&) {}).log_p, -12);
  // The second half of the stream is the first, inverted and 40 words late.
  const auto mirror = [](Stream& bytes) {
    const auto half = bytes.begin() + bytes.size() / 2;
    std::transform(bytes.begin(), half - 160, half + 160, std::bit_not{});
  };
  EXPECT_LT(judged_after(mirror).log_p, -100);
}

TEST(Residues, AreRelatedAtOnePhaseOfACounter) {
  const auto judged_after = [](auto change) {
    return judged_sparse("residues/decimated", 64, 1 << 17, change);
  };
  EXPECT_GT(judged_after([](Stream&) {}).log_p, -12);
  // Once in 65,536 words of 16 bits, a word is the one before with its bytes swapped.
  const auto swap = [](Stream& bytes) {
    for (auto at = bytes.begin(); at != bytes.end(); at += 64)
      std::reverse_copy(at, at + 2, at + 2);
  };
  EXPECT_LT(judged_after(swap).log_p, -40);
}

TEST(Recurrence, IsFoundUnderAWeylSequence) {
  Stream stream = stream_of("flawed:fibonacci55", 1 << 19);
  std::uint32_t n = 0;
  const auto added = [&] {
    ++n;
    return load<std::uint32_t>(stream.data(), n - 1) + n * 0x9E3779B9;
  };
  stream = stream_from<std::uint32_t>(stream.size(), added);
  EXPECT_GT(judged(only("recurrence/all"), stream).log_p, -10);
  EXPECT_LT(judged(only("recurrence/differences"), stream).log_p, -40);
}

TEST(Battery, EveryInstructionSetCountsAlike) {
  const Stream stream = sound((1 << 20) + 1000);
  for (const std::size_t word_bytes : {1, 2, 4, 8}) {
    const Battery battery(word_bytes);
    const BatteryCounts best = tally_of(battery, stream);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      if (target == HWY_SSSE3 || target == HWY_SSE4) continue;
      hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
      expect_equal(battery, tally_of(battery, stream), best);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Battery, TheGpuCountsAsTheCpuDoes) {
  SKIP_WITHOUT_GPU();
  const std::size_t bytes = tests::is_slow_run() ? 50 * kBlock : 0;
  for (const std::size_t word_bytes : {1, 2, 4, 8}) {
    const Battery battery(word_bytes);
    const Stream stream = sound(bytes + 140008);
    expect_equal(battery, tally_of(battery, stream, true), tally_of(battery, stream));
  }
  const Battery battery(4);
  const Stream weak = stream_of("flawed:randu", 1 << 15);
  expect_equal(battery, tally_of(battery, weak, true), tally_of(battery, weak));
}

}  // namespace
}  // namespace randassay::stats::bits
