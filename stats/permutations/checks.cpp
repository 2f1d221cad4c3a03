// Checks of random permutations, all valid at any number of rows.
//
// Parity, and each entry of a table, is a binomial count. Within a row, ascents and cycles are sums
// of independent indicators (Frobenius, 1910; Feller, 1945), so Bernstein's bound holds. Fixed
// points and successions have factorial moments no larger than a Poisson's, which bounds their
// upper tail; Maurer's inequality (J. Inequal. Pure Appl. Math. 4, 2003) bounds the lower.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include <randassay/detail/wording.hpp>

#include "stats/checks/most_divergent.hpp"
#include "stats/numerics/tails.hpp"
#include "stats/permutations/counts.hpp"

namespace randassay::stats {
namespace {

using detail::about;
using detail::with_commas;

Discrepancy exactly(double seen, double trials, double p) { return {seen, trials, {p, p, p}}; }

Check total_check(std::string name, std::string_view what, double seen, double due, double variance,
                  double log_p) {
  return {std::move(name),
          variance > 0 ? (seen - due) / std::sqrt(variance) : 0,
          log_smallest_of(log_p, 2),
          fmt::format("{} {} seen, {} expected", with_commas(seen), what, about(due)),
          1,
          Verdict::pass,
          Effect{"count of " + std::string(what), seen, due}};
}

Check check_indicators(std::string name, double seen, double due, double variance) {
  const std::string what = name;
  return total_check(std::move(name), what, seen, due, variance,
                     log_bernstein(std::abs(seen - due), variance, 1));
}

Check check_rare_events(std::string name, std::string_view what, double seen, double rows,
                        double each) {
  const double due = rows * each;
  const double log_p = seen > due ? seen - due - seen * std::log(seen / due)
                                  : log_bernstein(due - seen, due * (1 + each), 0);
  return total_check(std::move(name), what, seen, due, due, log_p);
}

// The entry of a table that stands out most. Chernoff's bound also covers hypergeometric entries.
Check check_table(std::string name, std::size_t size,
                  const std::function<Discrepancy(std::size_t)>& entry,
                  const std::function<std::string(std::size_t)>& event) {
  const std::size_t worst = most_divergent(size, entry);
  return entry(worst).check(std::move(name),
                            log_smallest_of(-entry(worst).divergence(), 2.0 * size),
                            fmt::format("P({})", event(worst)));
}

Check check_positions(const PermutationCounts& counts) {
  std::vector<int> starts(counts.bands + 1, counts.length);
  for (int place = counts.length - 1; place >= 0; --place) starts[counts.band(place)] = place;
  const auto width = [&](std::size_t band) -> double { return starts[band + 1] - starts[band]; };
  const auto text = [&](std::size_t band, std::int64_t from) {
    return width(band) == 1
               ? std::to_string(from + starts[band])
               : fmt::format("{} to {}", from + starts[band], from + starts[band + 1] - 1);
  };
  return check_table(
      "positions", counts.positions.size(),
      [&](std::size_t i) {
        return exactly(counts.positions[i], counts.rows * width(i / counts.bands),
                       width(i % counts.bands) / counts.length);
      },
      [&](std::size_t i) {
        return fmt::format("place {} holds {}", text(i / counts.bands, 0),
                           text(i % counts.bands, counts.lowest));
      });
}

Check check_adjacency(const PermutationCounts& counts) {
  const std::size_t length = counts.length;
  const auto value = [&](std::int64_t place) { return counts.lowest + place; };
  return check_table(
      "adjacency", counts.followers.size(),
      [&](std::size_t i) {
        return exactly(counts.followers[i], i / length == i % length ? 0 : counts.rows,
                       1.0 / length);
      },
      [&](std::size_t i) {
        return fmt::format("{} is followed by {}", value(i / length), value(i % length));
      });
}

Check check_patterns(const PermutationCounts& counts) {
  return check_table(
      "patterns", counts.patterns.size(),
      [&](std::size_t i) {
        return exactly(counts.patterns[i], counts.rows, 1.0 / counts.patterns.size());
      },
      [&](std::size_t rank) {
        std::vector<std::int64_t> row(counts.length);
        std::iota(row.begin(), row.end(), counts.lowest);
        for (std::size_t i = 0; i < rank; ++i) std::ranges::next_permutation(row);
        return fmt::format("{}", fmt::join(row, " "));
      });
}

}  // namespace

std::vector<Check> check_permutations(const PermutationCounts& counts) {
  std::vector<Check> checks = {{"rows", 0, 0, "every row is a permutation", 0}};
  if (counts.broken_rows != 0) {
    checks[0] = {
        "rows", static_cast<double>(counts.broken_rows), kLogImpossible,
        fmt::format(
            "{} of the rows are no permutation of {} to {}; the first is row {}, from index {}",
            with_commas(counts.broken_rows), counts.lowest, counts.lowest + counts.length - 1,
            with_commas(counts.first_broken), with_commas(counts.first_broken * counts.length)),
        0};
    checks[0].violations = counts.broken_rows;
    checks[0].place.first = counts.first_broken * counts.length;
  }
  if (counts.rows == 0) return checks;

  const auto rows = static_cast<double>(counts.rows);
  const double length = counts.length;
  const Discrepancy even = exactly(counts.even, rows, 0.5);
  checks.push_back(even.check("parity", even.log_p(), "P(an even permutation)"));
  checks.push_back(check_positions(counts));
  if (!counts.followers.empty()) checks.push_back(check_adjacency(counts));
  if (!counts.patterns.empty()) checks.push_back(check_patterns(counts));
  checks.push_back(check_rare_events("successions", "values followed by the next larger",
                                     counts.successions, rows, 1 - 1 / length));
  checks.push_back(check_indicators("ascents", counts.ascents, rows * (length - 1) / 2,
                                    rows * (length + 1) / 12));
  double cycles = 0;
  double variance = 0;
  for (int i = 1; i <= counts.length; ++i) {
    cycles += 1.0 / i;
    variance += (1 - 1.0 / i) / i;
  }
  checks.push_back(check_indicators("cycles", counts.cycles, rows * cycles, rows * variance));
  checks.push_back(
      check_rare_events("fixed_points", "values in their own place", counts.fixed_points, rows, 1));
  checks.push_back(check_rare_events("next_row", "values in the same place as in the row before",
                                     counts.agreements, counts.row_pairs, 1));
  return checks;
}

}  // namespace randassay::stats
