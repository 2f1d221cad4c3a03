#include <fmt/format.h>

#include <limits>

#include <randassay/hypothesis.hpp>
#include <randassay/rocrand_test_common.hpp>

#include "stats/values/promoted.hpp"

namespace randassay::detail {

bool ks_accepts(View a, View b, double alpha) {
  if (a.empty() || b.empty()) return false;
  double distance = 0;
  try {
    distance = ks_test(a, b).statistic;
  } catch (const Error&) {
    if (stats::first_nan(a) < a.size() || stats::first_nan(b) < b.size()) return false;
    throw;
  }
  const auto n = static_cast<double>(a.size());
  const auto m = static_cast<double>(b.size());
  return distance <= std::sqrt(-std::log(alpha / 2) / 2) * std::sqrt((n + m) / (n * m));
}

void fail_hip_call(const char* call, const char* name, const char* meaning, const char* file,
                   int line) {
  const std::string message =
      fmt::format("{}:{}: {} gave {} ({})", file, line, call, name, meaning);
  ADD_FAILURE_AT(file, line) << message;
  throw DeviceError(message);
}

testing::AssertionResult describe_distance(const char* a_text, const char* b_text,
                                           std::size_t index, double a, double b,
                                           double abs_error) {
  testing::AssertionResult failure =
      testing::AssertionFailure() << fmt::format(
          "{0}[{2}] is {3} ({3:a}), and {1}[{2}] is {4} ({4:a}): they differ by {5}, more than {6}",
          a_text, b_text, index, a, b, std::abs(a - b), abs_error);
  const double smaller = std::min(std::abs(a), std::abs(b));
  const double spacing = std::nextafter(smaller, std::numeric_limits<double>::infinity()) - smaller;
  if (std::isfinite(a - b) && abs_error > 0 && abs_error < spacing) {
    failure << fmt::format(
        ". That tolerance is finer than the spacing of doubles there, {}, so it demands equality",
        spacing);
  }
  return failure;
}

}  // namespace randassay::detail
