// Small linear combinations of neighbouring streams.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>

#include "stats/numerics/tails.hpp"
#include "stats/streams/streams.hpp"
#include "support/threads.hpp"

namespace randassay::stats::streams {
namespace {

constexpr std::size_t kNeighbours = 4;
constexpr int kLargest = 3;
constexpr std::size_t kDraws = 64;

// The top bits are added as fractions, and may be off by 1/32. The others must agree in 4 bits.
enum class Arithmetic : std::uint8_t { fractions, low_bits, exclusive_or };

struct Combination {
  std::array<int, kNeighbours> coefficients;
  Arithmetic arithmetic;
};

// Each is exactly uniform under the null: it has an odd coefficient, and so is a bijection of one
// word.
std::vector<Combination> combinations() {
  constexpr int kChoices = 2 * kLargest + 1;
  std::vector<Combination> all;
  for (int code = 0; code < kLargest * kChoices * kChoices * kChoices; ++code) {
    std::array<int, kNeighbours> c{};
    int rest = code;
    for (std::size_t k = 1; k < kNeighbours; ++k, rest /= kChoices)
      c[k] = rest % kChoices - kLargest;
    c[0] = rest + 1;
    if (std::ranges::none_of(c, [](int each) { return each % 2 != 0; })) continue;
    all.push_back({c, Arithmetic::fractions});
    all.push_back({c, Arithmetic::low_bits});
    if (std::ranges::all_of(c, [](int each) { return each == 0 || each == 1; })) {
      all.push_back({c, Arithmetic::exclusive_or});
    }
  }
  // Simplest first, since a relation implies its multiples.
  std::ranges::stable_sort(all, {}, [](const Combination& each) {
    int size = 0;
    for (const int coefficient : each.coefficients) size += std::abs(coefficient);
    return size;
  });
  return all;
}

using Row = std::array<std::uint16_t, kDraws>;

// How many later draws give the same value as the first.
int agreements(const Combination& combination, const Row* rows) {
  Row sums{};
  for (std::size_t k = 0; k < kNeighbours; ++k) {
    const auto coefficient = static_cast<std::uint16_t>(combination.coefficients[k]);
    if (combination.arithmetic == Arithmetic::exclusive_or) {
      for (std::size_t j = 0; j < kDraws; ++j) sums[j] ^= coefficient * rows[k][j];
    } else {
      for (std::size_t j = 0; j < kDraws; ++j) sums[j] += unsigned{coefficient} * rows[k][j];
    }
  }
  const bool fractions = combination.arithmetic == Arithmetic::fractions;
  const std::uint16_t origin = sums[0] - (fractions ? 0x800 : 0);
  const std::uint16_t mask = fractions ? 0xF000 : 0xF;
  std::uint16_t count = 0;
  for (const std::uint16_t sum : sums)
    count += (static_cast<std::uint16_t>(sum - origin) & mask) == 0 ? 1 : 0;
  return count - 1;
}

// The most agreements that a combination has, the number of starts that give so many, and the
// first.
struct Finding {
  int count = -1;
  std::size_t starts = 0;
  std::size_t first = 0;

  bool operator<(const Finding& other) const {
    return std::tie(count, starts) < std::tie(other.count, other.starts);
  }
};

Finding slide(const Combination& combination, const std::vector<Row>& rows) {
  Finding best;
  for (std::size_t start = 0; start + kNeighbours <= rows.size(); ++start) {
    const int count = agreements(combination, &rows[start]);
    if (count > best.count) best = {count, 0, start};
    if (count == best.count) ++best.starts;
  }
  return best;
}

std::string describe(const Combination& combination, std::size_t start) {
  const bool exclusive = combination.arithmetic == Arithmetic::exclusive_or;
  const bool fractions = combination.arithmetic == Arithmetic::fractions;
  std::string text;
  for (std::size_t k = 0; k < kNeighbours; ++k) {
    const int coefficient = combination.coefficients[k];
    if (coefficient == 0) continue;
    if (k > 0) text += exclusive ? " ^ " : (coefficient > 0 ? " + " : " - ");
    if (std::abs(coefficient) > 1) text += fmt::format("{} ", std::abs(coefficient));
    text += fmt::format("{}({})", fractions ? 'u' : 'x', start + k);
  }
  return text + (fractions ? ", by stream, is constant modulo 1 to within 1/32"
                           : ", by stream, is constant modulo 16");
}

}  // namespace

Check check_combinations(const Draws& draws, unsigned workers) {
  std::vector<Row> high(draws.streams);
  std::vector<Row> low(draws.streams);
  for (std::size_t s = 0; s < draws.streams; ++s) {
    for (std::size_t j = 0; j < kDraws; ++j) {
      high[s][j] = draws.fraction(s, j) >> 48;
      low[s][j] = draws.word(s, j);
    }
  }
  const std::vector<Combination> all = combinations();
  const std::size_t starts = draws.streams - kNeighbours + 1;
  std::vector<Finding> found(all.size());
  run_workers(workers, [&](unsigned worker) {
    for (std::size_t i = worker; i < all.size(); i += workers) {
      found[i] = slide(all[i], all[i].arithmetic == Arithmetic::fractions ? high : low);
    }
  });
  const auto best = std::max_element(found.begin(), found.end());
  return {"linear combinations", static_cast<double>(best->count),
          log_smallest_of(log_binomial_at_least(best->count, kDraws - 1, 1.0 / 16),
                          starts * all.size()),
          fmt::format("{} in {} of {} draws; so it is from {} of {} first streams",
                      describe(all[best - found.begin()], best->first), best->count + 1, kDraws,
                      best->starts, starts)};
}

}  // namespace randassay::stats::streams
