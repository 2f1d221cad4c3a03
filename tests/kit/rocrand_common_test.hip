// host_test.cpp includes this header too, so the two link only if it defines nothing twice.
#include <array>
#include <deque>
#include <numeric>

#include <randassay/rocrand_test_common.hpp>

#include "tests/kit/common.hpp"

namespace randassay::tests {
namespace {

// What f reports through GoogleTest.
template <class F>
std::string report_of(const F& f) {
  return intercept(f, /*skip=*/false, "nothing");
}

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value, 1);
  }
  ~ScopedVariable() { setenv(name_, old_.c_str(), 1); }

 private:
  const char* name_;
  std::string old_;
};

TEST(RocrandCommon, EdfCountsValuesUpToItsArgument) {
  const EDF edf({3, 1, 2, 2});
  EXPECT_THAT(edf.sample, testing::ElementsAre(1, 2, 2, 3));
  EXPECT_EQ(edf.n, 4);
  EXPECT_THAT((std::array{edf(0.5), edf(2), edf(2.5), edf(3)}),
              testing::ElementsAre(0, 0.75, 0.75, 1));
  EXPECT_EQ(EDF(std::vector<float>{}).n, 0);
  EXPECT_THAT(error_of([] { EDF(std::vector<float>{1, NAN}); }), HasSubstr("NaN"));
}

TEST(RocrandCommon, MomentsTakeAnyElements) {
  const std::vector<Half> halves = {Half(1), Half(2), Half(6)};
  EXPECT_DOUBLE_EQ(get_mean(halves), 3);
  EXPECT_DOUBLE_EQ(get_variance(halves, 3), 14.0 / 3);
  EXPECT_DOUBLE_EQ(get_variance(halves, 0), 41.0 / 3);
  EXPECT_DOUBLE_EQ(get_mean(std::vector<unsigned char>{255, 251}), 253);
  EXPECT_DOUBLE_EQ(get_mean(std::deque<long double>{1, 2}), 1.5);
  EXPECT_EQ(to_host(halves[2]), 6.0F);
  static_assert(std::is_same_v<decltype(to_host(halves[0])), float>);
  static_assert(std::is_same_v<decltype(to_host(short{})), short>);
}

TEST(RocrandCommon, KsDecidesAtTheCriticalValue) {
  // For 100 values a side that is 0.1731 at alpha 0.1, and 0.2302 at 0.01.
  const auto from = [](double first) {
    std::vector<double> x(100);
    std::iota(x.begin(), x.end(), first);
    return x;
  };
  EXPECT_TRUE(ks_test_2(from(0), from(17)));
  EXPECT_FALSE(ks_test_2(from(0), from(18)));
  EXPECT_TRUE(ks_test_2(from(23), from(0), 0.01));
  EXPECT_FALSE(ks_test_2(from(24), from(0), 0.01));
  EXPECT_FALSE(ks_test_2({}, {}));
  EXPECT_FALSE(ks_test_2({1, NAN}, {1, NAN}));
}

TEST(RocrandCommon, VectorAssertionsNameTheFirstMismatch) {
  const std::vector<std::uint8_t> a = {1, 65, 3};
  const std::vector<std::uint8_t> b = {1, 66, 4};
  const std::vector<std::uint8_t> none;
  ASSERT_VEC_EQ(a, a);
  ASSERT_VEC_NEAR(a, b, 1);
  EXPECT_EQ(report_of([&] { ASSERT_VEC_EQ(a, b); }), "a[1] is 65, but b[1] is 66");
  EXPECT_EQ(report_of([&] { ASSERT_VEC_EQ(a, none); }), "a.size() is 3, but none.size() is 0");
  EXPECT_EQ(report_of([&] { ASSERT_VEC_NEAR(none, a, 9); }), "none.size() is 0, but a.size() is 3");
  EXPECT_EQ(report_of([&] { ASSERT_VEC_NEAR(a, b, 0.5); }),
            "a[1] is 65 (0x1.04p+6), and b[1] is 66 (0x1.08p+6): they differ by 1, more than 0.5");

  assert_eq(a, a);
  assert_near(a, b, 1);
  EXPECT_EQ(report_of([&] { assert_eq(a, b); }), "a[1] is 65, but b[1] is 66");
  EXPECT_THAT(report_of([&] { assert_near(a, b, 0.5); }), HasSubstr("more than 0.5"));

  const std::vector<double> x = {INFINITY, 0x1p53};
  const std::vector<double> y = {INFINITY, 0x1p53 + 2};
  const std::vector<double> nan = {NAN};
  EXPECT_THAT(report_of([&] { ASSERT_VEC_NEAR(x, y, 1); }),
              HasSubstr("finer than the spacing of doubles there, 2,"));
  EXPECT_THAT(report_of([&] { ASSERT_VEC_NEAR(nan, nan, 1); }), StartsWith("nan[0] is nan"));
}

TEST(RocrandCommon, OnlyOneTurnsASwitchOn) {
  const auto slow_test = [] { ROCRAND_SKIP_SLOW_TEST_IF_NOT_ENABLED(); };
  for (const std::string value : {"1", "0", "true", "11", ""}) {
    const ScopedVariable slow("RUN_SLOW_TESTS", value.c_str());
    const ScopedVariable hmm("ROCRAND_USE_HMM", value.c_str());
    EXPECT_EQ(use_hmm(), value == "1");
    EXPECT_EQ(skip_of(slow_test),
              value == "1" ? "it did not skip" : "this test is slow: set RUN_SLOW_TESTS=1");
  }
}

struct Power {
  RANDASSAY_HOST_DEVICE float operator()(float x, float y) const { return POWF(x, y); }
};

TEST(RocrandCommon, PowfServesHostAndDevice) {
  EXPECT_EQ(Power{}(2, 3), 8);
  EXPECT_TRUE(Launcher{}.check(Power{}, std::vector{3.0F}, std::vector{9.0F}, 0.5F));
}

#ifdef RANDASSAY_HAS_HIP_RUNTIME

TEST(RocrandCommon, HipCheckRecordsAndThrows) {
  const auto checked = [](hipError_t status) {
    HIP_CHECK_NON_VOID(status);
    return 7;
  };
  EXPECT_EQ(checked(hipSuccess), 7);
  std::string thrown;
  const std::string recorded =
      report_of([&] { thrown = error_of([&] { checked(hipErrorInvalidValue); }); });
  EXPECT_THAT(thrown, testing::ContainsRegex(
                          "rocrand_common_test.hip:[0-9]+: status gave .*ErrorInvalidValue"));
  EXPECT_THAT(recorded, HasSubstr(thrown));
  EXPECT_EQ(to_host(__float2half(1.5F)), 1.5F);
}

TEST(RocrandCommon, MallocHelperFollowsTheSwitch) {
  RANDASSAY_SKIP_WITHOUT_GPU();
  for (const Memory memory : {Memory::device, Memory::managed}) {
    const ScopedVariable hmm("ROCRAND_USE_HMM", memory == Memory::managed ? "1" : "0");
    float* data = nullptr;
    HIP_CHECK(hipMallocHelper(&data, 64));
    EXPECT_EQ(device::locate(data), memory);
    HIP_CHECK(hipFree(data));
    EXPECT_EQ(hipMallocHelper(&data, std::size_t{1} << 50), hipErrorOutOfMemory);
    static_cast<void>(hipGetLastError());
  }
}

#endif

}  // namespace
}  // namespace randassay::tests
