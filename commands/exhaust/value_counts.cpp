#include "commands/exhaust/value_counts.hpp"

#include <algorithm>

namespace randassay::exhaustive {

void ValueCounts::reset(KeyRange range) {
  range_ = range;
  runs_.clear();
  runs_.reserve(capacity_);
}

KeyRange ValueCounts::add(std::span<const Run> runs) {
  KeyRange seen;
  for (const Run& run : runs) {
    seen.low = std::min(seen.low, run.key);
    seen.high = std::max(seen.high, run.key);
  }
  if (runs_.size() + runs.size() > capacity_) make_room();
  if (range_.low <= seen.low && seen.high <= range_.high) {
    runs_.insert(runs_.end(), runs.begin(), runs.end());
  } else {
    std::copy_if(runs.begin(), runs.end(), std::back_inserter(runs_), [this](const Run& run) {
      return run.key - range_.low <= range_.high - range_.low;
    });
  }
  return seen;
}

void ValueCounts::merge(const ValueCounts& other) {
  runs_.insert(runs_.end(), other.runs_.begin(), other.runs_.end());
  range_.high = std::min(range_.high, other.range_.high);
  std::erase_if(runs_, [this](const Run& run) { return run.key > range_.high; });
}

std::span<const Run> ValueCounts::counts() {
  const auto by_key = [](const Run& a, const Run& b) { return a.key < b.key; };
  if (!std::is_sorted(runs_.begin(), runs_.end(), by_key)) {
    if (std::is_sorted(runs_.rbegin(), runs_.rend(), by_key)) {
      std::reverse(runs_.begin(), runs_.end());
    } else {
      // Not K64V64: Highway 1.0.3 can lose the values of pairs whose key is all ones.
      sorter_(reinterpret_cast<hwy::uint128_t*>(runs_.data()), runs_.size(), hwy::SortAscending());
    }
  }
  auto last = std::adjacent_find(runs_.begin(), runs_.end(),
                                 [](const Run& a, const Run& b) { return a.key == b.key; });
  if (last == runs_.end()) return runs_;
  for (auto next = last + 1; next != runs_.end(); ++next) {
    if (next->key == last->key) {
      last->words += next->words;
    } else {
      *++last = *next;
    }
  }
  runs_.erase(last + 1, runs_.end());
  return runs_;
}

void ValueCounts::make_room() {
  if (counts().size() > capacity_ / 2) {
    runs_.resize(capacity_ / 2);
    range_.high = runs_.back().key;
  }
}

}  // namespace randassay::exhaustive
