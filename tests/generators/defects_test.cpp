// The defects of shipping libraries in docs/findings.md: `audit` finds each, and passes its
// control. A defect is expected only of the versions in which it was seen; a control, of any.
#include <gmock/gmock.h>

#include <set>

#include <randassay/audit.hpp>
#include <randassay/survey.hpp>

#include "tests/generators/drawing.hpp"
#include "tests/shell.hpp"
#include "tests/slow.hpp"

namespace randassay::tests {
namespace {

struct Cell {
  const char* generator;
  const char* distribution;
  int log2_n;
  const char* type = "";
  const char* variant = "";
};

using Versions = std::set<std::string>;

struct Defect {
  const char* name;
  Versions libraries;
  std::vector<Cell> failing;
  std::vector<Cell> controls;
};

const Versions kStd = {"libstdc++ 12"};
const Versions kCurand = {"cuRAND 10.4.0"};
const Versions kRocrand = {"rocRAND 2.10.9", "rocRAND 4.2.0"};
constexpr const char* kMersenne = "std:mt19937";
constexpr const char* kCurandPhilox = "curand:philox4x32_10";
constexpr const char* kRocrandPhilox = "rocrand:philox4x32_10";

// The first of each list always runs; the others are nearby, and run among the slow tests.
std::vector<Defect> defects() {
  // clang-format off
  return {
      {"StdBinomial", kStd,
       {{kMersenne, "binomial(1000,0.0081)", 22}, {"std:mt19937_64", "binomial(500,0.018)", 24}},
       {{kMersenne, "binomial(1000,0.0079)", 22}, {"std:mt19937_64", "binomial(500,0.015)", 24}}},
      {"StdUniformReachesItsEnd", kStd,
       {{kMersenne, "uniform(100,101)", 23}, {"std:minstd_rand", "uniform(1000,1002)", 22}},
       {{kMersenne, "uniform(0,1)", 23, "f32", "canonical"}}},
      {"CurandPoissonByRejection", kCurand,
       {{kCurandPhilox, "poisson(3999)", 22}, {"curand:xorwow", "poisson(3000)", 24}},
       {{kCurandPhilox, "poisson(100)", 22}, {kRocrandPhilox, "poisson(1000)", 24}}},
      {"RocrandPoissonWithoutSkew", kRocrand,
       {{kRocrandPhilox, "poisson(4001)", 23}, {"rocrand:xorwow", "poisson(6000)", 24}},
       {{kRocrandPhilox, "poisson(4000)", 22}, {"rocrand:xorwow", "poisson(3900)", 24}}},
      {"CurandPoissonWithoutSkew", kCurand,
       {{"libcurand:philox4x32_10", "poisson(2001)", 22}, {kCurandPhilox, "poisson(4001)", 24}},
       {{"libcurand:philox4x32_10", "poisson(1999)", 22}}},
      {"ThrustShuffleIsEven", {"Thrust 3.0.1"},
       {{"thrust:minstd_rand", "permutation(16)", 18}, {"thrust:ranlux24", "permutation(64)", 20},
        {"thrust:minstd_rand", "permutation(1024)", 22}},
       {{"thrust:minstd_rand", "permutation(15)", 18}, {"thrust:minstd_rand", "permutation(17)", 22}}},
      {"CurandDoublesOf32Bits", kCurand,
       {{kCurandPhilox, "uniform(0,1)", 21, "f64"}, {"curand:mrg32k3a", "uniform(-3,5)", 22, "f64"}},
       {{kCurandPhilox, "uniform(0,1)", 21, "f64", "uniform2"}}},
      {"RocrandDoublesOf32Bits", kRocrand,
       {{"rocrand:mrg32k3a", "uniform(0,1)", 21, "f64"}, {"rocrand:mrg32k3a", "uniform(1,3)", 22, "f64"}},
       {{kRocrandPhilox, "uniform(0,1)", 21, "f64"}}},
      {"RocrandNormalDoubleIsHalfFloats", {"rocRAND 2.10.9"},
       {{kRocrandPhilox, "normal(0,1)", 20, "f64"}, {"rocrand:xorwow", "lognormal(0,1)", 22, "f64"},
        {"rocrand:xorwow", "normal(3,0.7)", 22, "f64"}},
       {{kRocrandPhilox, "normal(0,1)", 20, "f64", "normal2"}}},
      {"RocrandHalfNormal", kRocrand,
       {{kRocrandPhilox, "normal(0,1)", 22, "f16"}, {"rocrand:xorwow", "normal(0,2)", 24, "f16"}},
       {{kRocrandPhilox, "normal(0,1)", 22}}},
      {"RocrandNormalByInversion", kRocrand,
       {{"rocrand:mtgp32", "normal(0,1)", 22}, {"rocrand:sobol32", "normal(0,1)", 20},
        {"rocrand:mtgp32", "normal(1,2)", 24, "f64"}, {"rocrand:sobol64", "normal(0,1)", 24, "f64"}},
       {{"rocrand:sobol32", "uniform(0,1)", 20}, {"curand:sobol32", "normal(0,1)", 22}}},
  };
  // clang-format on
}

std::string library_of(const Report& report) {
  const auto fact = std::ranges::find(report.facts, "library", &Fact::name);
  return fact == report.facts.end() ? "" : fact->value;
}

class Shipping : public testing::TestWithParam<Defect> {
 protected:
  // Returns how many of the cells were judged.
  int expect(Verdict verdict, std::vector<Cell> cells) {
    const bool slow = is_slow_run();
    if (!slow) cells.resize(1);
    int judged = 0;
    for (const Cell& cell : cells) {
      if (!why_unavailable(cell.generator, Device::automatic).empty()) continue;
      for (const std::uint64_t seed : slow ? std::vector{1, 2, 2027} : std::vector{1}) {
        SourceSpec spec(cell.generator);
        const Distribution distribution = Distribution::parse(cell.distribution);
        spec.n = std::uint64_t{1} << cell.log2_n;
        if (distribution.name() == "permutation") {
          *spec.n -= *spec.n % static_cast<std::uint64_t>(distribution.parameters()[0]);
        }
        if (*cell.type != '\0') spec.type = parse_type(cell.type);
        spec.variant = cell.variant;
        spec.seed = seed;
        const Report report = audit(spec, distribution);
        if (verdict == Verdict::fail && !GetParam().libraries.contains(library_of(report))) break;
        EXPECT_EQ(report.verdict, verdict) << report;
        ++judged;
      }
    }
    return judged;
  }
};

TEST_P(Shipping, DefectIsFound) {
  if (expect(Verdict::fail, GetParam().failing) == 0)
    GTEST_SKIP() << "it needs " << testing::PrintToString(GetParam().libraries);
}

TEST_P(Shipping, ControlPasses) {
  if (expect(Verdict::pass, GetParam().controls) == 0)
    GTEST_SKIP() << "it needs " << testing::PrintToString(GetParam().libraries);
}

void expect_hang(const std::string& hanging, const std::string& control,
                 const Versions& libraries) {
  const Survey plan = generator_survey(hanging);
  if (!libraries.contains(plan.cells[0].library))
    GTEST_SKIP() << "it needs " << testing::PrintToString(libraries);
  const auto survey = [&](const std::string& cell, const char* timeout) {
    return Shell().run("randassay survey '" + cell + "' -n 1024 --device cpu --timeout " + timeout);
  };
  const Outcome hung = survey(hanging, "0.5");
  EXPECT_EQ(hung.status, 1);
  EXPECT_THAT(hung.out, testing::HasSubstr("hang: "));
  EXPECT_EQ(survey(control, "10").status, 0);
}

TEST(ShippingHangs, OfRocrandsPoissonIsFound) {
  SKIP_WITHOUT_GENERATOR("rocrand:mtgp32");
  expect_hang("rocrand:mtgp32 poisson(999)", "rocrand:mtgp32 poisson(100)", kRocrand);
}

TEST(ShippingHangs, OfTheStandardBinomialIsFound) {
  expect_hang("std:mt19937*binomial(1073741824,0.5) u32",
              "std:mt19937*binomial(1073741824,0.5) u64", kStd);
}

INSTANTIATE_TEST_SUITE_P(Libraries, Shipping, testing::ValuesIn(defects()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace randassay::tests
