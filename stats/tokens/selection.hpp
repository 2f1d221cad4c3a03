// Finds the logit at which a count or a mass is reached, from the top down, without sorting.
//
// It narrows a range of logits, and each step sums the classes above a point. A histogram first
// tells which few classes lie near the answer, so that the steps read only those. The histogram is
// a hint: the sums are integers, and no answer depends on it.
#pragma once

#include "stats/tokens/passes.hpp"

namespace randassay::stats::tokens {

// The ranks before top-k's cut that are told apart.
inline constexpr int kNearRanks = 15;

template <class Reader>
class Selector {
 public:
  // The scale's reference is the row's largest logit.
  RANDASSAY_HOST_DEVICE Selector(Reader& reader, const Token& token, const Scale& scale)
      : reader_(reader), token_(token), scale_(scale) {}

  // Makes the sums from any point within the window cheap, if it does not hold too many classes.
  // `with_whole` does so for whole_mass(), until the next call.
  RANDASSAY_HOST_DEVICE void focus(const Window& window, bool with_whole = false) {
    if (!(window.low <= window.high) || (window_.holds(window.low) && window_.holds(window.high)))
      return;
    gathered_ = reader_.gather(window, with_whole, token_, scale_);
    window_ = gathered_.overflowed == 0 ? window : Window{};
  }

  RANDASSAY_HOST_DEVICE Upper upper(float from) {
    if (from > scale_.reference) return {0, 0, INFINITY, scale_.reference};
    if (!window_.holds(from)) return reader_.upper(from, scale_);
    Upper found = reader_.upper_in_window(from, scale_);
    found.mass += gathered_.mass_over;
    found.count += gathered_.count_over;
    return found;
  }

  RANDASSAY_HOST_DEVICE Count whole_mass() {
    return gathered_.whole_mass != 0 ? gathered_.whole_mass : upper(-FLT_MAX).mass;
  }

  // 1 more than the classes that are likelier, or 0 if that is surely below `least`.
  RANDASSAY_HOST_DEVICE unsigned rank_of(float logit, double least) {
    const bool is_over = window_.low <= window_.high && logit > window_.high;
    return is_over && gathered_.count_over < least ? 0 : upper(next_up(logit)).count + 1;
  }

  // The largest logit whose class and those above it reach the target, which must not be 0. It is
  // minus infinity if all the classes that are not masked fall short.
  RANDASSAY_HOST_DEVICE float select(Count target, bool by_mass) {
    const auto amount = [&](const Upper& upper) { return by_mass ? upper.mass : upper.count; };
    Window range{window_.low, ::fminf(window_.high, scale_.reference)};
    Upper over{gathered_.mass_over, gathered_.count_over};
    Upper from_low;
    if (range.holds(range.low)) from_low = upper(range.low);
    if (amount(over) >= target || amount(from_low) < target) {
      range.high = scale_.reference;
      over = {};
      from_low = reader_.upper(-FLT_MAX, scale_);
      if (amount(from_low) < target) return -INFINITY;
    }
    range.low = from_low.lowest;
    for (int step = 0; range.low < range.high; ++step) {
      if (from_low.count - over.count <= reader_.capacity() / 2) focus(range);
      // Within a window the amount is nearly linear in the logit, which halves the steps.
      const bool interpolates = step < kInterpolations && window_.holds(range.low);
      const float share = static_cast<float>(amount(from_low) - target) /
                          static_cast<float>(amount(from_low) - amount(over));
      const Upper part = upper(interpolates ? point_in(range, share) : middle_of(range, step));
      if (amount(part) >= target) {
        from_low = part;
        range.low = part.lowest;
      } else {
        over = part;
        range.high = part.next;
      }
    }
    return range.low;
  }

 private:
  static constexpr int kInterpolations = 6;

  // The point that share of the way up a range, but above its low end.
  RANDASSAY_HOST_DEVICE static float point_in(const Window& range, float share) {
    const float point = range.low * (1 - share) + range.high * share;
    return ::fminf(::fmaxf(point, next_up(range.low)), range.high);
  }

  // A point above the range's low end. Halving its width suits most rows, and halving the number of
  // floats in it ends the search within 32 steps.
  RANDASSAY_HOST_DEVICE static float middle_of(const Window& range, int step) {
    const auto ordinal = [](float x) {
      const std::int64_t size = bit_cast<std::int32_t>(x) & 0x7FFFFFFF;
      return x < 0 ? -size : size;
    };
    float middle = range.low / 2 + range.high / 2;
    if (step >= 16 || range.high - range.low > 1e4F) {
      const std::int64_t half = (ordinal(range.low) + ordinal(range.high)) / 2;
      const auto size = bit_cast<float>(static_cast<std::int32_t>(half < 0 ? -half : half));
      middle = half < 0 ? -size : size;
    }
    return middle > range.low && middle <= range.high ? middle : range.high;
  }

  Reader& reader_;
  Token token_;
  Scale scale_;
  Window window_;
  Gathered gathered_;
};

// Buckets that reach the cuts of most rows, around the logit of a class that they keep.
RANDASSAY_HOST_DEVICE inline Buckets buckets_around(float logit, const Row& row) {
  const auto temperature = static_cast<float>(row.settings.temperature);
  const float unit = row.has_top_k() ? ::fmaxf(temperature, 1) : temperature;
  return {logit + 24 * unit, 32 / unit,
          row.has_top_k() ? static_cast<unsigned>(row.settings.top_k) : 0};
}

// The buckets in which two targets are reached, given what each bucket amounts to.
template <class Reader, class Amount, class Targets>
RANDASSAY_HOST_DEVICE Window window_of_buckets(Reader& reader, const Buckets& buckets,
                                               Amount amount, Targets targets_of) {
  struct Total {
    RANDASSAY_HOST_DEVICE void merge(const Total& other) { sum += other.sum; }
    float sum;
  };
  struct Reached {
    RANDASSAY_HOST_DEVICE void merge(const Reached& other) {
      first = first < other.first ? first : other.first;
      last = last < other.last ? last : other.last;
    }
    int first;
    int last;
  };
  const int each = Buckets::kCount / reader.threads();
  const int start = each * reader.thread();
  float own = 0;
  for (int bucket = start; bucket < start + each; ++bucket) own += amount(bucket);
  const Window targets = targets_of(reader.combine(Total{own}).sum);
  float sum = reader.sum_before(own);
  Reached reached{Buckets::kCount - 1, Buckets::kCount - 1};
  for (int bucket = start; bucket < start + each && bucket < reached.last; ++bucket) {
    sum += amount(bucket);
    if (sum >= targets.low && bucket < reached.first) reached.first = bucket;
    if (sum >= targets.high) reached.last = bucket;
  }
  reached = reader.combine(reached);
  return {reached.last == Buckets::kCount - 1 ? -FLT_MAX : buckets.start_of(reached.last + 1.1F),
          reached.first == 0 ? FLT_MAX : buckets.start_of(reached.first - 0.1F)};
}

// Where top-k and top-p are likely to cut, from the counts of the reader's last survey().
// `sum_error` is how far top_p may be off.
template <class Reader>
RANDASSAY_HOST_DEVICE Window likely_window(Reader& reader, const Row& row, const Buckets& buckets,
                                           const Scale& scale, float sum_error) {
  const unsigned* counts = reader.counts();
  const auto top_p = static_cast<float>(row.settings.top_p);
  if (row.has_top_k()) {
    const auto k = static_cast<float>(row.settings.top_k);
    return window_of_buckets(
        reader, buckets, [&](int bucket) { return static_cast<float>(counts[bucket]); },
        [&](float /*total*/) {
          return Window{top_p < 1 ? 0 : k - kNearRanks - 1, k};
        });
  }
  const auto mass = [&](int bucket) {
    if (counts[bucket] == 0) return 0.0F;
    const float start = bucket == 0 ? FLT_MAX : buckets.start_of(static_cast<float>(bucket));
    return static_cast<float>(counts[bucket]) * scale.weight(::fminf(start, scale.reference));
  };
  // A bucket's weights differ by up to this factor, and so may the odds at the cut.
  const float factor = ::exp2f(scale.factor / buckets.per_logit);
  return window_of_buckets(reader, buckets, mass, [&](float total) {
    const float least = top_p / (top_p + (1 - top_p) * factor) - sum_error;
    const float most = top_p * factor / (top_p * factor + 1 - top_p) + sum_error;
    return Window{least * total, most * total};
  });
}

}  // namespace randassay::stats::tokens
