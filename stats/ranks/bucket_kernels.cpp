#include "stats/ranks/bucket_kernels.hpp"

#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/ranks/bucket_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::HWY_NAMESPACE {

template <class Number>
BucketRange find_typed_buckets(const BucketMap<Number> map, const Number* HWY_RESTRICT numbers,
                               std::size_t size, std::int32_t* HWY_RESTRICT buckets) {
  // The compiler vectorises these, so the map is written once for the host and the device.
  for (std::size_t i = 0; i < size; ++i) buckets[i] = map.bucket(numbers[i]);
  std::int32_t least = INT32_MAX;
  std::int32_t most = 0;
  for (std::size_t i = 0; i < size; ++i) {
    least = buckets[i] < least ? buckets[i] : least;
    most = buckets[i] > most ? buckets[i] : most;
  }
  return {least, most};
}

BucketRange find_any_buckets(Type target, const void* map, const void* numbers, std::size_t size,
                             std::int32_t* buckets) {
  return visit_promoted(target, [&]<class Number>(Number /*zero*/) {
    return find_typed_buckets(*static_cast<const BucketMap<Number>*>(map),
                              static_cast<const Number*>(numbers), size, buckets);
  });
}

}  // namespace randassay::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats {

HWY_EXPORT(find_any_buckets);

template <class Number>
BucketRange find_buckets(const BucketMap<Number>& map, const Number* numbers, std::size_t size,
                         std::int32_t* buckets) {
  return HWY_DYNAMIC_DISPATCH(find_any_buckets)(type_of<Number>(), &map, numbers, size, buckets);
}

#define RANDASSAY_INSTANTIATE(Number)                                                     \
  template BucketRange find_buckets(const BucketMap<Number>&, const Number*, std::size_t, \
                                    std::int32_t*);
RANDASSAY_FOR_EACH_PROMOTED(RANDASSAY_INSTANTIATE)

}  // namespace randassay::stats
#endif
