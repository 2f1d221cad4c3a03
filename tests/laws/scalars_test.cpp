// The laws that the standard library has no sampler for, or that NumPy and SciPy define.
#include "tests/laws/samplers.hpp"
#include "tests/scores/arrays.hpp"

namespace randassay::tests {
namespace {

TEST(MoreLaws, TailsMatchMpmathAndQuantilesInvertThem) {
  const struct {
    const char* distribution;
    double x;
    double cdf;
    double survival;
  } cases[] = {
      {"logistic(1,2)", 81, 1.0, 4.24835425529e-18},
      {"pareto(2.5,3)", 3000000000.0, 1.0, 3.16227766017e-23},
      {"pareto(2.5,1)", 1.0000001, 2.49999956396e-7, 0.99999975},
      {"f(3,7)", 1000000000.0, 1.0, 1.42869917141e-30},
      {"f(3,7)", 1e-09, 4.81985146963e-14, 1.0},
      {"f(0.01,0.02)", 1e-300, 0.0210106226715, 0.978989377328},
      {"f(0.01,0.02)", 1e+300, 0.999664320842, 0.000335679158371},
      {"inverse_gamma(3,2)", 0.03, 2.5518136111e-26, 1.0},
      {"inverse_gamma(3,2)", 1000000.0, 1.0, 1.33333133333e-18},
      {"triangular(-1,0,3)", 2.99999, 0.999999999992, 8.33333333344e-12},
      {"triangular(0,0,1)", 1e-20, 2.0e-20, 1.0},
      {"wald(1,1)", 0.01, 4.12231340332e-23, 1.0},
      {"wald(1,1)", 200, 1.0, 2.80389741462e-47},
      {"wald(1,1e-12)", 10000000000000.0, 1.0, 1.34671062502e-16},
      {"wald(2,10000.0)", 2.3, 1.0, 2.1230151029e-23},
      {"wald(1,1000000000000.0)", 0.999995, 2.86633731661e-7, 0.999999713366},
      {"von_mises(0,0)", 1, 0.659154943092, 0.340845056908},
      {"von_mises(0,30)", -3, 2.99409414369e-27, 1.0},
      {"von_mises(1,4)", -3.1415, 1.50266136878e-7, 0.999999849734},
      {"von_mises(-3,100)", 3, 0.92357676493, 0.0764232350698},
      {"von_mises(-3,100)", -2.9, 0.76210628514, 0.23789371486},
      {"von_mises(7,2)", 0, 0.191829712073, 0.808170287927},
      {"von_mises(0,1000000.0)", 0.009, 1.0, 1.12891226449e-19},
      {"zipf(1.001)", 1, 0.000999423044594, 0.999000576955},
      {"zipf(2)", 1000000, 0.999999392073, 6.07926797891e-7},
      {"zipf(3.5)", 7, 0.997710202866, 0.00228979713434},
      {"zipf(60)", 3, 1.0, 7.52317537468e-37},
      {"hypergeometric(10,20,15)", 4, 0.349925037481, 0.650074962519},
      {"hypergeometric(1000,5,900)", 899, 0.999988584922, 1.14150784895e-5},
      {"hypergeometric(1000000000000000,1000000000000000,20)", 1, 2.00271606445e-5, 0.999979972839},
      {"hypergeometric(1000000,3000000,1200000)", 302800, 0.999999999999, 8.78489709652e-13},
      {"hypergeometric(170000000,1000000000000,1000000000)", 167000, 2.40909882765e-13, 1.0},
      {"hypergeometric(1000000000,1000000000,1000000000)", 500000000, 0.500017841241,
       0.499982158759},
      {"hypergeometric(1000000000,3000000000,1000000000)", 250080000, 0.999999999992,
       7.59474192739e-12},
  };
  for (const auto& known : cases) {
    SCOPED_TRACE(known.distribution);
    const Distribution distribution = Distribution::parse(known.distribution);
    const Law& law = distribution.law();
    EXPECT_NEAR(law.cdf(known.x), known.cdf, 1e-8 * known.cdf);
    EXPECT_NEAR(law.survival(known.x), known.survival, 1e-8 * known.survival);
    const bool is_low = known.cdf < 0.5;
    const double nudge = law.discrete() ? 1e-7 : 0;
    const double found = is_low ? law.quantile(known.cdf * (1 - nudge))
                                : law.upper_quantile(known.survival * (1 + nudge));
    EXPECT_NEAR(found, known.x, 1e-6 * std::abs(known.x) + (known.x == 0 ? 1e-9 : 0));
    if (!law.discrete()) continue;
    const double step =
        is_low ? known.cdf - law.cdf(known.x - 1) : law.survival(known.x - 1) - known.survival;
    EXPECT_NEAR(law.mass(known.x), step, 1e-4 * step);
  }
}

// From SciPy's stats().
TEST(MoreLaws, HaveTheirMoments) {
  const struct {
    Distribution distribution;
    double mean;
    double variance;
  } cases[] = {
      {Logistic(1, 2), 1, 13.1594725348},
      {Pareto(2.5, 3), 5, 20},
      {F(3, 7), 1.4, 3.48444444444},
      {InverseGamma(3.5, 2), 0.8, 0.426666666667},
      {Wald(3, 2), 3, 13.5},
      {Triangular(-1, 2, 3), 1.33333333333, 0.722222222222},
      {Hypergeometric(100, 60, 20), 12.5, 4.12735849057},
      {Zipf(4), 1.11062653533, 0.286326453665},
  };
  for (const auto& [distribution, mean, variance] : cases) {
    EXPECT_NEAR(distribution.law().mean(), mean, 1e-9) << distribution.to_string();
    EXPECT_NEAR(distribution.law().variance(), variance, 1e-9) << distribution.to_string();
  }
}

TEST(MoreLaws, RefuseBadParameters) {
  for (const char* text :
       {"logistic(0,0)", "pareto(0)", "f(1,-1)", "wald(0,1)", "wald(1,0)", "inverse_gamma(-1)",
        "von_mises(0,-1)", "triangular(0,2,1)", "triangular(1,1,1)", "zipf(1)",
        "hypergeometric(2,2,5)", "hypergeometric(2.5,2,1)", "hypergeometric(1e16,2,1)"})
    EXPECT_THROW(Distribution::parse(text), ArgumentError) << text;
}

TEST(MoreLaws, PassSoundSamplersAndCatchAParameter) {
  for (const ScalarCase& each : scalar_cases()) {
    const auto sample = [&](double factor) {
      return draw(1 << 16, [&](Engine& engine) { return each.sample(factor, engine); });
    };
    const std::vector<double> sound = sample(1);
    EXPECT_THAT(audit(sound, each.distribution), Passes());
    EXPECT_THAT(audit(rounded<Half>(sound), each.distribution), Passes());
    EXPECT_EQ(audit(sample(1.08), each.distribution).verdict, Verdict::fail)
        << each.distribution.to_string();
    SourceSpec reference("reference:inverse_cdf");
    reference.n = 3000;
    EXPECT_THAT(audit(reference, each.distribution), Passes());
  }
}

// Both lose many digits, as their allowances expect. Where the root keeps none, that is a defect.
TEST(MoreLaws, AllowForTextbookSamplersInFloats) {
  const auto walds = [](float mean) {
    return draw(1 << 18, [=](Engine& e) { return wald_draw(mean, 1.0F, e); });
  };
  EXPECT_THAT(audit(walds(5), Wald(5, 1)), Passes());
  EXPECT_FALSE(audit(walds(5000), Wald(5000, 1)).passed());
  EXPECT_THAT(audit(draw(1 << 18, [](Engine& e) { return von_mises_draw(3.0F, 500.0F, e); }),
                    VonMises(3, 500)),
              Passes());
}

}  // namespace
}  // namespace randassay::tests
