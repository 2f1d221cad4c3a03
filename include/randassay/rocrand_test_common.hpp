// The helpers that rocRAND's tests use, by their names, as a thin layer over the library.
#pragma once

#if defined(RANDASSAY_BACKEND_AMD) || defined(RANDASSAY_BACKEND_NVIDIA)
#define RANDASSAY_HAS_HIP_RUNTIME
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#endif

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

#include <randassay/detail/convert.hpp>
#include <randassay/device.hpp>
#include <randassay/edf.hpp>
#include <randassay/moments.hpp>
#include <randassay/view.hpp>

// libstdc++ has no std::powf before version 14; the C name is in every host and device library.
#define POWF(...) ::powf(__VA_ARGS__)

#define ASSERT_VEC_EQ(a, b) ASSERT_PRED_FORMAT2(::randassay::detail::vectors_equal, a, b)
#define ASSERT_VEC_NEAR(a, b, abs_error) \
  ASSERT_PRED_FORMAT3(::randassay::detail::vectors_near, a, b, abs_error)

#define ROCRAND_SKIP_SLOW_TEST_IF_NOT_ENABLED()                                               \
  do {                                                                                        \
    if (!are_slow_tests_enabled()) GTEST_SKIP() << "this test is slow: set RUN_SLOW_TESTS=1"; \
  } while (false)

namespace randassay::detail {

bool ks_accepts(View a, View b, double alpha);
[[noreturn]] void fail_hip_call(const char* call, const char* name, const char* meaning,
                                const char* file, int line);
testing::AssertionResult describe_distance(const char* a_text, const char* b_text,
                                           std::size_t index, double a, double b, double abs_error);

// Unlike widen(), this takes types that cannot be copied on a device.
template <class T>
auto widen_on_host(const T& value) {
  if constexpr (is_16_bit_float<T>) {
    return widen(value);
  } else {
    return value;
  }
}

template <class Values>
Moments moments_of(const Values& values) {
  if constexpr (std::is_convertible_v<const Values&, View>) {
    return Moments(values);
  } else {
    Moments moments;
    for (const auto& value : values) moments.add(static_cast<double>(value));
    return moments;
  }
}

template <class A, class B>
testing::AssertionResult sizes_equal(const char* a_text, const char* b_text, const A& a,
                                     const B& b) {
  if (std::size(a) == std::size(b)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << a_text << ".size() is " << std::size(a) << ", but "
                                     << b_text << ".size() is " << std::size(b);
}

// A float in full, and a byte as a number.
template <class T>
std::string value_text(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return (testing::Message() << +value).GetString();
  } else {
    return testing::PrintToString(value);
  }
}

template <class A, class B>
testing::AssertionResult vectors_equal(const char* a_text, const char* b_text, const A& a,
                                       const B& b) {
  const testing::AssertionResult sizes = sizes_equal(a_text, b_text, a, b);
  for (std::size_t i = 0; sizes && i < std::size(a); ++i) {
    if (widen_on_host(a[i]) == widen_on_host(b[i])) continue;
    return testing::AssertionFailure()
           << a_text << '[' << i << "] is " << value_text(widen_on_host(a[i])) << ", but " << b_text
           << '[' << i << "] is " << value_text(widen_on_host(b[i]));
  }
  return sizes;
}

template <class A, class B>
testing::AssertionResult vectors_near(const char* a_text, const char* b_text,
                                      const char* /*error_text*/, const A& a, const B& b,
                                      double abs_error) {
  const testing::AssertionResult sizes = sizes_equal(a_text, b_text, a, b);
  for (std::size_t i = 0; sizes && i < std::size(a); ++i) {
    const auto x = static_cast<double>(widen_on_host(a[i]));
    const auto y = static_cast<double>(widen_on_host(b[i]));
    if (x == y || std::abs(x - y) <= abs_error) continue;
    return describe_distance(a_text, b_text, i, x, y, abs_error);
  }
  return sizes;
}

}  // namespace randassay::detail

using randassay::is_environment_variable_set_to_1;

inline bool are_slow_tests_enabled() { return is_environment_variable_set_to_1("RUN_SLOW_TESTS"); }

inline bool use_hmm() { return randassay::device::default_memory() == randassay::Memory::managed; }

template <class T>
auto to_host(const T& value) {
  return randassay::detail::widen_on_host(value);
}

// As the macros, but a failure ends only this function, and not its caller.
template <class T>
void assert_eq(const std::vector<T>& a, const std::vector<T>& b) {
  ASSERT_VEC_EQ(a, b);
}

template <class T>
void assert_near(const std::vector<T>& a, const std::vector<T>& b, double abs_error) {
  ASSERT_VEC_NEAR(a, b, abs_error);
}

template <class Values = std::vector<double>>
double get_mean(const Values& values) {
  return randassay::detail::moments_of(values).mean();
}

// The mean square about `mean`, which need not be the values' own.
template <class Values = std::vector<double>>
double get_variance(const Values& values, double mean) {
  const randassay::Moments moments = randassay::detail::moments_of(values);
  const double shift = moments.mean() - mean;
  return moments.variance() + shift * shift;
}

struct EDF {
  // Throws randassay::Error for a NaN, which has no place in the order.
  template <class Values = std::vector<double>>
  EDF(const Values& values)
      : sample(randassay::View(values).empty() ? std::vector<double>()
                                               : randassay::Edf(values).sorted()),
        n(static_cast<double>(sample.size())) {}

  double operator()(double x) const {
    const auto at_most = std::upper_bound(sample.begin(), sample.end(), x) - sample.begin();
    return std::isnan(x) ? x : static_cast<double>(at_most) / n;
  }

  std::vector<double> sample;
  double n;
};

// The asymptotic two-sample Kolmogorov-Smirnov test. An empty sample or a NaN never passes.
template <class A = std::vector<double>, class B = std::vector<double>>
bool ks_test_2(const A& expected, const B& actual, double alpha = 0.1) {
  return randassay::detail::ks_accepts(expected, actual, alpha);
}

#ifdef RANDASSAY_HAS_HIP_RUNTIME

// A block, as in rocRAND, whose tests do not always put a semicolon after it.
#define HIP_CHECK(...)                                                                             \
  {                                                                                                \
    const hipError_t randassay_status = (__VA_ARGS__);                                             \
    if (randassay_status != hipSuccess) {                                                          \
      ::randassay::detail::fail_hip_call(#__VA_ARGS__, hipGetErrorName(randassay_status),          \
                                         hipGetErrorString(randassay_status), __FILE__, __LINE__); \
    }                                                                                              \
  }
#define HIP_CHECK_NON_VOID HIP_CHECK

template <class T>
hipError_t hipMallocHelper(T** pointer, std::size_t bytes) {
  if (!use_hmm()) return hipMalloc(reinterpret_cast<void**>(pointer), bytes);
  // More managed memory than the GPU has free can hang it.
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  const hipError_t status = hipMemGetInfo(&free_bytes, &total_bytes);
  if (status != hipSuccess) return status;
  if (bytes > free_bytes) return hipErrorOutOfMemory;
  return hipMallocManaged(reinterpret_cast<void**>(pointer), bytes);
}

#endif
