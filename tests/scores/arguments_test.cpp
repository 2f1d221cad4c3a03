// Arrays as arguments: how they are given, written, broadcast and refused.
#include <Eigen/Core>

#include "tests/scores/arrays.hpp"
#include "tests/shell.hpp"

namespace randassay::tests {
namespace {

using testing::HasSubstr;

std::string npy_of(const View& values) {
  const char kind = is_floating(values.type()) ? 'f' : 'i';
  std::string shape = shape_text(values.shape());
  shape.insert(shape.size() - 1, ",");
  std::string header = std::string("{'descr': '<") + kind + std::to_string(size_of(values.type())) +
                       "', 'fortran_order': False, 'shape': " + shape + "}";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\n" +
         std::string(values.as<char>(), values.bytes());
}

std::string bytes_of(const View& values) { return {values.as<char>(), values.bytes()}; }

TEST(Arguments, AreWrittenAsTheyAreRead) {
  for (const char* text : {"normal([1,2],[[1],[3]])", "gamma([1,2],rate=[3,4])", "categorical(1,2)",
                           "student_t(3,loc=[1,2],scale=[2,3])", "exponential(scale=[1,2])"}) {
    EXPECT_EQ(Distribution::parse(text).to_string(), text);
  }
  const Distribution both = Distribution::parse("normal([1,2],[[1],[3],[5]])");
  EXPECT_EQ(both.batch_shape(), (Shape{3, 2}));
  EXPECT_EQ(both.at(3).to_string(), "normal(2,3)");
  EXPECT_EQ(Distribution::parse("gamma([1,2],rate=[2,4])").at(1).to_string(), "gamma(2,0.25)");
  EXPECT_EQ(Normal(std::vector<float>(100), 2).to_string(), "normal(f32[100],2)");
  EXPECT_EQ(Normal(std::vector<float>{3}, 2).to_string(), "normal(3,2)");
  EXPECT_EQ(Categorical(std::vector<float>{1, 2}).parameters(), (std::vector<double>{1, 2}));
  EXPECT_EQ(Distribution("normal", {0.0, 1.0}).to_string(), "normal(0,1)");
  EXPECT_FALSE(both.has_law());
  EXPECT_FALSE(both.is(find_family("normal")));
}

TEST(Arguments, KeepTemporariesAndDoNotCopyLargeArrays) {
  const std::vector<float> large(1 << 17, 1);
  EXPECT_EQ(Poisson(large).arguments()[0].array().view().origin(), large.data());
  const Distribution kept = Poisson(std::vector<float>(1 << 17, 3));
  const std::vector<float> reuses_freed_memory(1 << 17, 5);
  EXPECT_EQ(kept.at(1000).to_string(), "poisson(3)");
  std::vector<double> small = {1, 2};
  const Distribution copied = Poisson(small);
  small[1] = 7;
  EXPECT_EQ(copied.at(1).to_string(), "poisson(2)");
}

TEST(Arguments, AreCoveredByTheFingerprint) {
  std::vector<float> means(300'000, 1);
  const std::uint64_t before = Poisson(means).fingerprint();
  EXPECT_EQ(Poisson(std::vector(means)).fingerprint(), before);
  EXPECT_NE(Poisson(View(means).reshaped({300, 1000})).fingerprint(), before);
  means.back() = 2;
  EXPECT_NE(Poisson(means).fingerprint(), before);
}

TEST(Arguments, ThatAreOutOfRangeAreNamedByTheirPlace) {
  const std::vector<float> x(6000, 0.5);
  const View table = View(x).reshaped({2, 30, 100});
  for (const float bad : {-1.0F, 0.0F, NAN, INFINITY}) {
    std::vector<float> sds(3000, 1);
    sds[1703] = bad;
    EXPECT_THAT(
        [&] {
          audit(table, Normal(0, View(sds).reshaped({30, 100})));
        },
        IsRefused("at index (17, 3) it is normal(0,"));
    EXPECT_THAT([&] { audit(x, StudentT(3).moved(0, sds)); }, IsRefused("at index 1703"));
  }
  EXPECT_THAT([] { Distribution::parse("poisson([-1,2])"); }, IsRefused("at index 0"));
  EXPECT_THAT([] { Distribution::parse("normal([1,2],[1,2,3])"); },
              IsRefused("sd varies over the shape (3), which does not broadcast with the (2)"));
  EXPECT_THAT([] { Distribution::parse("normal([[1,2],[3]],1)"); }, IsRefused("equally long"));
  EXPECT_THAT([] { Distribution::parse("permutation([3,4])"); }, IsRefused("cannot vary"));
  EXPECT_THAT([] { Distribution::parse("poisson(3,scale=[1,2])"); }, IsRefused("takes no scale"));
  EXPECT_THAT([] { Normal(std::vector<float>(), 1); }, IsRefused("mean must be given some values"));
  EXPECT_THAT([] { Normal("x", 1); }, IsRefused("mean must be a number or an array"));
  EXPECT_THAT([&] { ks_test(x, Normal(x, 1)); }, IsRefused("varies"));
}

TEST(Broadcasting, FollowsNumPyForAnyStrides) {
  const std::vector<double> by_row = uniforms(200, -50, 50);
  const std::vector<double> by_column = log_uniforms(300, 0.1, 10);
  const auto x = draw_each<float>(2 * 200 * 300, [&](std::size_t i, Engine& e) {
    return by_row[i / 300 % 200] + by_column[i % 300] * polar<double>(e);
  });
  const View cube = View(x).reshaped({2, 200, 300});
  const Distribution law = Normal(View(by_row).reshaped({200, 1}), by_column);
  const Report report = audit(cube, law);
  EXPECT_THAT(report, Passes());
  EXPECT_EQ(report.shape, (Shape{2, 200, 300}));

  Eigen::MatrixXd means(200, 300);  // In column-major order.
  means.colwise() = Eigen::Map<const Eigen::VectorXd>(by_row.data(), 200);
  const std::vector<double> reversed(by_column.rbegin(), by_column.rend());
  const Array backward(View(&reversed.back(), Type::f64, {300}, {-1}));
  EXPECT_EQ(checks_of(audit(cube, Normal(Array(View(means)), backward))), checks_of(report));
  EXPECT_EQ(checks_of(audit(x, law)), checks_of(report));

  EXPECT_THAT(
      [&] {
        audit(View(x).reshaped({2, 300, 200}), law);
      },
      IsRefused("values of the shape (2, 300, 200) do not fit"));
  EXPECT_THAT([&] { audit(View(x).subview(0, 599), Normal(0, by_column)); }, IsRefused("(599)"));
  EXPECT_THAT([&] { audit(View(x).subview(0, 150), Normal(0, by_column)); }, IsRefused("(150)"));
  EXPECT_THAT(
      [&] {
        audit(x, Normal(View(by_row).reshaped({200, 1}), 1));
      },
      IsRefused("give them a shape"));
}

TEST(Files, GiveArgumentsToArraysRawValuesPipesAndCheckpoints) {
  const Shell shell;
  const std::vector<double> means = log_uniforms(500, 0.1, 50);
  std::vector<int> counts = draw_each<int>(40'000, [&](std::size_t i, Engine& e) {
    return std::poisson_distribution(means[i % 500])(e);
  });
  shell.write("a, b.npy", npy_of(means));
  shell.write("x.npy", npy_of(View(counts).reshaped({80, 500})));
  shell.write("x.bin", bytes_of(counts));
  const std::string law = R"( --dist 'poisson(@"a, b.npy")' --json -)";
  const std::string whole = checks_of(from_json(shell.run("randassay audit x.npy" + law).out));
  for (const char* command :
       {"randassay audit x.bin --type i32", "cat x.bin | randassay audit - --type i32",
        "randassay audit x.npy --checkpoint saved", "randassay audit x.npy --checkpoint saved"}) {
    const Outcome outcome = shell.run(command + law);
    ASSERT_EQ(outcome.status, 0) << command << outcome.err;
    const Report report = from_json(outcome.out);
    EXPECT_EQ(report.shape, (Shape{80, 500})) << command;
    EXPECT_EQ(checks_of(report), whole) << command;
  }
  const Outcome cut = shell.run("head -c 3000 x.bin | randassay audit - --type i32" + law);
  EXPECT_EQ(cut.status, 2);
  EXPECT_THAT(cut.err, HasSubstr("(750) do not fit"));
  shell.write("a, b.npy", npy_of(log_uniforms(500, 0.1, 51)));
  EXPECT_THAT(shell.run("randassay audit x.npy --checkpoint saved" + law).err,
              HasSubstr("fingerprint"));
  EXPECT_EQ(shell.run("randassay audit std:mt19937" + law).status, 2);
}

}  // namespace
}  // namespace randassay::tests
