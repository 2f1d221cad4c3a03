// The host's inner loops over a block of numbers, in the widest vectors that the processor has.
#pragma once

#include <cstddef>
#include <cstdint>

#include "stats/ranks/bucket_map.hpp"

namespace randassay::stats {

struct BucketRange {
  std::int32_t least;
  std::int32_t most;
};

// Writes map.bucket() of each number, and returns their range.
template <class Number>
BucketRange find_buckets(const BucketMap<Number>& map, const Number* numbers, std::size_t size,
                         std::int32_t* buckets);

}  // namespace randassay::stats
