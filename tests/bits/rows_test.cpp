// The rows of an array as streams.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include <randassay/bits.hpp>

#include "stats/streams/streams.hpp"
#include "tests/cpu_targets.hpp"
#include "tests/shell.hpp"

namespace randassay::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t kRows = 64;
constexpr std::size_t kLength = 500;

std::vector<double> uniforms() {
  std::mt19937_64 engine(1);
  std::vector<double> x(kRows * kLength);
  for (double& value : x) value = static_cast<double>(engine() >> 11) * 0x1p-53;
  return x;
}

std::string as_text(const std::vector<double>& x, int digits) {
  std::string text;
  for (std::size_t i = 0; i < x.size(); ++i)
    text += fmt::format("{:.{}f}{}", x[i], digits, (i + 1) % kLength == 0 ? '\n' : ',');
  return text;
}

TEST(Rows, OfUniformsAreStreamsInEitherOrderOfStorage) {
  std::vector<double> x = uniforms();
  const Report sound = streams(View(x).reshaped({kRows, kLength}));
  EXPECT_TRUE(sound.passed()) << sound;
  EXPECT_THAT(sound.notes, Contains("Each word is the top 16 bits of a uniform."));

  std::copy_n(&x[3 * kLength + 100], 200, &x[40 * kLength + 7]);
  std::vector<float> by_columns(x.size());
  for (std::size_t i = 0; i < x.size(); ++i)
    by_columns[i % kLength * kRows + i / kLength] = static_cast<float>(x[i]);
  for (const View& rows : {View(x).reshaped({kRows, kLength}),
                           View(by_columns.data(), Type::f32, {kRows, kLength}, {1, kRows})}) {
    const Report report = streams(rows);
    EXPECT_EQ(report.verdict, Verdict::fail);
    EXPECT_EQ(report.find("shared blocks")->detail,
              "stream 3 from draw 100 and stream 40 from draw 7 share 200 words");
  }
}

TEST(Rows, ComeFromFilesPipesAndText) {
  const Shell shell;
  const std::string emit = "randassay emit reference:pcg64 --shape 64,500";
  for (const std::string& sound : {emit + " -o x.npy && randassay streams x.npy",
                                   emit + " | randassay streams - --type u64 --shape -1,500"}) {
    const Outcome run = shell.run(sound);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.out, HasSubstr("64 of 500 draws"));
  }
  std::vector<double> x = uniforms();
  shell.write("sound.csv", as_text(x, 6));
  EXPECT_THAT(shell.run("randassay streams sound.csv").out,
              testing::AllOf(HasSubstr("PASS"), HasSubstr("top 8 bits")));
  for (std::size_t row = 0; row < kRows; ++row) x[row * kLength] = 0.3 + x[row * kLength] / 1000;
  shell.write("alike.csv", as_text(x, 9));
  const Outcome alike = shell.run("randassay streams alike.csv");
  EXPECT_EQ(alike.status, 1) << alike.err;
  EXPECT_THAT(alike.out, HasSubstr("of draw 0 is set in"));
  shell.write("coarse.csv", as_text(x, 3));
  EXPECT_THAT(shell.run("randassay streams coarse.csv").err, HasSubstr("5 digits or more"));
}

// The sizes are no multiples of a vector's or a panel's, and the faults lie in the last streams.
TEST(Streams, HaveTheirFaultsPlacedOnEveryCpuTarget) {
  namespace st = stats::streams;
  constexpr std::size_t kCount = 301;
  constexpr std::size_t kDraws = 67;
  std::mt19937 engine(1);
  std::vector<std::array<std::uint32_t, kDraws>> words(kCount);
  for (auto& stream : words) std::ranges::generate(stream, std::ref(engine));
  const auto spoilt = [&](auto spoil) {
    auto copy = words;
    for (std::size_t draw = 0; draw < kDraws; ++draw)
      spoil([&](std::size_t stream) -> std::uint32_t& { return copy[stream][draw]; }, draw);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(copy.data());
    return st::Draws(kCount, kDraws, 4, {bytes, bytes + kCount * kDraws * 4});
  };
  double strongest = 0;
  double correlation = 0;
  for (std::size_t b = 0; b < kCount; ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      double ab = 0, aa = 0, bb = 0;
      for (std::size_t draw = 0; draw < kDraws; ++draw) {
        const double x = 2.0 * (words[a][draw] >> 25) - 127;
        const double y = 2.0 * (words[b][draw] >> 25) - 127;
        ab += x * y, aa += x * x, bb += y * y;
      }
      if (ab * ab / bb <= strongest) continue;
      strongest = ab * ab / bb;
      correlation = ab / std::sqrt(aa * bb);
    }
  }
  const st::Draws sound = spoilt([](auto, std::size_t) {});
  const st::Draws mirrored = spoilt([](auto x, std::size_t) { x(300) = ~x(33); });
  const st::Draws summed = spoilt([](auto x, std::size_t) { x(300) = 2 * x(297) - 3 * x(298); });
  const st::Draws xored = spoilt([](auto x, std::size_t) { x(33) = x(30) ^ x(32); });
  const st::Draws stuck = spoilt([](auto x, std::size_t draw) {
    for (std::size_t stream = 0; stream < kCount && draw == 66; ++stream) x(stream) |= 1U << 29;
  });
  for_each_cpu_target([&] {
    for (const unsigned workers : {1, 3}) {
      EXPECT_DOUBLE_EQ(st::check_correlations(sound, workers).statistic, correlation);
      EXPECT_THAT(st::check_correlations(mirrored, workers).detail,
                  HasSubstr("streams 33 and 300 have a correlation of -1.000"));
      EXPECT_GT(st::check_combinations(sound, workers).log_p, -20);
      EXPECT_THAT(st::check_combinations(summed, workers).detail,
                  testing::ContainsRegex(R"(2 [ux]\(297\) - 3 [ux]\(298\) - [ux]\(300\).* 64 of)"));
      EXPECT_THAT(st::check_combinations(xored, workers).detail,
                  HasSubstr("x(30) ^ x(32) ^ x(33)"));
      EXPECT_THAT(st::check_bits_across(stuck, workers).detail,
                  HasSubstr("bit 29 of draw 66 is set in 100.0% of 301"));
    }
  });
  std::vector<std::uint32_t> fours(kCount * kDraws);
  st::interleave(sound, 4, kDraws, 3, reinterpret_cast<std::uint8_t*>(fours.data()));
  EXPECT_EQ(fours[296 * kDraws + 5 * 4 + 2], words[298][5]);
  EXPECT_EQ(fours[300 * kDraws + 5], words[300][5]);
}

TEST(Rows, ThatCannotBeStreamsAreRefused) {
  std::vector<double> x = uniforms();
  const View rows = View(x).reshaped({kRows, kLength});
  EXPECT_THAT([&] { streams(x); }, ThrowsMessage<ArgumentError>(HasSubstr("two axes")));
  EXPECT_THAT(
      [&] {
        streams(rows.reshaped({4, 8000}));
      },
      ThrowsMessage<ArgumentError>(HasSubstr("16 streams")));
  EXPECT_THAT(
      [&] {
        streams(View(x.data(), Type::bf16, {64, 64}));
      },
      ThrowsMessage<ArgumentError>(HasSubstr("too few bits")));
  StreamsOptions options;
  options.by = StreamsBy::offsets;
  EXPECT_THAT([&] { streams(rows, options); }, ThrowsMessage<ArgumentError>(HasSubstr("no --by")));
  x[2 * kLength + 9] = -1.5;
  EXPECT_THAT([&] { streams(rows); },
              ThrowsMessage<InputError>(HasSubstr("row 2 has -1.5 in column 9")));
}

}  // namespace
}  // namespace randassay::tests
