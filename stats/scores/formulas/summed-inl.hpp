// The discrete laws whose tails are sums, as formulas. See real.hpp for how this is included, and
// formulas.hpp for what a formula is. Each follows its Law, where the method is explained.

struct ZipfFormula {
  static constexpr bool kDiscrete = true;

  RANDASSAY_HOST_DEVICE explicit ZipfFormula(const Real* given)
      : exponent(given[0]), per_total(1 / (1 + sum_from(2.0))) {}

  RANDASSAY_HOST_DEVICE Mask valid() const { return is_positive(exponent - 1); }
  RANDASSAY_HOST_DEVICE static Real lowest() { return 1; }
  RANDASSAY_HOST_DEVICE static Real highest() { return HUGE_VAL; }
  RANDASSAY_HOST_DEVICE Tails at(Real k) const {
    k = min(max(k, 1), 1e300);
    const Real mass = per_total * power(k);
    const Real above = per_total * sum_from(k + 1);
    return {select(k < 2, 0.0, max(1 - above - mass, 0)), above, mass};
  }

  RANDASSAY_HOST_DEVICE Real power(Real k) const { return exp(-exponent * log(k)); }
  // Eight terms, and then Euler and Maclaurin's formula.
  RANDASSAY_NOINLINE RANDASSAY_HOST_DEVICE Real sum_from(const Real& first) const {
    Real sum = 0;
    RANDASSAY_NO_UNROLL
    for (int i = 0; i < 8; ++i) sum += power(first + i);
    const Real s = min(exponent, 1e4);  // Beyond that, the rest is 0.
    const Real step = 1 / (first + 8);
    const Real square = step * step;
    const Real third = 1. / 30240 - (s + 5) * (s + 6) * square * (1. / 1209600);
    const Real second = 1. / 720 - (s + 3) * (s + 4) * square * third;
    const Real corrections = 1. / 12 - (s + 1) * (s + 2) * square * second;
    return sum +
           exp((1 - s) * log(first + 8)) * (1 / (s - 1) + step * (0.5 + s * step * corrections));
  }

  Real exponent;
  Real per_total;
};

struct HypergeometricFormula {
  static constexpr bool kDiscrete = true;
  static constexpr double kWidestSummed = 250;

  RANDASSAY_HOST_DEVICE explicit HypergeometricFormula(const Real* given)
      : good(given[0]),
        bad(given[1]),
        draws(given[2]),
        per_total(1 / max(good + bad, 1)),
        left(good + bad - draws) {}

  RANDASSAY_HOST_DEVICE Mask valid() const {
    return (good == floor(good)) & (bad == floor(bad)) & (draws == floor(draws)) &
           (min(min(good, bad), min(draws, left)) >= 0) & (max(max(good, bad), draws) <= 1e15);
  }
  RANDASSAY_HOST_DEVICE Real lowest() const { return max(draws - bad, 0); }
  RANDASSAY_HOST_DEVICE Real highest() const { return min(good, draws); }

  // The mass is that of four Poisson counts, given their margins.
  RANDASSAY_NOINLINE RANDASSAY_HOST_DEVICE Tails at(const Real& given) const {
    const Real k = min(max(given, lowest()), highest());
    // The 2 x 2 table. Its first two entries rise with k, and the others fall.
    const Real seen[] = {k, left - good + k, good - k, draws - k};
    const Real due[] = {good * draws * per_total, bad * left * per_total, good * left * per_total,
                        bad * draws * per_total};
    const Real margins[] = {good, bad, draws, left};
    Real excess = k - due[0];
    Real least = due[0];
    for (int i = 1; i < 4; ++i) {
      excess = select(due[i] < least, (i < 2 ? 1 : -1) * (seen[i] - due[i]), excess);
      least = min(least, due[i]);
    }
    const Saddle whole = saddle(good + bad, good + bad, 0.0);
    Real factor = whole.factor;
    Real exponent = whole.exponent + whole.remainder;
    RANDASSAY_NO_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Saddle entry = saddle(seen[i], due[i], i < 2 ? -excess : excess);
      const Saddle margin = saddle(margins[i], margins[i], 0.0);
      factor *= entry.factor / margin.factor;
      exponent += entry.exponent + entry.remainder - margin.exponent - margin.remainder;
    }
    const Real mass = factor * exp(-exponent);
    const Real sd = sqrt(due[0] * due[1] * per_total);
    const Mask is_lower = excess < 0;
    const Mask is_wide = sd > kWidestSummed;
    Real outer = mass * summed_outward(seen, is_lower, valid() & (!is_wide) & (mass > 0));
    if (any(is_wide))
      outer =
          select(is_wide, saddle_point_tail(due, sd, excess + select(is_lower, -0.5, 0.5)), outer);
    const Real inner = max(1 - outer - mass, 0);
    return unless_certain(lowest() == highest(),
                          {select(is_lower, outer, inner), select(is_lower, inner, outer), mass});
  }

  // The masses beyond k, over its own.
  RANDASSAY_HOST_DEVICE static Real summed_outward(const Real* seen, Mask is_lower, Mask active) {
    const Real rising[] = {select(is_lower, seen[2], seen[0]), select(is_lower, seen[3], seen[1])};
    const Real falling[] = {select(is_lower, seen[0], seen[2]), select(is_lower, seen[1], seen[3])};
    Real sum = 0;
    Real term = select(active, 1.0, 0.0);
    for (int i = 0; any(term > 0); ++i) {
      term *= (falling[0] - i) * (falling[1] - i) / ((rising[0] + (i + 1)) * (rising[1] + (i + 1)));
      term = select(term > 1e-11 * sum, term, 0.0);
      sum += term;
    }
    return sum;
  }

  // The tail beyond an edge that lies `excess` from the mean, on its own side.
  RANDASSAY_HOST_DEVICE static Real saddle_point_tail(const Real* due, Real sd, Real excess) {
    excess = min(max(excess, -20 * sd), 20 * sd);
    Real deviance = 0;
    Real log_odds = 0;
    Real log_spread = 0;
    RANDASSAY_NO_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Real surplus = i < 2 ? excess : -excess;
      const Real ratio = surplus / due[i];
      const Real log_ratio = ratio - small_divergence(ratio);
      deviance += 2 * (due[i] + surplus) * small_divergence(-surplus / (due[i] + surplus));
      log_odds += i < 2 ? log_ratio : -log_ratio;
      log_spread += 0.5 * log_ratio;
    }
    const Real root = select(excess < 0, -1.0, 1.0) * sqrt(deviance);
    const Real wald =
        log_odds * polynomial(log_odds * log_odds, 1, 1. / 24, 1. / 1920) * sd * exp(log_spread);
    return temme_tail(root, exp(-0.5 * deviance) * (1 / kRootTwoPi), 1 / wald - 1 / root);
  }

  Real good;
  Real bad;
  Real draws;
  Real per_total;
  Real left;
};
