// Laws at the edge of what doubles hold, and CDFs of a user's own that are no CDFs.
#include <gmock/gmock.h>

#include <randassay/gtest.hpp>

#include "tests/audit/samples.hpp"

namespace randassay::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(HugeCounts, TailsAndMassesMatchMpmath) {
  // The gamma and beta densities were integrated at 60 digits.
  const struct {
    const char* distribution;
    std::int64_t k;
    double cdf;
    double survival;
    double mass;
  } cases[] = {
      // clang-format off
      {"poisson(1e16)", 10000000000000001, 0.500000006649, 0.499999993351, 3.98942280401e-9},
      {"poisson(1e16)", 9999999399999999, 9.86587260232e-10, 0.999999999013, 6.07588048023e-17},
      {"poisson(1e18)", 1000000005000000003, 0.999999713348, 2.86651572623e-7, 1.48671951969e-15},
      {"binomial(6.4e16,6.3e-17)", 3, 0.427243520755, 0.572756479245, 0.193791609146},
      {"binomial(6.4e16,6.3e-17)", 25, 1.0, 2.86163422307e-13, 1.57141920328e-12},
      {"binomial(1e18,0.5)", 499999997499999999, 2.86651570392e-7, 0.999999713348, 2.97343899973e-15},
      {"binomial(1e18,0.3)", 300000001000000001, 0.985451835124, 0.0145481648764, 8.04944454874e-11},
      {"binomial(1e18,1e-14)", 10500, 0.99999965782, 3.42179760183e-7, 1.7779219298e-8},
      {"binomial(1e18,0.9999999999999999)", 999999999999999850, 0.000249276777014, 0.999750723223, 6.89076965849e-5},
      {"binomial(1e18,0.99999999999999)", 999999999999990299, 0.998299275279, 0.00170072472132, 5.61022139662e-5},
      // clang-format on
  };
  for (const auto& known : cases) {
    SCOPED_TRACE(known.distribution);
    const Distribution distribution = Distribution::parse(known.distribution);
    const std::optional<Law::Relative> relative = distribution.law().relative();
    const Law& law = relative ? *relative->law : distribution.law();
    const auto k = static_cast<double>(known.k - (relative ? relative->origin : 0));
    // The step from one k to the next is 8 times this or more.
    EXPECT_NEAR(law.cdf(k), known.cdf, 5e-10 * known.cdf);
    EXPECT_NEAR(law.survival(k), known.survival, 5e-10 * known.survival);
    EXPECT_NEAR(law.mass(k), known.mass, 1e-6 * known.mass);
  }
  for (const char* text : {"poisson(1.1e18)", "binomial(2e18,0.5)", "negative_binomial(1e19,0.5)"})
    EXPECT_THROW(Distribution::parse(text), ArgumentError) << text;
}

// At a deviation of 1e8 and more, a rounded normal is within 1e-9 of the CDF.
TEST(HugeCounts, AreJudgedToTheirLastBit) {
  const std::vector<double> z = draw(1 << 17, ziggurat<double>);
  for (const Distribution& distribution : {Poisson(1e16), Poisson(1e18), Binomial(1e18L, 0.5)}) {
    const auto mean = static_cast<std::int64_t>(distribution.law().mean());
    const double sd = std::sqrt(distribution.law().variance());
    const auto counts = [&](double shift) {
      return mapped<std::int64_t>(z,
                                  [&](double x) { return mean + std::llround(sd * (x + shift)); });
    };
    EXPECT_THAT(counts(0), FollowsDistribution(distribution));
    EXPECT_THAT(rounded<std::uint64_t>(counts(0)), FollowsDistribution(distribution));
    EXPECT_THAT(rounded<double>(counts(0)), FollowsDistribution(distribution));
    EXPECT_THAT(failed_checks(audit(counts(0.03), distribution)), Contains("mean"));
    const auto through_doubles = rounded<std::int64_t>(rounded<double>(counts(0)));
    EXPECT_THAT(failed_checks(audit(through_doubles, distribution)), Contains("residues"));
  }
}

TEST(HugeCounts, OfTrialsWithRareOutcomes) {
  constexpr std::int64_t kTrials = 64'000'000'000'000'000;
  const auto rare = [](double mean) {
    return draw(1 << 16, std::poisson_distribution<std::int64_t>(mean));
  };
  EXPECT_THAT(rare(4.032), FollowsDistribution(Binomial(kTrials, 6.3e-17)));
  // 1 - p rounds to 1 - 2^-53, which a sampler then takes for the true one.
  EXPECT_FALSE(audit(rare(kTrials * 0x1p-53), Binomial(kTrials, 6.3e-17)).passed());

  auto successes =
      mapped<std::int64_t>(rare(kTrials * 0x1p-53), [](auto k) { return kTrials - k; });
  const Distribution nearly_all = Binomial(kTrials, 1 - 0x1p-53);
  EXPECT_THAT(successes, FollowsDistribution(nearly_all));
  successes[9] = kTrials + 1;
  EXPECT_THAT(audit(successes, nearly_all).find("bounds")->detail, HasSubstr("64000000000000001"));
}

Report audit_reference(const char* distribution, Type type) {
  SourceSpec spec("reference:inverse_cdf");
  spec.n = 3000;
  spec.type = type;
  return audit(spec, Distribution::parse(distribution));
}

TEST(Reference, PassesItsOwnAuditAtExtremeParameters) {
  for (const char* text : {"student_t(1e-3)", "student_t(0.01,scale=1e-200)", "gamma(1e-3)",
                           "beta(1e-3,1e-3)", "weibull(1e-3)", "lognormal(0,1000)",
                           "normal(1e308,1e308)", "laplace(-1e308,1e308)", "geometric(1e-18)"}) {
    for (const Type type : {Type::f64, Type::f32, Type::bf16})
      EXPECT_NE(audit_reference(text, type).verdict, Verdict::fail) << text << name_of(type);
  }
  for (const char* text : {"poisson(1e18)", "binomial(1e18,0.99999999999999)", "geometric(1e-14)",
                           "uniform_int(2^63-9,2^63-1)"}) {
    const Report report = audit_reference(text, Type::i64);
    EXPECT_TRUE(report.passed()) << report;
  }
}

TEST(Reference, RefusesWholeNumbersThatItCannotGive) {
  for (const char* text :
       {"geometric(1e-18)", "negative_binomial(1e17,0.5)", "uniform_int(0,2^60)"})
    EXPECT_THROW(audit_reference(text, Type::u64), Error) << text;
  EXPECT_THAT([] { audit_reference("poisson(250)", Type::u8); },
              ThrowsMessage<Error>(HasSubstr("u8 cannot hold")));
}

TEST(AUsersCdf, IsBlamedForItsOwnFaults) {
  const std::vector<double> u = draw(10'000, grid_uniform<double>);
  const auto expect_blamed = [&](double (*cdf)(double), double hi, const char* words) {
    EXPECT_THAT([&] { audit(u, FromCdf("mine", cdf, 0, hi)); },
                ThrowsMessage<ArgumentError>(HasSubstr(words)));
  };
  expect_blamed([](double x) { return 0.999 * x; }, 1, "ends at 0.999, at x = 1;");
  expect_blamed([](double x) { return -0.999 * std::expm1(-x); }, HUGE_VAL, "ends at 0.999");
  expect_blamed([](double x) { return 0.01 + 0.99 * x; }, 1, "starts at 0.01, at x = 0;");
  expect_blamed([](double x) { return 1.5 * x; }, 1, "must lie between 0 and 1");
  expect_blamed([](double x) { return x > 0.3 && x < 0.4 ? x - 0.05 : x; }, 1, "at x = 0.30");
}

TEST(AUsersCdf, MayBeSteepOrSlightlyShort) {
  const std::vector<double> u = draw(10'000, grid_uniform<double>);
  const auto steep = [](double x) { return 1 - std::pow(1 - x, 0.01); };
  EXPECT_THAT(mapped<double>(u, [](double v) { return 1 - std::pow(v, 100); }),
              FollowsDistribution(FromCdf("steep", steep, 0, 1)));
  const auto integrated = [](double x) { return -(1 - 1e-7) * std::expm1(-x); };
  EXPECT_NEAR(FromCdf("short", integrated, 0).law().survival(20), std::exp(-20), 1e-15);
}

}  // namespace
}  // namespace randassay::tests
