// Sums over the pairs of values that are neighbours along an axis.
//
// The two may lie in different blocks, which come in any order, or with different ranks. Whichever
// comes first then waits for the other.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "stats/order/axes.hpp"

namespace randassay::stats {

class Neighbours {
 public:
  // Only the first `width` values of each run are paired, which bounds the memory of those that
  // wait.
  Neighbours(AxisLayout layout, std::uint64_t width);

  // Threads may call this at once.
  void add(std::uint64_t first, Scores scores);

  // The two parts of add(), for scores that lie elsewhere: the pairs within them, and those that
  // reach beyond. read(offset, count) gives some of them, which must last until its next call.
  void add_sums(const PairSums& sums);
  void add_edges(std::uint64_t first, std::uint64_t size,
                 const std::function<Scores(std::uint64_t offset, std::size_t count)>& read);

  const AxisLayout& layout() const { return layout_; }
  std::uint64_t width() const { return width_; }
  const PairSums& sums() const { return sums_; }
  // The number of pairs among the values [first, end).
  std::uint64_t pairs(std::uint64_t first, std::uint64_t end) const;

  void save(Saver& saver) const;
  void merge(Loader& loader, std::uint64_t shift);

 private:
  enum Role : std::uint8_t { kEarlier, kLater };

  // Calls use(start, count) for the stretches of [first, end) whose values are paired with a later
  // one.
  template <class Use>
  void for_each_paired(std::uint64_t first, std::uint64_t end, Use use) const;
  // Pairs scores with those that wait in the other role, and has the rest wait. `key` numbers the
  // later value of their first pair.
  void meet(Role role, std::uint64_t key, Scores scores);

  AxisLayout layout_;
  std::uint64_t width_;
  std::vector<std::int8_t> mask_;  // For a short period: -1 where a value is paired.
  std::mutex mutex_;
  PairSums sums_;
  std::array<std::map<std::uint64_t, std::vector<std::int8_t>>, 2> waiting_;  // By role and key.
};

}  // namespace randassay::stats
