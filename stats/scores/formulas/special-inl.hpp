// The tails of the normal, gamma and beta laws, each to a relative error of about 1e-8. See
// real.hpp for how this is included.
//
// stats/laws/special.hpp has the same to full precision, one value at a time. Here every loop ends
// for each lane at a step of its own, so that no result depends on its neighbours in a vector.

inline constexpr double kRootTwoPi = 2.5066282746310002;

// Arguments beyond the range of these are held to it.
RANDASSAY_HOST_DEVICE inline Real exp(Real x) {
  return select(x < -708, 0.0, exp_within(min(max(x, -708), 706)));
}
RANDASSAY_HOST_DEVICE inline Real log(Real x) {
  return log_within(min(max(x, 0x1p-1074), DBL_MAX));
}
RANDASSAY_HOST_DEVICE inline Real log1p(Real x) {
  return log1p_within(min(max(x, 0x1p-53 - 1), DBL_MAX));
}

// The coefficients start with the constant one.
RANDASSAY_HOST_DEVICE inline Real polynomial(Real /*x*/, double constant) { return constant; }
template <class... Higher>
RANDASSAY_HOST_DEVICE inline Real polynomial(Real x, double constant, double next,
                                             Higher... higher) {
  return constant + x * polynomial(x, next, higher...);
}

RANDASSAY_HOST_DEVICE inline Tails tails_from(Mask is_lower, Real tail, Real density) {
  return {select(is_lower, tail, 1 - tail), select(is_lower, 1 - tail, tail), density};
}

// P(Z > z) over the density at z, for z >= 0. It is a Chebyshev fit that is good to 3e-10.
RANDASSAY_HOST_DEVICE inline Real mills_ratio(Real z) {
  const Real inverse = 1 / (z + 4);
  const Real t = 1 - 8 * inverse;
  const Real even = polynomial(t * t, 1.8932190631040892, 0.97040955833399893, 0.15139170464436014,
                               -0.0087219220374158128, 0.00033303207070286053,
                               -2.5729781392863929e-6, -5.8865939854771005e-7);
  const Real odd = polynomial(t * t, -1.5237709106398217, -0.46754098068574486,
                              -0.018900165269661149, 0.0040861107687862009, -0.00057412235409066561,
                              8.0101023225001657e-5, -8.3076264963455435e-6);
  return (even + t * odd) * inverse;
}

RANDASSAY_HOST_DEVICE inline Tails normal_tails(Real z) {
  const Real density = exp(-0.5 * z * z) * (1 / kRootTwoPi);
  return tails_from(z < 0, density * mills_ratio(abs(z)), density);
}

// m - log(1 + m), for |m| up to 0.1.
RANDASSAY_HOST_DEVICE inline Real small_divergence(Real m) {
  const Real s = m / (2 + m);
  return s * (m - 2 * s * s * polynomial(s * s, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11, 1. / 13));
}

// x^a e^-x / Γ(a + 1) is factor * exp(-exponent - remainder). This is Loader's saddle-point form,
// with Stirling's series at a + 8 if a is below kLeastUnshifted.
struct Saddle {
  static constexpr double kLeastUnshifted = 10;

  Real exponent;
  Real remainder;
  Real factor;
};

// At x = a, if `excess` is 0, it is a^a e^-a / Γ(a + 1). `excess` is x - a, to all its digits.
RANDASSAY_NOINLINE RANDASSAY_HOST_DEVICE inline Saddle saddle(const Real& a, const Real& x,
                                                              const Real& excess) {
  const Real shift = select(a < Saddle::kLeastUnshifted, 8.0, 0.0);
  const Real shifted = a + shift;
  const Real inverse = 1 / shifted;
  const Real m = (excess - shift) * inverse;
  Saddle found;
  found.exponent = select((abs(m) < 0.1) & (shift == 0), a * small_divergence(m),
                          excess - shift - a * log(x * inverse));
  found.remainder = inverse * polynomial(inverse * inverse, 1. / 12, -1. / 360, 1. / 1260,
                                         -1. / 1680, 1. / 1188, -691. / 360360);
  found.factor = sqrt(inverse) * (1 / kRootTwoPi);
  const Real step = shift * inverse * 0.125;
  for (int j = 1; j < 8; ++j) found.factor *= 1 - j * step;
  return found;
}

struct Quotient {
  Real numerator;
  Real denominator;
};

// 1 / (first + n1 / (d1 + n2 / (d2 + ...))), where terms(i) gives ni and di. Wallis's recurrence
// needs no division, and the product of the numerators is the step between two of its values.
template <class Terms>
RANDASSAY_HOST_DEVICE inline Real continued_fraction(Real first, const Terms& terms, Mask active) {
  Quotient before{0.0, 1.0};
  Quotient now{1.0, first};
  Real step = 1;
  Real found = 0;
  for (int i = 1; any(active) && i < 1000; i += 4) {
    for (int j = i; j < i + 4; ++j) {
      const Quotient term = terms(j);
      const Quotient next{term.denominator * now.numerator + term.numerator * before.numerator,
                          term.denominator * now.denominator + term.numerator * before.denominator};
      before = now;
      now = next;
      step *= term.numerator;
    }
    const Real inverse = 1 / now.denominator;
    now = {now.numerator * inverse, 1.0};
    before = {before.numerator * inverse, before.denominator * inverse};
    step *= inverse * inverse;
    found = select(active, now.numerator, found);
    active = active & (abs(step) > 1e-9 * abs(now.numerator * before.denominator));
  }
  return found;
}

// The sum of x^n / ((a + 1) ... (a + n)) from n = 0, as one quotient.
RANDASSAY_HOST_DEVICE inline Real gamma_series(Real a, Real x, Mask active) {
  const Real unit = 1 / (a + 1);
  const Real ratio = x * unit;
  Quotient sum{1.0, 1.0};
  Quotient kept = sum;
  Real power = 1;
  Real factor = 1;
  for (int n = 0; any(active) && n < 200; n += 4) {
    for (int j = 0; j < 4; ++j) {
      power *= ratio;
      sum = {sum.numerator * factor + power, sum.denominator * factor};
      factor += unit;
    }
    kept = {select(active, sum.numerator, kept.numerator),
            select(active, sum.denominator, kept.denominator)};
    active = active & (power > 1e-12 * sum.numerator);
  }
  return kept.numerator / kept.denominator;
}

// Legendre's fraction for the upper tail (DLMF 8.9.2, contracted).
struct GammaFraction {
  RANDASSAY_HOST_DEVICE Quotient operator()(int n) const { return {n * (a - n), first + 2 * n}; }

  Real a;
  Real first;
};

// Temme's uniform expansion: a normal tail at `root`, and a correction in units of the density
// there.
RANDASSAY_HOST_DEVICE inline Real temme_tail(Real root, Real density, Real upper_correction) {
  return density * (mills_ratio(abs(root)) + select(root < 0, -upper_correction, upper_correction));
}

// The tails of a gamma(a) at x. The third member is x^a e^-x / Γ(a + 1).
RANDASSAY_NOINLINE RANDASSAY_HOST_DEVICE inline Tails gamma_tails(const Real& a, const Real& x) {
  const Saddle at = saddle(a, x, x - a);
  const Real mass = at.factor * exp(-at.exponent - at.remainder);
  // The terms c0 to c3 of DLMF 8.12.8, as Chebyshev fits for |eta| up to 1.
  const Mask central = (a >= Saddle::kLeastUnshifted) & (2 * at.exponent <= a);
  Mask is_lower = x < select(a < Saddle::kLeastUnshifted, a + 3 * sqrt(a) + 3, a);
  Real tail = 0;
  if (any(central)) {
    const Real root = select(x < a, -1.0, 1.0) * sqrt(2 * max(at.exponent, 0));
    const Real per_root = at.factor * kRootTwoPi;
    const Real eta = root * per_root;
    const Real c0 = polynomial(eta, -0.33333333362, 0.083333333325, -0.014814800373,
                               0.0011574078108, 0.00035261714528, -0.00017875801473,
                               3.9525116057e-5, -2.1796212878e-6, -2.249442016e-6, 8.2866067749e-7);
    const Real c1 =
        polynomial(eta, -0.0018518416405, -0.0034722213698, 0.0026451746424, -0.00099025317406,
                   0.00020743474092, -2.7960317745e-7, -2.090864004e-5, 7.5016720925e-6);
    const Real c2 = polynomial(eta, 0.0041332701447, -0.0026813552961, 0.00077755300518,
                               2.4964604159e-6, -0.00012397204958, 5.1921852099e-5);
    const Real c3 =
        polynomial(eta, 0.00065736270277, 0.00023020389283, -0.00053416092206, 0.00026256682713);
    const Real per_a = per_root * per_root;
    tail = temme_tail(root, exp(-at.exponent) * (1 / kRootTwoPi),
                      per_root * (c0 + per_a * (c1 + per_a * (c2 + per_a * c3))));
    tail = select(central, tail, 0.0);
    is_lower = (central & (root < 0)) | ((!central) & is_lower);
  }
  const Mask summed = (!central) & (mass > 0);
  if (any(summed & is_lower))
    tail = select(summed & is_lower, min(mass * gamma_series(a, x, summed & is_lower), 1), tail);
  if (const Mask upper = summed & !is_lower; any(upper)) {
    const Real first = x + 1 - a;
    tail =
        select(upper, a * mass * continued_fraction(first, GammaFraction{a, first}, upper), tail);
  }
  return tails_from(is_lower, tail, mass);
}

// The fraction for a beta's lower tail, in the form of DiDonato and Morris (ACM TOMS 18, 1992),
// which does not cancel for large shapes. `deficit` is a - (a + b) x.
struct BetaFraction {
  RANDASSAY_HOST_DEVICE Quotient operator()(int m) const {
    const Real inverse = 1 / ((a + (2 * m - 1)) * (a + (2 * m + 1)));
    const Real before = x * (a + (2 * m + 1)) * inverse;
    const Real after = (a + m) * (a + (2 * m - 1)) * inverse;
    const Real part = m * (b - m) * before;
    return {(a + (m - 1)) * (a + b + (m - 1)) * before * part,
            m + part + after * (deficit + 1 + m * (2 - x))};
  }

  Real a;
  Real b;
  Real x;
  Real deficit;
};

// The first two terms of Temme's expansion for the beta, as in stats/laws/special.cpp.
struct BetaCorrection {
  RANDASSAY_HOST_DEVICE Real at(Real excess, Real root) const {
    const Real per_u = sd / excess;
    const Real per_root = 1 / root;
    return per_root - (1 + stirling) * per_u +
           (1 + excess / a) * (1 - excess / b) * per_u * per_u * per_u -
           per_root * per_root * per_root;
  }
  RANDASSAY_HOST_DEVICE Real near_centre(Real excess) const {
    const Real exponent = a * small_divergence(excess / a) + b * small_divergence(-excess / b);
    return at(excess, select(excess < 0, -1.0, 1.0) * sqrt(2 * exponent));
  }

  Real a;
  Real b;
  Real sd;
  Real stirling;
};

// The tails of a beta(a,b) at x, where y is 1 - x. The third member is x^a y^b / B(a,b).
RANDASSAY_NOINLINE RANDASSAY_HOST_DEVICE inline Tails beta_tails(const Real& a, const Real& b,
                                                                 const Real& x, const Real& y) {
  constexpr double kLargeShape = 500;
  const Real n = a + b;
  const Real excess = b * x - a * y;
  const Saddle first = saddle(a, n * x, excess);
  const Saddle second = saddle(b, n * y, -excess);
  const Saddle whole = saddle(n, n, 0.0);
  const Real exponent = first.exponent + second.exponent - whole.exponent;
  const Real variance = a / n * b;
  const Real power = variance * first.factor * second.factor / whole.factor *
                     exp(whole.remainder - first.remainder - second.remainder - exponent);
  const Mask large = min(a, b) >= kLargeShape;
  const Mask is_lower = excess < select(large, 0.0, (b - a) / (n + 2));
  Real tail = 0;
  if (any(large)) {
    const BetaCorrection correction{a, b, sqrt(variance), (1 / n - 1 / a - 1 / b) * (1. / 12)};
    const Real root = select(excess < 0, -1.0, 1.0) * sqrt(2 * max(exponent, 0));
    Real term = correction.at(excess, root);
    // Near the centre its terms cancel, and it is so nearly straight that a chord gives it.
    const Real near = correction.sd * (1. / 32);
    if (const Mask central = abs(excess) < near; any(large & central)) {
      const Real along = (excess / near + 1) * 0.5;
      term = select(
          central,
          (1 - along) * correction.near_centre(-near) + along * correction.near_centre(near), term);
    }
    tail = temme_tail(root, exp(-exponent) * (1 / kRootTwoPi), -term);
    tail = select(large & (power > 0), tail, 0.0);
  }
  if (const Mask summed = (!large) & (power > 0); any(summed)) {
    const BetaFraction terms{select(is_lower, a, b), select(is_lower, b, a), select(is_lower, x, y),
                             select(is_lower, -excess, excess)};
    const Real start = terms.a * (terms.deficit + 1) / (terms.a + 1);
    tail = select(summed, min(power * continued_fraction(start, terms, summed), 1), tail);
  }
  return tails_from(is_lower, tail, power);
}
