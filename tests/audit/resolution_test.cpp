// A stated resolution, and values that are too coarse for any pass.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <randassay/gtest.hpp>

#include "tests/audit/samples.hpp"
#include "tests/shell.hpp"

namespace randassay::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

Options stating(int bits) {
  Options options;
  options.resolution = bits;
  return options;
}

// The inverse CDF of a uniform with that many points, which lie off the ends of an unbounded law.
std::vector<double> inverted(const Distribution& distribution, std::uint64_t points,
                             std::size_t n) {
  const double offset = std::isinf(distribution.law().quantile(0)) ? 0.5 : 0;
  return draw(n, [&](Engine& engine) {
    const auto k = std::uniform_int_distribution<std::uint64_t>(0, points - 1)(engine);
    return distribution.law().quantile((static_cast<double>(k) + offset) /
                                       static_cast<double>(points));
  });
}

TEST(Resolution, ThatManyBitsPassAndOneFewerFails) {
  for (const Distribution& law :
       {Uniform(), Uniform(0.1, 0.7), Normal(), Exponential(), Cauchy()}) {
    for (const int bits : {3, 12, 20, 31, 44}) {
      const std::vector<double> x = inverted(law, 1ULL << bits, 1 << 15);
      EXPECT_THAT(x, FollowsDistribution(law, stating(bits)));
      EXPECT_THAT(failed_checks(audit(x, law, stating(bits + 1))), Contains("resolution")) << bits;
      if (bits > 20) continue;
      EXPECT_THAT(rounded<float>(x), FollowsDistribution(law, stating(bits)));
      EXPECT_FALSE(audit(rounded<float>(x), law, stating(bits + 1)).passed()) << bits;
    }
  }
}

TEST(Resolution, DoublesOf32BitsFailWithoutItAndAreToldTheOption) {
  const std::vector<double> x = inverted(Uniform(), 1ULL << 32, 1 << 20);
  EXPECT_THAT(audit(x, Uniform()).find("low_bits")->detail, HasSubstr("--resolution 32"));
  const Report report = audit(x, Uniform(), stating(32));
  EXPECT_TRUE(report.passed()) << report;
  EXPECT_THAT(fact_of(report, "resolution"), HasSubstr("a grid of 32 bits"));
  EXPECT_THAT(report.power, Contains("the inverse CDF of a uniform of 31 bits"));
  // Everything else is still judged.
  EXPECT_THAT(failed_checks(audit(x, Uniform(0, 1.0001), stating(32))), Contains("extremes"));
}

TEST(Resolution, AModulusNeedNotBeAPowerOfTwo) {
  EXPECT_THAT(inverted(Uniform(), (1ULL << 32) - 209, 1 << 18),
              FollowsDistribution(Uniform(), stating(32)));
  const auto fault = [](std::uint64_t points, std::size_t n, int bits) {
    return failed_checks(audit(inverted(Uniform(), points, n), Uniform(), stating(bits)));
  };
  EXPECT_THAT(fault((1ULL << 31) - 1, 4000, 32), Contains("resolution"));
  EXPECT_THAT(fault(8'000'009, 1 << 18, 24), Contains("collisions"));
}

TEST(Resolution, TellsFloatsOf23BitsFromThoseOf24) {
  const auto floats = [](int bits) {
    return rounded<float>(inverted(Uniform(), 1ULL << bits, 1 << 16));
  };
  EXPECT_THAT(floats(23), FollowsDistribution(Uniform()));
  EXPECT_THAT(audit(floats(23), Uniform(), stating(24)).find("resolution")->detail,
              HasSubstr("a grid of 23 bits"));
  EXPECT_FALSE(audit(floats(23), Uniform(), stating(24)).passed());
  EXPECT_THAT(floats(24), FollowsDistribution(Uniform(), stating(24)));
  EXPECT_FALSE(audit(floats(24), Uniform(), stating(32)).passed());
  // A float holds 32 bits only near 0, and loses them near 1 through no fault of the sampler.
  EXPECT_THAT(floats(32), FollowsDistribution(Uniform(), stating(32)));
  EXPECT_THAT(mapped<float>(floats(32), [](float u) { return -std::log(u); }),
              FollowsDistribution(Exponential(), stating(32)));
  EXPECT_THAT(draw(1 << 18, box_muller<float>), FollowsDistribution(Normal(), stating(24)));
}

TEST(Resolution, AppliesToThe16BitTypes) {
  const auto x = rounded<BFloat16>(inverted(Uniform(), 128, 1 << 18));
  EXPECT_THAT(x, FollowsDistribution(Uniform(), stating(7)));
  EXPECT_FALSE(audit(x, Uniform(), stating(8)).passed());
  const auto z = rounded<Half>(inverted(Normal(), 1024, 1 << 18));
  EXPECT_FALSE(audit(z, Normal()).passed());
  EXPECT_THAT(z, FollowsDistribution(Normal(), stating(10)));
}

TEST(Resolution, IsNotClaimedFromTooFewValues) {
  const Report report = audit(inverted(Normal(), 1ULL << 31, 300), Normal(), stating(32));
  EXPECT_EQ(report.find("resolution")->verdict, Verdict::inconclusive);
  EXPECT_THAT(report.power, Not(Contains(HasSubstr("31"))));
  EXPECT_EQ(fact_of(report, "resolution"), "");
}

TEST(Resolution, OnTheCommandLine) {
  const Shell shell;
  const std::string command = "randassay audit flawed:few_bits --dist normal -n 2^16 --resolution ";
  EXPECT_EQ(shell.run(command + "32").status, 0);
  EXPECT_EQ(shell.run(command + "33").status, 1);
  EXPECT_EQ(shell.run(command + "2^32").status, 2);
  EXPECT_THAT(shell.run("randassay audit std:mt19937 --dist 'poisson(3)' --resolution 32").err,
              HasSubstr("is discrete"));
  const std::string survey = "randassay survey 'flawed:few_bits normal(0,1)' -n 2^21";
  EXPECT_EQ(shell.run(survey).status, 1);
  EXPECT_EQ(shell.run(survey + " --resolution 32").status, 0);
  EXPECT_EQ(shell.run("randassay survey 'std:mt19937_64 bernoulli' -n 1000 --resolution 32").status,
            0);
}

Report audit_text(const std::vector<double>& x, const char* format, const Distribution& law) {
  const Shell shell;
  std::string text;
  for (const double value : x) text += fmt::format(fmt::runtime(format), value) + '\n';
  shell.write("x.txt", text);
  return audit(SourceSpec(shell.path("x.txt")), law);
}

TEST(Coarseness, DigitsThatHideTheQuartilesAreNoPass) {
  const struct {
    Distribution law;
    const char* too_few;
    const char* enough;
    const char* stated;
  } cases[] = {
      {Normal(0, 0.02), "{:.0f}", "{:.3f}", "multiples of 0.001"},
      {Uniform(), "{:.0f}", "{:.1f}", "multiples of 0.1"},
      {Normal(100, 1), "{:.0f}", "{:.2f}", "multiples of 0.01"},
      {Exponential(5000), "{:.3f}", "{:.3g}", "3 significant digits"},
      {LogNormal(20, 0.001), "{:.2e}", "{:.6e}", "multiples of 100"},
  };
  for (const auto& each : cases) {
    const std::vector<double> x = inverted(each.law, 1ULL << 52, 5000);
    const Report coarse = audit_text(x, each.too_few, each.law);
    EXPECT_EQ(coarse.verdict, Verdict::inconclusive) << coarse;
    EXPECT_THAT(coarse.notes, Contains(HasSubstr("too few digits")));
    const Report fine = audit_text(x, each.enough, each.law);
    EXPECT_TRUE(fine.passed()) << fine;
    EXPECT_THAT(fact_of(fine, "rounding"), HasSubstr(each.stated));
  }
  EXPECT_EQ(audit_text(std::vector(1000, 0.0), "{:.0f}", Normal()).verdict, Verdict::fail);
}

TEST(Coarseness, ATypeThatLeavesOneValueIsNoPass) {
  const auto verdict = [](auto value, const Distribution& law) {
    return audit(std::vector(1000, value), law).verdict;
  };
  EXPECT_EQ(verdict(Half(1000), Normal(1000, 0.01)), Verdict::inconclusive);
  EXPECT_EQ(verdict(Half(INFINITY), Normal(1e6, 1)), Verdict::inconclusive);
  EXPECT_EQ(verdict(1e9F, Normal(1e9, 1)), Verdict::inconclusive);
  EXPECT_EQ(verdict(0.0, Gamma(1e-9)), Verdict::inconclusive);
  EXPECT_EQ(verdict(BFloat16(0x1p40), Poisson(0x1p40)), Verdict::inconclusive);
  EXPECT_EQ(verdict(Half(1001), Normal(1000, 0.01)), Verdict::fail);
  EXPECT_EQ(verdict(0, Poisson(1e-6)), Verdict::pass);

  const Outcome survey = Shell().run("randassay survey 'rocrand:xorwow normal f16' -n 1000");
  EXPECT_EQ(survey.status, 0) << survey.out;
  EXPECT_THAT(survey.out, HasSubstr("cells were left out"));
}

// One draw in 2,000 is exactly 3/8, whose low bits are all zero.
TEST(Spikes, WithinABinRaiseNoAlarm) {
  const auto cdf = [](double x) { return 0.9995 * x + (x >= 0.375 ? 0.0005 : 0); };
  const auto with_spike_at = [](double place) {
    return draw(1 << 20,
                [=](Engine& e) { return e() % 2000 == 0 ? place : grid_uniform<double>(e); });
  };
  EXPECT_THAT(with_spike_at(0.375), FollowsDistribution(FromCdf("spiked", cdf, 0, 1)));
  const auto through_floats = rounded<double>(rounded<float>(with_spike_at(0.375)));
  EXPECT_THAT(failed_checks(audit(through_floats, FromCdf("spiked", cdf, 0, 1))),
              Contains("low_bits"));
}

}  // namespace
}  // namespace randassay::tests
