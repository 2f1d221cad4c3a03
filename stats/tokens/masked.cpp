#include "stats/tokens/masked.hpp"

#include <algorithm>
#include <cmath>

#include "stats/laws/arguments.hpp"
#include "stats/tokens/binned.hpp"
#include "stats/values/format.hpp"

namespace randassay::stats::tokens {

std::optional<Mask> Mask::of(const Distribution& distribution, Type type) {
  if (!are_labels(distribution)) return std::nullopt;
  const double exact_below =
      std::ldexp(2, Format(is_floating(type) ? type : Type::f64).fraction_bits());
  const auto loc = static_cast<double>(distribution.loc().number());
  if (std::abs(loc) >= exact_below) return std::nullopt;
  Mask mask;
  mask.loc_ = static_cast<std::int64_t>(loc);
  for (const double weight : distribution.parameters()) {
    const double value = loc + static_cast<double>(mask.is_masked_.size());
    mask.is_masked_.push_back(weight == 0 && std::abs(value) < exact_below ? 1 : 0);
  }
  if (std::ranges::count(mask.is_masked_, 1) == 0) return std::nullopt;
  mask.is_masked_.push_back(0);
  return mask;
}

MaskedDraws Mask::find(const View& values) {
  MaskView mask{is_masked_.data(), static_cast<std::uint32_t>(is_masked_.size() - 1), loc_};
  MaskedDraws found;
  if (is_on_device(values.memory())) {
    if (on_device_.empty()) {
      on_device_ = Buffer<std::uint8_t>(is_masked_, Memory::device);
      found_on_device_ = Buffer<Count>(2, Memory::device);
    }
    mask.is_masked = on_device_.data();
    device::set(found_on_device_.data(), 0, found_on_device_.bytes());
    find_masked_on_device(mask, values, found_on_device_.data());
    const std::vector<Count> counts = found_on_device_.to_host();
    found = {counts[0], ~counts[1]};
  } else {
    visit(values.type(), [&]<class T>(T) {
      const std::span<const T> all(values.as<T>(), values.size());
      const auto is_masked = [mask](T value) { return mask.has(value); };
      const auto first = std::find_if(all.begin(), all.end(), is_masked);
      found.count = std::count_if(first, all.end(), is_masked);
      found.first = first - all.begin();
    });
  }
  if (found.count != 0)
    found.value = static_cast<double>(numbers_of(values.subview(found.first, 1))[0]);
  return found;
}

}  // namespace randassay::stats::tokens
