// The score of one number under one law. See real.hpp for how this is included.
//
// A value stands for the interval of real numbers that round to it, and its score is spread evenly
// over that interval's share of the law. The ideal draw may lie further off by the allowance, so
// the same is done for the interval moved down and moved up: the ideal score lies between those
// two.
//
// A law here is any class with these members:
//   kDiscrete
//   lowest(), highest()   the ends of its support
//   at(x)                 its Tails, for any x within the support
//   error(x, roundoff)    as Law::arithmetic_error, if it is continuous

// For a continuous law: P(X < x), P(X > x) and the density. For a discrete one, the mass is third.
struct Tails {
  Real below;
  Real above;
  Real density;
};

// Scores as signed tails, for code_of_tail().
struct Outcome {
  Real least;
  Real own;
  Real most;
  Real allowed;  // How far the value may lie from its ideal draw.
  Mask not_finite;
  Mask outside;
  Mask unspread;
};

RANDASSAY_HOST_DEVICE inline Real signed_tail(Real below, Real above) {
  const Real tail = max(min(below, above), kLeastTail);
  return select(below < above, -tail, tail);
}

// A law without a density of its own gives a mean one, within `reach` of x.
template <class L>
RANDASSAY_HOST_DEVICE Tails tails_around(const L& law, Real x, Real reach) {
  if constexpr (requires { law.around(x, reach); }) {
    return law.around(x, reach);
  } else {
    return law.at(x);
  }
}

// The probabilities on the two sides of any point.
template <class L>
RANDASSAY_HOST_DEVICE Tails split_anywhere(const L& law, Real x) {
  if constexpr (L::kDiscrete) x = -floor(-x);
  const Mask none_below = x <= law.lowest();
  const Mask none_above = (L::kDiscrete ? x > law.highest() : x >= law.highest()) | (x > DBL_MAX);
  Tails tails = law.at(x);
  if constexpr (L::kDiscrete) tails.above += tails.density;
  return {select(none_below, 0.0, select(none_above, 1.0, tails.below)),
          select(none_below, 1.0, select(none_above, 0.0, tails.above)), 0.0};
}

// Scores the values that `wide` marks from the law at both ends of their intervals.
template <class L>
RANDASSAY_HOST_DEVICE void score_intervals(const L& law, Mask wide, Real from, Real to, Real moved,
                                           Real spread, Outcome& outcome) {
  Real found[3];
  Tails start{};
  RANDASSAY_NO_UNROLL
  for (int i = 0; i < 6; ++i) {
    const int way = i / 2;
    const Tails end = split_anywhere(law, (i % 2 == 0 ? from : to) + (way - 1) * moved);
    if (i % 2 == 1) {
      found[way] = signed_tail((1 - spread) * start.below + spread * end.below,
                               (1 - spread) * start.above + spread * end.above);
    }
    if (i == 3) outcome.unspread = outcome.unspread & !(wide & (end.below - start.below > 0x1p-13));
    start = end;
  }
  outcome.least = select(wide, found[0], outcome.least);
  outcome.own = select(wide, found[1], outcome.own);
  outcome.most = select(wide, found[2], outcome.most);
}

// Whether x lies beyond the upper end of a support. An end is rounded, and start + width may round
// past it, unless it is 0 or the support is from 0 to 1.
RANDASSAY_HOST_DEVICE inline Mask is_beyond(Real x, Real start, Real end, Real printed,
                                            bool excluded, const Precision& precision) {
  const Real width = select(abs(start) <= DBL_MAX, end - start, 0.0);
  const Mask exact = (end == 0) | ((start == 0) & (end == 1));
  const Real rounding =
      precision.epsilon * (abs(end) + (precision.strict ? 0 : 1) * width) + precision.least_spacing;
  if (excluded) return (x > end + printed) | ((x == end) & (printed == 0));
  return x > end + printed + select(exact, 0.0, rounding);
}

// The score of x under the law of loc + scale * X.
template <class L>
RANDASSAY_HOST_DEVICE Outcome score_value(const L& law, Real x, Real loc, Real scale, Real spread,
                                          const Precision& precision) {
  // The interval, from x - down to x + up. An infinity's starts where the type overflows.
  const Mask infinite = abs(x) > DBL_MAX;
  const Real size = min(abs(x), precision.overflow);
  const Real octave = octave_of(size);
  const Real outward = max(octave * precision.epsilon, precision.least_spacing);
  const Real inward = select(size == octave, max(outward / 2, precision.least_spacing), outward);
  const Real down = select(x < 0, outward, inward) / 2;
  const Real up = select(x < 0, inward, outward) / 2;
  const Real printed = max(size * precision.relative_rounding, precision.absolute_rounding);
  const Real finite = select(x < 0, -size, size);
  const Real per_scale = 1 / scale;
  const Real y = (finite - loc) * per_scale;
  const Real lowest = loc + scale * law.lowest();
  const Real highest = loc + scale * law.highest();

  Outcome outcome{};
  Mask wide;
  if constexpr (L::kDiscrete) {
    const Tails tails = law.at(y);
    outcome.own = signed_tail(tails.below + spread * tails.density,
                              tails.above + (1 - spread) * tails.density);
    outcome.least = outcome.most = outcome.own;
    // Whole numbers are exact until the type must round them, and then ties go either way.
    wide = (size >= precision.exact_below) | (printed > 0.5);
    outcome.allowed = select(wide, printed + max(size * DBL_EPSILON, 1.0), 0.0);
    const Real rounding = select(wide, outcome.allowed + outward, 0.0);
    const Mask in_a_gap = (tails.density <= 0) & (tails.below > 0) & (tails.above > 0) & !wide;
    outcome.outside =
        (x != floor(x)) | (x < lowest - rounding) | (x > highest + rounding) | in_a_gap;
    if (precision.excludes_lowest) outcome.outside = outcome.outside | (x == lowest);
    if (precision.excludes_highest) outcome.outside = outcome.outside | (x == highest);
    outcome.unspread = wide & !wide;
  } else {
    outcome.allowed = precision.spacings * outward + printed;
    if (!precision.strict) {
      const Real move = precision.roundoff.output * (abs(loc) + 3 * abs(finite - loc));
      outcome.allowed += scale * law.error(y, precision.roundoff) + precision.roundoff.underflow +
                         select((loc == 0) & (scale == 1), 0.0, move);
    }
    // Over a small part of the nearer tail the CDF is a line, which saves five more evaluations.
    const Real reach = (outcome.allowed + outward) * per_scale;
    const Tails tails = tails_around(law, y, reach);
    wide = infinite | !((reach * tails.density < 0x1p-10 * min(tails.below, tails.above)) &
                        (y - reach > law.lowest()) & (y + reach < law.highest()));
    const Real slope = tails.density * per_scale;
    const Real step = slope * (spread * up - (1 - spread) * down);
    const Real moved = slope * outcome.allowed;
    const Real below = tails.below + step;
    const Real above = tails.above - step;
    outcome.least = signed_tail(below - moved, above + moved);
    outcome.own = signed_tail(below, above);
    outcome.most = signed_tail(below + moved, above - moved);
    outcome.outside =
        is_beyond(x, lowest, highest, printed, precision.excludes_highest, precision) |
        is_beyond(-x, -highest, -lowest, printed, precision.excludes_lowest, precision);
    outcome.unspread = wide | (slope * outward <= 0x1p-13);
  }
  wide = wide & (x == x) & (infinite | !outcome.outside);  // NOLINT(misc-redundant-expression): NaN
  if (any(wide)) {
    const Real least_half = L::kDiscrete ? 0.5 : 0.0;
    const Real from = select(infinite, min(x, finite), finite - max(down, least_half));
    const Real to = select(infinite, max(x, finite), finite + max(up, least_half));
    score_intervals(law, wide, (from - loc) * per_scale, (to - loc) * per_scale,
                    min(outcome.allowed * per_scale, DBL_MAX), spread, outcome);
  }
  // An infinity is an ordinary value where the law reaches beyond the type.
  const Mask unreached = abs(select(x < 0, outcome.most, outcome.least)) <= kLeastTail;
  outcome.not_finite = (x != x) | (infinite & unreached);  // NOLINT(misc-redundant-expression): NaN
  outcome.outside = outcome.outside & !infinite & !outcome.not_finite;
  return outcome;
}
