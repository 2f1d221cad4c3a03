// Tail bounds for counts that depend on each other, as those of overlapping patterns and gaps do.
//
// Each is one over the value of a non-negative supermartingale that starts at 1, so by Markov's
// inequality it is a p-value at every sample size (Shafer, Shen, Vereshchagin and Vovk, "Test
// martingales, Bayes factors and p-values", 2011). The martingales are likelihood ratios against a
// prior around the null. The prior's concentration comes from a fixed grid, and the bound pays for
// the whole grid. For large counts they tend to Chernoff's bound on the chi-square tail.
//
// A bound may exceed 1, so that the least of several can still be told.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace randassay::stats::bits {

struct TestOutcome {
  double log_p = 0;
  double statistic = 0;
  std::string detail = {};  // A clause that is true whatever the p-value.
  // Where in the stream the finding starts and ends, if it has one place.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> bytes = {};
};

// Keeps the outcome with the smaller p-value.
void keep_stronger(TestOutcome& kept, TestOutcome other);

// "12 times, where 3.5 are expected"
std::string times(double seen, double expected);

// Pearson's statistic of a table whose columns are contexts and whose rows are equally likely
// symbols: counts[symbol * contexts + context]. Each symbol may depend on its context alone.
struct Table {
  Table(std::span<const double> table_counts, std::size_t symbol_count);

  double deviate() const;  // Of chi_squared, in standard deviations.
  double log_p_too_uneven() const;
  double log_p_too_even() const;
  TestOutcome judge(const std::string& counters_name) const;  // Too uneven or too even.

  std::span<const double> counts;
  std::size_t symbols;
  std::vector<double> visits;  // To each context.
  double chi_squared = 0;
  double degrees = 0;
};

// A count of rare events, and the sum of the chances they had, each known before its trial.
struct Exposed {
  double seen = 0;
  double expected = 0;

  // Ranks deviations cheaply, by the exponent of Bernstein's bound.
  double surprise() const {
    const double excess = seen - expected;
    return excess * excess / (2 * expected + (excess > 0 ? excess * 2 / 3 : 0) + 1e-9);
  }
};

// Two-sided, for kinds of event of which one at most happens in a trial.
double log_p_of_rates(std::span<const Exposed> kinds);

// Chernoff's bound for a count whose generating function is at most Poisson's, on its side of the
// mean.
double log_poisson_bound(double count, double mean);

}  // namespace randassay::stats::bits
