// von_mises(mean,kappa) as a formula, by the method of its Law with a shorter rule.

inline constexpr double kPi = 3.141592653589793;

// For x from 0 to π/4, by Lambert's continued fraction.
RANDASSAY_HOST_DEVICE inline Real small_tangent(Real x) {
  Quotient rest{15.0, 1.0};
  for (int odd = 13; odd > 0; odd -= 2)
    rest = {odd * rest.numerator - x * x * rest.denominator, rest.numerator};
  return x * rest.denominator / rest.numerator;
}

// The integral of exp(kappa (cos t - 1)) from an angle to π, as `above`, and its integrand there.
// Gauss's rule of 20 points takes it in v = tan(t / 4), until the integrand has fallen by e^-22.
RANDASSAY_NOINLINE RANDASSAY_HOST_DEVICE inline Tails von_mises_integral(const Real& kappa,
                                                                         const Real& angle) {
  constexpr double kNodes[] = {0.07652652113349734, 0.22778585114164507, 0.37370608871541955,
                               0.5108670019508271,  0.636053680726515,   0.7463319064601508,
                               0.8391169718222188,  0.912234428251326,   0.9639719272779138,
                               0.993128599185095};
  constexpr double kWeights[] = {0.15275338713072628, 0.14917298647260424, 0.1420961093183824,
                                 0.1316886384491769,  0.1181945319615186,  0.1019301198172407,
                                 0.08327674157670471, 0.06267204833410879, 0.040601429800386446,
                                 0.017614007139150893};
  const Real from = min(small_tangent(min(angle, kPi) * 0.25), 1);
  const Real first_sine = 2 * from / (1 + from * from);  // Of half the angle.
  const Real last_square = min(first_sine * first_sine + 11 / kappa, 1);
  const Real half = (sqrt(last_square) / (1 + sqrt(1 - last_square)) - from) * 0.5;
  Real sum = 0;
  for (int i = 0; i < 20; ++i) {
    const Real v = from + half * (i < 10 ? 1 - kNodes[i] : 1 + kNodes[i - 10]);
    const Real inverse = 1 / (1 + v * v);
    sum += kWeights[i % 10] * inverse * exp(-8 * kappa * (v * inverse) * (v * inverse));
  }
  return {0.0, 4 * half * sum, exp(-2 * kappa * first_sine * first_sine)};
}

struct VonMisesFormula : OnTheLine {
  RANDASSAY_HOST_DEVICE explicit VonMisesFormula(const Real* given)
      : mode(given[0] - 2 * kPi * floor(given[0] * (0.5 / kPi) + 0.5)),
        kappa(given[1] + 0.0),
        per_whole(0.5 / von_mises_integral(kappa, 0.0).above),
        wrapped(0.0) {
    if (any(mode != 0))
      wrapped =
          select(mode == 0, 0.0, von_mises_integral(kappa, kPi - abs(mode)).above * per_whole);
  }

  RANDASSAY_HOST_DEVICE Mask valid() const {
    return is_finite(mode) & is_finite(kappa) & (kappa >= 0);
  }
  RANDASSAY_HOST_DEVICE static Real lowest() { return -kPi; }
  RANDASSAY_HOST_DEVICE static Real highest() { return kPi; }
  // Mirrored so that the mode is not negative. The lowest values then come from beyond π.
  RANDASSAY_HOST_DEVICE Tails at(Real x) const {
    const Real angle = select(mode < 0, mode - x, x - mode);
    const Tails integral = von_mises_integral(kappa, distance(x));
    const Real beyond = integral.above * per_whole;
    const Real outer = select(angle < -kPi, wrapped - beyond,
                              select(angle <= 0, wrapped + beyond, beyond - wrapped));
    const Mask is_lower = ((mode < 0) & (angle > 0)) | ((mode >= 0) & (angle <= 0));
    return tails_from(is_lower, max(outer, 0), integral.density * per_whole);
  }
  RANDASSAY_HOST_DEVICE Real error(Real x, Roundoff roundoff) const {
    const Real v = small_tangent(distance(x) * 0.25);
    const Real sine = 4 * v * (1 - v * v) / ((1 + v * v) * (1 + v * v));
    return roundoff.output * (abs(mode) + 4 * kPi) +
           8 * roundoff.work / max(sine, ::sqrt(4 * roundoff.work));
  }

  // From the mode, the shorter way round.
  RANDASSAY_HOST_DEVICE Real distance(Real x) const {
    const Real straight = min(abs(x - mode), 2 * kPi);
    return min(straight, 2 * kPi - straight);
  }

  Real mode;
  Real kappa;
  Real per_whole;
  Real wrapped;  // The probability that lies beyond π before it is wrapped.
};
