// Named parameters, moved laws, and the laws and families that users add.
#include <gmock/gmock.h>

#include <randassay/randassay.hpp>

#include "tests/audit/samples.hpp"
#include "tests/shell.hpp"

namespace randassay::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string canonical(const char* text) { return Distribution::parse(text).to_string(); }

TEST(Parameters, MayBeNamed) {
  EXPECT_EQ(canonical("normal(sd=2, mean=1)"), "normal(1,2)");
  EXPECT_EQ(canonical("normal(loc=1,scale=2)"), "normal(1,2)");
  EXPECT_EQ(canonical("normal(sd=2)"), "normal(0,2)");
  EXPECT_EQ(canonical("gamma(2,rate=4)"), "gamma(2,0.25)");
  EXPECT_EQ(canonical("gamma(shape=2,scale=4)"), "gamma(2,4)");
  EXPECT_EQ(canonical("exponential(scale=4)"), "exponential(0.25)");
  for (const char* text : {"geometric(0.2,loc=1)", "student_t(3,scale=2)", "permutation(8,loc=1)",
                           "truncated_normal(0,1,-2,2,loc=5,scale=3)", "permutation(8)"}) {
    EXPECT_EQ(canonical(text), text);
  }
  for (const char* text :
       {"normal(2)", "normal(0,1,2)", "normal(mean=0,1)", "normal(0,mean=1)", "normal(width=1)",
        "gamma(2,rate=1,scale=1)", "poisson(3,scale=2)", "poisson(3,loc=0.5)",
        "student_t(3,scale=0)", "permutation(8,scale=2)"}) {
    EXPECT_THROW(Distribution::parse(text), ArgumentError) << text;
  }
}

TEST(MovedLaws, JudgeMovedValues) {
  const auto trials =
      draw(200'000, [](Engine& e) { return std::geometric_distribution<>(0.2)(e) + 1; });
  EXPECT_TRUE(audit(trials, Distribution::parse("geometric(0.2,loc=1)")).passed());
  EXPECT_FALSE(audit(trials, Geometric(0.2)).passed());
  const auto t =
      draw(200'000, [](Engine& e) { return 5 + 2 * std::student_t_distribution<float>(3)(e); });
  EXPECT_TRUE(audit(t, StudentT(3).moved(5, 2)).passed());
  EXPECT_FALSE(audit(t, StudentT(3).moved(5, 2.1)).passed());
  Engine engine(1);
  std::vector<int> rows(80'000);
  for (auto row = rows.begin(); row != rows.end(); row += 8) {
    std::iota(row, row + 8, 1);
    std::shuffle(row, row + 8, engine);
  }
  EXPECT_TRUE(audit(rows, Distribution::parse("permutation(8,loc=1)")).passed());
  EXPECT_FALSE(audit(rows, Permutation(8)).passed());
  EXPECT_THROW(ks_test(rows, Permutation(8)), ArgumentError);
  EXPECT_EQ(Permutation(8).draw_shape(), Shape{8});
  // No library's call is for a moved law.
  EXPECT_THROW(audit(SourceSpec("std:mt19937"), Geometric(0.2).moved(1)), ArgumentError);
}

class RayleighLaw final : public Law {
 public:
  explicit RayleighLaw(double sigma) : sigma_(sigma) {
    if (sigma <= 0) throw ArgumentError("sigma must be above 0");
  }
  double cdf(double x) const override { return -std::expm1(-exponent(x)); }
  double survival(double x) const override { return std::exp(-exponent(x)); }

 private:
  double exponent(double x) const { return x > 0 ? x * x / (2 * sigma_ * sigma_) : 0; }
  double sigma_;
};

TEST(UsersFamilies, GetWhatBuiltInOnesGet) {
  add_family({"my_rayleigh", {{"sigma", 1}}, [](Parameters given) {
                return std::make_shared<RayleighLaw>(given[0]);
              }});
  EXPECT_THAT(distribution_names(), Contains("my_rayleigh(sigma)"));
  EXPECT_THROW(add_family(find_family("normal")), ArgumentError);
  EXPECT_THAT([] { Distribution::parse("my_rayleigh(-1)"); },
              ThrowsMessage<ArgumentError>(HasSubstr("my_rayleigh(-1): sigma must be above 0")));
  const auto x = draw(200'000, [](Engine& e) {
    return 2 * std::hypot(box_muller<double>(e), box_muller<double>(e));
  });
  EXPECT_TRUE(audit(x, Distribution::parse("my_rayleigh(sigma=2)")).passed());
  const Report off = audit(x, Distribution::parse("my_rayleigh(2.05)"));
  const Effect effect = off.find("parameters")->effect.value();
  EXPECT_EQ(off.find("parameters")->verdict, Verdict::fail);
  EXPECT_EQ(effect.quantity, "sigma");
  EXPECT_NEAR(effect.seen, 2, 0.015);
  SourceSpec reference("reference:inverse_cdf");
  reference.n = 2000;
  EXPECT_TRUE(audit(reference, Distribution::parse("my_rayleigh(3,loc=1)")).passed());
}

// A wide discrete law that gives only its two tails, and counts how they are asked for.
class WideGeometric final : public Law {
 public:
  static constexpr double kP = 1e-4;
  bool discrete() const override { return true; }
  bool smooth() const override { return true; }
  double cdf(double x) const override { return 1 - survival(x); }
  double survival(double x) const override {
    return x < 0 ? 1 : std::pow(1 - kP, std::floor(x) + 1);
  }
  void survival_at(const double* x, std::size_t count, double* out) const override {
    most_at_once = std::max(most_at_once, count);
    Law::survival_at(x, count, out);
  }
  mutable std::size_t most_at_once = 0;
};

TEST(UsersLaws, NeedNoMassFunctionAndAreAskedForManyPointsAtOnce) {
  const auto law = std::make_shared<WideGeometric>();
  EXPECT_NEAR(law->mass(3), 1e-4 * std::pow(0.9999, 3), 1e-15);
  const auto x = draw(2'000'000, std::geometric_distribution<int>(WideGeometric::kP));
  const Report report = audit(x, Distribution("wide", law));
  EXPECT_TRUE(report.passed()) << report;
  EXPECT_GT(law->most_at_once, 1000);
}

TEST(UsersLaws, AreNotTakenForBuiltInOnesOfTheSameName) {
  EXPECT_THROW(audit(SourceSpec("std:mt19937"), FromPmf("poisson", 0, {1, 2})), ArgumentError);
}

TEST(UsersLaws, HaveFingerprintsThatGuardCheckpoints) {
  const auto power = [](double k) {
    return FromCdf(
        "mine", [k](double x) { return std::pow(x, k); }, 0, 1);
  };
  EXPECT_EQ(power(2).fingerprint(), power(2).fingerprint());
  EXPECT_NE(power(2).fingerprint(), power(2.0001).fingerprint());
  EXPECT_NE(FromPmf("d", 0, {1, 1e-9, 1}).fingerprint(), FromPmf("d", 0, {1, 0, 1}).fingerprint());
  const Shell shell;
  SourceSpec reference("reference:inverse_cdf");
  reference.n = 1000;
  Options options;
  options.checkpoint = shell.path("saved");
  EXPECT_TRUE(audit(reference, power(2), options).passed());
  EXPECT_TRUE(audit(reference, power(2), options).passed());
  EXPECT_THAT([&] { audit(reference, power(3), options); },
              ThrowsMessage<InputError>(HasSubstr("fingerprint")));
}

}  // namespace
}  // namespace randassay::tests
