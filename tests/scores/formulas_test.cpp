// The formulas against the Laws, which tests/audit/laws_test.cpp holds to mpmath's values.
#include "stats/scores/broadcast.hpp"
#include "stats/scores/formulas/one_at_a_time.hpp"
#include "stats/scores/law_scorer.hpp"
#include "stats/scores/side_counts.hpp"
#include "tests/gpu.hpp"
#include "tests/scores/arrays.hpp"

#include <hwy/highway.h>

namespace randassay::tests {
namespace {

using namespace stats;

// On both sides of each change of method, and at the ends of what a family takes.
// clang-format off
const char* const kLaws[] = {
    "uniform(-3,5)", "uniform(100,101)", "normal(1,2)", "normal(-1000,0.01)", "lognormal(1,3)",
    "exponential(3)", "gamma(0.001,2)", "gamma(0.5,1)", "gamma(1,1)", "gamma(3,0.1)",
    "gamma(9.9,1)", "gamma(10,1)", "gamma(300,1)", "gamma(1e6,1)", "gamma(1e12,1)",
    "chi_squared(3)", "beta(0.01,0.02)", "beta(1,3)", "beta(2,0.5)", "beta(15,30)", "beta(499,600)",
    "beta(500,500)", "beta(0.5,1e9)", "beta(3000,1e7)", "cauchy(1,2)", "student_t(0.02)",
    "student_t(3)", "student_t(1e7)", "weibull(0.2,2)", "weibull(5,1)", "gumbel(1,2)",
    "laplace(1,2)", "truncated_normal(0,1,-1,2)", "truncated_normal(1,2,-inf,0)",
    "truncated_normal(0,1,40,41)", "truncated_normal(0,1,-30,3)",
    "truncated_normal(0,1,-1e-4,1e-4)", "logistic(1,2)", "pareto(0.3,2)", "pareto(50,1)",
    "triangular(-1,0.5,3)", "triangular(0,0,1)", "triangular(0,1,1)", "wald(1,0.01)", "wald(2,3)",
    "wald(1,1e4)", "inverse_gamma(0.5,2)", "inverse_gamma(30,1)", "f(1,1)", "f(5,200)",
    "f(3000,4000)", "hypergeometric(0,5,3)", "hypergeometric(10,20,15)", "hypergeometric(1e15,1e6,9e14)", "hypergeometric(9e5,1e6,1e6)", "hypergeometric(1e5,1e12,7e11)", "hypergeometric(7e7,1e12,1e9)", "zipf(1.2)", "zipf(2.5)", "zipf(14)", "uniform_int(-3,1000)", "bernoulli(1e-9)", "bernoulli(1)", "binomial(0,0.5)",
    "binomial(20,0.3)", "binomial(7,1)", "binomial(1900,0.75)", "binomial(1e9,0.25)",
    "binomial(1e15,1e-14)", "poisson(0)", "poisson(1e-5)", "poisson(5)", "poisson(11)",
    "poisson(1000)", "poisson(1e14)", "geometric(1)", "geometric(0.3)", "geometric(1e-9)",
    "negative_binomial(0.01,1e-4)", "negative_binomial(5,0.7)", "negative_binomial(1e4,0.2)",
    "negative_binomial(2,1)", "gamma(2,1,loc=-5,scale=3)", "poisson(3,loc=-7)",
    "von_mises(0,0)", "von_mises(0,11)", "von_mises(2,3)", "von_mises(-3,40)", "von_mises(7,1e6)"};
// clang-format on

// Quantiles from the far lower tail to the far upper one.
std::vector<double> points_of(const Law& law) {
  std::vector<double> points;
  for (const double p :
       {1e-25, 1e-12, 1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.49, 0.5}) {
    for (const double x : {law.quantile(p), law.upper_quantile(p)}) {
      if (std::abs(x) < 1e300) points.push_back(x);
    }
  }
  return points;
}

// Both the Law and the formula subtract tails that are nearly equal there.
bool cancels_near_its_ends(const Distribution& law) {
  return law.name() == "truncated_normal" || law.name() == "von_mises";
}

template <class Formula>
void expect_as_its_law(const Distribution& distribution) {
  std::vector<double> given = distribution.parameters();
  given.resize(kMostFormulaArguments);
  const Formula formula(given.data());
  const Law& law = distribution.law();
  EXPECT_TRUE(formula.valid());
  EXPECT_EQ(formula.lowest(), law.quantile(0));
  EXPECT_EQ(formula.highest(), law.upper_quantile(0));
  for (const double x : points_of(law)) {
    SCOPED_TRACE(x);
    const scalar::Tails tails = formula.at(x);
    if constexpr (Formula::kDiscrete) {
      const double mass = law.mass(x);
      EXPECT_NEAR(tails.density, mass, 1e-7 * mass);
      EXPECT_NEAR(tails.below, law.cdf(x - 1), 1e-7 * (tails.below + mass));
      EXPECT_NEAR(tails.above, law.survival(x), 1e-7 * (tails.above + mass));
    } else if (x > formula.lowest() + 1e-300 && x < formula.highest()) {
      const double floor = cancels_near_its_ends(distribution) ? 1e-11 : 0;
      EXPECT_NEAR(tails.below, law.cdf(x), 1e-7 * tails.below + floor);
      EXPECT_NEAR(tails.above, law.survival(x), 1e-7 * tails.above + floor);
      const double step = 1e-3 * std::min(tails.below, tails.above) / tails.density;
      if (step > 1e-11 * std::abs(x) && step < 0.01 * std::abs(x) &&
          tails.below * tails.above > 1e3 * floor) {
        const double mass = mass_between(split_at(law, x - step, law.quantile(0.5)),
                                         split_at(law, x + step, law.quantile(0.5)));
        EXPECT_NEAR(mass / (2 * step) / tails.density, 1, 1e-3);
      }
      const Roundoff roundoff{0x1p-11, 0x1p-24, FLT_MIN};
      EXPECT_NEAR(formula.error(x, roundoff) / law.arithmetic_error(x, roundoff), 1, 1e-6);
    }
  }
}

TEST(Formulas, AgreeWithTheLaws) {
  for (const char* text : kLaws) {
    SCOPED_TRACE(text);
    const Distribution distribution = Distribution::parse(text);
#define RANDASSAY_EXPECT(family, Formula) \
  if (distribution.is(find_family(#family))) expect_as_its_law<scalar::Formula>(distribution);
    RANDASSAY_FOR_EACH_FORMULA(RANDASSAY_EXPECT)
  }
}

std::vector<float> scores_by(std::unique_ptr<Scorer> (*make)(const ScoringRequest&),
                             const Distribution& law, const View& given, Memory memory) {
  const bool on_gpu = is_on_device(memory);
  const auto scorer = make({law, given.type(), {}, on_gpu, false});
  SideCounts counts(scorer->plan(), 1);
  Buffer<float> scores(given.size(), memory);
  Sink sink = counts.open(0, on_gpu, given.size());
  sink.scores = scores.data();
  const Array values = contiguous(given, memory);
  std::vector<Array> staged;
  scorer->score(Broadcast(law, {given.size()}, on_gpu).block(0, values, staged), sink);
  counts.close(0, on_gpu, 0, [](int event, std::size_t) {
    if (event == Sink::kRefused) throw ArgumentError("refused");
    return "";
  });
  return scores.to_host();
}

void expect_scores_as_by_laws(Memory memory) {
  for (const char* text : kLaws) {
    const Distribution law = Distribution::parse(text);
    std::vector<double> points = points_of(law.law());
    if (cancels_near_its_ends(law)) points.erase(points.begin(), points.begin() + 4);
    points.insert(points.end(), {NAN, INFINITY, -INFINITY, -0.5, 0, 1});
    const auto expect_alike = [&](const View& values) {
      EXPECT_THAT(scores_by(make_scorer, law, values, memory),
                  testing::Pointwise(testing::FloatNear(2e-4),
                                     scores_by(make_law_scorer, law, values, Memory::host)))
          << text << " as " << name_of(values.type());
    };
    expect_alike(rounded<float>(points));
    expect_alike(rounded<Half>(points));
    expect_alike(rounded<BFloat16>(points));
    // A subnormal double has too few digits for the two to agree. The allowance covers that.
    if (!law.is_discrete()) std::erase_if(points, [](double x) { return std::abs(x) < 1e-300; });
    expect_alike(points);
  }
}

TEST(Formulas, ScoreAsTheLawsDoInEachKindOfVector) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    expect_scores_as_by_laws(Memory::host);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Formulas, ScoreAsTheLawsDoOnTheGpu) {
  SKIP_WITHOUT_GPU();
  expect_scores_as_by_laws(Memory::device);
}

TEST(Formulas, RefuseWhatTheLawsRefuse) {
  const std::vector<double> values(2, 1);
  for (const char* text : kLaws) {
    const Distribution law = Distribution::parse(text);
    for (std::size_t i = 0; i < law.arguments().size(); ++i) {
      for (const double other : {-HUGE_VAL, -1.0, 0.0, 0.5, 2.0, 1e20, HUGE_VAL, std::nan("")}) {
        const auto is_refused = [](const auto& call) {
          try {
            call();
          } catch (const ArgumentError&) {
            return true;
          }
          return false;
        };
        const Distribution both = law.with_parameter(i, std::vector{law.parameters()[i], other});
        EXPECT_EQ(is_refused([&] { scores_by(make_scorer, both, values, Memory::host); }),
                  is_refused([&] { law.with_parameter(i, other); }))
            << both.to_string();
      }
    }
  }
}

}  // namespace
}  // namespace randassay::tests
