// Every function that takes a View gives the same answer however its values are stored.
#include <Eigen/Core>
#include <random>

#include <randassay/gtest.hpp>
#include <randassay/rocrand_test_common.hpp>
#include <randassay/testkit/buffers.hpp>

#include "tests/compare/samples.hpp"
#include "tests/gpu.hpp"

namespace randassay::tests {
namespace {

using testing::HasSubstr;

// `laid` has the values of `plain` in the same row-major order, and another layout.
void expect_same_answers(const View& laid, const View& plain, const Sample& other) {
  EXPECT_EQ(Edf(laid).sorted(), Edf(plain).sorted());
  EXPECT_EQ(Edf(other)(laid), Edf(other)(plain));
  EXPECT_NEAR(Moments(laid).skewness(), Moments(plain).skewness(), 1e-12);
  EXPECT_EQ(ks_test(laid, other).statistic, ks_test(plain, other).statistic);
  EXPECT_EQ(ks_test(laid, laid).statistic, 0);
  EXPECT_EQ(ks_test(laid, Normal(9)).statistic, ks_test(plain, Normal(9)).statistic);
  EXPECT_EQ(anderson_darling_test(other, laid).log_p, anderson_darling_test(other, plain).log_p);
  EXPECT_EQ(cramer_von_mises_test(laid, Normal(9)).log_p,
            cramer_von_mises_test(plain, Normal(9)).log_p);
  EXPECT_NEAR(mean_test(laid, Normal(9)).statistic, mean_test(plain, Normal(9)).statistic, 1e-9);
  EXPECT_NEAR(chi_square_test(laid, plain).statistic, 0, 1e-9);
  EXPECT_TRUE(compare_exactly(laid, plain).passed());
  EXPECT_THAT(laid, SameDistributionAs(other));
  EXPECT_THAT(other, PassesKsAgainst(laid));
  EXPECT_THAT(laid, WithinEdfBandOf(Normal(9)));
  EXPECT_THAT(laid, HasMeanAndVarianceOf(Normal(9)));
  EXPECT_NEAR(get_mean(laid), get_mean(plain), 1e-12);
  EXPECT_EQ(EDF(laid).sample, Edf(plain).sorted());
  EXPECT_EQ(ks_test_2(laid, other), ks_test_2(plain, other));
}

void expect_any_layout(Memory memory) {
  std::mt19937_64 engine(1);
  const Sample other = normals(700, engine, 9);
  for (const std::size_t rows : {30, 16'000}) {  // The larger are counted into buckets.
    const Buffer<double> stored(normals(20 * rows, engine, 9), memory);
    const auto height = static_cast<std::ptrdiff_t>(rows);
    const auto laid = [&](std::size_t origin, const AxisStrides& strides) {
      return View(stored.data() + origin, Type::f64, {rows, 10}, strides, memory);
    };
    for (const View& view : {laid(0, {1, height}), laid(20 * rows - 1, {-20, -2})})
      expect_same_answers(view, on_host(view), other);
  }
}

TEST(Layouts, ChangeNoAnswerOnTheHost) { expect_any_layout(Memory::host); }

TEST(Layouts, ChangeNoAnswerOnTheDevice) {
  SKIP_WITHOUT_GPU();
  expect_any_layout(Memory::device);
}

TEST(Layouts, OfEigenNumberTheirValuesByRows) {
  for (const int rows : {20, 20'000}) {
    Eigen::MatrixXd matrix = Eigen::MatrixXd::Random(rows, 10);
    EXPECT_NEAR(Moments(matrix).mean(), matrix.mean(), 1e-12);
    EXPECT_NEAR(Moments(matrix.row(3)).mean(), matrix.row(3).mean(), 1e-12);
    matrix(7, 2) = NAN;
    EXPECT_THAT(error_of([&] { ks_test(matrix, Normal()); }), HasSubstr("NaN at index 72"));
    EXPECT_THAT(error_of([&] { ks_test(Sample{1}, matrix); }), HasSubstr("NaN at index 72"));
    EXPECT_THAT(error_of([&] { mean_test(matrix, Normal()); }), HasSubstr("NaN at index 72"));
    EXPECT_EQ(compare(matrix, Sample{1}).find("nan")->place.first, 72);
    EXPECT_EQ(edf_band_gate(matrix, Normal()).find("nan")->place.first, 72);
    zero(matrix);
    EXPECT_EQ(matrix.norm(), 0);
    EXPECT_THROW(zero(matrix.row(3)), ArgumentError);
  }
}

TEST(Matchers, TakeTheArraysOfC) {
  std::mt19937_64 engine(2);
  float values[4000];
  std::ranges::copy(draw<float>(4000, std::normal_distribution(), engine), values);
  EXPECT_THAT(values, FollowsDistribution(Normal()));
  EXPECT_THAT(values, testing::Not(WithinEdfBandOf(Normal(1))));
  EXPECT_THAT(normals(500, engine), SameDistributionAs(values));
  EXPECT_EQ(EDF(values).n, 4000);
  ASSERT_VEC_EQ(values, values);
}

TEST(Compare, GivesEachCheckItsEffectAndPlace) {
  Sample a(1000);
  Sample b(3000);
  for (std::size_t i = 0; i < b.size(); ++i) a[i % 1000] = b[i] = static_cast<double>(i % 1000);
  for (std::size_t i = 900; i < 1000; ++i) a[i] = 5000;
  const Report report = compare(a, b);
  EXPECT_NEAR(report.find("ks")->effect->seen, -0.1, 1e-12);
  EXPECT_EQ(report.find("ks")->place.low, 999);
  const Check& tail = *report.find("upper_tail");
  EXPECT_EQ(tail.effect->seen, 100);
  EXPECT_EQ(tail.effect->due, 25);
  EXPECT_EQ(tail.place.low, 999);
  EXPECT_NEAR(report.find("mean")->effect->due, 499.5, 1e-9);
  EXPECT_EQ(compare_exactly(a, b).find("exact")->place.first, 900);
  EXPECT_EQ(compare_exactly(a, b).find("exact")->effect->seen, 5000);
  EXPECT_NEAR(moments_gate(b, Normal(3)).find("mean")->effect->seen, 499.5, 1e-9);
  EXPECT_EQ(edf_band_gate(b, Uniform(-2000, -1000)).find("edf_band")->effect->seen, -1);
}

}  // namespace
}  // namespace randassay::tests
