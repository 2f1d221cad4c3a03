// Discrete laws as formulas. See real.hpp for how this is included, and formulas.hpp for what a
// formula is.

RANDASSAY_HOST_DEVICE inline Mask is_probability(Real p) { return (p >= 0) & (p <= 1); }
RANDASSAY_HOST_DEVICE inline Mask is_count(Real x) { return (x >= 0) & (x <= 1e18); }

// The law at k, from P(X < k) and P(X >= k), or from P(X <= k) and P(X > k), and its mass.
RANDASSAY_HOST_DEVICE inline Tails from_edge_below(Real below, Real from, Real mass) {
  return {below, max(from - mass, 0), mass};
}
RANDASSAY_HOST_DEVICE inline Tails from_edge_above(Real up_to, Real above, Real mass) {
  return {max(up_to - mass, 0), above, mass};
}

// Replaces the tails by those of a law that has one value, where `is_certain`.
RANDASSAY_HOST_DEVICE inline Tails unless_certain(Mask is_certain, const Tails& tails) {
  return {select(is_certain, 0.0, tails.below), select(is_certain, 0.0, tails.above),
          select(is_certain, 1.0, tails.density)};
}

struct UniformIntFormula {
  static constexpr bool kDiscrete = true;

  RANDASSAY_HOST_DEVICE explicit UniformIntFormula(const Real* given)
      : lo(given[0]), hi(given[1]), mass(1 / (hi - lo + 1)) {}

  RANDASSAY_HOST_DEVICE Mask valid() const {
    return (lo == floor(lo)) & (hi == floor(hi)) & (lo <= hi) & (lo >= -0x1p63) & (hi <= 0x1p64);
  }
  RANDASSAY_HOST_DEVICE Real lowest() const { return lo; }
  RANDASSAY_HOST_DEVICE Real highest() const { return hi; }
  RANDASSAY_HOST_DEVICE Tails at(Real k) const { return {(k - lo) * mass, (hi - k) * mass, mass}; }

  Real lo;
  Real hi;
  Real mass;
};

struct BinomialFormula {
  static constexpr bool kDiscrete = true;
  static constexpr const char* kTermOf = "the odds p / (1 - p)";

  RANDASSAY_HOST_DEVICE explicit BinomialFormula(const Real* given) : n(given[0]), p(given[1]) {}
  RANDASSAY_HOST_DEVICE BinomialFormula(Real trials, Real chance) : n(trials), p(chance) {}

  RANDASSAY_HOST_DEVICE Mask valid() const {
    return is_count(n) & (n == floor(n)) & is_probability(p);
  }
  RANDASSAY_HOST_DEVICE Real lowest() const { return select(p == 1, n, 0.0); }
  RANDASSAY_HOST_DEVICE Real highest() const { return select(p == 0, 0.0, n); }
  // The edge between 0 and 1 serves for both.
  RANDASSAY_HOST_DEVICE Tails at(Real k) const {
    const Real edge = max(min(k, n), 1);
    const Tails beta = beta_tails(edge, max(n - edge + 1, 1), p, 1 - p);
    const Tails tails = from_edge_below(beta.above, beta.below, beta.density / (edge * (1 - p)));
    return unless_certain(lowest() == highest(),
                          {select(k < 1, 0.0, tails.below), select(k < 1, beta.below, tails.above),
                           select(k < 1, beta.above, tails.density)});
  }
  RANDASSAY_HOST_DEVICE LinearTerm term() const { return {1.0, n * p, n * p * (1 - p), 2}; }

  Real n;
  Real p;
};

struct BernoulliFormula : BinomialFormula {
  RANDASSAY_HOST_DEVICE explicit BernoulliFormula(const Real* given)
      : BinomialFormula(1.0, given[0]) {}

  RANDASSAY_HOST_DEVICE Tails at(Real k) const {
    return {select(k < 1, 0.0, 1 - p), select(k < 1, p, 0.0), select(k < 1, 1 - p, p)};
  }
};

struct PoissonFormula {
  static constexpr bool kDiscrete = true;
  static constexpr const char* kTermOf = "the mean";

  RANDASSAY_HOST_DEVICE explicit PoissonFormula(const Real* given) : mean(given[0]) {}

  RANDASSAY_HOST_DEVICE Mask valid() const { return is_count(mean); }
  RANDASSAY_HOST_DEVICE static Real lowest() { return 0; }
  RANDASSAY_HOST_DEVICE Real highest() const { return select(mean == 0, 0.0, HUGE_VAL); }
  RANDASSAY_HOST_DEVICE Tails at(Real k) const {
    const Tails gamma = gamma_tails(min(max(k, 0), 1e100), mean);
    return from_edge_below(select(k < 1, 0.0, gamma.above), gamma.below, gamma.density);
  }
  RANDASSAY_HOST_DEVICE LinearTerm term() const { return {1.0, mean, mean, 2}; }

  Real mean;
};

struct NegativeBinomialFormula {
  static constexpr bool kDiscrete = true;
  static constexpr const char* kTermOf = "the odds p / (1 - p)";

  RANDASSAY_HOST_DEVICE explicit NegativeBinomialFormula(const Real* given)
      : successes(given[0]), p(given[1]) {}
  RANDASSAY_HOST_DEVICE NegativeBinomialFormula(Real wanted, Real chance)
      : successes(wanted), p(chance) {}

  RANDASSAY_HOST_DEVICE Mask valid() const {
    return (successes > 0) & is_count(successes) & (p > 0) & (p <= 1);
  }
  RANDASSAY_HOST_DEVICE static Real lowest() { return 0; }
  RANDASSAY_HOST_DEVICE Real highest() const { return select(p == 1, 0.0, HUGE_VAL); }
  RANDASSAY_HOST_DEVICE Tails at(Real k) const {
    k = min(max(k, 0), 1e100);
    const Tails beta = beta_tails(successes, k + 1, p, 1 - p);
    const Real mass = select(k < 1, beta.below, beta.density / ((successes + k) * (1 - p)));
    return unless_certain(p == 1, from_edge_above(beta.below, beta.above, mass));
  }
  RANDASSAY_HOST_DEVICE LinearTerm term() const {
    return {-p, successes * (1 - p) / p, successes * (1 - p), 20};
  }

  Real successes;
  Real p;
};

struct GeometricFormula : NegativeBinomialFormula {
  RANDASSAY_HOST_DEVICE explicit GeometricFormula(const Real* given)
      : NegativeBinomialFormula(1.0, given[0]) {}

  RANDASSAY_HOST_DEVICE Tails at(Real k) const {
    const Tails tails = exponential_tails(-k * log1p(-p));
    return {tails.below, tails.above * (1 - p), tails.above * p};
  }
};
