#define RANDASSAY_HAS_KERNELS

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include "tests/kit/common.hpp"
#include "tests/shell.hpp"

namespace randassay::tests {
namespace {

constexpr int kBits = 20;
constexpr std::uint32_t kWords = 1U << kBits;

// Transforms of 20-bit words that take each path through the counting.
enum class Shape { rising, falling, coarse, sawtooth, scattered, strays, constant, faulty };

template <class T>
struct Shaped {
  Shape shape;

  RANDASSAY_HOST_DEVICE T operator()(std::uint32_t word) const {
    const std::uint32_t mixed = (word * 0x9E3779B1U) >> (32 - kBits);
    if (shape == Shape::falling) word = kWords - word;
    if (shape == Shape::coarse) word -= word % 37;
    if (shape == Shape::sawtooth) word = word % 50000 * 20;
    if (shape == Shape::scattered || (shape == Shape::strays && word % 99991 == 5)) word = mixed;
    if (shape == Shape::constant) word = 12345;
    if (shape == Shape::faulty) {
      if (word == 70001 || word == 900000) return NAN;
      if (word % 300007 == 77) return word < 500000 ? INFINITY : -INFINITY;
      if (word == 1) return -0.0F;
    }
    return static_cast<T>(word) / kWords;
  }
};

template <class F>
Transform narrow(F function, int bits = kBits) {
  Transform transform = make_transform("mine", function, Uniform());
  transform.word_bits = bits;
  return transform;
}

// The plain way: keep every value, and sort.
template <class F>
Census brute_force(F function) {
  Census census;
  std::vector<std::pair<double, std::uint32_t>> outputs;
  const auto count = [](Preimage& preimage, std::uint32_t word) {
    if (preimage.words++ == 0) preimage.first_word = word;
  };
  for (std::uint32_t word = 0; word < kWords; ++word) {
    const double x = function(word);
    if (std::isnan(x)) count(census.nan, word);
    if (std::isinf(x)) count(x < 0 ? census.negative_infinity : census.positive_infinity, word);
    if (std::isfinite(x)) outputs.emplace_back(x, word);
  }
  std::stable_sort(outputs.begin(), outputs.end());
  census.lowest.value = outputs.front().first;
  census.highest.value = outputs.back().first;
  double rank = census.negative_infinity.words;
  double error = 1 - (rank + outputs.size()) / kWords;
  for (std::size_t i = 0; i < outputs.size(); ++i, ++rank) {
    const auto [x, word] = outputs[i];
    if (i == 0 || x != outputs[i - 1].first) ++census.distinct;
    if (x == census.lowest.value) count(census.lowest, word);
    if (x == census.highest.value) count(census.highest, word);
    error = std::max({error, x - rank / kWords, (rank + 1) / kWords - x});
  }
  census.cdf_error = error;
  return census;
}

std::vector<double> figures(const Census& census) {
  std::vector<double> all = {static_cast<double>(census.distinct), census.cdf_error.value(),
                             census.lowest.value, census.highest.value};
  for (const Preimage& preimage : {census.lowest, census.highest, census.negative_infinity,
                                   census.positive_infinity, census.nan}) {
    all.push_back(static_cast<double>(preimage.words));
    all.push_back(preimage.first_word);
  }
  return all;
}

class Exhaust : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    options.device = GetParam();
    if (GetParam() == Device::gpu) {
      RANDASSAY_SKIP_WITHOUT_GPU();
    }
  }

  std::string detail(const Transform& transform, const char* check) {
    const Report report = exhaust(transform, options);
    const Check* found = report.find(check);
    return found != nullptr ? std::string(name_of(found->verdict)) + ": " + found->detail
                            : "absent";
  }

  Options options;
};

INSTANTIATE_TEST_SUITE_P(, Exhaust, testing::Values(Device::cpu, Device::gpu),
                         [](const auto& place) { return place.index == 0 ? "cpu" : "gpu"; });

TEST_P(Exhaust, AgreesWithSortingEveryValue) {
  for (int i = 0; i <= static_cast<int>(Shape::faulty); ++i) {
    const auto shape = static_cast<Shape>(i);
    const std::vector<double> expected = figures(brute_force(Shaped<float>{shape}));
    options.threads = 2 + i % 6;
    EXPECT_EQ(figures(take_census(narrow(Shaped<float>{shape}), options)), expected) << i;
    options.threads = 1;
    EXPECT_EQ(figures(take_census(narrow(Shaped<double>{shape}), options)), expected) << i;
  }
}

TEST_P(Exhaust, FaultsAreNamed) {
  EXPECT_TRUE(exhaust(narrow(Shaped<float>{Shape::rising}), options).passed());
  EXPECT_EQ(detail(narrow(Shaped<float>{Shape::faulty}), "non_finite"),
            "fail: 2 words give -inf (first 0x0009281b); 2 words give inf (first 0x0000004d); "
            "2 words give nan (first 0x00011171)");

  const Transform coarse = narrow(Shaped<float>{Shape::coarse});
  EXPECT_THAT(detail(coarse, "cdf_error"), StartsWith("fail: the CDF is off by at most 3.529e-05"));
  options.tolerance = 4e-5;
  EXPECT_THAT(detail(coarse, "cdf_error"), StartsWith("pass"));

  options.bounds = Bounds::open;
  EXPECT_THAT(
      detail(coarse, "range"),
      StartsWith(
          "fail: some values lie outside (0,1): lowest, 37 words give 0 (first 0x00000000)"));
}

struct Difference {
  RANDASSAY_HOST_DEVICE int operator()(std::uint32_t a, std::uint32_t b) const {
    return static_cast<int>(a) - 2 * static_cast<int>(b);
  }
};

TEST_P(Exhaust, EachOfTwoWordsTakesEveryValue) {
  const Transform transform = narrow(Difference{}, 8);
  const Report report = exhaust(transform, options);
  EXPECT_EQ(report.n, 6 * 256U);
  EXPECT_THAT(detail(transform, "range(*,0x00000080)"), HasSubstr("only word 0x000000ff gives -1"));
  EXPECT_THAT(detail(transform, "range(0x000000ff,*)"),
              HasSubstr("only word 0x000000ff gives -255"));
  EXPECT_THAT(detail(transform, "tails"), HasSubstr("end at -510 and 255;"));
  EXPECT_EQ(error_of([&] { take_census(transform, options); }),
            "mine takes two words: choose a slice");
}

struct Die {
  RANDASSAY_HOST_DEVICE std::uint8_t operator()(std::uint32_t word) const { return word % 6; }
};

TEST_P(Exhaust, IntegersAreComparedWithAStaircase) {
  // 16 words over six faces: the first four get three each, which is 12/16 against 4/6.
  Transform die = narrow(Die{}, 4);
  die.distribution = Distribution::parse("uniform_int(0,5)");
  const Census census = take_census(die, options);
  EXPECT_EQ(census.distinct, 6U);
  EXPECT_NEAR(census.cdf_error.value(), 1.0 / 12, 1e-15);
  EXPECT_THAT(detail(die, "cdf_error"), StartsWith("fail"));
  die.word_bits = 3;  // 4/8 against 2/6.
  options.tolerance = 0.05;
  EXPECT_THAT(detail(die, "cdf_error"),
              StartsWith("pass: the CDF is off by at most 0.1667, at 1,"));
}

TEST_P(Exhaust, RocrandsUniformExcludesZeroAndIncludesOne) {
  const Census census = take_census(find_transform("rocrand:uniform"), options);
  EXPECT_EQ(census.lowest.value, 0x1p-32);
  EXPECT_EQ(census.highest.value, 1);
  // Floats below 2^32 are 256 apart, so the 128 words nearest to it round up.
  EXPECT_EQ(census.highest.words, 128U);
  EXPECT_EQ(census.highest.first_word, 0xFFFFFF80U);
  EXPECT_EQ(census.distinct, 79'691'776U);  // From a plain loop over all words.
}

TEST_P(Exhaust, WholeSweepsOfNormals) {
  if (GetParam() == Device::cpu && !is_environment_variable_set_to_1("RUN_SLOW_TESTS")) {
    GTEST_SKIP() << "this takes a minute on the CPU: set RUN_SLOW_TESTS=1";
  }
  EXPECT_EQ(detail(find_transform("flawed:inverse_cdf"), "non_finite"),
            "fail: only word 0x00000000 gives -inf");
  const Transform normal = find_transform("rocrand:normal");
  EXPECT_NEAR(take_census(normal, normal.slices[0], options).highest.value,
              std::sqrt(64 * std::log(2.0)), 1e-5);
}

TEST_P(Exhaust, AStoppedRunIsNoPass) {
  std::atomic<bool> stop = false;
  options.stop = &stop;
  options.progress = [&](std::uint64_t /*done*/, std::uint64_t /*total*/) { stop = true; };
  const Report report = exhaust(narrow(Difference{}, 8), options);
  EXPECT_EQ(report.verdict, Verdict::fail);  // The one slice that ended is out of bounds.
  EXPECT_EQ(report.n, 256U);
  EXPECT_EQ(exhaust(narrow(Shaped<float>{Shape::rising}), options).verdict, Verdict::inconclusive);
}

// Some vendors' functions return a constant where they are not meant for the host.
TEST(ExhaustOnHost, EveryBuiltInRunsThere) {
  Options options;
  options.device = Device::cpu;
  for (const std::string& name : transform_names()) {
    Transform transform = find_transform(name);
    transform.word_bits = 10;
    EXPECT_GT(take_census(transform, Slice{}, options).distinct, 4U) << name;
  }
}

TEST(ExhaustOnHost, ATransformThatIsNoFunctionIsRefused) {
  std::atomic<int> calls = 0;
  Transform transform = narrow(Shaped<float>{Shape::rising}, 8);
  transform.on_device = nullptr;
  transform.on_host = [&](const detail::WordTiles& tiles, void* values) {
    std::fill_n(static_cast<float*>(values), tiles.count * tiles.length, ++calls);
  };
  EXPECT_EQ(error_of([&] { exhaust(transform); }),
            "the transform gave different values for the same word");
}

TEST(ExhaustCommand, StatesItsFindings) {
  const auto run = Shell().run("randassay exhaust rocrand:uniform_half");
  EXPECT_EQ(run.status, 0);
  // Halves below 1 are 2^-11 apart: 1 - 2^-12 and the 16 multiples of 2^-16 above it give 1.
  EXPECT_THAT(run.out, HasSubstr("all finite values lie in (0,1]"));
  EXPECT_THAT(run.out, HasSubstr("17 words give 1 (first 0x0000ffef)"));
  EXPECT_EQ(Shell().run("randassay exhaust rocrand:uniform_half --bounds open").status, 1);
}

TEST(ExhaustCommand, BadInputGetsOneLine) {
  const std::map<std::string, std::string> complaints = {
      {"rocrand:unifrom", "(did you mean 'rocrand:uniform'?)"},
      {"rocrand:uniform --against 1", "--against is for transforms of two words"},
      {"rocrand:normal --against 1,2^32", "a word must be below 2^32"},
      {"rocrand:normal --against 1,", "--against"},
      {"rocrand:uniform --tolerance 2", "tolerance"}};
  for (const auto& [arguments, complaint] : complaints) {
    const auto run = Shell().run("randassay exhaust " + arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(complaint));
    EXPECT_EQ(std::count(run.err.begin(), run.err.end(), '\n'), 1);
  }
}

}  // namespace
}  // namespace randassay::tests
