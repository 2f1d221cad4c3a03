// The null for the 16-bit types: each sound make passes at any length, and one step off fails.
#include "tests/audit/makes.hpp"

#include <gmock/gmock.h>

#include <randassay/auditor.hpp>
#include <randassay/gtest.hpp>

#include "commands/audit/draws.hpp"
#include "tests/slow.hpp"

namespace randassay::tests {
namespace {

using testing::HasSubstr;

template <class T>
class Makes : public testing::Test {};
using SixteenBits = testing::Types<Half, BFloat16>;
TYPED_TEST_SUITE(Makes, SixteenBits);

TYPED_TEST(Makes, PassAndAreNamed) {
  for (const Sampled& each : sound_samplers<TypeParam>(0.3, 1.7)) {
    const Report report = audit(rounded<TypeParam>(draw(1 << 19, each.sample)), each.distribution);
    EXPECT_TRUE(report.passed()) << report;
    // So few values cannot tell all makes of the finer type apart.
    if constexpr (std::is_same_v<TypeParam, BFloat16>) {
      EXPECT_THAT(fact_of(report, "make"), HasSubstr(each.make)) << report;
    }
  }
}

TYPED_TEST(Makes, PassLongRuns) {
  SKIP_UNLESS_SLOW();
  for (const Sampled& each : sound_samplers<TypeParam>(0.3, 1.7)) {
    Auditor auditor(each.distribution);
    for (int seed = 0; seed < 64; ++seed)
      auditor.update(rounded<TypeParam>(draw(1 << 22, each.sample, seed)));
    const Report report = auditor.report();
    EXPECT_TRUE(report.passed()) << report;
  }
}

// A standard draw in the type has few values, so the exact law of a function of it is a finite sum.
// If that lies within one make's null at every edge, no length of run can raise a false alarm.
template <class T>
bool is_within_a_make(const Distribution& distribution, const Distribution& standard,
                      const std::function<float(float)>& transform) {
  const stats::BinnedLaw bins(distribution, type_of<T>());
  const stats::Format& format = bins.format();
  std::vector<double> masses(bins.size());
  double reached = 0;
  for (std::int64_t at = -format.last() - 1; at <= format.last() + 1; ++at) {
    const double next = std::abs(at + 0.5) > format.last()
                            ? std::copysign(at > format.last() ? HUGE_VAL : format.overflow(), at)
                            : (format.value(at) + format.value(at + 1)) / 2;
    const double up_to = standard.law().cdf(next);
    const double mass = up_to - std::exchange(reached, up_to);
    if (mass <= 0) continue;
    const float x = in<T>(transform(static_cast<float>(format.value(at))));
    masses[std::isinf(x) ? (x < 0 ? 0 : bins.size() - 1)
                         : bins.bin_of_counter(bins.binning()(x))] += mass;
  }
  return std::ranges::any_of(stats::sound_makes(bins, {}), [&](const stats::Make& make) {
    const stats::EdgeRule rule(bins, {}, make);
    double below = 0;
    for (int edge = 1; edge < bins.size(); ++edge) {
      below += masses[edge - 1];
      const stats::Edge allowed = rule.edge_at(edge);
      const double excess = below - allowed.ideal.below;
      if (excess > allowed.rise + 1e-12 || -excess > allowed.fall + 1e-12) return false;
    }
    return true;
  });
}

TYPED_TEST(Makes, HoldTheExactLawOfArithmeticInTheType) {
  using T = TypeParam;
  Engine engine(1);
  const auto any = [&](double octaves) {
    return std::exp2(octaves * (2 * grid_uniform<double>(engine) - 1));
  };
  for (int i = 0; i < (is_slow_run() ? 200 : 3); ++i) {
    const double loc = (i % 2 == 0 ? 1 : -1) * any(7);
    const double scale = i % 3 == 2 ? 3 : any(7);  // Times 3, many products are ties.
    const double shape = any(2);
    const float l = in<T>(loc);
    const float s = in<T>(scale);
    const float k = in<T>(shape);
    const auto lf = static_cast<float>(loc);
    const auto sf = static_cast<float>(scale);
    const auto expect = [&](const Distribution& distribution, const Distribution& standard,
                            const std::function<float(float)>& transform) {
      EXPECT_TRUE(is_within_a_make<T>(distribution, standard, transform))
          << distribution.to_string();
    };
    expect(Normal(loc, scale), Normal(), [&](float z) { return in<T>(z * sf) + lf; });
    expect(Normal(loc, scale), Normal(), [&](float z) { return std::fma(z, s, l); });
    expect(Cauchy(loc, scale), Cauchy(), [&](float z) { return in<T>(z * s) + l; });
    expect(Laplace(loc, scale), Laplace(), [&](float z) { return in<T>(z * sf) + l; });
    expect(Exponential(scale), Exponential(), [&](float e) { return e / s; });
    expect(Gamma(shape, scale), Gamma(k), [&](float g) { return g * sf; });
    expect(StudentT(4).moved(loc, scale), StudentT(4), [&](float t) { return in<T>(t * s) + l; });
    expect(LogNormal(loc / 32, shape), Normal(),
           [&](float z) { return std::exp(in<T>(in<T>(z * k) + in<T>(loc / 32))); });
    expect(Weibull(shape, scale), Exponential(),
           [&](float e) { return in<T>(std::pow(e, in<T>(1 / k))) * s; });
    expect(Gumbel(loc, scale), Exponential(),
           [&](float e) { return l - in<T>(s * in<T>(std::log(e))); });
    expect(Uniform(loc, loc + scale), Uniform(), [&](float u) { return in<T>(u * sf) + l; });
    expect(Uniform(loc - scale, loc), Uniform(),
           [&](float u) { return in<T>((u == 1 ? 0 : u) * -sf) + lf; });
    EXPECT_FALSE(
        is_within_a_make<T>(Normal(0, scale), Normal(), [&](float z) { return z * s * 1.02F; }));
  }
}

TYPED_TEST(Makes, FailOneStepOffAnEarlyEndAndTooFewLevels) {
  using T = TypeParam;
  const double step = std::ldexp(1, -T::kFractionBits);
  const std::vector<double> z = draw(1 << 22, ziggurat<double>);
  for (const double shift : {step, -step}) {
    const Report report =
        audit(mapped<T>(z, [&](double x) { return 1 + shift + 0.02 * x; }), Normal(1, 0.02));
    EXPECT_THAT(failed_checks(report), testing::Contains("mean"));
    EXPECT_THAT(fact_of(report, "nearest make"), HasSubstr(shift > 0 ? "rounded" : "truncated"));
  }
  const std::vector<double> u = draw(1 << 22, grid_uniform<double>);
  EXPECT_THAT(failed_checks(audit(mapped<T>(u, [](double v) { return 0.98 * v; }), Uniform())),
              testing::Contains("extremes"));
  const auto coarse = mapped<T>(u, [&](double v) { return std::floor(v / (2 * step)) * 2 * step; });
  EXPECT_THAT(failed_checks(audit(coarse, Uniform())), testing::Contains("intervals"));
}

TEST(MakesOfEveryLaw, FailIfEachValueIsTheNextOne) {
  for (const auto& [distribution, sample] :
       std::vector<std::pair<Distribution, std::function<double(Engine&)>>>{
           {Uniform(1, 3), std::uniform_real_distribution(1.0, 3.0)},
           {Gamma(9), std::gamma_distribution(9.0)},
           {Weibull(5, 1.3), std::weibull_distribution(5.0, 1.3)},
           {StudentT(5).moved(3),
            [](Engine& e) { return 3 + std::student_t_distribution(5.0)(e); }},
           {Poisson(3000), std::poisson_distribution(3000.0)}}) {
    std::vector<BFloat16> x = rounded<BFloat16>(draw(1 << 20, sample));
    EXPECT_THAT(x, FollowsDistribution(distribution));
    for (BFloat16& value : x) ++value.bits;
    EXPECT_EQ(audit(x, distribution).verdict, Verdict::fail) << distribution.to_string();
  }
}

TEST(MakesOfEveryLaw, DoNotTakeTheBlameForAnotherFault) {
  const auto sample = [](Engine& e) { return truncated<BFloat16>(1 + 0.02 * ziggurat<double>(e)); };
  std::vector<BFloat16> x = rounded<BFloat16>(draw(1 << 18, sample));
  x[77] = BFloat16(NAN);
  x[78] = BFloat16(50);
  const Report report = audit(x, Normal(1, 0.02));
  EXPECT_THAT(failed_checks(report), testing::ElementsAre("non_finite", "extremes"));
  EXPECT_THAT(fact_of(report, "nearest make"), HasSubstr("truncated"));
}

TEST(MakesOfEveryLaw, ClaimOnlyWhatNoMakeExplains) {
  const std::vector<double> z = draw(1 << 20, ziggurat<double>);
  const auto shifted = [&](double sds) {
    return audit(mapped<BFloat16>(z, [&](double x) { return 1.5 + 0.05 * (x + sds); }),
                 Normal(1.5, 0.05));
  };
  // Half a step down is what truncation gives.
  EXPECT_TRUE(shifted(-0x1p-8 / 0.05).passed());
  const std::vector<PowerClaim> claims = shifted(0).power_claims;
  const double claimed = *std::ranges::find(claims, "mean", &PowerClaim::check)->size;
  EXPECT_GT(claimed, 0x1p-8 / 0.05);
  EXPECT_FALSE(shifted(-claimed).passed());
}

TEST(OneSketch, IsJudgedAgainstAnotherLawInOneCall) {
  const auto verdicts = [](View values, const Distribution& counted_for,
                           const Distribution& other) {
    const auto bins = std::make_shared<stats::BinnedLaw>(counted_for, values.type());
    commands::DrawAccumulator counts({counted_for, values.type(), {}}, bins,
                                     stats::Sampling::independent);
    counts.add(0, 0, values);
    const auto judge = [&](const stats::BinnedLaw& law) {
      Report report;
      report.alpha = 1e-9;
      judge_sketch(counts.finished(values.size()), law, {}, stats::Sampling::independent, 1,
                   report);
      return report.verdict;
    };
    return std::pair(judge(*bins), judge(bins->for_law(other)));
  };
  const std::pair due(Verdict::fail, Verdict::pass);
  const std::vector<double> z = draw(1 << 16, ziggurat<double>);
  const auto x = mapped<BFloat16>(z, [](double v) { return truncated<BFloat16>(5.2 + v); });
  EXPECT_EQ(verdicts(x, Normal(5, 1), Normal(5.2, 1)), due);
  const auto counts = mapped<std::int64_t>(
      z, [](double v) { return 10'000'000'020'000'000 + std::llround(1e8 * v); });
  EXPECT_EQ(verdicts(counts, Poisson(1e16), Poisson(1.000000002e16)), due);
}

}  // namespace
}  // namespace randassay::tests
